//! Gives each row the number of its group, and keeps each group's keys.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, UInt32Array};
use arrow::compute::{concat, take};
use datafusion::common::Result;

use super::dense::Dense;
use super::keys::Packing;
use super::table::Table;

pub(super) struct Numbering {
    /// Used in place of `table` for as long as there is one key, and its values suit.
    dense: Option<Dense>,
    table: Table,
    packing: Packing,
    packed: Vec<u128>,
    /// The keys of the groups that each batch began.
    keys: Vec<Vec<ArrayRef>>,
}

impl Numbering {
    pub fn new(packing: Packing, keys: usize) -> Self {
        let dense = (keys == 1).then(Dense::default);
        Self { dense, table: Table::new(), packing, packed: Vec::new(), keys: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.dense.as_ref().map_or(self.table.len(), Dense::len)
    }

    pub fn bytes(&self) -> usize {
        let keys = self.len() * self.keys.first().map_or(0, Vec::len) * size_of::<u128>();
        keys + self.dense.as_ref().map_or(self.table.bytes(), Dense::bytes)
    }

    /// Fills `groups`, or returns false if a key is too large to pack.
    pub fn number(&mut self, keys: &[ArrayRef], groups: &mut Vec<usize>) -> Result<bool> {
        let firsts = self.dense.as_mut().and_then(|dense| dense.find(&keys[0], groups));
        let Some(firsts) = firsts.or_else(|| self.hash(keys, groups)).map(UInt32Array::from) else {
            return Ok(false);
        };
        let first_keys = |key: &ArrayRef| -> Result<ArrayRef> {
            let values = take(key, &firsts, None)?;
            // The strings are all in their views, so the batch's buffers need not be kept.
            Ok(values.as_string_view_opt().map_or(values.clone(), |strings| Arc::new(strings.gc())))
        };
        if !firsts.is_empty() {
            self.keys.push(keys.iter().map(first_keys).collect::<Result<_>>()?);
        }
        Ok(true)
    }

    fn hash(&mut self, keys: &[ArrayRef], groups: &mut Vec<usize>) -> Option<Vec<u32>> {
        if self.dense.take().is_some() {
            // The table numbers keys in the order in which they come, as the array did. Any that was in the array packs.
            for earlier in &self.keys {
                self.packing.pack(earlier, &mut self.packed);
                self.table.find(&self.packed, groups);
            }
        }
        self.packing.pack(keys, &mut self.packed).then(|| self.table.find(&self.packed, groups))
    }

    /// A column for each key, with a row for each group. The groups are then forgotten.
    pub fn take(&mut self) -> Result<Vec<ArrayRef>> {
        self.dense.iter_mut().for_each(Dense::clear);
        self.table.clear();
        let batches = std::mem::take(&mut self.keys);
        let column = |key: usize| Ok(concat(&Vec::from_iter(batches.iter().map(|keys| keys[key].as_ref())))?);
        (0..batches.first().map_or(0, Vec::len)).map(column).collect()
    }
}
