//! The properties of a Parquet table, checked once and kept as plain data.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Properties, Result};

/// How a table's Parquet files are read and written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParquetFormat {
    /// Compresses new files. The name of any other codec is an error only once a file is written.
    pub codec: Result<ParquetCodec, String>,
    /// The bytes at which a new file's row group ends.
    pub row_group_bytes: usize,
    /// How new files hold timestamps.
    pub timestamps: ParquetTimestamps,
    /// Whether new files hold days before 1582 in the Julian calendar, as Hive 2 does.
    pub write_julian: bool,
    /// Whether columns are found by position, instead of by name.
    pub by_index: bool,
    /// Each former name of a column with the name that it was given, oldest first.
    pub renames: Vec<(String, String)>,
    /// Whether dates are proleptic in a Java writer's file that does not say.
    pub assume_proleptic: bool,
    /// Whether `INT96` is a wall-clock time, rather than an instant, in files that Java did not write.
    pub skip_conversion: bool,
    /// Whether zones have no history before 1900, as in Hive 2, in a file that does not say.
    pub assume_legacy_zones: bool,
}

/// The compression of a new file's pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParquetCodec {
    Uncompressed,
    Snappy,
    Gzip,
    Zstd,
    /// LZ4 in Hadoop's frames.
    Lz4,
    Lz4Raw,
}

/// The Parquet type of a new file's timestamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParquetTimestamps {
    /// A day and its nanoseconds: exact, and the only kind that Hive 2 reads.
    Int96,
    Millis,
    Micros,
    /// Holds only the years 1677 to 2262.
    Nanos,
}

impl Default for ParquetFormat {
    fn default() -> Self {
        Self {
            codec: Ok(ParquetCodec::Snappy),
            row_group_bytes: 128 << 20,
            timestamps: ParquetTimestamps::Int96,
            write_julian: false,
            by_index: false,
            renames: Vec::new(),
            assume_proleptic: false,
            skip_conversion: true,
            assume_legacy_zones: true,
        }
    }
}

impl ParquetFormat {
    /// The position of each of a file's fields, by the name that its column has after the renames.
    pub fn present_names<'a>(&self, fields: impl IntoIterator<Item = &'a str>) -> HashMap<String, usize> {
        let written: Vec<_> = fields.into_iter().map(str::to_lowercase).collect();
        let mut names: HashMap<_, _> = written.iter().cloned().zip(0..written.len()).rev().collect();
        for (from, to) in &self.renames {
            let Some(index) = names.remove(from) else { continue };
            // A file that has the new name is newer than the rename, so the field is another column
            // that has since taken one of the old names.
            let name = if names.contains_key(to) { &written[index] } else { to };
            names.entry(name.clone()).or_insert(index);
        }
        names
    }

    /// The format that a table's properties describe, with Hive's `parquet.…` and `hive.parquet.…`
    /// settings among them.
    pub fn from_properties(properties: &Properties) -> Result<Self> {
        let default = Self::default();
        let get = |name: &str| {
            let found = properties.iter().rev().filter(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.trim()).find(|value| !value.is_empty())
        };
        let flag = |name, default| get(name).map_or(default, |value| value.eq_ignore_ascii_case("true"));

        const UNIT: &str = "hive.parquet.timestamp.time.unit";
        let timestamps = match get(UNIT).unwrap_or("micros").to_lowercase().as_str() {
            _ if !flag("hive.parquet.write.int64.timestamp", false) => ParquetTimestamps::Int96,
            "millis" => ParquetTimestamps::Millis,
            "micros" => ParquetTimestamps::Micros,
            "nanos" => ParquetTimestamps::Nanos,
            other => return Err(Error::invalid_property(UNIT, other, "it must be millis, micros or nanos")),
        };
        const BLOCK: &str = "parquet.block.size";
        let bytes = |value: &str| {
            value.parse().map_err(|_| Error::invalid_property(BLOCK, value, "it must be a number of bytes"))
        };
        Ok(Self {
            codec: get("parquet.compression").map_or(default.codec, codec),
            row_group_bytes: get(BLOCK).map_or(Ok(default.row_group_bytes), bytes)?,
            timestamps,
            write_julian: !flag("hive.parquet.date.proleptic.gregorian", !default.write_julian),
            by_index: flag("parquet.column.index.access", default.by_index),
            renames: default.renames,
            assume_proleptic: flag("hive.parquet.date.proleptic.gregorian.default", default.assume_proleptic),
            skip_conversion: flag("hive.parquet.timestamp.skip.conversion", default.skip_conversion),
            assume_legacy_zones: flag(
                "hive.parquet.timestamp.legacy.conversion.enabled",
                default.assume_legacy_zones,
            ),
        })
    }
}

fn codec(name: &str) -> Result<ParquetCodec, String> {
    match name.to_uppercase().as_str() {
        "UNCOMPRESSED" | "NONE" => Ok(ParquetCodec::Uncompressed),
        "SNAPPY" => Ok(ParquetCodec::Snappy),
        "GZIP" => Ok(ParquetCodec::Gzip),
        "ZSTD" => Ok(ParquetCodec::Zstd),
        "LZ4" => Ok(ParquetCodec::Lz4),
        "LZ4_RAW" => Ok(ParquetCodec::Lz4Raw),
        _ => Err(name.to_owned()),
    }
}
