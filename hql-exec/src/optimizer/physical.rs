//! Chooses the physical operators.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::catalog::Session;
use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode, TreeNodeRecursion};
use datafusion::config::ConfigOptions;
use datafusion::datasource::source_as_provider;
use datafusion::execution::SessionState;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::{LogicalPlan, UserDefinedLogicalNode};
use datafusion::physical_expr::{LexOrdering, create_physical_sort_exprs};
use datafusion::physical_optimizer::{self as stock, PhysicalOptimizerRule};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::coop::CooperativeExec;
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;
use datafusion::physical_plan::joins::{CrossJoinExec, NestedLoopJoinExec};
use datafusion::physical_planner::{DefaultPhysicalPlanner, ExtensionPlanner, PhysicalPlanner};

use super::key_filters;
use crate::cluster::Spread;
use crate::operators::{
    JoinExec, OrderedExec, SharedExec, replace_grouping, replace_sort, replace_window, with_pauses,
};
use crate::plan::{Ordered, Shared, is_repeatable};
use crate::scan;
use crate::transform::{Transform, TransformExec};

type Plan = Arc<dyn ExecutionPlan>;
type Rules = Vec<Arc<dyn PhysicalOptimizerRule + Send + Sync>>;

/// A query that reads less runs on one thread, which is quicker and gives its rows in the same order every time.
const SMALL_INPUT: usize = 1 << 20;

pub(crate) async fn physical_plan(
    plan: &LogicalPlan,
    state: &SessionState,
    spread: Option<Spread>,
) -> Result<Plan> {
    let planner = DefaultPhysicalPlanner::with_extension_planners(vec![Arc::new(Operators)]);
    let mut state = std::borrow::Cow::Borrowed(state);
    if let Some(spread) = spread {
        state.to_mut().config_mut().options_mut().execution.target_partitions = spread.partitions;
        state.to_mut().config_mut().set_extension(Arc::new(spread));
    }
    if bytes_read(plan)? < spread.map_or(SMALL_INPUT, |spread| SMALL_INPUT.min(spread.task_size as usize)) {
        state.to_mut().config_mut().options_mut().execution.target_partitions = 1;
    }
    planner.create_physical_plan(plan, state.as_ref()).await
}

