//! Guesses about a table, for choosing a plan. No answer ever comes from them.

use std::sync::Arc;

use arrow::array::{RecordBatch, UInt32Array};
use arrow::compute::{concat_batches, take_record_batch};
use datafusion::common::Statistics;
use datafusion::common::stats::Precision;
use datafusion::physical_expr::projection::ProjectionExprs;
use hql_storage::Split;

use super::listing::{File, Listing};
use super::reader::Readers;
use super::{TableFiles, splits};
use crate::{Progress, Result};

/// How many files stand for all of them in counting rows.
const FILES_MEASURED: usize = 3;

/// The bytes of a row in a file that cannot be measured. The scan will say what is wrong with it.
const GUESSED_ROW_SIZE: u64 = 100;

const SAMPLE_ROWS: usize = 1024;
const SAMPLE_PLACES: usize = 8;
/// The most text that is read at each place.
const SAMPLE_BYTES: u64 = 32 << 10;

impl TableFiles {
    /// The rows and bytes of the listed files, before any filter on their contents.
    pub(super) fn estimate(&self) -> Result<Statistics> {
        let listing = self.listing()?;
        let rows = *self.estimated_rows.get_or_init(|| self.count_rows(listing));
        Ok(Statistics {
            num_rows: Precision::Inexact(rows as usize),
            total_byte_size: Precision::Inexact(listing.bytes() as usize),
            ..Statistics::new_unknown(&self.schema)
        })
    }

    fn count_rows(&self, listing: &Listing) -> u64 {
        let measure = |file: &File| {
            let whole = Split::whole(self.surroundings.store.open(&file.location).ok()?);
            Some((whole.range.end, listing.layouts[file.layout].format.estimate_rows(whole).ok()?))
        };
        let measured = spread(&listing.files, FILES_MEASURED).filter_map(measure);
        match measured.fold((0, 0), |(bytes, rows), file| (bytes + file.0, u64::saturating_add(rows, file.1)))
        {
            (0, _) => listing.bytes().div_ceil(GUESSED_ROW_SIZE),
            (bytes, rows) => (listing.bytes() as f64 * rows as f64 / bytes as f64).ceil() as u64,
        }
    }

    /// Up to about a thousand rows of some columns, from places spread over the listed files, unfiltered.
    pub fn sample(&self, columns: &[usize]) -> Result<RecordBatch> {
        let mut source = self.source(self.listing()?.clone());
        source.projection = ProjectionExprs::from_indices(columns, &self.schema);
        let surroundings = &mut source.surroundings;
        (surroundings.findings, surroundings.progress, surroundings.is_strict) =
            (Arc::default(), Progress::default(), false);
        surroundings.read_size = SAMPLE_BYTES as usize;

        let size = source.listing.bytes().div_ceil(SAMPLE_PLACES as u64).max(SAMPLE_BYTES / 2);
        let pieces: Vec<_> = splits::cut(&source, size).collect();
        let readers = Readers::new(source);
        let mut batches = Vec::new();
        for piece in spread(&pieces, SAMPLE_PLACES) {
            batches.extend(readers.read(piece)?.next().transpose()?);
        }
        let rows = concat_batches(&Arc::new(self.schema.project(columns)?), &batches)?;
        if columns.is_empty() {
            return Ok(rows);
        }
        let all: Vec<u32> = (0..rows.num_rows() as u32).collect();
        Ok(take_record_batch(&rows, &UInt32Array::from_iter_values(spread(&all, SAMPLE_ROWS).copied()))?)
    }
}

/// Up to `count` items, evenly spaced.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |number| &items[(2 * number + 1) * items.len() / (2 * count)])
}
