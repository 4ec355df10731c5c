//! Hive's `LazyBinarySerDe`, and `LazyBinaryColumnarSerDe`, which puts the same values in an RCFile.
//!
//! | Value | Bytes |
//! |---|---|
//! | `INT`, `BIGINT`, `DATE` | Hadoop's number of variable length |
//! | other numbers, `BOOLEAN` | a fixed width, most significant first |
//! | `DECIMAL` | the scale, a length, and the unscaled value in two's complement |
//! | `TIMESTAMP` | 31 bits of seconds; if the top bit is set, the nanoseconds and maybe the seconds' other bits |
//! | strings, `BINARY` | a length, and the bytes |
//! | array, map | a size in four bytes, a count, a bit for each part that is not NULL, and those parts |
//! | struct | a size in four bytes, and before every eight fields a byte of such bits |
//! | union | a size in four bytes, the tag, and the value |
//!
//! A row is a struct with no size. An RCFile knows the length of each field, so there the outermost length
//! or size is left out, and a field of no bytes is NULL.

mod read;
mod write;

use hql_parser::HiveType;

pub(in crate::records) use read::Binary;
pub(super) use read::Reader;
pub(super) use write::{field_encoder, row_encoder};

/// An empty `STRING` in an RCFile: a byte that cannot start a character.
const EMPTY_STRING: &[u8] = &[0xbf];

/// Whether a value of the `old` type reads as one of the `new`.
pub(in crate::records) fn is_stored_alike(old: &HiveType, new: &HiveType) -> bool {
    use HiveType::*;
    match (old, new) {
        (Int, BigInt) | (Decimal { .. }, Decimal { .. }) => true,
        (Array(old), Array(new)) => is_stored_alike(old, new),
        (Map(old_key, old), Map(new_key, new)) => {
            is_stored_alike(old_key, new_key) && is_stored_alike(old, new)
        }
        (Struct(old), Struct(new)) => {
            old.iter().zip(new).all(|(old, new)| is_stored_alike(&old.data_type, &new.data_type))
        }
        _ => old == new || (old.is_string() && new.is_string()),
    }
}

/// Nanoseconds are stored with their nine digits reversed, so that round ones are short.
fn reverse_digits(nanos: u32) -> u32 {
    (0..9).fold((0, nanos), |(reversed, rest), _| (reversed * 10 + rest % 10, rest / 10)).0
}
