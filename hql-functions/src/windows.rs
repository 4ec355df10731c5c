//! Functions that exist only with `OVER`.

use datafusion::logical_expr::{Expr, WindowFunctionDefinition};
use hql_parser::HiveType;

/// A bound window function, to which the caller adds the partitioning, order and frame.
#[derive(Clone, Debug)]
pub struct Window {
    pub function: WindowFunctionDefinition,
    pub args: Vec<Expr>,
    pub data_type: HiveType,
    /// Turns the window's column into one of `data_type`.
    pub finish: fn(Expr) -> Expr,
}
