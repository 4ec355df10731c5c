//! A column that waits in memory, in about a quarter of the room that Arrow gives it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, NullBufferBuilder, PrimitiveArray, StringViewArray, StringViewBuilder,
};
use arrow::buffer::NullBuffer;
use arrow::compute::concat;
use arrow::datatypes::{ArrowPrimitiveType, DataType, Date32Type, Decimal128Type, Int32Type, Int64Type};
use arrow::error::ArrowError;
use foldhash::fast::RandomState;

pub(super) struct Packed {
    nulls: Option<NullBuffer>,
    values: Values,
}

enum Values {
    /// Each value's distance from the least, in `width` bytes.
    Numbers {
        least: i128,
        width: usize,
        distances: Vec<u8>,
    },
    /// Strings, and each row's index among them if few are distinct.
    Strings {
        text: String,
        starts: Vec<usize>,
        keys: Option<Vec<u8>>,
    },
    Arrow(ArrayRef),
}

/// Some rows of a column.
pub(super) type Slice<'a> = (&'a Packed, Range<usize>);

impl Packed {
    pub fn new(array: ArrayRef) -> Self {
        let values = match array.data_type() {
            DataType::Int32 => pack_numbers::<Int32Type>(&array),
            DataType::Int64 => pack_numbers::<Int64Type>(&array),
            DataType::Date32 => pack_numbers::<Date32Type>(&array),
            DataType::Decimal128(..) => pack_numbers::<Decimal128Type>(&array),
            DataType::Utf8View => pack_strings(array.as_string_view()),
            _ => Values::Arrow(array.clone()),
        };
        Self { nulls: array.nulls().cloned(), values }
    }

    pub fn bytes(&self) -> usize {
        match &self.values {
            Values::Numbers { distances, .. } => distances.len(),
            Values::Strings { text, starts, keys } => {
                text.len() + size_of_val(&starts[..]) + keys.as_ref().map_or(0, Vec::len)
            }
            Values::Arrow(array) => array.get_array_memory_size(),
        }
    }

    /// Joins slices of columns that were all of `data_type`.
    pub fn unpack(slices: &[Slice], data_type: &DataType) -> Result<ArrayRef, ArrowError> {
        Ok(match data_type {
            DataType::Int32 => unpack_numbers::<Int32Type>(slices, data_type, |value| value as i32),
            DataType::Int64 => unpack_numbers::<Int64Type>(slices, data_type, |value| value as i64),
            DataType::Date32 => unpack_numbers::<Date32Type>(slices, data_type, |value| value as i32),
            DataType::Decimal128(..) => unpack_numbers::<Decimal128Type>(slices, data_type, |value| value),
            DataType::Utf8View => unpack_strings(slices),
            _ => {
                let arrays = slices.iter().filter_map(|(column, rows)| match &column.values {
                    Values::Arrow(array) => Some(array.slice(rows.start, rows.len())),
                    _ => None,
                });
                let arrays: Vec<_> = arrays.collect();
                concat(&arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>())?
            }
        })
    }

    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }
}

/// Calls a function with a width from 1 to 16, a power of two, as its constant.
macro_rules! with_width {
    ($width:expr, $function:ident $arguments:tt) => {
        match $width {
            1 => $function::<1, _> $arguments,
            2 => $function::<2, _> $arguments,
            4 => $function::<4, _> $arguments,
            8 => $function::<8, _> $arguments,
            _ => $function::<16, _> $arguments,
        }
    };
}

fn pack_numbers<T: ArrowPrimitiveType<Native: Ord + Into<i128>>>(array: &ArrayRef) -> Values {
    fn narrow<const WIDTH: usize, N: Copy + Into<i128>>(values: &[N], least: i128) -> Vec<u8> {
        let distance = |&value: &N| -> [u8; WIDTH] {
            let bytes = value.into().wrapping_sub(least).to_le_bytes();
            std::array::from_fn(|index| bytes[index])
        };
        values.iter().map(distance).collect::<Vec<_>>().into_flattened()
    }
    let values = array.as_primitive::<T>().values();
    let first = values.first().copied().unwrap_or_default();
    let (least, most) =
        values.iter().fold((first, first), |(least, most), &value| (least.min(value), most.max(value)));
    let (least, most): (i128, i128) = (least.into(), most.into());
    let width =
        ((u128::BITS - most.abs_diff(least).leading_zeros()).div_ceil(8) as usize).next_power_of_two();
    Values::Numbers { least, width, distances: with_width!(width, narrow(values, least)) }
}

fn unpack_numbers<T: ArrowPrimitiveType>(
    slices: &[Slice],
    data_type: &DataType,
    native: impl Fn(i128) -> T::Native,
) -> ArrayRef {
    fn widen<const WIDTH: usize, N>(distances: &[u8], native: impl Fn(i128) -> N, out: &mut Vec<N>) {
        out.extend(distances.as_chunks::<WIDTH>().0.iter().map(|distance| {
            let mut bytes = [0; 16];
            bytes[..WIDTH].copy_from_slice(distance);
            native(i128::from_le_bytes(bytes))
        }));
    }
    let rows = row_count(slices);
    let (mut values, mut nulls) = (Vec::with_capacity(rows), NullBufferBuilder::new(rows));
    for (column, rows) in slices {
        if let Values::Numbers { least, width, distances } = &column.values {
            let distances = &distances[rows.start * width..rows.end * width];
            with_width!(
                width,
                widen(distances, |distance| native(least.wrapping_add(distance)), &mut values)
            );
        }
        match &column.nulls {
            Some(all) => nulls.append_buffer(&all.slice(rows.start, rows.len())),
            None => nulls.append_n_non_nulls(rows.len()),
        }
    }
    Arc::new(PrimitiveArray::<T>::new(values.into(), nulls.finish()).with_data_type(data_type.clone()))
}

fn pack_strings(array: &StringViewArray) -> Values {
    let all = || (0..array.len()).map(|row| array.value(row));
    let (mut distinct, mut known) = (Vec::new(), HashMap::with_hasher(RandomState::default()));
    let keys = all().map(|value| {
        let key = *known.entry(value).or_insert_with(|| {
            distinct.push(value);
            distinct.len() - 1
        });
        u8::try_from(key).ok()
    });
    let keys: Option<Vec<_>> = keys.collect();
    let strings = if keys.is_some() { distinct } else { all().collect() };
    let ends = strings.iter().scan(0, |end, value| {
        *end += value.len();
        Some(*end)
    });
    let mut starts = Vec::with_capacity(strings.len() + 1);
    starts.extend([0].into_iter().chain(ends));
    Values::Strings { text: strings.concat(), starts, keys }
}

fn unpack_strings(slices: &[Slice]) -> ArrayRef {
    let mut strings = StringViewBuilder::with_capacity(row_count(slices));
    for (column, rows) in slices {
        let Values::Strings { text, starts, keys } = &column.values else { continue };
        for row in rows.clone() {
            let index = keys.as_ref().map_or(row, |keys| keys[row].into());
            strings.append_option((!column.is_null(row)).then(|| &text[starts[index]..starts[index + 1]]));
        }
    }
    Arc::new(strings.finish())
}

fn row_count(slices: &[Slice]) -> usize {
    slices.iter().map(|(_, rows)| rows.len()).sum()
}
