//! DataFusion's pushing down of filters, stopped where a filter would swell.
//!
//! To pass a projection, a filter takes a copy of the expression behind each column that it reads. Under a
//! stack of views that each use a column twice, that doubles it at every level.

use std::collections::HashMap;

use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{Column, Result, ScalarValue};
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{BinaryExpr, Expr, LogicalPlan, Operator, Projection, binary_expr, lit};
use datafusion::optimizer::push_down_filter::PushDownFilter;
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};

use crate::plan;
use crate::transform::Transform;

/// How many nodes one term of a filter may gain by passing one projection.
const MAX_GROWTH: usize = 256;

#[derive(Debug)]
pub(super) struct PushDownFilters;

impl OptimizerRule for PushDownFilters {
    fn name(&self) -> &str {
        "push_down_filters"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::TopDown)
    }

    fn rewrite(&self, node: LogicalPlan, config: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        let (mut terms, mut below) = (Vec::new(), &node);
        while let LogicalPlan::Filter(filter) = below {
            terms.splice(..0, split_conjunction(&filter.predicate));
            below = &filter.input;
        }
        // DataFusion would move a term that reads no column, such as `rand() < 0.1`, to a program's input,
        // or into rows that have other readers.
        if Transform::of(below).is_some() || plan::Shared::of(below).is_some() {
            return Ok(Transformed::no(node));
        }
        if terms.iter().any(|term| turned(term).is_some()) {
            let terms = terms.into_iter().map(|term| turned(term).unwrap_or_else(|| term.clone())).collect();
            let pushed = self.rewrite(plan::filter(below.clone(), terms), config)?;
            return Ok(Transformed::yes(pushed.data));
        }
        if let (LogicalPlan::Projection(projection), false) = (below, terms.is_empty()) {
            let growth = growth_of_columns(projection)?;
            let (light, heavy): (Vec<_>, Vec<_>) =
                terms.into_iter().partition(|term| is_light(term, &growth));
            if !heavy.is_empty() {
                let owned = |terms: Vec<&Expr>| terms.into_iter().cloned().collect();
                let pushed =
                    PushDownFilter::new().rewrite(plan::filter(below.clone(), owned(light)), config)?;
                return Ok(pushed.update_data(|input| plan::filter(input, owned(heavy))));
            }
        }
        PushDownFilter::new().rewrite(node, config)
    }
}

/// A comparison of a column with a constant, in the one form that DataFusion merges rightly with others: it
/// takes `a = 1 AND 1 = a` for a contradiction, and NULL for the least of values.
fn turned(term: &Expr) -> Option<Expr> {
    use Operator::{Eq, Gt, GtEq, Lt, LtEq};
    let Expr::BinaryExpr(BinaryExpr { left, op: op @ (Eq | Gt | GtEq | Lt | LtEq), right }) = term else {
        return None;
    };
    match (&**left, &**right) {
        (Expr::Column(_), Expr::Literal(value, _)) if value.is_null() => {
            Some(lit(ScalarValue::Boolean(None)))
        }
        (Expr::Literal(..), Expr::Column(_)) => Some(binary_expr(*right.clone(), op.swap()?, *left.clone())),
        _ => None,
    }
}

/// For each column of a projection, how many more nodes its expression has than a column does.
fn growth_of_columns(projection: &Projection) -> Result<HashMap<Column, usize>> {
    let growth = |expr: &Expr| -> Result<usize> {
        let mut nodes = 0;
        expr.apply(|part| {
            nodes += usize::from(!matches!(part, Expr::Alias(_)));
            Ok(TreeNodeRecursion::Continue)
        })?;
        Ok(nodes - 1)
    };
    projection
        .schema
        .columns()
        .into_iter()
        .zip(&projection.expr)
        .map(|(id, expr)| Ok((id, growth(expr)?)))
        .collect()
}

fn is_light(term: &Expr, growth: &HashMap<Column, usize>) -> bool {
    let uses = term.column_refs_counts();
    uses.into_iter().map(|(id, uses)| uses * growth.get(id).unwrap_or(&0)).sum::<usize>() <= MAX_GROWTH
}
