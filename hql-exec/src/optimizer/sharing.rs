//! Decides which CTEs and views are computed once, and which at each use.

use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::logical_expr::LogicalPlan;

use crate::plan::Shared;

pub(super) fn inline(plan: LogicalPlan) -> Result<LogicalPlan> {
    plan.transform_up(|plan| {
        Ok(match &plan {
            LogicalPlan::Extension(extension)
                if let Some(shared) = extension.node.as_any().downcast_ref::<Shared>() =>
            {
                Transformed::yes(shared.input.clone())
            }
            _ => Transformed::no(plan),
        })
    })
    .data()
}
