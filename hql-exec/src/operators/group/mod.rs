//! `GROUP BY` on keys that are integers, dates, decimals or short strings.
//!
//! A row's keys are packed into one 128-bit number, so that finding its group takes one multiplication
//! and one comparison. A lone id needs no hash at all.
//!
//! The last stage merges what all threads found, so the first may give a group more than once: it hands
//! its groups on when they outgrow the cache or the memory. DataFusion's operator, which takes any key
//! and can spill, does the rest of a stage when a key does not fit, or the last stage's groups do not.

mod dense;
mod keys;
mod numbering;
mod states;
mod table;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::common::Result;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode};
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, InputOrderMode, PlanProperties,
};
use futures::{StreamExt, TryStreamExt, stream};

use self::keys::Packing;
use self::states::{Outcome, States};
use super::{Batches, output};

type Plan = Arc<dyn ExecutionPlan>;

#[derive(Debug)]
pub(crate) struct GroupExec {
    stock: Arc<AggregateExec>,
    packing: Packing,
    metrics: ExecutionPlanMetricsSet,
}

impl GroupExec {
    /// Takes the place of DataFusion's operator, if that is one of two stages, and of the right kind.
    pub fn replacing(plan: &Plan) -> Option<Plan> {
        let stock = plan.downcast_ref::<AggregateExec>()?;
        let is_plain = matches!(
            stock.mode(),
            AggregateMode::Partial | AggregateMode::Final | AggregateMode::FinalPartitioned
        ) && *stock.input_order_mode() == InputOrderMode::Linear
            && stock.limit_options().is_none()
            && !stock.group_expr().has_grouping_set()
            && stock
                .aggr_expr()
                .iter()
                .all(|call| call.groups_accumulator_supported() && call.order_bys().is_empty());
        let schema = stock.schema();
        let keys = schema.fields().iter().take(stock.group_expr().expr().len());
        let packing = Packing::of(&Vec::from_iter(keys.map(|key| key.data_type()))).filter(|_| is_plain)?;
        Some(Arc::new(Self {
            stock: Arc::new(stock.clone()),
            packing,
            metrics: ExecutionPlanMetricsSet::new(),
        }))
    }
}

/// One partition's work.
struct Run {
    input: SendableRecordBatchStream,
    states: States,
    stock: Plan,
    context: Arc<TaskContext>,
}

impl Run {
    /// Reads until there is something to hand on, and returns that, and itself if there is more to do.
    async fn advance(mut self) -> Result<(Batches, Option<Self>)> {
        while let Some(batch) = self.input.try_next().await? {
            let not_added = match self.states.add(&batch)? {
                Outcome::Added => continue,
                Outcome::Full => None,
                Outcome::KeyTooLarge => Some(Ok(batch)),
            };
            let (held, is_full) =
                (in_batches(self.states.take_states()?, &self.context), not_added.is_none());
            let not_added = stream::iter(not_added);
            return Ok(match self.states.is_first_stage() {
                true if is_full => (held, Some(self)),
                true => (held.chain(self.leave_to_stock(not_added.boxed())?).boxed(), None),
                false => (self.leave_to_stock(held.chain(not_added).boxed())?.boxed(), None),
            });
        }
        Ok((in_batches(self.states.finish()?, &self.context), None))
    }

    fn leave_to_stock(self, first: Batches) -> Result<SendableRecordBatchStream> {
        let schema = self.input.schema();
        let rest =
            Rest { schema: schema.clone(), batches: Mutex::new(Some(first.chain(self.input).boxed())) };
        let input = StreamingTableExec::try_new(schema, vec![Arc::new(rest)], None, [], false, None)?;
        replace_children_if_necessary(self.stock, vec![Arc::new(input)])?.execute(0, self.context)
    }
}

fn in_batches(groups: RecordBatch, context: &TaskContext) -> Batches {
    let size = context.session_config().batch_size();
    let starts = (0..groups.num_rows()).step_by(size);
    stream::iter(starts.map(move |start| Ok(groups.slice(start, size.min(groups.num_rows() - start)))))
        .boxed()
}

/// What is left of an input, as a source that can be read once.
struct Rest {
    schema: SchemaRef,
    batches: Mutex<Option<Batches>>,
}

impl PartitionStream for Rest {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches = self.batches.lock().unwrap_or_else(PoisonError::into_inner).take();
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), stream::iter(batches).flatten()))
    }
}

impl fmt::Debug for Rest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Rest")
    }
}

impl ExecutionPlan for GroupExec {
    fn name(&self) -> &str {
        "GroupExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.stock.properties()
    }

    fn children(&self) -> Vec<&Plan> {
        self.stock.children()
    }

    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        self.stock.apply_expressions(visit)
    }

    fn with_new_children(self: Arc<Self>, children: Vec<Plan>) -> Result<Plan> {
        let stock = replace_children_if_necessary(self.stock.clone(), children)?;
        Ok(Self::replacing(&stock).unwrap_or(stock))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let run = Run {
            input: self.stock.input().execute(partition, context.clone())?,
            states: States::new(self.stock.clone(), self.packing.clone(), &context)?,
            stock: self.stock.clone(),
            context: context.clone(),
        };
        let advance = |run: Option<Run>| async move {
            match run {
                Some(run) => run.advance().await.map(Some),
                None => Ok(None),
            }
        };
        let batches = stream::try_unfold(Some(run), advance).try_flatten().boxed();
        Ok(output(self.schema(), batches, &context, &self.metrics, partition))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}

impl DisplayAs for GroupExec {
    fn fmt_as(&self, style: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        self.stock.fmt_as(style, f)?;
        f.write_str(", packed keys")
    }
}
