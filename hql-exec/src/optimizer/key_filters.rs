//! Ties each join to the scans on its probe side whose rows its keys can rule out.

use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{JoinSide, NullEquality, Result};
use datafusion::config::ConfigOptions;
use datafusion::datasource::physical_plan::FileScanConfig;
use datafusion::datasource::source::DataSourceExec;
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::aggregates::AggregateExec;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::coop::CooperativeExec;
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::projection::ProjectionExec;
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::union::{InterleaveExec, UnionExec};

use crate::operators::{JoinExec, Keeps, KeyFilter, KeySet};

type Plan = Arc<dyn ExecutionPlan>;
type Key = Arc<dyn PhysicalExpr>;

pub(super) fn tie_joins_to_scans(plan: Plan, config: &ConfigOptions) -> Result<Plan> {
    let tie = |node: Plan| {
        let Some(exec) = node.downcast_ref::<JoinExec>() else { return Ok(Transformed::no(node)) };
        if exec.join.keeps_of_probe() == Keeps::Unmatched || exec.join.nulls == NullEquality::NullEqualsNull {
            return Ok(Transformed::no(node));
        }
        let (mut probe, mut sets) = (exec.probe.clone(), Vec::new());
        for (position, (_, key)) in exec.join.keys.iter().enumerate() {
            let set = Arc::new(KeySet::default());
            probe = filter_scans(probe, key, &set, config)?;
            if Arc::strong_count(&set) > 1 {
                sets.push((position, set));
            }
        }
        Ok(Transformed::yes(
            Arc::new(JoinExec::new(exec.join.clone(), exec.build.clone(), probe, sets)) as Plan
        ))
    };
    plan.transform_up(tie).data()
}

/// `plan`, free to leave out the rows whose `key` is not in `set`.
fn filter_scans(plan: Plan, key: &Key, set: &Arc<KeySet>, config: &ConfigOptions) -> Result<Plan> {
    if plan.fetch().is_some() {
        return Ok(plan);
    }
    if let Some(scan) =
        plan.downcast_ref::<DataSourceExec>().filter(|scan| scan.data_source().is::<FileScanConfig>())
    {
        let filtered =
            scan.data_source().try_pushdown_filters(vec![KeyFilter::on(key.clone(), set)], config)?;
        return Ok(filtered
            .updated_node
            .map_or(plan.clone(), |source| Arc::new(scan.clone().with_data_source(source))));
    }
    let Some(column) = key.downcast_ref::<Column>() else { return Ok(plan) };
    let mut inputs: Vec<Plan> = plan.children().into_iter().cloned().collect();
    for (input, key) in sources(&plan, column.index()) {
        inputs[input] = filter_scans(inputs[input].clone(), &key, set, config)?;
    }
    replace_children_if_necessary(plan, inputs)
}

/// The inputs of `plan` that may be filtered in place of its output `column`, each with what to test there.
fn sources(plan: &Plan, column: usize) -> Vec<(usize, Key)> {
    let column_of = |input: usize, column: usize| -> (usize, Key) {
        (input, Arc::new(Column::new(plan.children()[input].schema().field(column).name(), column)))
    };
    if let Some(projection) = plan.downcast_ref::<ProjectionExec>() {
        vec![(0, projection.expr()[column].expr.clone())]
    } else if let Some(filter) = plan.downcast_ref::<FilterExec>() {
        vec![column_of(0, filter.projection().as_ref().map_or(column, |kept| kept[column]))]
    } else if let Some(aggregate) = plan.downcast_ref::<AggregateExec>() {
        let keys = aggregate.group_expr();
        let key = keys
            .expr()
            .get(column)
            .filter(|_| !keys.has_grouping_set() && aggregate.limit_options().is_none());
        key.map(|(key, _)| (0, key.clone())).into_iter().collect()
    } else if let Some(exec) = plan.downcast_ref::<JoinExec>() {
        let source = &exec.join.columns[column];
        let side = usize::from(source.side == JoinSide::Right);
        let own = column_of(side, source.index);
        // A row of the other side whose key is not in the set could match only rows that are left out.
        let partners = exec.join.keys.iter().map(|(build, probe)| [build, probe]).filter(|pair| {
            pair[side].downcast_ref::<Column>().is_some_and(|key| key.index() == source.index)
        });
        partners.map(|pair| (1 - side, pair[1 - side].clone())).chain([own]).collect()
    } else if plan.is::<RepartitionExec>()
        || plan.is::<CoalescePartitionsExec>()
        || plan.is::<CooperativeExec>()
        || plan.is::<UnionExec>()
        || plan.is::<InterleaveExec>()
    {
        (0..plan.children().len()).map(|input| column_of(input, column)).collect()
    } else {
        vec![]
    }
}
