//! Reads one group of rows: narrows a window of rows filter by filter, then decodes the rows that are left.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, Int64Array, RecordBatch, RecordBatchOptions, UInt32Array, new_null_array,
};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{concat, take};
use arrow::datatypes::SchemaRef;

use super::Fault;
use crate::{Error, RowFilter, ScanSpec};

/// The rows that a batch should have.
const BATCH_ROWS: usize = 8192;
/// Where few rows pass, the window grows to this.
const WIDEST_WINDOW: usize = 64 << 10;

/// Walks one column of a group, a block of rows at a time.
pub(crate) trait Cursor {
    /// Moves on to the block that holds `row`, and says where that block ends.
    fn seek(&mut self, row: usize) -> Result<usize, Fault>;

    /// The values of rows that lie in the current block.
    fn read(&mut self, selection: &Selection) -> Result<ArrayRef, Fault>;

    /// The dictionary and the keys of a window, if the current block has them. A NULL's key is the
    /// dictionary's length.
    fn keys(&mut self, window: &Range<usize>) -> Result<Option<(&ArrayRef, &[u32])>, Fault>;
}

/// Some rows of a group.
pub(crate) struct Selection {
    pub window: Range<usize>,
    /// Ascending offsets into the window, or `None` for all of it.
    pub rows: Option<UInt32Array>,
}

impl Selection {
    pub(crate) fn len(&self) -> usize {
        self.rows.as_ref().map_or(self.window.len(), Array::len)
    }

    /// The selected rows of an array that starts at row `start`.
    pub(crate) fn pick(&self, array: &dyn Array, start: usize) -> Result<ArrayRef, Fault> {
        let window = array.slice(self.window.start - start, self.window.len());
        Ok(self.rows.as_ref().map_or(Ok(window.clone()), |rows| take(&window, rows, None))?)
    }
}

pub(crate) struct GroupReader<C> {
    /// By their index among the declared columns.
    columns: BTreeMap<usize, C>,
    tests: Vec<Test>,
    offset: i64,
    rows: usize,
    next_row: usize,
    /// Where the range of rows that is being read ends, and the ranges after it.
    end: usize,
    later: std::vec::IntoIter<Range<usize>>,
    window: usize,
}

struct Test {
    filter: Arc<dyn RowFilter>,
    schema: SchemaRef,
    /// Once it has been tried, the filter's verdict on each entry of its column's dictionary, then on NULL.
    verdicts: Option<Option<Vec<bool>>>,
}

impl<C: Cursor> GroupReader<C> {
    /// Reads the `rows` of the group that starts at `offset` in its file. `open` takes a declared column.
    pub(crate) fn new(
        spec: &ScanSpec,
        rows: usize,
        offset: u64,
        mut open: impl FnMut(usize) -> Result<C, Fault>,
    ) -> Result<Self, Fault> {
        let mut columns = BTreeMap::new();
        for column in spec.columns_read() {
            if let (Entry::Vacant(entry), 1..) = (columns.entry(column), rows) {
                entry.insert(open(column)?);
            }
        }
        let test = |filter: &Arc<dyn RowFilter>| Test {
            filter: filter.clone(),
            schema: spec.schema_of(filter.columns()),
            verdicts: None,
        };
        let tests = spec.filters.iter().map(test).collect();
        Ok(Self {
            columns,
            tests,
            offset: offset as i64,
            rows,
            next_row: 0,
            end: rows,
            later: Default::default(),
            window: BATCH_ROWS,
        })
    }

    /// Passes over all rows but these, which are in ascending order.
    pub(crate) fn only(self, ranges: Vec<Range<usize>>) -> Self {
        Self { end: 0, later: ranges.into_iter(), ..self }
    }

    pub(crate) fn next_batch(
        &mut self,
        spec: &ScanSpec,
        schema: &SchemaRef,
    ) -> Result<Option<RecordBatch>, Fault> {
        while self.has_rows() {
            let selection = self.next_selection()?;
            if selection.len() > 0 {
                let mut arrays = read(&mut self.columns, &spec.projection, &selection)?;
                arrays.extend(
                    spec.offsets
                        .then(|| Arc::new(Int64Array::from_value(self.offset, selection.len())) as ArrayRef),
                );
                return batch(schema, arrays, selection.len()).map(Some);
            }
        }
        Ok(None)
    }

    fn has_rows(&mut self) -> bool {
        if self.next_row == self.end
            && let Some(range) = self.later.next()
        {
            (self.next_row, self.end) = (range.start, range.end);
        }
        self.next_row < self.end
    }

