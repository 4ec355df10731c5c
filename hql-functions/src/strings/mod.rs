//! Functions of strings. Positions and lengths count Unicode characters, from 1.

pub(crate) mod build;
pub(crate) mod cut;
pub(crate) mod search;
pub(crate) mod words;

/// How many characters a text has.
#[inline]
fn char_count(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// Splits a text after `count` characters, or at its end if it has fewer.
#[inline]
pub(crate) fn split_chars(text: &str, count: usize) -> (&str, &str) {
    let bytes = count.min(text.len());
    if text.as_bytes()[..bytes].is_ascii() {
        return text.split_at(bytes);
    }
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(at, _)| at))
}

/// A count given as an `INT`, where a negative one means none.
#[inline]
pub(crate) fn at_least_zero(count: i32) -> usize {
    usize::try_from(count).unwrap_or(0)
}
