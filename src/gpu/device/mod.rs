//! The device: choosing an adapter, catching its errors, and copying data to it.

pub mod adapters;
pub mod context;
pub mod tuning;
pub mod upload;
