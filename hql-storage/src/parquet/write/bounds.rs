//! The least and greatest value of a column chunk, by which readers skip row groups.

use parquet::basic::Type as Physical;
use parquet::data_type::ByteArray;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescriptor;

use crate::parquet::plain::{big_endian, byte_arrays};

/// Longer bounds would swell the footer, which every reader parses.
const LONGEST: usize = 256;

/// Only integers, decimals and strings have bounds: readers disagree on the order of NaN and of `INT96`.
#[derive(Default)]
pub(super) struct Bounds {
    numbers: Option<[i128; 2]>,
    strings: Option<[Vec<u8>; 2]>,
}

impl Bounds {
    /// Widens the bounds to hold values in the `PLAIN` encoding.
    pub(super) fn include(&mut self, plain: &[u8], leaf: &ColumnDescriptor) {
        let numbers = match leaf.physical_type() {
            Physical::INT32 => extremes(plain.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes)))
                .map(|pair| pair.map(i128::from)),
            Physical::INT64 => extremes(plain.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes)))
                .map(|pair| pair.map(i128::from)),
            Physical::FIXED_LEN_BYTE_ARRAY => extremes(big_endian(plain, leaf.type_length() as usize)),
            Physical::BYTE_ARRAY => {
                let earlier = self.strings.iter().flatten().map(Vec::as_slice);
                let values = byte_arrays(plain).map(|range| &plain[range]).chain(earlier);
                // The first byte settles most comparisons without a call.
                let found = extremes(values.map(|bytes| (bytes.first().copied(), bytes)));
                self.strings = found.map(|pair| pair.map(|(_, bytes)| bytes.to_vec()));
                None
            }
            _ => None,
        };
        self.numbers = extremes(numbers.into_iter().chain(self.numbers).flatten());
    }

    /// Without bounds there are no statistics at all, since old readers take missing ones for zero.
    pub(super) fn statistics(self, leaf: &ColumnDescriptor, nulls: u64) -> Option<Statistics> {
        fn of<T>([min, max]: [T; 2], nulls: u64, is_signed: bool) -> ValueStatistics<T> {
            ValueStatistics::new(Some(min), Some(max), None, Some(nulls), false)
                .with_backwards_compatible_min_max(is_signed)
        }
        Some(match leaf.physical_type() {
            Physical::INT32 => of(self.numbers?.map(|value| value as i32), nulls, true).into(),
            Physical::INT64 => of(self.numbers?.map(|value| value as i64), nulls, true).into(),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                let bytes =
                    |value: i128| value.to_be_bytes()[16 - leaf.type_length() as usize..].to_vec().into();
                Statistics::FixedLenByteArray(of(self.numbers?.map(bytes), nulls, false))
            }
            _ => {
                let strings = self.strings.filter(|pair| pair.iter().all(|bytes| bytes.len() <= LONGEST))?;
                of(strings.map(ByteArray::from), nulls, false).into()
            }
        })
    }
}

fn extremes<T: Ord + Copy>(mut values: impl Iterator<Item = T>) -> Option<[T; 2]> {
    let first = values.next()?;
    Some(values.fold([first; 2], |[min, max], value| [min.min(value), max.max(value)]))
}
