//! What the readers share: lines, words and tables for text formats, and a reader of bytes for binary ones.

pub mod bytes;
pub mod interner;
pub mod lines;
pub mod table;
pub mod title;
pub mod words;
