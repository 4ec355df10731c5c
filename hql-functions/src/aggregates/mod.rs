//! Aggregate functions.

use std::sync::Arc;

use arrow::compute::SortOptions;
use datafusion::logical_expr::{AggregateUDF, Expr};
use hql_parser::HiveType;

use crate::Typed;

/// What may be written around an aggregate's arguments.
#[derive(Clone, Debug, Default)]
pub struct AggregateOptions {
    /// `f(DISTINCT ..)`.
    pub distinct: bool,
    /// `WITHIN GROUP (ORDER BY ..)`.
    pub within_group: Vec<(Typed, SortOptions)>,
}

/// A bound aggregate: the parts of DataFusion's aggregate or window expression, and its Hive type.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub function: Arc<AggregateUDF>,
    pub args: Vec<Expr>,
    pub distinct: bool,
    pub data_type: HiveType,
}
