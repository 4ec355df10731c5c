//! A hash join that takes the place of DataFusion's, which does not spill, hashes keys that need
//! no hashing, and tells scans too little of its keys. The left input is the build side.

mod index;
mod probe;
mod run;
mod table;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{JoinType, NullEquality, Result, internal_datafusion_err};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::joins::HashJoinExec;
use datafusion::physical_plan::joins::utils::{ColumnIndex, JoinFilter, build_join_schema};
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::projection::{EmbeddedProjection, ProjectionExec, try_embed_projection};
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, PlanProperties, execute_stream,
};
use futures::StreamExt;

use self::run::{Building, Run};
use super::{KeySet, output, properties};

type Key = Arc<dyn PhysicalExpr>;

/// What a join computes.
#[derive(Clone, Debug)]
pub(crate) struct Join {
    pub kind: JoinType,
    /// The build side's and the probe side's.
    pub keys: Vec<(Key, Key)>,
    pub nulls: NullEquality,
    pub filter: Option<JoinFilter>,
    /// Where each output column comes from.
    pub columns: Vec<ColumnIndex>,
    schema: SchemaRef,
    build_schema: SchemaRef,
}

/// The rows of one side that a join gives on their own, rather than in pairs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeps {
    Nothing,
    Matched,
    Unmatched,
}

impl Join {
    fn keeps_pairs(&self) -> bool {
        self.kind == JoinType::Inner || self.kind.is_outer()
    }

    fn keeps_of_build(&self) -> Keeps {
        keeps_of_left(self.kind)
    }

    pub fn keeps_of_probe(&self) -> Keeps {
        keeps_of_left(self.kind.swap())
    }

    fn build_keys(&self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        self.keys.iter().map(|(key, _)| key.evaluate(batch)?.into_array(batch.num_rows())).collect()
    }

    fn probe_keys(&self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        self.keys.iter().map(|(_, key)| key.evaluate(batch)?.into_array(batch.num_rows())).collect()
    }
}

fn keeps_of_left(kind: JoinType) -> Keeps {
    match kind {
        JoinType::Left | JoinType::Full | JoinType::LeftAnti => Keeps::Unmatched,
        JoinType::LeftSemi => Keeps::Matched,
        _ => Keeps::Nothing,
    }
}

pub(crate) struct JoinExec {
    pub join: Arc<Join>,
    pub build: Arc<dyn ExecutionPlan>,
    pub probe: Arc<dyn ExecutionPlan>,
    /// The sets to fill for scans, each with the position of its key.
    pub key_sets: Vec<(usize, Arc<KeySet>)>,
    /// A handle for each partition that has not started. The table is freed with the last of them.
    building: Mutex<Option<Vec<Building>>>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl JoinExec {
    /// The same join as `stock`, which no optimiser rule has touched yet.
    pub fn replacing(stock: &HashJoinExec) -> Self {
        let (build, probe, kind) = (stock.left(), stock.right(), *stock.join_type());
        let (schema, columns) = build_join_schema(&build.schema(), &probe.schema(), &kind);
        let (keys, nulls, filter) = (stock.on().to_vec(), stock.null_equality(), stock.filter().cloned());
        let join = Join {
            kind,
            keys,
            nulls,
            filter,
            columns,
            schema: Arc::new(schema),
            build_schema: build.schema(),
        };
        Self::new(Arc::new(join), build.clone(), probe.clone(), vec![])
    }

    pub fn new(
        join: Arc<Join>,
        build: Arc<dyn ExecutionPlan>,
        probe: Arc<dyn ExecutionPlan>,
        key_sets: Vec<(usize, Arc<KeySet>)>,
    ) -> Self {
        let properties = properties(join.schema.clone(), probe.output_partitioning().partition_count());
        Self {
            join,
            build,
            probe,
            key_sets,
            building: Mutex::default(),
            properties,
            metrics: ExecutionPlanMetricsSet::new(),
        }
    }
}

impl ExecutionPlan for JoinExec {
    fn name(&self) -> &str {
        "JoinExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.build, &self.probe]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Key) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let join = Join { build_schema: children[0].schema(), ..Join::clone(&self.join) };
        Ok(Arc::new(Self::new(
            Arc::new(join),
            children[0].clone(),
            children[1].clone(),
            self.key_sets.clone(),
        )))
    }

    fn try_swapping_with_projection(
        &self,
        projection: &ProjectionExec,
    ) -> Result<Option<Arc<dyn ExecutionPlan>>> {
        try_embed_projection(projection, self)
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let run = Run { join: self.join.clone(), context: context.clone(), splits: 0 };
        let start_building = || {
            let (build, context, probes) =
                (self.build.clone(), context.clone(), self.properties.partitioning.partition_count());
            vec![
                run.build(
                    Box::new(|| Ok(execute_stream(build, context)?.boxed())),
                    probes,
                    self.key_sets.clone()
                );
                probes
            ]
        };
        let building = self
            .building
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_or_insert_with(start_building)
            .pop();
        let building = building.ok_or_else(|| internal_datafusion_err!("a join was started twice"))?;
        let (probe, task) = (self.probe.clone(), context.clone());
        let batches = run.probe(building, Box::new(move || Ok(probe.execute(partition, task)?.boxed())));
        Ok(output(self.schema(), batches, &context, &self.metrics, partition))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}

impl EmbeddedProjection for JoinExec {
    fn with_projection(&self, projection: Option<Vec<usize>>) -> Result<Self> {
        let mut join = Join::clone(&self.join);
        if let Some(kept) = projection {
            join.schema = Arc::new(join.schema.project(&kept)?);
            join.columns = kept.iter().map(|&column| join.columns[column].clone()).collect();
        }
        Ok(Self::new(Arc::new(join), self.build.clone(), self.probe.clone(), self.key_sets.clone()))
    }
}

impl DisplayAs for JoinExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        let keys: Vec<_> = self.join.keys.iter().map(|(build, probe)| format!("{build} = {probe}")).collect();
        write!(f, "JoinExec: {}, on=[{}]", self.join.kind, keys.join(", "))?;
        self.join.filter.iter().try_for_each(|filter| write!(f, ", filter={}", filter.expression()))
    }
}

impl fmt::Debug for JoinExec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_as(DisplayFormatType::Default, f)
    }
}
