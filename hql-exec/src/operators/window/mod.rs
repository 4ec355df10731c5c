//! Computes window functions over runs of whole partitions.
//!
//! It takes the place of DataFusion's two operators: one holds all its input without counting the
//! memory, and the other works a row at a time.

mod functions;

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::compute::{concat, concat_batches, partition};
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DataFusionError, Result};
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowAggExec};
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, InputOrderMode, PlanProperties, WindowExpr,
};
use futures::{StreamExt, TryStreamExt, stream};

use super::{output, spill};

pub(crate) struct WindowExec {
    /// The operator replaced, which has arranged for its input to be sorted.
    stock: Arc<dyn ExecutionPlan>,
    calls: Vec<Arc<dyn WindowExpr>>,
    metrics: ExecutionPlanMetricsSet,
}

impl WindowExec {
    /// A window without partitions stays with the operator that can stream it.
    pub fn replacing(stock: &Arc<dyn ExecutionPlan>) -> Option<Self> {
        let calls = match stock.downcast_ref::<BoundedWindowAggExec>() {
            Some(streaming) => {
                let calls = streaming.window_expr();
                (streaming.input_order_mode == InputOrderMode::Sorted && !calls[0].partition_by().is_empty())
                    .then_some(calls)?
            }
            None => stock.downcast_ref::<WindowAggExec>()?.window_expr(),
        };
        Some(Self { stock: stock.clone(), calls: calls.to_vec(), metrics: ExecutionPlanMetricsSet::new() })
    }
}

/// Gathers sorted batches until a partition ends.
struct Partitions {
    calls: Vec<Arc<dyn WindowExpr>>,
    schema: SchemaRef,
    unfinished: Vec<RecordBatch>,
    memory: MemoryReservation,
}

impl Partitions {
    fn keys(&self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        self.calls[0]
            .partition_by()
            .iter()
            .map(|key| key.evaluate(batch)?.into_array(batch.num_rows()))
            .collect()
    }

    /// The row of `batch` at which its last partition starts, unless that began earlier.
    fn last_start(&self, batch: &RecordBatch) -> Result<Option<usize>> {
        let keys = self.keys(batch)?;
        if let [_, .., last] = &partition(&keys).map(|runs| runs.ranges()).unwrap_or_default()[..] {
            return Ok(Some(last.start));
        }
        let Some(before) = self.unfinished.last().filter(|_| !keys.is_empty()) else { return Ok(None) };
        let before = self.keys(&before.slice(before.num_rows() - 1, 1))?;
        let seam = before
            .iter()
            .zip(&keys)
            .map(|(before, key)| concat(&[before, &key.slice(0, 1)]))
            .collect::<Result<Vec<_>, _>>()?;
        Ok((partition(&seam)?.len() > 1).then_some(0))
    }

    /// Takes a batch, or `None` at the end, and gives the partitions that are now whole.
    fn push(&mut self, batch: Option<RecordBatch>) -> Result<Option<RecordBatch>> {
        let Some(batch) = batch else { return self.compute() };
        let (whole, rest) = match self.last_start(&batch)? {
            Some(start) => {
                self.unfinished.push(batch.slice(0, start));
                (self.compute()?, batch.slice(start, batch.num_rows() - start))
            }
            None => (None, batch),
        };
        let rest = spill::compact(rest)?;
        // Held twice while the batches are put together, with the results beside them.
        self.memory.try_grow(3 * spill::size(&rest)).map_err(|_| {
            DataFusionError::ResourcesExhausted(
                "one partition of a window function does not fit, and cannot spill".into(),
            )
        })?;
        self.unfinished.push(rest);
        Ok(whole)
    }

    fn compute(&mut self) -> Result<Option<RecordBatch>> {
        let batches = std::mem::take(&mut self.unfinished);
        let Some(first) = batches.first() else { return Ok(None) };
        let rows = concat_batches(first.schema_ref(), &batches)?;
        drop(batches);
        let mut columns = rows.columns().to_vec();
        columns.extend(functions::evaluate(&self.calls, &rows, &self.keys(&rows)?)?);
        self.memory.free();
        Ok(Some(RecordBatch::try_new(self.schema.clone(), columns)?))
    }
}

impl ExecutionPlan for WindowExec {
    fn name(&self) -> &str {
        "WindowExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.stock.properties()
    }

    fn maintains_input_order(&self) -> Vec<bool> {
        vec![true]
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.stock.children()
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        self.stock.apply_expressions(visit)
    }

    fn with_new_children(
        self: Arc<Self>,
        children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let stock = datafusion::physical_plan::execution_plan::replace_children_if_necessary(
            self.stock.clone(),
            children,
        )?;
        Ok(Arc::new(Self { stock, calls: self.calls.clone(), metrics: ExecutionPlanMetricsSet::new() }))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let memory = MemoryConsumer::new("window").register(context.memory_pool());
        let mut partitions =
            Partitions { calls: self.calls.clone(), schema: self.schema(), unfinished: vec![], memory };
        let input = self.stock.children()[0].execute(partition, context.clone())?;
        let input = input
            .try_filter(|batch| std::future::ready(batch.num_rows() > 0))
            .map_ok(Some)
            .chain(stream::iter([Ok(None)]));
        let batches = input.try_filter_map(move |batch| std::future::ready(partitions.push(batch)));
        Ok(output(self.schema(), batches.boxed(), &context, &self.metrics, partition))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}

impl DisplayAs for WindowExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.calls.iter().map(|call| call.name()).collect();
        write!(f, "WindowExec: {}", names.join(", "))
    }
}

impl fmt::Debug for WindowExec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_as(DisplayFormatType::Default, f)
    }
}
