//! Failures inside a reader, which get their file's name on the way out.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow::error::ArrowError;
use hql_parser::HiveType;

use crate::{Error, Result};

/// A failure that has not yet been given its file's name.
pub(crate) enum Fault {
    Damaged(String),
    Mismatch {
        column: String,
        declared: String,
        found: String,
    },
    /// An error of the store or of a caller's filter.
    Named(Error),
}

impl Fault {
    pub(crate) fn damaged(reason: &str) -> Self {
        Self::Damaged(reason.to_owned())
    }

    pub(crate) fn mismatch(column: &str, declared: &HiveType, found: impl ToString) -> Self {
        Self::Mismatch { column: column.to_owned(), declared: declared.to_string(), found: found.to_string() }
    }
}

impl From<ArrowError> for Fault {
    fn from(error: ArrowError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Named(error)
    }
}

/// Names the file in any failure. Some decoding crates panic on damaged bytes.
pub(crate) fn guarded<T>(
    path: &str,
    format: &'static str,
    read: impl FnOnce() -> Result<T, Fault>,
) -> Result<T> {
    let result =
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(Fault::damaged("it cannot be decoded")));
    result.map_err(|fault| match fault {
        Fault::Damaged(reason) => Error::corrupt(path, format, reason),
        Fault::Mismatch { column, declared, found } => {
            Error::ColumnType { path: path.to_owned(), column, declared, found }
        }
        Fault::Named(error) => error,
    })
}
