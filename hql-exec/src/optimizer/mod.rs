//! Turns a bound plan into the operators that run it.

mod planner;
mod sharing;

use std::sync::{Arc, LazyLock};

use datafusion::common::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::{self as stock, Optimizer};

pub(crate) use planner::physical_plan;

/// DataFusion's rules that keep Hive's meaning. Its simplifier is left out: the binder has folded
/// constants already, and its other rewrites follow PostgreSQL.
static RULES: LazyLock<Optimizer> = LazyLock::new(|| {
    Optimizer::with_rules(vec![
        Arc::new(stock::optimize_unions::OptimizeUnions::new()),
        Arc::new(stock::extract_equijoin_predicate::ExtractEquijoinPredicate::new()),
        Arc::new(stock::eliminate_filter::EliminateFilter::new()),
        Arc::new(stock::eliminate_limit::EliminateLimit::new()),
        Arc::new(stock::eliminate_outer_join::EliminateOuterJoin::new()),
        Arc::new(stock::push_down_limit::PushDownLimit::new()),
        Arc::new(stock::push_down_filter::PushDownFilter::new()),
        Arc::new(stock::optimize_projections::OptimizeProjections::new()),
    ])
});

pub(crate) fn optimize(plan: LogicalPlan, state: &SessionState) -> Result<LogicalPlan> {
    RULES.optimize(sharing::inline(plan)?, state, |_, _| {})
}