pub(crate) fn bytes_read(plan: &LogicalPlan) -> Result<usize> {
    let mut bytes = 0;
    plan.apply(|node| {
        if let LogicalPlan::TableScan(scan) = node {
            let statistics = source_as_provider(&scan.source)?.statistics();
            bytes += statistics
                .and_then(|statistics| statistics.total_byte_size.get_value().copied())
                .unwrap_or(0);
        }
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(bytes)
}

/// Plans are right without hql's own rules, which only make them quicker or let them spill.
pub(crate) fn physical_rules(runs_here: bool) -> Rules {
    let mut rules: Rules = vec![
        Arc::new(Rule("replace_joins", replace_joins)),
        Arc::new(stock::output_requirements::OutputRequirements::new_add_mode()),
        Arc::new(stock::ensure_requirements::EnsureRequirements::new()),
        Arc::new(Rule("group_small_inputs_at_once", group_small_inputs_at_once)),
        Arc::new(stock::output_requirements::OutputRequirements::new_remove_mode()),
        Arc::new(stock::limit_pushdown::LimitPushdown::new()),
        Arc::new(stock::projection_pushdown::ProjectionPushdown::new()),
        Arc::new(stock::ensure_coop::EnsureCooperative::new()),
        Arc::new(Rule("tie_joins_to_scans", key_filters::tie_joins_to_scans)),
    ];
    if runs_here {
        rules.extend(rules_of_one_process());
    }
    rules
}

/// The last rules, whose operators cannot be sent. A worker applies them to its own part of a plan.
pub(crate) fn rules_of_one_process() -> Rules {
    vec![
        Arc::new(stock::filter_pushdown::FilterPushdown::new_post_optimization()),
        Arc::new(Rule("replace_operators", replace_operators)),
        Arc::new(Rule("make_joins_yield", make_joins_yield)),
        Arc::new(stock::sanity_checker::SanityCheckPlan::new()),
    ]
}

fn replace_joins(plan: Plan, _: &ConfigOptions) -> Result<Plan> {
    replace(plan, |node| Some(Arc::new(JoinExec::replacing(node.downcast_ref()?))))
}

/// A large input keeps both stages even on one thread, since hql's quicker grouping replaces only those.
fn group_small_inputs_at_once(plan: Plan, config: &ConfigOptions) -> Result<Plan> {
    if config.execution.target_partitions == 1 && scan::input_bytes(&plan) >= SMALL_INPUT as u64 {
        return Ok(plan);
    }
    stock::combine_partial_final_agg::CombinePartialFinalAggregate::new().optimize(plan, config)
}

fn replace_operators(plan: Plan, _: &ConfigOptions) -> Result<Plan> {
    replace(plan, |node| {
        replace_grouping(node).or_else(|| replace_sort(node)).or_else(|| replace_window(node))
    })
}

fn replace(plan: Plan, better: fn(&Plan) -> Option<Plan>) -> Result<Plan> {
    plan.transform_up(|node| Ok(better(&node).map_or(Transformed::no(node), Transformed::yes))).data()
}

/// A join can give rows for hours without reading any, or the reverse, and a statement is cancelled only when it yields.
fn make_joins_yield(plan: Plan, _: &ConfigOptions) -> Result<Plan> {
    let plan = replace(plan, |node| {
        let join = node.downcast_ref::<NestedLoopJoinExec>()?;
        replace_children_if_necessary(node.clone(), vec![join.left().clone(), with_pauses(join.right())]).ok()
    })?;
    replace(plan, |node| {
        let is_join = node.is::<JoinExec>() || node.is::<CrossJoinExec>() || node.is::<NestedLoopJoinExec>();
        is_join.then(|| Arc::new(CooperativeExec::new(Arc::clone(node))) as Plan)
    })
}

#[derive(Debug)]
struct Rule(&'static str, fn(Plan, &ConfigOptions) -> Result<Plan>);

impl PhysicalOptimizerRule for Rule {
    fn optimize(&self, plan: Plan, config: &ConfigOptions) -> Result<Plan> {
        self.1(plan, config)
    }

    fn name(&self) -> &str {
        self.0
    }

    fn schema_check(&self) -> bool {
        true
    }
}

struct Operators;

#[async_trait]
impl ExtensionPlanner for Operators {
    async fn plan_extension(
        &self,
        _planner: &dyn PhysicalPlanner,
        node: &dyn UserDefinedLogicalNode,
        _logical_inputs: &[&LogicalPlan],
        inputs: &[Plan],
        session: &dyn Session,
        context: &PhysicalPlanningContext,
    ) -> Result<Option<Plan>> {
        if let Some(shared) = node.as_any().downcast_ref::<Shared>() {
            if session.config().get_extension::<Spread>().is_some() && is_repeatable(&shared.input)? {
                shared.rows().on_cluster.allow_repeating();
            }
            return Ok(Some(SharedExec::plan(inputs[0].clone(), shared.rows())));
        }
        if let Some(Transform { program, .. }) = node.as_any().downcast_ref() {
            return Ok(Some(TransformExec::plan(
                inputs[0].clone(),
                program.clone(),
                node.schema().inner().clone(),
            )));
        }
        let Some(ordered) = node.as_any().downcast_ref::<Ordered>() else { return Ok(None) };
        let keys =
            create_physical_sort_exprs(&ordered.keys, node.schema(), session.execution_props(), context)?;
        Ok(LexOrdering::new(keys).map(|order| OrderedExec::sorting(inputs[0].clone(), order)))
    }
}
