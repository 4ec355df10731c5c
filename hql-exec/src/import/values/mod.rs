//! From texts to typed columns, whatever file they stand in.
//!
//! [`profile`] sums up what a column's values could all be, [`decide`] makes a [`Reading`] of that, and [`convert`]
//! reads values by it. A reading accepts only values that would not have changed it, so one that was made from the
//! first rows is right for all if none is refused.

pub(super) mod convert;
pub(super) mod decide;
mod number;
pub(super) mod profile;
pub(super) mod spelling;
mod time;

use hql_parser::{Column, HiveType};

use self::number::Number;
use self::time::Moment;
use super::{DateOrder, DecimalMark};

/// How the values of a column, or of a part of one, become a type.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub data_type: HiveType,
    pub form: Form,
    /// Whether the user or a table gave the type, so that `01234` may be a number.
    pub is_declared: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// No value has been seen.
    Nothing,
    /// As `CAST` reads text, or as a file with types of its own holds it.
    Plain,
    Boolean,
    /// With no mark, only numbers that have neither.
    Number(Option<DecimalMark>),
    /// With no order, only dates that every order reads alike.
    Time {
        order: Option<DateOrder>,
        is_zoned: bool,
    },
    Array(Box<Reading>),
    Map(Box<Reading>),
    Struct(Vec<Field>),
}

/// A column, or a field of a struct.
#[derive(Clone, Debug)]
pub(super) struct Field {
    /// What the files call it.
    pub key: String,
    pub name: String,
    pub reading: Reading,
}

impl Reading {
    pub fn new(data_type: HiveType, form: Form) -> Self {
        Self { data_type, form, is_declared: false }
    }
}

impl Field {
    pub fn column(&self) -> Column {
        Column::new(&self.name, self.reading.data_type.clone())
    }
}

/// What one text looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Kind {
    Missing,
    Text,
    Boolean,
    Number,
    Time,
}

impl Kind {
    pub fn of(text: &str) -> Self {
        match text.trim_ascii() {
            text if is_missing(text) => Self::Missing,
            text if boolean(text).is_some() => Self::Boolean,
            text if DecimalMark::ALL.iter().any(|mark| Number::parse(text, *mark).is_some()) => Self::Number,
            text if Moment::parse(text).is_some() => Self::Time,
            _ => Self::Text,
        }
    }
}

/// Whether a text is one that people and programs put for a number or a date that they lack. Among other text it
/// may mean anything: `NA` is Namibia.
pub(super) fn is_missing(text: &str) -> bool {
    const WORDS: [&str; 11] =
        ["", "-", r"\N", "null", "none", "na", "n/a", "#n/a", "nan", "0000-00-00", "0000-00-00 00:00:00"];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn boolean(text: &str) -> Option<bool> {
    if text.eq_ignore_ascii_case("true") {
        Some(true)
    } else {
        text.eq_ignore_ascii_case("false").then_some(false)
    }
}
