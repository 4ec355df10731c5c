//! Decides which CTEs and views are computed once, and which at each use.

use datafusion::common::Result;
use datafusion::common::tree_node::Transformed;
use datafusion::logical_expr::LogicalPlan;

use crate::plan::{Shared, is_repeatable};

/// Rows that are only filtered or joined are cheaper to compute again, where each reader's filters
/// and columns reach the scans, than to keep. But readers that split rows which differ from run to run would lose some.
pub(super) fn inline(plan: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let Some(shared) = Shared::of(&plan) else { return Ok(Transformed::no(plan)) };
    if shared.readers() > 1 && (is_summary(&shared.input) || !is_repeatable(&shared.input)?) {
        return Ok(Transformed::no(plan));
    }
    Ok(Transformed::yes(shared.input.clone()))
}

/// Whether a plan is likely to give far fewer rows than it reads.
fn is_summary(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Aggregate(_) => true,
        LogicalPlan::Join(join) if matches!(join.join_type, datafusion::common::JoinType::LeftSemi) => {
            is_summary(&join.left)
        }
        _ => {
            Shared::of(plan).is_none()
                && !plan.inputs().is_empty()
                && plan.inputs().into_iter().all(is_summary)
        }
    }
}
