//! Reorders each run of inner joins, and puts every join's smaller input on the left, its build side.

use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{JoinConstraint, NullEquality, Result};
use datafusion::logical_expr::{Expr, Join, JoinType, LogicalPlan};

use super::builds::Builds;
use super::estimate::{Estimator, GUESSED_SELECTIVITY};
use super::join_graph::{BUILD_COST, JoinGraph, MOST_INPUTS};
use crate::plan::{self, Equality};

/// A plan, and a guess at its rows.
pub(super) struct Estimated {
    pub plan: LogicalPlan,
    pub rows: f64,
    /// The cost of the joins and groups inside it, which a filter on its keys would reach and lessen.
    pub work: f64,
}

pub(super) fn order_joins(plan: LogicalPlan, builds: &mut Builds) -> Result<LogicalPlan> {
    // Nothing is sampled for what lies above the last join.
    let order_below = |node: LogicalPlan| {
        if !matches!(node, LogicalPlan::Join(_)) {
            return Ok(Transformed::no(node));
        }
        let mut estimator = Estimator::default();
        let ordered = order(node, &mut estimator)?.plan;
        builds.append(estimator.builds);
        Ok(Transformed::new(ordered, true, datafusion::common::tree_node::TreeNodeRecursion::Jump))
    };
    Ok(plan.transform_down(order_below)?.data)
}

fn order(node: LogicalPlan, estimator: &mut Estimator) -> Result<Estimated> {
    stacker::maybe_grow(512 << 10, 8 << 20, || {
        if let LogicalPlan::Join(join) = &node {
            let columns = plan::columns(&node);
            let joined = if is_reorderable(&node) {
                order_inner(&node, estimator)
            } else {
                choose_sides(join, estimator)
            }?;
            return Ok(Estimated { plan: plan::project(joined.plan, columns)?, ..joined });
        }
        let (mut inputs, mut work) = (Vec::new(), 0.0);
        let node = node.map_children(|input| {
            let input = order(input, estimator)?;
            inputs.push(input.rows);
            work += input.work;
            Ok(Transformed::yes(input.plan))
        })?;
        let work = match node.data {
            LogicalPlan::Aggregate(_) => work + BUILD_COST * inputs[0],
            LogicalPlan::Projection(_) | LogicalPlan::Filter(_) | LogicalPlan::Union(_) => work,
            _ => 0.0,
        };
        Ok(Estimated { rows: estimator.rows(&node.data, &inputs), work, plan: node.data })
    })
}

/// Whether a node is an inner join, or stands between two without hiding anything of them.
fn is_reorderable(node: &LogicalPlan) -> bool {
    match node {
        LogicalPlan::Join(join) => {
            join.join_type == JoinType::Inner && !terms_of(join).iter().any(Expr::is_volatile)
        }
        LogicalPlan::Filter(filter) => !filter.predicate.is_volatile() && is_reorderable(&filter.input),
        LogicalPlan::Projection(projection) => {
            projection.expr.iter().all(|expr| matches!(expr, Expr::Column(_)))
                && is_reorderable(&projection.input)
        }
        _ => false,
    }
}

fn order_inner(top: &LogicalPlan, estimator: &mut Estimator) -> Result<Estimated> {
    let (mut pending, mut inputs, mut terms) = (vec![top], Vec::new(), Vec::new());
    while let Some(node) = pending.pop() {
        if !is_reorderable(node) || inputs.len() + pending.len() + 2 > MOST_INPUTS {
            inputs.push(order(node.clone(), estimator)?);
            continue;
        }
        match node {
            LogicalPlan::Join(join) => terms.extend(terms_of(join)),
            LogicalPlan::Filter(filter) => terms.extend(plan::conjuncts(Some(filter.predicate.clone()))),
            _ => {}
        }
        pending.extend(node.inputs().into_iter().rev());
    }
    JoinGraph::new(inputs, terms, estimator).cheapest(&mut estimator.builds)
}

fn choose_sides(join: &Join, estimator: &mut Estimator) -> Result<Estimated> {
    let left = order(join.left.as_ref().clone(), estimator)?;
    let right = order(join.right.as_ref().clone(), estimator)?;
    let rows = match join.join_type {
        JoinType::LeftSemi => left.rows * GUESSED_SELECTIVITY,
        JoinType::LeftAnti => left.rows * (1.0 - GUESSED_SELECTIVITY),
        _ => left.rows.max(right.rows),
    };
    let plan = match left.rows < right.rows {
        true => hash_join(left.plan, right.plan, join.join_type, terms_of(join)),
        false => hash_join(right.plan, left.plan, join.join_type.swap(), terms_of(join)),
    };
    let plan = estimator.builds.note(plan?, left.rows.min(right.rows));
    Ok(Estimated { plan, rows: rows.max(1.0), work: left.work + right.work })
}

fn terms_of(join: &Join) -> Vec<Expr> {
    let compare = if join.null_equality == NullEquality::NullEqualsNull { plan::same } else { Expr::eq };
    let keys = join.on.iter().map(|(left, right)| compare(left.clone(), right.clone()));
    keys.chain(plan::conjuncts(join.filter.clone())).collect()
}

/// A join whose keys are all the equalities between its sides.
pub(super) fn hash_join(
    build: LogicalPlan,
    probe: LogicalPlan,
    kind: JoinType,
    terms: Vec<Expr>,
) -> Result<LogicalPlan> {
    let is_key_of =
        |side: &LogicalPlan, expr: &Expr| expr.any_column_refs() && plan::reads_only(expr, side.schema());
    let (mut keys, mut not_null, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for term in terms {
        match Equality::of(&term)
            .and_then(|sides| sides.oriented(|key| is_key_of(&build, key), |key| is_key_of(&probe, key)))
        {
            Some(sides) => {
                not_null.extend((!sides.null_safe).then(|| sides.left.clone().is_not_null()));
                keys.push((sides.left.clone(), sides.right.clone()));
            }
            None => others.push(term),
        }
    }
    // A join has one rule for the NULLs of all its keys.
    let nulls = if not_null.len() == keys.len() {
        NullEquality::NullEqualsNothing
    } else {
        NullEquality::NullEqualsNull
    };
    if nulls == NullEquality::NullEqualsNull {
        others.extend(not_null);
    }
    let (build, probe) = (Arc::new(build), Arc::new(probe));
    Join::try_new(build, probe, keys, plan::all_of(others), kind, JoinConstraint::On, nulls, false)
        .map(LogicalPlan::Join)
}
