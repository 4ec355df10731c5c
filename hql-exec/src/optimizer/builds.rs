//! How many rows each join's build side is taken to have, which tells a cluster whether to send it to every task.

use std::sync::Arc;

use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::physical_plan::ExecutionPlan;

use crate::operators::JoinExec;

type Plan = Arc<dyn ExecutionPlan>;

/// By the join's keys, whose columns are unique in their statement.
#[derive(Default)]
pub(crate) struct Builds(Vec<(Vec<(Expr, Expr)>, f64)>);

impl Builds {
    pub(super) fn note(&mut self, plan: LogicalPlan, rows: f64) -> LogicalPlan {
        if let LogicalPlan::Join(join) = &plan {
            self.0.push((join.on.clone(), rows));
        }
        plan
    }

    pub(super) fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Tells the joins among the `operators` of `plan`. Each join with keys has become one, in its place.
    pub fn tell(&self, plan: &LogicalPlan, operators: Plan) -> Result<Plan> {
        let mut guesses = Vec::new();
        self.in_order(plan, &mut guesses);
        let mut guesses = guesses.into_iter();
        let tell = |node: Plan| {
            let told =
                node.downcast_ref::<JoinExec>().and_then(|join| Some(join.expecting(guesses.next()??)));
            Ok(told.map_or(Transformed::no(node), |join| Transformed::yes(Arc::new(join))))
        };
        operators.transform_up(tell).data()
    }

    fn in_order(&self, plan: &LogicalPlan, guesses: &mut Vec<Option<f64>>) {
        plan.inputs().into_iter().for_each(|input| self.in_order(input, guesses));
        if let LogicalPlan::Join(join) = plan
            && !join.on.is_empty()
        {
            guesses.push(self.0.iter().find(|(keys, _)| *keys == join.on).map(|(_, rows)| *rows));
        }
    }
}
