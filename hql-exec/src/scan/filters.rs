//! DataFusion's predicates as the callbacks that file formats take.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, UInt64Array};
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use datafusion::common::pruning::PruningStatistics;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{self, DFSchema, Result, ScalarValue};
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::{Expr, Operator, ident};
use datafusion::physical_expr::expressions::{
    BinaryExpr, Column, InListExpr, IsNotNullExpr, IsNullExpr, Literal, NotExpr,
};
use datafusion::physical_expr::utils::{collect_columns, reassign_expr_columns};
use datafusion::physical_expr::{PhysicalExpr, conjunction, create_physical_expr};
use datafusion::physical_optimizer::pruning::PruningPredicateBuilder;
use hql_storage::{ColumnRanges, GroupFilter, RowFilter};

pub(super) type Filter = Arc<dyn PhysicalExpr>;

pub(super) fn compile(expr: &Expr, schema: &DFSchema) -> Result<Filter> {
    create_physical_expr(expr, schema, &ExecutionProps::new(), &PhysicalPlanningContext::default())
}

/// An expression whose columns do not name their table.
pub(super) fn unqualified(expr: &Expr) -> Result<Expr> {
    let strip = |part| match part {
        Expr::Column(column) => Ok(Transformed::yes(ident(column.name))),
        part => Ok(Transformed::no(part)),
    };
    expr.clone().transform_up(strip).data()
}

/// The columns that a filter reads, in ascending order.
pub(super) fn columns_of(filter: &Filter) -> Vec<usize> {
    let mut columns: Vec<_> = collect_columns(filter).iter().map(Column::index).collect();
    columns.sort_unstable();
    columns
}

/// Which rows pass.
pub(super) fn evaluate(filter: &Filter, batch: &RecordBatch) -> Result<BooleanArray> {
    let passes = filter.evaluate(batch)?.into_array(batch.num_rows())?;
    Ok(passes.as_boolean_opt().cloned().unwrap_or_else(|| BooleanArray::new_null(passes.len())))
}

/// A filter, made to read a batch of only its own columns.
pub(super) struct Narrowed {
    columns: Vec<usize>,
    pub filter: Filter,
}

impl Narrowed {
    pub fn new(filter: Filter, schema: &SchemaRef) -> Result<Self> {
        let columns = columns_of(&filter);
        Ok(Self { filter: reassign_expr_columns(filter, &schema.project(&columns)?)?, columns })
    }

    /// Filters in the order in which to apply them: plain comparisons first, those of fixed-width columns
    /// before those of strings. The others may fail or be slow, and stay behind whatever guards them.
    pub fn in_order(mut filters: Vec<Filter>, schema: &SchemaRef) -> Result<Vec<Self>> {
        let reads_strings = |filter: &Filter| {
            columns_of(filter).iter().any(|&column| !schema.field(column).data_type().is_primitive())
        };
        filters.sort_by_cached_key(
            |filter| if is_comparison(filter) { u8::from(reads_strings(filter)) } else { 2 },
        );
        // The two ends of a range are tested together, so that rows are dropped once.
        let together =
            |a: &Filter, b: &Filter| is_comparison(a) && is_comparison(b) && columns_of(a) == columns_of(b);
        filters
            .chunk_by(together)
            .map(|group| Self::new(conjunction(group.iter().cloned()), schema))
            .collect()
    }
}

fn is_comparison(filter: &Filter) -> bool {
    let is_plain = |part: &Filter| match part.downcast_ref::<BinaryExpr>() {
        Some(binary) => {
            binary.op().supports_propagation() && !binary.op().is_numerical_operators()
                || matches!(binary.op(), Operator::And | Operator::Or | Operator::NotEq)
        }
        None => {
            part.is::<Column>()
                || part.is::<Literal>()
                || part.is::<InListExpr>()
                || part.is::<NotExpr>()
                || part.is::<IsNullExpr>()
                || part.is::<IsNotNullExpr>()
        }
    };
    filter.exists(|part| Ok(!is_plain(part))).is_ok_and(|has_other| !has_other)
}

impl RowFilter for Narrowed {
    fn columns(&self) -> &[usize] {
        &self.columns
    }

    fn evaluate(&self, batch: &RecordBatch) -> Result<BooleanArray, ArrowError> {
        Ok(evaluate(&self.filter, batch)?)
    }
}

/// Tests the least and greatest values of groups of rows.
pub(super) struct RangeFilter {
    pub filter: Filter,
    pub schema: SchemaRef,
}

impl GroupFilter for RangeFilter {
    /// The test is derived anew each time, since a join may have tightened the filter since the last.
    fn keep(&self, rows: &UInt64Array, ranges: &dyn Fn(usize) -> Option<ColumnRanges>) -> Vec<bool> {
        /// Deriving it takes longer than filtering this many rows.
        const FEW_ROWS: u64 = 4096;
        let derive = || {
            PruningPredicateBuilder::new().with_file_schema(self.schema.clone()).build(self.filter.clone())
        };
        let test = rows.values().iter().any(|rows| *rows > FEW_ROWS).then(derive).flatten();
        let groups = Groups { schema: &self.schema, rows, ranges };
        test.and_then(|test| test.prune(&groups).ok()).unwrap_or_else(|| vec![true; rows.len()])
    }
}

struct Groups<'a> {
    schema: &'a SchemaRef,
    rows: &'a UInt64Array,
    ranges: &'a dyn Fn(usize) -> Option<ColumnRanges>,
}

impl Groups<'_> {
    fn of(&self, column: &common::Column) -> Option<ColumnRanges> {
        (self.ranges)(self.schema.index_of(&column.name).ok()?)
    }
}

impl PruningStatistics for Groups<'_> {
    fn min_values(&self, column: &common::Column) -> Option<ArrayRef> {
        Some(self.of(column)?.min)
    }

    fn max_values(&self, column: &common::Column) -> Option<ArrayRef> {
        Some(self.of(column)?.max)
    }

    fn num_containers(&self) -> usize {
        self.rows.len()
    }

    fn null_counts(&self, column: &common::Column) -> Option<ArrayRef> {
        Some(Arc::new(self.of(column)?.nulls))
    }

    fn row_counts(&self) -> Option<ArrayRef> {
        Some(Arc::new(self.rows.clone()))
    }

    fn contained(&self, _: &common::Column, _: &HashSet<ScalarValue>) -> Option<BooleanArray> {
        None
    }
}
