//! The groups that one thread has seen since it last handed them on, and their aggregates' states.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::SchemaRef;
use datafusion::common::Result;
use datafusion::common::cast::as_boolean_array;
use datafusion::execution::TaskContext;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::logical_expr::{EmitTo, GroupsAccumulator};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode};

use super::keys::Packing;
use super::numbering::Numbering;

/// About as many groups as stay in the second-level cache.
const CACHED_GROUPS: usize = 1 << 14;
const MOST_GROUPS: usize = 1 << 22;

/// More groups are kept if at least one row in this many came back to an earlier group.
const WORTHWHILE_RETURNS: usize = 256;

pub(super) enum Outcome {
    Added,
    /// The rows were added, and the states should now be taken.
    Full,
    /// The rows were not added.
    KeyTooLarge,
}

pub(super) struct States {
    plan: Arc<AggregateExec>,
    numbering: Numbering,
    accumulators: Vec<Box<dyn GroupsAccumulator>>,
    memory: MemoryReservation,
    most_groups: usize,
    /// How many runs of equal keys have been added. Each began a group or came back to one.
    runs: usize,
    groups: Vec<usize>,
}

impl States {
    pub fn new(plan: Arc<AggregateExec>, packing: Packing, context: &TaskContext) -> Result<Self> {
        let accumulators = plan.aggr_expr().iter().map(|call| call.create_groups_accumulator());
        Ok(Self {
            numbering: Numbering::new(packing, plan.group_expr().expr().len()),
            accumulators: accumulators.collect::<Result<_>>()?,
            memory: MemoryConsumer::new("GROUP BY").with_can_spill(true).register(context.memory_pool()),
            most_groups: if *plan.mode() == AggregateMode::Partial { CACHED_GROUPS } else { 1 << 31 },
            runs: 0,
            groups: Vec::new(),
            plan,
        })
    }

    /// Whether the input is rows. Otherwise it is the states of a first stage.
    pub fn is_first_stage(&self) -> bool {
        *self.plan.mode() == AggregateMode::Partial
    }

    pub fn add(&mut self, batch: &RecordBatch) -> Result<Outcome> {
        let evaluate = |expr: &Arc<dyn PhysicalExpr>| expr.evaluate(batch)?.into_array(batch.num_rows());
        let keys: Vec<_> =
            self.plan.group_expr().expr().iter().map(|(key, _)| evaluate(key)).collect::<Result<_>>()?;
        let before = self.numbering.len();
        if !self.numbering.number(&keys, &mut self.groups)? {
            return Ok(Outcome::KeyTooLarge);
        }
        let count = self.numbering.len();
        if count > before {
            self.runs += 1 + self.groups.windows(2).filter(|pair| pair[0] != pair[1]).count();
        }

        let (is_first_stage, mut columns) = (self.is_first_stage(), batch.columns().iter().skip(keys.len()));
        let calls = self.plan.aggr_expr().iter().zip(self.plan.filter_expr());
        for (accumulator, (call, filter)) in self.accumulators.iter_mut().zip(calls) {
            if is_first_stage {
                let arguments: Vec<_> = call.expressions().iter().map(evaluate).collect::<Result<_>>()?;
                let filter = filter.as_ref().map(evaluate).transpose()?;
                let filter = filter.as_deref().map(as_boolean_array).transpose()?;
                accumulator.update_batch(&arguments, &self.groups, filter, count)?;
            } else {
                let states: Vec<_> = columns.by_ref().take(call.state_fields()?.len()).cloned().collect();
                accumulator.merge_batch(&states, &self.groups, count)?;
            }
        }
        Ok(if self.has_room() { Outcome::Added } else { Outcome::Full })
    }

    /// Where keys come in runs and never again, as those of sorted files do, a small table does as well as any.
    fn has_room(&mut self) -> bool {
        let groups = self.numbering.len();
        if groups >= self.most_groups && (self.runs - groups) * WORTHWHILE_RETURNS >= self.runs {
            self.most_groups = MOST_GROUPS.min(self.most_groups * 2);
        }
        let states: usize = self.accumulators.iter().map(|accumulator| accumulator.size()).sum();
        groups < self.most_groups && self.memory.try_resize(states + self.numbering.bytes()).is_ok()
    }

    /// A row of keys and states for each group. They are then forgotten.
    pub fn take_states(&mut self) -> Result<RecordBatch> {
        let schema = if self.is_first_stage() { self.plan.schema() } else { self.plan.input().schema() };
        self.take(schema, |accumulator| accumulator.state(EmitTo::All))
    }

    /// The stage's output for the groups that it has.
    pub fn finish(&mut self) -> Result<RecordBatch> {
        if self.is_first_stage() {
            return self.take_states();
        }
        self.take(self.plan.schema(), |accumulator| Ok(vec![accumulator.evaluate(EmitTo::All)?]))
    }

    fn take(
        &mut self,
        schema: SchemaRef,
        emit: fn(&mut dyn GroupsAccumulator) -> Result<Vec<ArrayRef>>,
    ) -> Result<RecordBatch> {
        if self.numbering.len() == 0 {
            return Ok(RecordBatch::new_empty(schema));
        }
        let mut columns = self.numbering.take()?;
        for accumulator in &mut self.accumulators {
            columns.extend(emit(accumulator.as_mut())?);
        }
        self.runs = 0;
        self.memory.free();
        Ok(RecordBatch::try_new(schema, columns)?)
    }
}
