//! Turns a bound plan into the operators that run it, in this order:
//!
//! 1. CTEs and views are inlined, or marked to be computed once.
//! 2. Filters and limits move down to the scans, whose partitions are then pruned and listed.
//! 3. Joins are ordered by cost, from the sizes of those files and a small sample of their rows.
//! 4. Unused columns are dropped, and physical operators chosen.
//! 5. Each join is tied to the scans that its keys can filter.
//!
//! DataFusion's own rules do what they can without changing Hive's meaning. Its simplifier is left
//! out: the binder has folded constants already, and its other rewrites follow PostgreSQL.

mod builds;
mod disjunctions;
mod distinct;
mod estimate;
mod filters;
mod join_graph;
mod join_order;
mod key_filters;
mod multi_insert;
mod physical;
mod sharing;

use std::sync::{Arc, LazyLock};

use datafusion::common::Result;
use datafusion::common::tree_node::{TransformedResult, TreeNode};
use datafusion::execution::SessionState;
use datafusion::execution::memory_pool::MemoryLimit;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::{self as stock, Optimizer, OptimizerContext};

use builds::Builds;
pub(crate) use physical::{bytes_read, physical_plan, physical_rules, rules_of_one_process};

/// From this many columns on, planning takes longer than most queries do.
const WIDE: usize = 1000;

static PUSH_DOWN: LazyLock<Optimizer> = LazyLock::new(|| {
    Optimizer::with_rules(vec![
        Arc::new(stock::extract_equijoin_predicate::ExtractEquijoinPredicate::new()),
        Arc::new(stock::eliminate_filter::EliminateFilter::new()),
        Arc::new(stock::eliminate_limit::EliminateLimit::new()),
        Arc::new(stock::eliminate_outer_join::EliminateOuterJoin::new()),
        Arc::new(stock::push_down_limit::PushDownLimit::new()),
        Arc::new(filters::PushDownFilters),
    ])
});

static TRIM: LazyLock<Optimizer> = LazyLock::new(|| {
    Optimizer::with_rules(vec![
        Arc::new(stock::optimize_projections::OptimizeProjections::new()),
        Arc::new(stock::common_subexpr_eliminate::CommonSubexprEliminate::new()),
    ])
});

/// The steps before files are listed.
pub(crate) fn push_down(plan: LogicalPlan, state: &SessionState) -> Result<LogicalPlan> {
    let plan = push_filters(plan, state)?;
    match sharing::Uses::in_plans(std::slice::from_ref(&plan))?.narrow(plan)? {
        narrowed if narrowed.transformed => PUSH_DOWN.optimize(narrowed.data, state, |_, _| {}),
        unchanged => Ok(unchanged.data),
    }
}

fn push_filters(plan: LogicalPlan, state: &SessionState) -> Result<LogicalPlan> {
    let plan = plan.transform_up(sharing::inline).data()?;
    let plan =
        plan.transform_up(|node| disjunctions::factor(node)?.transform_data(distinct::group_first)).data()?;
    PUSH_DOWN.optimize(plan, state, |_, _| {})
}

/// A plan whose operators can be chosen.
pub(crate) struct Optimized {
    pub plan: LogicalPlan,
    pub builds: Builds,
}

/// The logical steps after files are listed.
pub(crate) fn arrange(plan: LogicalPlan, state: &SessionState) -> Result<Optimized> {
    let plan = match state.runtime_env().memory_pool.memory_limit() {
        MemoryLimit::Finite(limit) => {
            plan.transform_up(|node| distinct::split_if_large(node, limit)).data()?
        }
        _ => plan,
    };
    let mut builds = Builds::default();
    let plan = join_order::order_joins(plan, &mut builds)?;
    // A pass costs the square of a plan's width, and those after the first only tidy up.
    let is_wide =
        plan.exists(|node| Ok(matches!(node, LogicalPlan::Projection(wide) if wide.expr.len() > WIDE)))?;
    let one_pass = OptimizerContext::new().with_max_passes(1);
    Ok(Optimized { plan: TRIM.optimize(plan, if is_wide { &one_pass } else { state }, |_, _| {})?, builds })
}
