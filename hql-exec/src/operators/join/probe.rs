//! Matches the batches of one probe stream against a [`Table`].

use std::sync::{Arc, PoisonError};

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array, new_null_array};
use arrow::compute::{prep_null_mask_filter, take};
use arrow::datatypes::SchemaRef;
use datafusion::common::{JoinSide, JoinType, Result};
use datafusion::physical_plan::joins::utils::ColumnIndex;

use super::index::ABSENT;
use super::table::Table;
use super::{Join, Keeps};
use crate::operators::batch_of;

pub(super) struct Probe {
    join: Arc<Join>,
    table: Arc<Table>,
    /// Which build rows have matched; empty where the join does not ask.
    build_matched: Vec<bool>,
    batch_size: usize,
}

/// A probe batch, and how far matching it has got: a key with many rows makes many batches.
pub(super) struct Cursor {
    batch: RecordBatch,
    keys: Vec<u32>,
    row: usize,
    matches_done: usize,
    matched: Vec<bool>,
    is_done: bool,
}

/// Some rows of one side.
enum Picked<'a> {
    All(&'a RecordBatch),
    Rows(&'a RecordBatch, UInt32Array),
    Nulls,
}

impl Probe {
    pub fn new(join: Arc<Join>, table: Arc<Table>, batch_size: usize) -> Self {
        let tracked = if join.keeps_of_build() == Keeps::Nothing { 0 } else { table.rows.num_rows() };
        Self { join, table, build_matched: vec![false; tracked], batch_size }
    }

    pub fn start(&self, batch: RecordBatch) -> Result<Cursor> {
        let keys = self.table.index.find(&self.join.probe_keys(&batch)?)?;
        let tracked = if self.join.keeps_of_probe() == Keeps::Nothing { 0 } else { keys.len() };
        Ok(Cursor { batch, keys, row: 0, matches_done: 0, matched: vec![false; tracked], is_done: false })
    }

    /// The next rows that the cursor's batch gives, perhaps none; `None` when it has given all.
    pub fn advance(&mut self, cursor: &mut Cursor) -> Result<Option<RecordBatch>> {
        if !self.join.keeps_pairs() && self.join.filter.is_none() {
            self.mark_by_key(cursor);
        }
        while cursor.row < cursor.keys.len() {
            let (build_rows, probe_rows) = self.next_pairs(cursor)?;
            mark(&mut self.build_matched, &build_rows);
            mark(&mut cursor.matched, &probe_rows);
            if self.join.keeps_pairs() {
                return self
                    .pairs(&self.join.columns, &self.join.schema, build_rows, cursor, probe_rows)
                    .map(Some);
            }
        }
        let keeps = self.join.keeps_of_probe();
        if std::mem::replace(&mut cursor.is_done, true) || keeps == Keeps::Nothing {
            return Ok(None);
        }
        let rows = kept(&cursor.matched, keeps);
        assemble(
            &self.join.columns,
            &self.join.schema,
            rows.len(),
            &Picked::Nulls,
            &Picked::Rows(&cursor.batch, rows.into()),
        )
        .map(Some)
    }

    /// Without pairs to make or a condition to test, having the key is all that counts.
    fn mark_by_key(&mut self, cursor: &mut Cursor) {
        for (matched, &key) in cursor.matched.iter_mut().zip(&cursor.keys) {
            *matched = key != ABSENT;
        }
        for &key in cursor.keys[cursor.row..].iter().filter(|&&key| key != ABSENT) {
            let rows = self.table.rows_of(key);
            if self.build_matched.get(rows[0] as usize) == Some(&false) {
                mark(&mut self.build_matched, rows);
            }
        }
        cursor.row = cursor.keys.len();
    }

    /// About a batch of the pairs of build and probe rows that match.
    fn next_pairs(&self, cursor: &mut Cursor) -> Result<(Vec<u32>, Vec<u32>)> {
        let (build_rows, probe_rows) = self.pairs_by_key(cursor);
        let Some(filter) = self.join.filter.as_ref().filter(|_| !build_rows.is_empty()) else {
            return Ok((build_rows, probe_rows));
        };
        let candidates = self.pairs(
            filter.column_indices(),
            filter.schema(),
            build_rows.clone(),
            cursor,
            probe_rows.clone(),
        )?;
        let passed = filter.expression().evaluate(&candidates)?.into_array(build_rows.len())?;
        let passed = match passed.as_boolean() {
            passed if arrow::array::Array::null_count(passed) > 0 => prep_null_mask_filter(passed),
            passed => passed.clone(),
        };
        Ok(passed.values().set_indices().map(|pair| (build_rows[pair], probe_rows[pair])).unzip())
    }

    fn pairs_by_key(&self, cursor: &mut Cursor) -> (Vec<u32>, Vec<u32>) {
        if let Some(rows) = self.table.unique_rows() {
            // Written without a branch, since whether a key is there cannot be predicted.
            let (mut probe_rows, mut found) = (vec![0; cursor.keys.len()], 0);
            for (row, &key) in (0u32..).zip(&cursor.keys) {
                probe_rows[found] = row;
                found += usize::from(key != ABSENT);
            }
            probe_rows.truncate(found);
            cursor.row = cursor.keys.len();
            return (
                probe_rows.iter().map(|&row| rows[cursor.keys[row as usize] as usize]).collect(),
                probe_rows,
            );
        }
        let (mut build_rows, mut probe_rows) =
            (Vec::with_capacity(self.batch_size), Vec::with_capacity(self.batch_size));
        // A semi join needs only one match for a probe row.
        let one_is_enough = matches!(self.join.kind, JoinType::RightSemi | JoinType::RightAnti);
        while cursor.row < cursor.keys.len() && build_rows.len() < self.batch_size {
            let key = cursor.keys[cursor.row];
            let is_settled = key == ABSENT || (one_is_enough && cursor.matched[cursor.row]);
            let matches = if is_settled { &[] } else { &self.table.rows_of(key)[cursor.matches_done..] };
            let taken = matches.len().min(self.batch_size - build_rows.len());
            for &row in &matches[..taken] {
                build_rows.push(row);
                probe_rows.push(cursor.row as u32);
            }
            if taken == matches.len() {
                (cursor.row, cursor.matches_done) = (cursor.row + 1, 0);
            } else {
                cursor.matches_done += taken;
            }
        }
        (build_rows, probe_rows)
    }

    fn pairs(
        &self,
        columns: &[ColumnIndex],
        schema: &SchemaRef,
        build_rows: Vec<u32>,
        cursor: &Cursor,
        probe_rows: Vec<u32>,
    ) -> Result<RecordBatch> {
        let count = build_rows.len();
        let is_whole = count == cursor.keys.len() && self.table.unique_rows().is_some();
        let probe = if is_whole {
            Picked::All(&cursor.batch)
        } else {
            Picked::Rows(&cursor.batch, probe_rows.into())
        };
        assemble(columns, schema, count, &Picked::Rows(&self.table.rows, build_rows.into()), &probe)
    }

    /// Adds this probe's matches to the table's.
    pub fn finish(&mut self) {
        let mut all = self.table.matched.lock().unwrap_or_else(PoisonError::into_inner);
        if all.is_empty() {
            *all = std::mem::take(&mut self.build_matched);
        }
        all.iter_mut().zip(&self.build_matched).for_each(|(all, own)| *all |= own);
    }

    /// The build rows that the join keeps on their own, once every probe has finished.
    pub fn leftovers(self) -> impl Iterator<Item = Result<RecordBatch>> + Send {
        let Self { join, table, batch_size, .. } = self;
        let matched = std::mem::take(&mut *table.matched.lock().unwrap_or_else(PoisonError::into_inner));
        let rows = UInt32Array::from(kept(&matched, join.keeps_of_build()));
        (0..rows.len()).step_by(batch_size).map(move |start| {
            let count = batch_size.min(rows.len() - start);
            assemble(
                &join.columns,
                &join.schema,
                count,
                &Picked::Rows(&table.rows, rows.slice(start, count)),
                &Picked::Nulls,
            )
        })
    }
}

fn mark(matched: &mut [bool], rows: &[u32]) {
    if !matched.is_empty() {
        rows.iter().for_each(|&row| matched[row as usize] = true);
    }
}

fn kept(matched: &[bool], keeps: Keeps) -> Vec<u32> {
    (0u32..)
        .zip(matched)
        .filter(|&(_, &matched)| matched == (keeps == Keeps::Matched))
        .map(|(row, _)| row)
        .collect()
}

fn assemble(
    columns: &[ColumnIndex],
    schema: &SchemaRef,
    rows: usize,
    build: &Picked,
    probe: &Picked,
) -> Result<RecordBatch> {
    let column = |(column, field): (&ColumnIndex, &arrow::datatypes::FieldRef)| -> Result<ArrayRef> {
        Ok(match if column.side == JoinSide::Left { build } else { probe } {
            Picked::All(batch) => batch.column(column.index).clone(),
            Picked::Rows(batch, rows) => take(batch.column(column.index), rows, None)?,
            Picked::Nulls => new_null_array(field.data_type(), rows),
        })
    };
    let arrays = columns.iter().zip(schema.fields()).map(column).collect::<Result<_>>()?;
    batch_of(schema.clone(), arrays, rows)
}
