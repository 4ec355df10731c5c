//! Apache Parquet, as Hive reads and writes it.

use std::io::Write;

use hql_parser::Column;
use serde::{Deserialize, Serialize};

use crate::{BatchWriter, Batches, Error, Properties, Result, ScanSpec, Split};

/// The properties of a Parquet table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParquetFormat {}

impl ParquetFormat {
    /// The layout that a table's properties describe.
    pub fn from_properties(_properties: &Properties) -> Result<Self> {
        Ok(Self {})
    }

    pub(crate) fn open(&self, _split: Split, _spec: &ScanSpec) -> Result<Batches> {
        Err(Error::unsupported("Reading Parquet"))
    }

    pub(crate) fn estimate_rows(&self, _file: Split) -> Result<u64> {
        Err(Error::unsupported("Reading Parquet"))
    }

    pub(crate) fn writer(
        &self,
        _out: Box<dyn Write + Send>,
        _columns: &[Column],
    ) -> Result<Box<dyn BatchWriter>> {
        Err(Error::unsupported("Writing Parquet"))
    }
}
