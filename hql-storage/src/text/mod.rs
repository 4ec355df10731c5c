//! Delimited text, as Hive's `LazySimpleSerDe` reads and writes it.

mod options;

use std::io::Write;

use hql_parser::Column;
pub use options::TextFormat;

use crate::{BatchWriter, Batches, Error, Result, ScanSpec, Split};

impl TextFormat {
    pub(crate) fn is_splittable(&self, _file_name: &str) -> bool {
        false
    }

    pub(crate) fn open(&self, _split: Split, _spec: &ScanSpec) -> Result<Batches> {
        Err(Error::unsupported("Reading text"))
    }

    pub(crate) fn estimate_rows(&self, _file: Split) -> Result<u64> {
        Err(Error::unsupported("Reading text"))
    }
}

impl TextFormat {
    pub(crate) fn writer(
        &self,
        _out: Box<dyn Write + Send>,
        _columns: &[Column],
    ) -> Result<Box<dyn BatchWriter>> {
        Err(Error::unsupported("Writing text"))
    }
}
