//! Turns `count(DISTINCT x)` into a count over rows grouped by `x`, which runs on all cores and can spill.

use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column, Result};
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{Expr, LogicalPlan};

use crate::plan;

/// Applies where every aggregate is distinct over the same arguments.
pub(super) fn group_first(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Aggregate(outer) = &node else { return Ok(Transformed::no(node)) };
    let calls: Option<Vec<_>> = outer.aggr_expr.iter().map(distinct_call).collect();
    let Some(calls @ [(_, first), ..]) = calls.as_deref() else { return Ok(Transformed::no(node)) };
    let has_plain_keys = outer.group_expr.iter().all(|key| matches!(key, Expr::Column(_)));
    if !has_plain_keys || calls.iter().any(|(_, call)| call.params.args != first.params.args) {
        return Ok(Transformed::no(node));
    }
    let ids: Vec<_> = (0..first.params.args.len())
        .map(|position| Column::new_unqualified(format!("{}.{position}", calls[0].0)))
        .collect();
    let values = first.params.args.iter().zip(&ids).map(|(arg, id)| plan::named(arg.clone(), id));
    let rows = plan::distinct(plan::project(
        outer.input.as_ref().clone(),
        outer.group_expr.iter().cloned().chain(values).collect(),
    )?)?;
    let over_rows = |(name, call): &(&str, &AggregateFunction)| {
        let mut call = AggregateFunction::clone(call);
        (call.params.args, call.params.distinct) = (ids.iter().map(plan::col).collect(), false);
        Expr::AggregateFunction(call).alias(*name)
    };
    plan::aggregate(rows, outer.group_expr.clone(), calls.iter().map(over_rows).collect())
        .map(Transformed::yes)
}

fn distinct_call(expr: &Expr) -> Option<(&str, &AggregateFunction)> {
    let Expr::Alias(alias) = expr else { return None };
    let Expr::AggregateFunction(call) = alias.expr.as_ref() else { return None };
    // Other functions may care for the order of their rows, or for constant arguments.
    let qualifies = call.params.distinct && matches!(call.func.name(), "count" | "sum" | "avg");
    qualifies.then_some((&alias.name, call))
}
