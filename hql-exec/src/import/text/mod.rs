//! Reads delimited text and JSON as people save them, rather than as a Hive table declares them.
//!
//! [`layout`] looks at the start of a file. [`blocks`] then cuts the files into runs of whole records, for any number
//! of threads, and [`delimited`] or [`json`] takes a block apart: to profile its values, or to convert them.

pub(super) mod blocks;
pub(super) mod delimited;
mod dialect;
mod header;
pub(super) mod json;
pub(super) mod layout;

use arrow::array::ArrayRef;

pub(super) use self::dialect::{count_lines, whole_lines};
use super::place::{Example, shown};
use super::report::{Report, counted};
use super::values::{Form, Reading};
use crate::Error;

/// How many values are converted at a time, however many columns there are.
const BATCH_VALUES: usize = 128 << 10;

/// The most columns that files may have between them.
pub(super) const MOST_COLUMNS: usize = 10_000;

/// Some rows: their number, and an array for each field.
pub(super) type Converted = (usize, Vec<ArrayRef>);

/// Why a block was not converted.
pub(super) enum Fault {
    /// It has a value that the readings do not allow for. Readings made from more rows may.
    Misfit(Error),
    Other(Error),
}

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Fault {
    fn refused(value: Example, name: &str, reading: &Reading) -> Self {
        let what = match reading.form {
            Form::Nothing => format!("{} was not there a moment ago", value.text),
            _ => format!(
                "column {name} is of the type {}, which cannot hold {}",
                reading.data_type, value.text
            ),
        };
        Self::Misfit(
            value.place.error(what).with_help(
                "--null TEXT reads a text as NULL, and ALTER TABLE ... CHANGE COLUMN widens a type",
            ),
        )
    }

    fn unknown_key(key: &str, value: Example) -> Self {
        Self::Misfit(value.place.error(format!("there is no column or field for the key {}", shown(key))))
    }
}

/// What was left out of the rows, or changed in them.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub rows: u64,
    empty_rows: u64,
    headers: u64,
    padded_rows: u64,
    trimmed: u64,
    missing_words: u64,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.empty_rows += other.empty_rows;
        self.headers += other.headers;
        self.padded_rows += other.padded_rows;
        self.trimmed += other.trimmed;
        self.missing_words += other.missing_words;
    }

    pub fn tell(self, report: &mut Report) {
        let notes = [
            ("Skipped", self.empty_rows, "empty row", ""),
            ("Skipped", self.headers, "repeated header", ""),
            ("Filled", self.padded_rows, "short row", " with NULL"),
            ("Removed the spaces around", self.trimmed, "value", "; --keep-spaces keeps them"),
            ("Read", self.missing_words, "word", " such as NA or null, among numbers or dates, as NULL"),
        ];
        for (verb, count, noun, rest) in notes.into_iter().filter(|(_, count, ..)| *count > 0) {
            report.note(format!("{verb} {}{rest}", counted(count, noun)));
        }
    }
}
