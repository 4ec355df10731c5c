//! Runs a join: reads the build side once, then streams each probe partition past it.
//!
//! A build side that outgrows its memory is split by key into files, the probe side likewise, and
//! the pairs of files are joined one by one. Work that needs every probe partition to have ended
//! falls to the one that ends last, so that none ever waits for another.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use datafusion::common::{DataFusionError, Result};
use datafusion::execution::TaskContext;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use super::probe::{Cursor, Probe};
use super::table::Table;
use super::{Join, Keeps};
use crate::operators::spill::{self, Budget, Part, Splitter};
use crate::operators::{Batches, KeySet};

/// What an index costs for each row, beside the row itself.
const INDEX_BYTES_PER_ROW: usize = 24;
/// Splitting does not help where most rows have the same key.
const MOST_SPLITS: u64 = 3;

/// Starts an input. A probe side is not started before the key sets that its scans use are filled.
pub(super) type Input = Box<dyn FnOnce() -> Result<Batches> + Send>;

/// The build side, which the first probe to need it reads for all of them.
pub(super) type Building = Shared<BoxFuture<'static, Result<Arc<Built>, Arc<DataFusionError>>>>;

pub(super) struct Built {
    side: Side,
    probes_running: AtomicUsize,
    /// The size of a table that an earlier task has built.
    _borrowed: MemoryReservation,
}

enum Side {
    InMemory(Arc<Table>),
    Split { build: Mutex<Vec<Part>>, probe: Mutex<Vec<Vec<Part>>> },
}

#[derive(Clone)]
pub(super) struct Run {
    pub join: Arc<Join>,
    pub context: Arc<TaskContext>,
    /// How many times these rows have been split already.
    pub splits: u64,
}

impl Run {
    pub fn build(&self, input: Input, probes: usize, key_sets: Vec<(usize, Arc<KeySet>)>) -> Building {
        let run = self.clone();
        let build = async move {
            // The parts of a side that was split have other rows in each task.
            let kept = run.join.kept.as_ref().filter(|_| run.splits == 0).map(|kept| &kept.0);
            let borrowed = MemoryConsumer::new("join").register(run.context.memory_pool());
            let side = match kept.and_then(|kept| kept.get()) {
                Some(table) => {
                    borrowed.grow(table.memory.size());
                    Side::InMemory(table.clone())
                }
                None => run.read_build_side(input()?, &key_sets).await?,
            };
            if let (Some(kept), Side::InMemory(table)) = (kept, &side) {
                kept.get_or_init(|| table.clone());
            }
            Ok(Arc::new(Built { side, probes_running: AtomicUsize::new(probes), _borrowed: borrowed }))
        };
        build.map(|built: Result<_>| built.map_err(Arc::new)).boxed().shared()
    }

    async fn read_build_side(&self, mut input: Batches, key_sets: &[(usize, Arc<KeySet>)]) -> Result<Side> {
        let mut budget = Budget::new("join", &self.context);
        let (mut batches, mut rows) = (Vec::new(), 0);
        while let Some(batch) = input.try_next().await? {
            let batch = spill::compact(batch)?;
            rows += batch.num_rows();
            // The rows are held twice while they are put together.
            let fits = budget.take(2 * spill::size(&batch) + INDEX_BYTES_PER_ROW * batch.num_rows());
            batches.push(batch);
            if !fits || rows >= u32::MAX as usize {
                if self.splits == MOST_SPLITS {
                    return Err(DataFusionError::ResourcesExhausted(
                        "too many rows of a join have the same key".into(),
                    ));
                }
                let input = stream::iter(batches).map(Ok).chain(input).boxed();
                let build = self.split(input, Join::build_keys).await?;
                return Ok(Side::Split { build: Mutex::new(build), probe: Mutex::default() });
            }
        }
        let rows = concat_batches(&self.join.build_schema, &std::mem::take(&mut batches))?;
        let keys = self.join.build_keys(&rows)?;
        key_sets.iter().try_for_each(|(key, set)| set.fill(&keys[*key]))?;
        let memory = budget.keep(spill::size(&rows) + INDEX_BYTES_PER_ROW * rows.num_rows());
        Ok(Side::InMemory(Arc::new(Table::new(&self.join, rows, memory)?)))
    }

