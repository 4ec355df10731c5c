//! Turns each chunk into a batch: the filters' columns first, and the others only for rows that pass.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array, RecordBatch, RecordBatchOptions};
use arrow::compute::{FilterBuilder, prep_null_mask_filter};
use arrow::datatypes::{DataType, SchemaRef};

use super::chunks::{Chunk, Chunks, PADDING};
use super::convert::Converter;
use super::fields::Rows;
use super::index::{Index, count_lines};
use super::input::Input;
use super::inspect;
use super::report::Reporter;
use super::timestamps::TimestampFormats;
use crate::{Error, FindingKind, Result, RowFilter, ScanSpec, Split, TextFormat};

/// A chunk grows by this for each column read, so that a batch of a very wide table still has many rows.
const COLUMNS_PER_READ: usize = 64;
const LARGEST_READ: usize = 16 << 20;

/// The batches of one split.
pub(super) struct Scanner {
    chunks: Chunks,
    decoder: Decoder,
}

impl Scanner {
    pub fn open(format: &TextFormat, split: Split, spec: &ScanSpec) -> Result<Self> {
        let input = Input::open(format, split)?;
        let is_first = input.split.range.start == 0;
        let decoder = Decoder {
            format: format.clone(),
            timestamp_formats: TimestampFormats::new(&format.timestamp_formats)?,
            steps: Step::plan(spec),
            schema: spec.schema(),
            empty: None,
            header_lines: if is_first { format.header_lines } else { 0 },
            at_start_of_file: is_first,
            // Nobody quotes a field that is separated by a control character.
            looks_for_quotes: format.delimiter() == b'\t' || format.delimiter().is_ascii_graphic(),
            reporter: Reporter::new(input.split.clone(), spec),
            index: Index::default(),
            rows: Rows::default(),
            converted: vec![None; spec.columns.len()],
            spec: spec.clone(),
        };
        let reads = spec.projection.len().div_ceil(COLUMNS_PER_READ).max(1);
        let size = spec.read_size.saturating_mul(reads).min(LARGEST_READ.max(spec.read_size));
        Ok(Self { chunks: Chunks::new(input, size, format.footer_lines), decoder })
    }
}

impl Iterator for Scanner {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.chunks.next().transpose().map(|chunk| self.decoder.decode(chunk?))
    }
}

/// A filter, and what becomes of the columns converted up to it.
struct Step {
    filter: Arc<dyn RowFilter>,
    schema: SchemaRef,
    /// The columns that are converted by now, and that a later filter or the result needs.
    carried: Vec<usize>,
}

impl Step {
    fn plan(spec: &ScanSpec) -> Arc<[Self]> {
        let reads = |filters: &[Arc<dyn RowFilter>], column| {
            filters.iter().any(|filter| filter.columns().contains(&column))
        };
        let step = |(number, filter): (usize, &Arc<dyn RowFilter>)| {
            let (done, later) = spec.filters.split_at(number + 1);
            let mut carried: Vec<usize> = done.iter().flat_map(|filter| filter.columns()).copied().collect();
            carried.sort_unstable();
            carried.dedup();
            carried.retain(|&column| spec.projection.binary_search(&column).is_ok() || reads(later, column));
            Self { filter: filter.clone(), schema: spec.schema_of(filter.columns()), carried }
        };
        spec.filters.iter().enumerate().map(step).collect()
    }
}

struct Decoder {
    format: TextFormat,
    timestamp_formats: TimestampFormats,
    spec: ScanSpec,
    steps: Arc<[Step]>,
    schema: SchemaRef,
    /// The batch of a chunk in which no row passes, made once.
    empty: Option<RecordBatch>,
    /// How many are still to be skipped.
    header_lines: usize,
    at_start_of_file: bool,
    looks_for_quotes: bool,
    reporter: Reporter,
    index: Index,
    rows: Rows,
    /// For each column, its values in `rows`, once a filter has needed them.
    converted: Vec<Option<ArrayRef>>,
}

impl Decoder {
    fn decode(&mut self, chunk: Chunk) -> Result<RecordBatch> {
        let chunk = self.skip_header(chunk)?;
        if self.schema.fields().is_empty() && self.steps.is_empty() {
            return batch(
                &self.schema,
                Vec::new(),
                count_lines(self.spec.instructions, chunk, chunk.text().len()),
            );
        }

        let (delimiter, lines) = (self.format.delimiter(), self.rows.reset());
        let escape = self.format.escape.filter(|escape| *escape != delimiter);
        self.index.build(self.spec.instructions, chunk, delimiter, escape, lines);
        let line_count = lines.len();
        if self.looks_for_quotes
            && self.index.has_quoted_field
            && let Some(field) = inspect::quoted_separator(chunk, self.index.separators())
        {
            self.looks_for_quotes = false;
            self.reporter.report(FindingKind::QuotedDelimiter, 1, chunk, field, None)?;
        }
        let batch = self.passing_rows(chunk);
        self.converted.fill(None);
        self.reporter.pass_lines(line_count);
        batch
    }

