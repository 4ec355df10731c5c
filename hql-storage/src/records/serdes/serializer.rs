//! Rows to records, or to the fields of an RCFile. A value that would not read back as it was is refused.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use hql_parser::Column;
use jiff::tz::TimeZone;
use memchr::memmem::Finder;

use super::{CsvDialect, lazy_binary};
use crate::records::RecordFormat;
use crate::records::options::{Container, SerDe};
use crate::text::shared::{FieldWriter, Spelling};
use crate::value::Formatter;
use crate::{Error, Result, TextFormat, WriteSpec};

/// Appends one row of a batch, or of a column.
pub(in crate::records) type Encode<'a> = Box<dyn FnMut(usize, &mut Vec<u8>) -> Result<()> + 'a>;

pub(in crate::records) struct Serializer {
    format: RecordFormat,
    columns: Arc<[Column]>,
    zone: TimeZone,
    spelling: Spelling,
    /// Whether each field is spelt as if it were the rest of its line, since its end is not a single byte.
    is_field_unbounded: bool,
}

impl Serializer {
    pub fn new(format: &RecordFormat, spec: &WriteSpec) -> Result<Self> {
        if let SerDe::Regex(_) = format.serde {
            return Err(Error::unsupported("Writing rows with RegexSerDe"));
        }
        let is_field_unbounded =
            format.container == Container::RcFile || matches!(format.serde, SerDe::MultiDelimited(_));
        let last_column_takes_rest = is_field_unbounded || format.text.last_column_takes_rest;
        // Whole records are put in the table's character set.
        let text = TextFormat { encoding: None, last_column_takes_rest, ..format.text.clone() };
        let spelling = Spelling::new(&text, &spec.zone)?;
        Ok(Self {
            format: format.clone(),
            columns: spec.columns.clone(),
            zone: spec.zone.clone(),
            spelling: if format.is_text() { spelling } else { spelling.with_plain_line_ends() },
            is_field_unbounded,
        })
    }

    /// The columns' names, where the SerDe has a way to list them.
    pub fn header(&self) -> String {
        let names: Vec<_> =
            self.columns.iter().map(|column| column.name.replace(['\n', '\r'], " ")).collect();
        match &self.format.serde {
            SerDe::Csv(dialect) => names.join(&char::from(dialect.separator).to_string()),
            SerDe::MultiDelimited(delimiter) => names.join(delimiter),
            _ => String::new(),
        }
    }

    pub fn records<'a>(&'a self, batch: &'a RecordBatch) -> Encode<'a> {
        match &self.format.serde {
            SerDe::Json(dialect) => dialect.encoder(batch, &self.columns, &self.zone),
            SerDe::LazyBinary => lazy_binary::row_encoder(batch, &self.columns),
            SerDe::Csv(dialect) => self.csv(batch, *dialect),
            SerDe::MultiDelimited(delimiter) => self.multi_delimited(batch, delimiter),
            SerDe::Delimited | SerDe::Regex(_) => {
                let (fields, delimiter) = (self.field_writers(batch), self.format.text.delimiter());
                Box::new(move |row, out| {
                    fields.iter().enumerate().try_for_each(|(index, field)| {
                        out.extend((index > 0).then_some(delimiter));
                        field.write(row, out)
                    })
                })
            }
        }
    }

    /// For an RCFile.
    pub fn columns<'a>(&'a self, batch: &'a RecordBatch) -> Vec<Encode<'a>> {
        if self.format.serde == SerDe::LazyBinary {
            return self
                .pairs(batch)
                .map(|(array, column)| lazy_binary::field_encoder(array, column))
                .collect();
        }
        let encoder =
            |field: FieldWriter<'a>| -> Encode<'a> { Box::new(move |row, out| field.write(row, out)) };
        self.field_writers(batch).into_iter().map(encoder).collect()
    }

