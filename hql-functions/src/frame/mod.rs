//! What every function is built from: its row in the table, the call being bound, and the adapter that
//! runs a plain Rust function over Arrow arrays.
//!
//! A family is a `static` list of rows, named in [`crate::registry`]. A row with fixed types is
//! `scalar("repeat", "s, n", &[STRING, INT], STRING, "Joins n copies.", |args| args.text(repeat))`, where
//! `fn repeat(s: &str, n: i32, out: &mut String)` sees no NULLs, constants or layouts. A row whose types
//! depend on its arguments, or that prepares a pattern, is [`custom`]: its hook gets the [`Call`] and ends
//! with [`Call::kernel`].

mod args;
mod budget;
mod call;
mod input;
mod nested;
mod output;
mod param;
mod prepared;
mod row;
mod slices;
mod udf;
mod vector;

pub(crate) use args::Args;
pub(crate) use budget::Budget;
pub(crate) use call::Call;
pub(crate) use input::{Optional, Reader, RowIndex, Value, native_values};
pub(crate) use nested::{ListReader, Lists, array_of, map_of, struct_array};
pub(crate) use output::{Output, primitive_array};
pub(crate) use param::*;
pub(crate) use prepared::Prepared;
pub(crate) use row::{Body, aggregate_function, custom, scalar, table_function, window_function};
pub use row::{Function, Kind, TableCall};
pub(crate) use slices::Slices;
pub(crate) use udf::{apply, fold, identity};
pub(crate) use vector::{one_nan, with_float, with_integer};