    fn skip_header<'a>(&mut self, mut chunk: Chunk<'a>) -> Result<Chunk<'a>> {
        if std::mem::take(&mut self.at_start_of_file) {
            if let Some(reason) = inspect::other_format(chunk.text()) {
                return Err(Error::corrupt(self.reporter.path(), "text", reason));
            }
            let line = chunk.first_line();
            if self.header_lines == 0
                && let Some(kind) = inspect::header(line, &self.format, &self.spec.columns)
            {
                self.header_lines = usize::from(kind == FindingKind::HeaderSkipped);
                self.reporter.report(kind, 1, chunk, (PADDING, PADDING + line.len()), None)?;
            }
        }
        while self.header_lines > 0 && !chunk.text().is_empty() {
            chunk = chunk.without_first_line();
            self.header_lines -= 1;
            self.reporter.pass_lines(1);
        }
        Ok(chunk)
    }

    fn passing_rows(&mut self, chunk: Chunk) -> Result<RecordBatch> {
        for step in self.steps.clone().iter() {
            self.apply(step, chunk)?;
            if self.rows.lines.len() == 0 {
                return Ok(self
                    .empty
                    .get_or_insert_with(|| RecordBatch::new_empty(self.schema.clone()))
                    .clone());
            }
        }
        let mut columns = Vec::with_capacity(self.schema.fields().len());
        for position in 0..self.spec.projection.len() {
            columns.push(self.column(chunk, self.spec.projection[position])?);
        }
        if self.spec.offsets {
            let offset = |start: &u32| chunk.offset.cast_signed() + i64::from(*start) - PADDING as i64;
            columns.push(Arc::new(Int64Array::from_iter_values(self.rows.lines.starts.iter().map(offset))));
        }
        batch(&self.schema, columns, self.rows.lines.len())
    }

    /// Drops the rows that fail a filter.
    fn apply(&mut self, step: &Step, chunk: Chunk) -> Result<()> {
        let columns =
            step.filter.columns().iter().map(|&column| self.column(chunk, column)).collect::<Result<_>>()?;
        let mut passes = step.filter.evaluate(&batch(&step.schema, columns, self.rows.lines.len())?)?;
        if passes.null_count() > 0 {
            passes = prep_null_mask_filter(&passes);
        }
        if passes.true_count() == self.rows.lines.len() {
            return Ok(());
        }
        self.rows.retain(passes.values());
        if self.rows.lines.len() > 0 && !step.carried.is_empty() {
            let predicate = FilterBuilder::new(&passes).build();
            for &column in &step.carried {
                self.converted[column] =
                    self.converted[column].take().map(|values| predicate.filter(&values)).transpose()?;
            }
        }
        Ok(())
    }

    /// A column's values in the rows that are left.
    fn column(&mut self, chunk: Chunk, number: usize) -> Result<ArrayRef> {
        if let Some(values) = &self.converted[number] {
            return Ok(values.clone());
        }
        let column = &self.spec.columns[number];
        let takes_rest = self.format.last_column_takes_rest && number + 1 == self.spec.columns.len();
        let fields = self.rows.fields(self.spec.instructions, self.index.separators(), number, takes_rest);
        let mut converter = Converter {
            padded: chunk.padded,
            instructions: self.spec.instructions,
            format: &self.format,
            timestamp_formats: &self.timestamp_formats,
            zone: &self.spec.zone,
            escape: self.format.escape.filter(|_| self.index.has_escape),
            troubles: Vec::new(),
        };
        let values = converter.convert(fields, &column.data_type, 1)?;
        if self.looks_for_quotes
            && self.index.has_quoted_field
            && *values.data_type() == DataType::Utf8View
            && inspect::all_quoted(chunk.padded, fields)
        {
            fields.iter().take(1).for_each(|field| converter.note(FindingKind::Quoted, field));
        }
        for trouble in converter.troubles {
            self.reporter.report(trouble.kind, trouble.count, chunk, trouble.first, Some(column))?;
        }
        Ok(self.converted[number].insert(values).clone())
    }
}

fn batch(schema: &SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
}
