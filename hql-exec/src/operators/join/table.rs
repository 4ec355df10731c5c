//! The build side of a join, in memory, with its rows listed by key.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use arrow::array::RecordBatch;
use datafusion::common::Result;
use datafusion::execution::memory_pool::MemoryReservation;

use super::Join;
use super::index::{ABSENT, KeyIndex};

pub(super) struct Table {
    pub rows: RecordBatch,
    pub index: KeyIndex,
    /// Row numbers, with those of one key together.
    by_key: Vec<u32>,
    /// Where each key's rows start in `by_key`. Empty where no key has two rows.
    starts: Vec<u32>,
    /// Which rows the probes that have ended have matched.
    pub matched: Mutex<Vec<bool>>,
    pub memory: MemoryReservation,
}

/// A place for a table whose rows no probe marks, so that it can serve again.
#[derive(Clone, Default)]
pub(crate) struct KeptTable(pub(super) Arc<OnceLock<Arc<Table>>>);

impl fmt::Debug for KeptTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("KeptTable")
    }
}

impl Table {
    pub fn new(join: &Join, rows: RecordBatch, memory: MemoryReservation) -> Result<Self> {
        let (index, numbers) = KeyIndex::new(&join.build_keys(&rows)?, join.nulls)?;
        let keyed = || {
            (0u32..)
                .zip(&numbers)
                .filter(|&(_, &number)| number != ABSENT)
                .map(|(row, &number)| (row, number as usize))
        };
        let mut by_key = vec![0; keyed().count()];
        let mut starts = Vec::new();
        if by_key.len() == index.distinct {
            keyed().for_each(|(row, number)| by_key[number] = row);
        } else {
            // Counted two places on, so that filling moves each start to its place.
            starts = vec![0u32; index.distinct + 2];
            keyed().for_each(|(_, number)| starts[number + 2] += 1);
            (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
            for (row, number) in keyed() {
                by_key[starts[number + 1] as usize] = row;
                starts[number + 1] += 1;
            }
        }
        Ok(Self { rows, index, by_key, starts, matched: Mutex::default(), memory })
    }

    /// The row of each key, if none has two.
    pub fn unique_rows(&self) -> Option<&[u32]> {
        self.starts.is_empty().then_some(&self.by_key)
    }

    #[inline]
    pub fn rows_of(&self, key: u32) -> &[u32] {
        let key = key as usize;
        match self.starts.get(key..key + 2) {
            Some(bounds) => &self.by_key[bounds[0] as usize..bounds[1] as usize],
            None => self.by_key.get(key..=key).unwrap_or_default(),
        }
    }
}
