//! Conditions on partition values, and the stretches of the partition index that can meet them.
//!
//! The index is ordered by a key made of all of a partition's values. The key does not depend on the
//! values' types, so it outlives a change of type.

use std::collections::BTreeSet;
use std::ops::Range;

/// The most stretches of the index that are looked up one by one; past it, wider ones are read.
const MAX_RANGES: usize = 4096;

/// Ends each value in a key. `ESCAPE` keeps it out of the values without changing their order.
const END: u8 = 0;
const ESCAPE: u8 = 1;
/// Greater than any byte of UTF-8.
const LAST: u8 = 0xff;

/// A condition on the value of one partition key. Bounds are inclusive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum KeyFilter {
    #[default]
    Any,
    /// The value is spelt as one of these.
    OneOf(BTreeSet<String>),
    /// The value lies in a range by byte order, which is the order of strings and of dates.
    TextRange { min: Option<String>, max: Option<String> },
    /// The value is an integer in a range, in its usual spelling.
    IntegerRange { min: Option<i64>, max: Option<i64> },
}

impl KeyFilter {
    /// The value is exactly this.
    pub fn equal(value: impl Into<String>) -> Self {
        Self::OneOf(BTreeSet::from([value.into()]))
    }

    /// Whether `value` meets the condition.
    pub fn accepts(&self, value: &str) -> bool {
        match self {
            Self::Any => true,
            Self::OneOf(values) => values.contains(value),
            Self::TextRange { min, max } => {
                min.as_deref().is_none_or(|min| min <= value) && max.as_deref().is_none_or(|max| value <= max)
            }
            Self::IntegerRange { min, max } => value
                .parse::<i64>()
                .is_ok_and(|n| min.is_none_or(|min| min <= n) && max.is_none_or(|max| n <= max)),
        }
    }

    /// Bounds, by byte order, on the values that are accepted.
    fn text_bounds(&self) -> (Option<String>, Option<String>) {
        match self {
            Self::OneOf(values) => (values.first().cloned(), values.last().cloned()),
            Self::TextRange { min, max } => (min.clone(), max.clone()),
            // Positive numbers of one length, such as 20240101 and 20240131, sort as their text does.
            Self::IntegerRange { min: Some(min @ 1..), max: Some(max @ 1..) }
                if min.ilog10() == max.ilog10() =>
            {
                (Some(min.to_string()), Some(max.to_string()))
            }
            Self::IntegerRange { .. } | Self::Any => (None, None),
        }
    }
}

/// The index key of a partition.
pub(crate) fn encode(values: &[String]) -> Vec<u8> {
    values.iter().fold(Vec::new(), |key, value| extend(key, value))
}

fn extend(mut key: Vec<u8>, value: &str) -> Vec<u8> {
    for byte in value.bytes() {
        match byte {
            END | ESCAPE => key.extend([ESCAPE, byte + 1]),
            _ => key.push(byte),
        }
    }
    key.push(END);
    key
}

/// The values in an index key, if they pass `filters`. Rejecting a key allocates nothing.
pub(crate) fn decode(key: &[u8], filters: &[KeyFilter]) -> Option<Vec<String>> {
    let key = String::from_utf8_lossy(key);
    let values = || {
        key.split_terminator(char::from(END)).map(|value| match value.contains(char::from(ESCAPE)) {
            true => value.replace("\x01\x01", "\0").replace("\x01\x02", "\x01").into(),
            false => std::borrow::Cow::Borrowed(value),
        })
    };
    let passes = filters.iter().zip(values()).all(|(filter, value)| filter.accepts(&value));
    passes.then(|| values().map(String::from).collect())
}

/// Disjoint stretches of the index, in order, that hold every partition that passes `filters`.
pub(crate) fn ranges(filters: &[KeyFilter]) -> Vec<Range<Vec<u8>>> {
    let mut prefixes = vec![Vec::new()];
    let (mut min, mut max) = (None, None);
    for filter in filters {
        match filter {
            KeyFilter::OneOf(values) if prefixes.len() * values.len() <= MAX_RANGES => {
                prefixes = prefixes
                    .iter()
                    .flat_map(|prefix| values.iter().map(|value| extend(prefix.clone(), value)))
                    .collect();
            }
            _ => {
                (min, max) = filter.text_bounds();
                break;
            }
        }
    }
    let bound = |prefix: &Vec<u8>, value: &Option<String>| match value {
        Some(value) => extend(prefix.clone(), value),
        None => prefix.clone(),
    };
    prefixes.iter().map(|prefix| bound(prefix, &min)..[bound(prefix, &max), vec![LAST]].concat()).collect()
}
