//! A hash join that takes the place of DataFusion's, which does not spill, hashes keys that need
//! no hashing, and tells scans too little of its keys. The left input is the build side.

mod index;
mod packed;
mod probe;
mod run;
mod table;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{JoinType, NullEquality, Result, internal_datafusion_err};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::execution_plan::apply_expression_roots;
use datafusion::physical_plan::joins::HashJoinExec;
use datafusion::physical_plan::joins::utils::{ColumnIndex, JoinFilter, build_join_schema};
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::projection::{EmbeddedProjection, ProjectionExec, try_embed_projection};
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, PlanProperties, execute_stream,
};
use futures::StreamExt;

pub(crate) use self::packed::PackedJoin;
use self::run::{Building, Run};
pub(crate) use self::table::KeptTable;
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
    /// Whether both sides are split alike by their keys, so that each partition has a table of its own.
    pub is_partitioned: bool,
    /// A guess at the rows of the build side, made only for a cluster.
    pub build_rows: Option<f64>,
    /// On a worker, where the table is left for later tasks that have the same build side.
    kept: Option<KeptTable>,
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

    pub fn keeps_of_build(&self) -> Keeps {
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
    /// How many partitions run in this process, if not all of them.
    probes: AtomicUsize,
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
            is_partitioned: false,
            build_rows: None,
            kept: None,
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
            probes: AtomicUsize::new(0),
            properties,
            metrics: ExecutionPlanMetricsSet::new(),
        }
    }

    /// The same join, with a guess at the rows of its build side.
    pub fn expecting(&self, rows: f64) -> Self {
        let join = Arc::new(Join { build_rows: Some(rows), ..Join::clone(&self.join) });
        Self::new(join, self.build.clone(), self.probe.clone(), self.key_sets.clone())
    }

    /// The same join, of inputs that are split alike by its keys.
    pub fn partitioned(&self, build: Arc<dyn ExecutionPlan>, probe: Arc<dyn ExecutionPlan>) -> Self {
        Self::new(Arc::new(Join { is_partitioned: true, ..Join::clone(&self.join) }), build, probe, vec![])
    }

    /// Notes that this process runs `count` of the partitions, and others the rest.
    pub fn expect_probes(&self, count: usize) {
        self.probes.store(count, Relaxed);
    }

    /// The build side of one partition.
    fn building(&self, run: &Run, partition: usize) -> Result<Building> {
        let (build, context) = (self.build.clone(), run.context.clone());
        if self.join.is_partitioned {
            return Ok(run.build(
                Box::new(move || Ok(build.execute(partition, context)?.boxed())),
                1,
                vec![],
            ));
        }
        let start = || {
            let probes = match self.probes.load(Relaxed) {
                0 => self.properties.partitioning.partition_count(),
                some => some,
            };
            let input = Box::new(|| Ok(execute_stream(build, context)?.boxed()));
            vec![run.build(input, probes, self.key_sets.clone()); probes]
        };
        let building =
            self.building.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(start).pop();
        building.ok_or_else(|| internal_datafusion_err!("a join was started twice"))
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
        visit: &mut dyn FnMut(&Key) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        let keys = self.join.keys.iter().flat_map(|(build, probe)| [build, probe]);
        apply_expression_roots(keys.chain(self.join.filter.iter().map(JoinFilter::expression)), visit)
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
        let building = self.building(&run, partition)?;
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
