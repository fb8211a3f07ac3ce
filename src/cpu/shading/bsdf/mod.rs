//! How surfaces scatter light.

pub mod ggx;
