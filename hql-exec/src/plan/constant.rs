//! Evaluates expressions that read no rows, while a statement is bound.

use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::Schema;
use datafusion::common::{DFSchema, Result, ScalarValue};
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::{ColumnarValue, Expr};
use datafusion::physical_expr::aggregate::LoweredAggregateBuilder;
use datafusion::physical_expr::create_physical_expr;

pub(crate) fn evaluate(expr: Expr) -> Result<ScalarValue> {
    if let Expr::Literal(value, _) = expr {
        return Ok(value);
    }
    let context = PhysicalPlanningContext::default();
    let compiled = create_physical_expr(&expr, &DFSchema::empty(), &ExecutionProps::new(), &context)?;
    let one_row = RecordBatchOptions::new().with_row_count(Some(1));
    match compiled.evaluate(&RecordBatch::try_new_with_options(
        Arc::new(Schema::empty()),
        vec![],
        &one_row,
    )?)? {
        ColumnarValue::Scalar(value) => Ok(value),
        ColumnarValue::Array(values) => ScalarValue::try_from_array(&values, 0),
    }
}

/// What an aggregate gives for no rows: 0 for `count`, `[]` for `collect_list`, mostly NULL.
pub(crate) fn value_without_rows(aggregate: &Expr, input: &DFSchema) -> Result<Expr> {
    let (properties, context) = (ExecutionProps::new(), PhysicalPlanningContext::default());
    let compiled = LoweredAggregateBuilder::new(aggregate, input, input.as_arrow(), &properties, &context)
        .build()?
        .aggregate;
    Ok(Expr::Literal(compiled.create_accumulator()?.evaluate()?, None))
}
