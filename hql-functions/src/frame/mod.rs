//! What every function is built from: its row in the table, the call being bound, and the adapter that
//! runs a plain Rust function over Arrow arrays.
//!
//! A family is a `static` list of rows, named in [`crate::registry`]. A row with fixed types is
//! `scalar("repeat", "s, n", &[STRING, INT], STRING, "Joins n copies.", |args| args.text(repeat))`, where
//! `fn repeat(s: &str, n: i32, out: &mut String)` sees no NULLs, constants or layouts. A row whose types
//! depend on its arguments, or that prepares a pattern, is [`custom`]: its hook gets the [`Call`] and ends
//! with [`Call::kernel`].

mod args;
mod call;
mod input;
mod output;
mod param;
mod row;
mod udf;

pub(crate) use args::Args;
pub(crate) use call::Call;
pub(crate) use input::{Optional, Reader, RowIndex, native_values};
pub(crate) use output::primitive_array;
pub(crate) use param::*;
pub(crate) use row::{Body, aggregate_function, custom, scalar, table_function, window_function};
pub use row::{Function, Kind, TableCall};
pub(crate) use udf::{apply, fold};
