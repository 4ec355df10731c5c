//! What scans notice about their files, gathered from all threads so that each kind is told once.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// Something in a file that is probably not what its table's owner meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    /// The first line spells the column names, and was skipped.
    HeaderSkipped,
    /// The first line spells the column names, and is a row, since every column is a string.
    HeaderKept,
    /// A field in quotes holds the delimiter, and was split there.
    QuotedDelimiter,
    /// Text is not valid UTF-8, and was read with replacement characters.
    InvalidUtf8,
    /// Text does not parse as its column's type, and was read as NULL.
    Unparsable,
}

/// Every occurrence of one [`FindingKind`], and the place of the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What was found.
    pub kind: FindingKind,
    /// How many times.
    pub count: u64,
    /// The first file, by name.
    pub path: String,
    /// The first line of that file, from 1.
    pub line: u64,
    /// The column, for the kinds that have one.
    pub column: Option<hql_parser::Column>,
    /// The text, shortened.
    pub value: String,
}

/// The findings of any number of scans.
#[derive(Debug, Default)]
pub struct Findings(Mutex<BTreeMap<FindingKind, Finding>>);

impl Findings {
    /// Removes and returns what has been found, one entry for each kind.
    pub fn take(&self) -> Vec<Finding> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).into_values().collect()
    }
}
