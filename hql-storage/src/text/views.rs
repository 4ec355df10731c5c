//! Copies fields into Arrow's string views, with no branch that depends on a field's length.
//!
//! Arrow's checked constructors would read every view and every string again, which costs more than the copy.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;

use arrow::array::{BinaryViewArray, StringViewArray};
use arrow::buffer::{Buffer, NullBuffer};

use super::spans::Spans;
use super::words::word;

/// A view holds a value of up to this many bytes itself. Of a longer one it holds the first four.
const INLINE: usize = 12;

/// For each length, and then for all longer ones, the bits of a view that hold bytes of the value.
const KEEP: [[u64; 2]; INLINE + 2] = {
    let mut masks = [[!0 << 32, 0]; INLINE + 2];
    let mut length = 0;
    while length <= INLINE {
        let mask = ((1u128 << (8 * length)) - 1) << 32;
        masks[length] = [mask as u64, (mask >> 64) as u64];
        length += 1;
    }
    masks
};

/// The values that spans of padded text hold. None of them is missing; a NULL one is empty.
pub(super) fn binary(padded: &[u8], spans: &Spans, nulls: Option<NullBuffer>) -> BinaryViewArray {
    assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == spans.len()) && padded.len() < 1 << 31);
    let longest = spans.lengths().max().unwrap_or(0) as usize;
    let (views, long_values) = match longest {
        0..=INLINE => copy::<0>(padded, spans),
        13..=32 => copy::<32>(padded, spans),
        _ => copy::<64>(padded, spans),
    };
    let buffers = Vec::from_iter((!long_values.is_empty()).then(|| Buffer::from_vec(long_values)));
    // SAFETY: each view from `copy` is a length, then either that many bytes and zeros, or the first four
    // bytes, buffer 0 and the offset at which `long_values` holds the value. `nulls` has a bit for each view.
    unsafe { BinaryViewArray::new_unchecked(views.into(), buffers, nulls) }
}

/// The same values as strings, if they are all UTF-8.
pub(super) fn strings(values: BinaryViewArray) -> Option<StringViewArray> {
    const TOP_BITS: u128 = u128::from_le_bytes([0x80; 16]) << 32;
    let inline = |view: &u128| select_unpredictable(*view as u32 <= INLINE as u32, *view, 0);
    let is_ascii = values.views().iter().fold(0, |all, view| all | inline(view)) & TOP_BITS == 0
        && values.data_buffers().iter().all(|buffer| buffer.iter().fold(0, |all, byte| all | byte) < 0x80);
    let is_utf8 = is_ascii || values.bytes_iter().all(|value| simdutf8::basic::from_utf8(value).is_ok());
    // SAFETY: every value, NULL or not, was just found to be ASCII or else valid UTF-8.
    is_utf8.then(|| unsafe { values.to_string_view_unchecked() })
}

/// Copies `WIDTH` bytes of every value, whatever its length; the next value overwrites the excess.
fn copy<const WIDTH: usize>(padded: &[u8], spans: &Spans) -> (Vec<u128>, Vec<u8>) {
    let total: u32 =
        if WIDTH == 0 { 0 } else { spans.lengths().filter(|&length| length > INLINE as u32).sum() };
    let mut long_values = vec![0; total as usize + WIDTH];
    let (target, mut offset) = (long_values.as_mut_slice(), 0);
    let views = spans.iter().map(move |(start, end)| {
        let length = end - start;
        let [keep_low, keep_high] = KEEP[length.min(INLINE + 1)];
        let around = &padded[start - 4..start + WIDTH.max(INLINE)];
        let (low, mut high) = (word(around, 0) & keep_low | length as u64, word(around, 8) & keep_high);
        if WIDTH > 0 {
            target[offset..offset + WIDTH].copy_from_slice(&around[4..4 + WIDTH]);
            if length > WIDTH {
                target[offset..offset + length].copy_from_slice(&padded[start..end]);
            }
            high = select_unpredictable(length > INLINE, (offset as u64) << 32, high);
            offset += select_unpredictable(length > INLINE, length, 0);
        }
        u128::from(high) << 64 | u128::from(low)
    });
    let views = views.collect();
    long_values.truncate(total as usize);
    (views, long_values)
}
