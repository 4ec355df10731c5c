//! HiveQL text to a typed syntax tree.

mod types;

pub use types::{Column, HiveType};