    /// A window ends where any column's block does, so that no array is ever joined from two.
    fn next_selection(&mut self) -> Result<Selection, Fault> {
        let start = self.next_row;
        let block_end = self
            .columns
            .values_mut()
            .try_fold(self.end, |end, column| Ok::<_, Fault>(end.min(column.seek(start)?)))?;
        // A few rows more are better than a batch of just those.
        self.next_row =
            if block_end - start <= self.window + self.window / 4 { block_end } else { start + self.window };
        let mut selection = Selection { window: start..self.next_row, rows: None };
        for test in &mut self.tests {
            if selection.len() > 0 {
                test.narrow(&mut self.columns, &mut selection, self.rows)?;
            }
        }
        self.window =
            (BATCH_ROWS * selection.window.len() / selection.len().max(1)).clamp(BATCH_ROWS, WIDEST_WINDOW);
        Ok(selection)
    }
}

impl Test {
    fn narrow(
        &mut self,
        columns: &mut BTreeMap<usize, impl Cursor>,
        selection: &mut Selection,
        group_rows: usize,
    ) -> Result<(), Fault> {
        let kept = match self.look_up(columns, selection, group_rows)? {
            Some(kept) => kept,
            None => {
                let arrays = read(columns, self.filter.columns(), selection)?;
                let passing = self.evaluate(arrays, selection.len())?;
                let count = passing.count_set_bits();
                if count == selection.len() {
                    return Ok(());
                }
                let mut kept = Vec::with_capacity(count);
                match &selection.rows {
                    Some(rows) => kept.extend(passing.set_indices().map(|index| rows.values()[index])),
                    None => kept.extend(passing.set_indices_u32()),
                }
                kept
            }
        };
        if kept.len() < selection.len() {
            selection.rows = Some(UInt32Array::from(kept));
        }
        Ok(())
    }

    /// The rows that pass, found from their keys alone, where the filter reads one column with a dictionary.
    fn look_up(
        &mut self,
        columns: &mut BTreeMap<usize, impl Cursor>,
        selection: &Selection,
        group_rows: usize,
    ) -> Result<Option<Vec<u32>>, Fault> {
        let [column] = self.filter.columns() else { return Ok(None) };
        let Some(column) = columns.get_mut(column) else { return Ok(None) };
        let Some((dictionary, keys)) = column.keys(&selection.window)? else { return Ok(None) };
        let is_worth_it = dictionary.len() * 2 <= group_rows / selection.window.len() * selection.len();
        if self.verdicts.is_none() && is_worth_it {
            let entries = concat(&[dictionary, &new_null_array(dictionary.data_type(), 1)])?;
            // An entry may fail the filter with an error although no row that has it gets this far.
            self.verdicts = Some(
                self.evaluate(vec![entries], dictionary.len() + 1).ok().map(|bits| bits.iter().collect()),
            );
        }
        let Some(Some(verdicts)) = &self.verdicts else { return Ok(None) };
        let passes = |row: u32| verdicts[keys[row as usize] as usize];
        Ok(Some(match &selection.rows {
            Some(rows) => retain(rows.values().iter().copied(), passes),
            None => retain(0..keys.len() as u32, passes),
        }))
    }

    fn evaluate(&self, arrays: Vec<ArrayRef>, rows: usize) -> Result<BooleanBuffer, Fault> {
        let verdicts = self.filter.evaluate(&batch(&self.schema, arrays, rows)?).map_err(Error::from)?;
        Ok(verdicts
            .nulls()
            .map_or_else(|| verdicts.values().clone(), |nulls| verdicts.values() & nulls.inner()))
    }
}

/// Filters without a branch, which the processor would often guess wrong.
fn retain(rows: impl ExactSizeIterator<Item = u32>, passes: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut kept = vec![0; rows.len()];
    let mut count = 0;
    for row in rows {
        kept[count] = row;
        count += usize::from(passes(row));
    }
    kept.truncate(count);
    kept
}

fn read(
    columns: &mut BTreeMap<usize, impl Cursor>,
    wanted: &[usize],
    selection: &Selection,
) -> Result<Vec<ArrayRef>, Fault> {
    wanted.iter().filter_map(|column| Some(columns.get_mut(column)?.read(selection))).collect()
}

fn batch(schema: &SchemaRef, arrays: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch, Fault> {
    Ok(RecordBatch::try_new_with_options(
        schema.clone(),
        arrays,
        &RecordBatchOptions::new().with_row_count(Some(rows)),
    )?)
}
