//! Makes string views over a page's own bytes, checking each page once instead of each value.
//!
//! Arrow's safe constructors check every view again, which takes longer than making them.
#![allow(unsafe_code)]

use arrow::array::{Array, BinaryViewArray, StringViewArray, make_view};
use arrow::buffer::Buffer;

use crate::parquet::plain::byte_arrays;

/// The first `count` values of a page in the `PLAIN` encoding; `None` if it has fewer.
pub(super) fn from_plain(plain: Buffer, count: usize) -> Option<BinaryViewArray> {
    u32::try_from(plain.len()).ok()?;
    let mut views = Vec::with_capacity(count.min(plain.len() / 4));
    views.extend(
        byte_arrays(&plain).take(count).map(|range| make_view(&plain[range.clone()], 0, range.start as u32)),
    );
    // SAFETY: each view was made by `make_view` from a slice of buffer 0, with that slice's offset.
    (views.len() == count).then(|| unsafe { BinaryViewArray::new_unchecked(views.into(), vec![plain], None) })
}

/// The same values as text, with a replacement character for each sequence that is not UTF-8.
pub(super) fn from_bytes(bytes: BinaryViewArray) -> StringViewArray {
    /// The high bit of each byte of a view that can hold text.
    const HIGH_BITS: u128 = 0x8080_8080_8080_8080_8080_8080 << 32;
    let is_inline_ascii = |view: &u128| *view as u32 > 12 || view & HIGH_BITS == 0;
    let is_ascii = bytes.data_buffers().iter().all(|buffer| buffer.is_ascii())
        && bytes.views().iter().all(is_inline_ascii);
    if is_ascii || bytes.bytes_iter().all(|value| simdutf8::basic::from_utf8(value).is_ok()) {
        // SAFETY: every value is valid UTF-8: it lies in a buffer or a view that is all ASCII, or it was checked.
        return unsafe { bytes.to_string_view_unchecked() };
    }
    (0..bytes.len())
        .map(|row| bytes.is_valid(row).then(|| String::from_utf8_lossy(bytes.value(row))))
        .collect()
}