    /// The name of the first column whose text, in a row, passes a test.
    pub fn column_where(&self, batch: &RecordBatch, row: usize, test: &dyn Fn(&str) -> bool) -> String {
        let mut columns = self.formatters(batch).into_iter().zip(self.columns.iter());
        let found = columns.find(|(formatter, _)| formatter.text(row).is_some_and(|text| test(&text)));
        found
            .map(|(_, column)| column)
            .or(self.columns.first())
            .map(|column| column.name.clone())
            .unwrap_or_default()
    }

    fn pairs<'a>(&'a self, batch: &'a RecordBatch) -> impl Iterator<Item = (&'a ArrayRef, &'a Column)> {
        batch.columns().iter().zip(self.columns.iter())
    }

    fn formatters<'a>(&'a self, batch: &'a RecordBatch) -> Vec<Formatter<'a>> {
        self.pairs(batch)
            .map(|(array, column)| Formatter::new(array, &column.data_type, &self.zone))
            .collect()
    }

    fn field_writers<'a>(&'a self, batch: &'a RecordBatch) -> Vec<FieldWriter<'a>> {
        let writer = |(index, (array, column))| {
            let is_last = self.is_field_unbounded || index + 1 == self.columns.len();
            FieldWriter::column(array, column, is_last, &self.spelling)
        };
        self.pairs(batch).enumerate().map(writer).collect()
    }

    fn refuse(&self, column: usize, what: String, format: &'static str, ways_out: &'static str) -> Error {
        Error::Inexpressible { column: self.columns[column].name.clone(), what, format, ways_out }
    }

    fn csv<'a>(&'a self, batch: &'a RecordBatch, dialect: CsvDialect) -> Encode<'a> {
        let (formatters, mut value) = (self.formatters(batch), Vec::new());
        Box::new(move |row, out| {
            for (index, formatter) in formatters.iter().enumerate() {
                out.extend((index > 0).then_some(dialect.separator));
                match formatter.is_null(row) {
                    true if dialect.writes_null => continue,
                    true => return Err(self.refuse(index, "NULL".into(), "CSV", CSV_NULL_WAYS_OUT)),
                    false => value.clear(),
                }
                formatter.write_value(row, &mut value);
                if memchr::memchr2(b'\n', b'\r', &value).is_some() {
                    return Err(self.refuse(index, "a line end".into(), "CSV", CSV_LINE_WAYS_OUT));
                }
                dialect.write_field(&value, out);
            }
            Ok(())
        })
    }

    fn multi_delimited<'a>(&'a self, batch: &'a RecordBatch, delimiter: &'a str) -> Encode<'a> {
        let (fields, finder) = (self.field_writers(batch), Finder::new(delimiter));
        Box::new(move |row, out| {
            for (index, field) in fields.iter().enumerate() {
                let start = out.len();
                field.write(row, out)?;
                let (length, is_last) = (out.len() - start, index + 1 == fields.len());
                if !is_last {
                    out.extend_from_slice(delimiter.as_bytes());
                }
                // The end of a value and the start of the delimiter after it may also spell one.
                let may_hold_any = is_last && self.format.text.last_column_takes_rest;
                if !may_hold_any && finder.find(&out[start..]).is_some_and(|found| found < length) {
                    let what = format!(
                        "{:?}, which runs into the delimiter,",
                        String::from_utf8_lossy(&out[start..][..length.min(60)])
                    );
                    return Err(self.refuse(
                        index,
                        what,
                        "MultiDelimitSerDe",
                        "Give the table another field.delim",
                    ));
                }
            }
            Ok(())
        })
    }
}

const CSV_NULL_WAYS_OUT: &str = "It would be read back as an empty string: set the SerDe property \
     'serialization.null.format'='' to accept that, or replace it with nvl()";
const CSV_LINE_WAYS_OUT: &str = "Hive ends a row there even inside quotes: store the table as JSONFILE, or \
     replace the character";
