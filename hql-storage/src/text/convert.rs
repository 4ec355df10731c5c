//! One column's fields to an Arrow array, by the rules of `LazySimpleSerDe`.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, BooleanBufferBuilder, NullArray, PrimitiveArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    ArrowPrimitiveType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type,
};
use hql_parser::HiveType;
use jiff::tz::TimeZone;

use super::spans::Spans;
use super::timestamps::TimestampFormats;
use super::words::{self, Months};
use crate::{FindingKind, Result, TextFormat, arrow_type, value};

/// How many of a column's fields had one kind of trouble, and the first of them.
pub(super) struct Trouble {
    pub kind: FindingKind,
    pub count: u64,
    pub first: (usize, usize),
}

/// Converts fields of one chunk.
pub(super) struct Converter<'a> {
    pub padded: &'a [u8],
    pub format: &'a TextFormat,
    pub timestamp_formats: &'a TimestampFormats,
    pub zone: &'a TimeZone,
    /// The escape character, if the chunk has any.
    pub escape: Option<u8>,
    pub troubles: Vec<Trouble>,
}

impl<'a> Converter<'a> {
    /// `level` is that of the separator of the type's parts, if it has any: 1 for a column.
    pub fn convert(&mut self, spans: &Spans, data_type: &HiveType, level: usize) -> Result<ArrayRef> {
        let (text, formats, zone) = (self.padded, self.timestamp_formats, self.zone);
        Ok(match data_type {
            HiveType::Void => Arc::new(NullArray::new(spans.len())),
            HiveType::Boolean => self.booleans(spans),
            HiveType::TinyInt => self.integers::<Int8Type>(spans, data_type),
            HiveType::SmallInt => self.integers::<Int16Type>(spans, data_type),
            HiveType::Int => self.integers::<Int32Type>(spans, data_type),
            HiveType::BigInt => self.integers::<Int64Type>(spans, data_type),
            HiveType::Float => self.plain::<Float32Type>(spans, data_type, value::parse_float),
            HiveType::Double => {
                let usual = move |start, end| words::double(text, start, end);
                self.primitives::<Float64Type>(spans, data_type, usual, &value::parse_double, |_| false)
            }
            &HiveType::Decimal { precision, scale } => {
                let limit = 10u64.pow(precision.min(18).into());
                let usual = move |start, end| words::decimal(text, start, end, scale.into(), limit);
                let general = |field: &[u8]| value::parse_decimal(field, precision, scale);
                self.primitives::<Decimal128Type>(spans, data_type, usual, &general, |_| false)
            }
            HiveType::Date => {
                let months = Months::get();
                let usual = move |start, end| months.date(text, start, end);
                self.primitives::<Date32Type>(spans, data_type, usual, &value::parse_date, has_short_year)
            }
            HiveType::Timestamp if formats.is_empty() => {
                let months = Months::get();
                let usual = move |start, end| months.timestamp(text, start, end);
                self.primitives::<Decimal128Type>(
                    spans,
                    data_type,
                    usual,
                    &|field| formats.parse(field),
                    has_short_year,
                )
            }
            HiveType::Timestamp => {
                self.plain::<Decimal128Type>(spans, data_type, |field| formats.parse(field))
            }
            HiveType::TimestampLocalTz => self.plain::<Decimal128Type>(spans, data_type, |field| {
                value::parse_timestamp_local_tz(field, zone)
            }),
            HiveType::IntervalYearMonth => {
                self.plain::<Int32Type>(spans, data_type, value::parse_interval_year_month)
            }
            HiveType::IntervalDayTime => {
                self.plain::<Decimal128Type>(spans, data_type, value::parse_interval_day_time)
            }
            HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) => {
                Arc::new(self.strings(spans, data_type))
            }
            HiveType::Binary => Arc::new(self.binaries(spans)),
            HiveType::Array(item) => self.arrays(spans, item, level)?,
            HiveType::Map(key, value) => self.maps(spans, data_type, (key, value), level)?,
            HiveType::Struct(fields) => self.structs(spans, data_type, fields, level)?,
            HiveType::Union(choices) => self.unions(spans, data_type, choices, level)?,
        })
    }

    /// A field as it stands in the file, unless it is missing or spells NULL.
    #[inline]
    pub fn present(&self, (start, end): (usize, usize)) -> Option<&'a [u8]> {
        self.padded.get(start..end).filter(|field| *field != self.format.null.as_bytes())
    }

    /// Which fields are missing or spell NULL.
    pub fn nulls(&self, spans: &Spans) -> Option<NullBuffer> {
        let null_length = self.format.null.len() as u32;
        let may_be_null = |length: u32| (length == null_length) | (length.cast_signed() < 0);
        if !spans.lengths().fold(false, |any, length| any | may_be_null(length)) {
            return None;
        }
        let is_valid =
            |row: usize| self.present((spans.starts[row] as usize, spans.ends[row] as usize)).is_some();
        let nulls = NullBuffer::new(arrow::buffer::BooleanBuffer::collect_bool(spans.len(), is_valid));
        (nulls.null_count() > 0).then_some(nulls)
    }

    /// A field without its escape characters. An escaped `n` or `r` is a line end.
    pub fn unescape(&self, field: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(escape) = self.escape.filter(|escape| field.contains(escape)) else { return field.into() };
        let mut bytes = field.iter().copied();
        let mut plain = Vec::with_capacity(field.len());
        while let Some(byte) = bytes.next() {
            plain.push(match (byte == escape).then(|| bytes.next()).flatten() {
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                escaped => escaped.unwrap_or(byte),
            });
        }
        plain.into()
    }

    pub fn note(&mut self, kind: FindingKind, field: (usize, usize)) {
        match self.troubles.iter_mut().find(|trouble| trouble.kind == kind) {
            Some(trouble) => (trouble.count, trouble.first) = (trouble.count + 1, trouble.first.min(field)),
            None => self.troubles.push(Trouble { kind, count: 1, first: field }),
        }
    }

    fn booleans(&mut self, spans: &Spans) -> ArrayRef {
        let is_extended = self.format.extended_booleans;
        let parse = |field: &[u8]| match field {
            [b't' | b'T' | b'1'] if is_extended => Some(true),
            [b'f' | b'F' | b'0'] if is_extended => Some(false),
            _ if field.eq_ignore_ascii_case(b"true") => Some(true),
            _ => field.eq_ignore_ascii_case(b"false").then_some(false),
        };
        Arc::new(spans.iter().map(|span| self.parse(span, &parse, |_| false)).collect::<BooleanArray>())
    }

    fn integers<T: ArrowPrimitiveType<Native: TryFrom<i64>>>(
        &mut self,
        spans: &Spans,
        to: &HiveType,
    ) -> ArrayRef {
        let text = self.padded;
        let usual = move |start, end| words::integer(text, start, end)?.try_into().ok();
        self.primitives::<T>(
            spans,
            to,
            usual,
            &|field| value::parse_integer(field)?.try_into().ok(),
            has_fraction,
        )
    }

    /// For the types that have only a general parser.
    fn plain<T: ArrowPrimitiveType>(
        &mut self,
        spans: &Spans,
        to: &HiveType,
        parse: impl Fn(&[u8]) -> Option<T::Native>,
    ) -> ArrayRef {
        self.primitives::<T>(spans, to, |_, _| None, &parse, |_| false)
    }

    /// Tries the `usual` spelling of each field, and then the `general` parser.
    fn primitives<T: ArrowPrimitiveType>(
        &mut self,
        spans: &Spans,
        to: &HiveType,
        usual: impl Fn(usize, usize) -> Option<T::Native>,
        general: &dyn Fn(&[u8]) -> Option<T::Native>,
        is_doubtful: fn(&[u8]) -> bool,
    ) -> ArrayRef {
        let null_is_a_value = general(self.format.null.as_bytes()).is_some();
        let mut values = vec![T::Native::default(); spans.len()];
        let mut unusual = Vec::new();
        for (row, (value, (start, end))) in values.iter_mut().zip(spans.iter()).enumerate() {
            match usual(start, end) {
                Some(parsed) => *value = parsed,
                None => push_cold(&mut unusual, row),
            }
        }
        if null_is_a_value {
            unusual = (0..spans.len()).collect();
        }

        let mut valid = BooleanBufferBuilder::new(0);
        for row in unusual {
            match self.parse((spans.starts[row] as usize, spans.ends[row] as usize), general, is_doubtful) {
                Some(parsed) => values[row] = parsed,
                None => {
                    valid.append_n(spans.len() - valid.len(), true);
                    valid.set_bit(row, false);
                }
            }
        }
        let nulls = (!valid.is_empty()).then(|| valid.finish().into());
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(arrow_type(to)))
    }

    /// An empty field is NULL without a word; one that does not parse is NULL and is noted.
    #[inline]
    fn parse<T>(
        &mut self,
        span: (usize, usize),
        parse: &dyn Fn(&[u8]) -> Option<T>,
        is_doubtful: fn(&[u8]) -> bool,
    ) -> Option<T> {
        let field = self.unescape(self.present(span).filter(|field| !field.is_empty())?);
        let parsed = parse(&field);
        if parsed.is_none() {
            self.note(FindingKind::Unparsable, span);
        } else if is_doubtful(&field) {
            self.note(FindingKind::Doubtful, span);
        }
        parsed
    }
}

/// Out of line, so that the loop around it keeps its values in registers.
#[cold]
#[inline(never)]
fn push_cold(rows: &mut Vec<usize>, row: usize) {
    rows.push(row);
}

/// An integer column drops the fraction of `1.234`, which may well mean 1234.
fn has_fraction(field: &[u8]) -> bool {
    field.iter().skip_while(|byte| **byte != b'.').any(|byte| matches!(byte, b'1'..=b'9'))
}

/// `03-04-24` is a date in the year 3.
fn has_short_year(field: &[u8]) -> bool {
    field.trim_ascii_start().iter().skip(1).take(3).any(|byte| *byte == b'-')
}