    async fn split(
        &self,
        mut input: Batches,
        keys: fn(&Join, &RecordBatch) -> Result<Vec<arrow::array::ArrayRef>>,
    ) -> Result<Vec<Part>> {
        let mut splitter = Splitter::new(&self.context, self.splits);
        while let Some(batch) = input.try_next().await? {
            splitter.push(&batch, &keys(&self.join, &batch)?)?;
        }
        splitter.finish()
    }

    /// The output for one probe partition.
    pub fn probe(self, building: Building, input: Input) -> Batches {
        let start = async move {
            let built = building.await.map_err(DataFusionError::Shared)?;
            match &built.side {
                Side::InMemory(table) => {
                    let is_futile =
                        table.index.distinct == 0 && self.join.keeps_of_probe() != Keeps::Unmatched;
                    let input = if is_futile { stream::empty().boxed() } else { input()? };
                    Ok(self.probe_table(table.clone(), built, input))
                }
                Side::Split { build, probe } => {
                    let parts = self.split(input()?, Join::probe_keys).await?;
                    let mut probe = probe.lock().unwrap_or_else(PoisonError::into_inner);
                    probe.push(parts);
                    if !built.is_last_to_end() {
                        return Ok(stream::empty().boxed());
                    }
                    let build = std::mem::take(&mut *build.lock().unwrap_or_else(PoisonError::into_inner));
                    Ok::<_, DataFusionError>(self.join_parts(build, std::mem::take(&mut *probe)))
                }
            }
        };
        stream::once(start).try_flatten().boxed()
    }

    fn probe_table(self, table: Arc<Table>, built: Arc<Built>, input: Batches) -> Batches {
        let probe = Probe::new(self.join, table, self.context.session_config().batch_size());
        let step = |state: Option<(Probe, Option<Cursor>, Batches, Arc<Built>)>| async move {
            let Some((mut probe, mut cursor, mut input, built)) = state else { return Ok(None) };
            loop {
                if let Some(batch) =
                    cursor.as_mut().map(|cursor| probe.advance(cursor)).transpose()?.flatten()
                {
                    // A join can multiply rows for long without reading, and must still be cancellable.
                    tokio::task::consume_budget().await;
                    return Ok(Some((
                        stream::iter([Ok(batch)]).left_stream(),
                        Some((probe, cursor, input, built)),
                    )));
                }
                match input.try_next().await? {
                    Some(batch) => cursor = Some(probe.start(batch)?),
                    None => break,
                }
            }
            probe.finish();
            let leftovers = built.is_last_to_end().then(|| probe.leftovers());
            Ok::<_, DataFusionError>(Some((
                stream::iter(leftovers.into_iter().flatten()).right_stream(),
                None,
            )))
        };
        stream::try_unfold(Some((probe, None, input, built)), step).try_flatten().boxed()
    }

    fn join_parts(self, build: Vec<Part>, mut probe: Vec<Vec<Part>>) -> Batches {
        let run = Self { splits: self.splits + 1, ..self };
        let join_part = move |build: Part| {
            let probe: Vec<_> = probe.iter_mut().filter_map(Vec::pop).collect();
            let building = run.build(Box::new(|| Ok(build.read())), 1, vec![]);
            run.clone().probe(building, Box::new(|| Ok(stream::iter(probe).flat_map(Part::read).boxed())))
        };
        stream::iter(build.into_iter().rev()).flat_map(join_part).boxed()
    }
}

impl Built {
    fn is_last_to_end(&self) -> bool {
        self.probes_running.fetch_sub(1, Ordering::AcqRel) == 1
    }
}
