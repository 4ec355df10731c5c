//! The groups that one thread has seen since it last handed them on, and their aggregates' states.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array};
use arrow::compute::{concat, take};
use datafusion::common::Result;
use datafusion::common::cast::as_boolean_array;
use datafusion::execution::TaskContext;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::logical_expr::{EmitTo, GroupsAccumulator};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::aggregates::AggregateExec;

use super::keys::Packing;
use super::table::Table;

/// About as many groups as stay in the second-level cache.
const CACHED_GROUPS: usize = 1 << 14;
const MOST_GROUPS: usize = 1 << 22;

/// More groups are kept if at least one row in this many came back to an earlier group.
const WORTHWHILE_RETURNS: usize = 256;

pub(super) enum Outcome {
    Added,
    /// The rows were added, and the groups should now be taken.
    Full,
    /// The rows were not added.
    KeyTooLarge,
}

pub(super) struct Partial {
    plan: Arc<AggregateExec>,
    packing: Packing,
    table: Table,
    /// For each key, its value in each group, in pieces.
    keys: Vec<Vec<ArrayRef>>,
    accumulators: Vec<Box<dyn GroupsAccumulator>>,
    memory: MemoryReservation,
    most_groups: usize,
    /// How many runs of equal keys have been added. Each began a group or came back to one.
    runs: usize,
    packed: Vec<u128>,
    groups: Vec<usize>,
}

impl Partial {
    pub fn new(plan: Arc<AggregateExec>, packing: Packing, context: &TaskContext) -> Result<Self> {
        Ok(Self {
            packing,
            table: Table::new(),
            keys: vec![Vec::new(); plan.group_expr().expr().len()],
            accumulators: plan
                .aggr_expr()
                .iter()
                .map(|call| call.create_groups_accumulator())
                .collect::<Result<_>>()?,
            memory: MemoryConsumer::new("GROUP BY").with_can_spill(true).register(context.memory_pool()),
            most_groups: CACHED_GROUPS,
            runs: 0,
            packed: Vec::new(),
            groups: Vec::new(),
            plan,
        })
    }

    pub fn add(&mut self, batch: &RecordBatch) -> Result<Outcome> {
        let evaluate = |expr: &Arc<dyn PhysicalExpr>| expr.evaluate(batch)?.into_array(batch.num_rows());
        let keys: Vec<_> =
            self.plan.group_expr().expr().iter().map(|(key, _)| evaluate(key)).collect::<Result<_>>()?;
        if !self.packing.pack(&keys, &mut self.packed) {
            return Ok(Outcome::KeyTooLarge);
        }
        let firsts = UInt32Array::from(self.table.find(&self.packed, &mut self.groups));
        if !firsts.is_empty() {
            self.runs += 1 + self.groups.windows(2).filter(|pair| pair[0] != pair[1]).count();
            for (pieces, key) in self.keys.iter_mut().zip(&keys) {
                let piece = take(key, &firsts, None)?;
                // The strings are all in their views, so the batch's buffers need not be kept.
                pieces
                    .push(piece.as_string_view_opt().map_or(piece.clone(), |strings| Arc::new(strings.gc())));
            }
        }

        let calls = self.plan.aggr_expr().iter().zip(self.plan.filter_expr());
        for (accumulator, (call, filter)) in self.accumulators.iter_mut().zip(calls) {
            let arguments: Vec<_> = call.expressions().iter().map(evaluate).collect::<Result<_>>()?;
            let filter = filter.as_ref().map(evaluate).transpose()?;
            let filter = filter.as_deref().map(as_boolean_array).transpose()?;
            accumulator.update_batch(&arguments, &self.groups, filter, self.table.len())?;
        }
        Ok(if self.has_room() { Outcome::Added } else { Outcome::Full })
    }

    /// Where keys come in runs and never again, as those of sorted files do, a small table does as well as any.
    fn has_room(&mut self) -> bool {
        let groups = self.table.len();
        if groups >= self.most_groups && (self.runs - groups) * WORTHWHILE_RETURNS >= self.runs {
            self.most_groups = MOST_GROUPS.min(self.most_groups * 2);
        }
        let states: usize = self.accumulators.iter().map(|accumulator| accumulator.size()).sum();
        let bytes = states + self.table.bytes() + groups * self.keys.len() * size_of::<u128>();
        groups < self.most_groups && self.memory.try_resize(bytes).is_ok()
    }

    /// A row of keys and states for each group. They are then forgotten.
    pub fn take(&mut self) -> Result<RecordBatch> {
        if self.table.len() == 0 {
            return Ok(RecordBatch::new_empty(self.plan.schema()));
        }
        let mut columns = Vec::new();
        for pieces in self.keys.iter_mut().map(std::mem::take) {
            columns.push(concat(&Vec::from_iter(pieces.iter().map(AsRef::as_ref)))?);
        }
        for accumulator in &mut self.accumulators {
            columns.extend(accumulator.state(EmitTo::All)?);
        }
        match self.table.len() {
            groups if groups < 2 * CACHED_GROUPS => self.table.clear(),
            _ => self.table = Table::new(),
        }
        self.runs = 0;
        self.memory.free();
        Ok(RecordBatch::try_new(self.plan.schema(), columns)?)
    }
}
