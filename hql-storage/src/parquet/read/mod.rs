//! Reads the row groups of a split: only the columns that are named, and filters first.

mod clock;
mod column;
mod convert;
mod declare;
mod file;
mod flat;
mod group;
mod nested;
mod statistics;
mod strings;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use hql_parser::HiveType;
use parquet::errors::ParquetError;

use self::file::File;
use self::group::GroupReader;
use crate::{Batches, Error, ParquetFormat, Result, ScanSpec, Split};

impl ParquetFormat {
    pub(crate) fn open(&self, split: Split, spec: &ScanSpec) -> Result<Batches> {
        // Hive leaves empty files behind, for buckets with no rows.
        if split.source.size() == 0 {
            return Ok(Box::new(std::iter::empty()));
        }
        guarded(split.source.path(), || {
            let file = File::open(split.source.clone(), self, spec)?;
            let groups =
                statistics::worth_reading(&file, spec, file.groups_starting_in(&split.range)).into_iter();
            Ok(Box::new(Reader {
                file: Arc::new(file),
                spec: spec.clone(),
                schema: spec.schema(),
                groups,
                group: None,
            }) as Batches)
        })
    }

    pub(crate) fn estimate_rows(&self, file: Split) -> Result<u64> {
        if file.source.size() == 0 {
            return Ok(0);
        }
        guarded(file.source.path(), || {
            Ok(file::read_footer(&*file.source)?.0.file_metadata().num_rows().max(0) as u64)
        })
    }
}

struct Reader {
    file: Arc<File>,
    spec: ScanSpec,
    schema: SchemaRef,
    groups: std::vec::IntoIter<usize>,
    group: Option<GroupReader>,
}

impl Reader {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>, Fault> {
        loop {
            if let Some(group) = &mut self.group
                && let Some(batch) = group.next_batch(&self.spec, &self.schema)?
            {
                return Ok(Some(batch));
            }
            let Some(index) = self.groups.next() else { return Ok(None) };
            self.group = Some(GroupReader::new(&self.file, index, &self.spec)?);
        }
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let file = self.file.clone();
        let next = guarded(file.path(), || self.next_batch());
        if next.is_err() {
            (self.groups, self.group) = Default::default();
        }
        next.transpose()
    }
}

/// A failure that has not yet been given its file's name.
enum Fault {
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
    fn damaged(reason: &str) -> Self {
        Self::Damaged(reason.to_owned())
    }

    fn mismatch(column: &str, declared: &HiveType, found: impl ToString) -> Self {
        Self::Mismatch { column: column.to_owned(), declared: declared.to_string(), found: found.to_string() }
    }
}

impl From<ParquetError> for Fault {
    fn from(error: ParquetError) -> Self {
        Self::Damaged(error.to_string())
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

/// Names the file in any failure. The `parquet` crate panics on some damaged pages.
fn guarded<T>(path: &str, read: impl FnOnce() -> Result<T, Fault>) -> Result<T> {
    let result =
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(Fault::damaged("it cannot be decoded")));
    result.map_err(|fault| match fault {
        Fault::Damaged(reason) => Error::corrupt(path, "Parquet", reason),
        Fault::Mismatch { column, declared, found } => {
            Error::ColumnType { path: path.to_owned(), column, declared, found }
        }
        Fault::Named(error) => error,
    })
}
