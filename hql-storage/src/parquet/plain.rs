//! Walks values in Parquet's `PLAIN` encoding.

use std::ops::Range;

use crate::typed::numbers::signed;

/// Where each of a row of length-prefixed values is. Ends early at one that does not fit.
pub(super) fn byte_arrays(plain: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(*plain.get(next..)?.first_chunk()?);
        let start = next + 4;
        next = start.checked_add(length as usize)?;
        (next <= plain.len()).then_some(start..next)
    })
}

/// Signed big-endian numbers of `width` bytes each, from 1 to 16.
pub(super) fn big_endian(plain: &[u8], width: usize) -> impl Iterator<Item = i128> {
    (0..plain.len() / width).map(move |index| match plain[index * width..].first_chunk() {
        // One wide load, and a shift that drops the neighbours and extends the sign.
        Some(wide) => i128::from_be_bytes(*wide) >> (128 - 8 * width),
        None => signed(&plain[index * width..][..width]),
    })
}
