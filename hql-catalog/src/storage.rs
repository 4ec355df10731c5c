//! How rows are laid out in files, in the terms of Hive's storage descriptor.

use serde::{Deserialize, Serialize};

use crate::Properties;

/// The format and arrangement of a table's or a partition's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Storage {
    /// The Java class that Hive would use, which here only names the format.
    pub serde: String,
    /// Delimiters and the like, under Hive's keys, such as `field.delim`.
    #[serde(default)]
    pub serde_properties: Properties,
    pub input_format: String,
    pub output_format: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub buckets: Option<Buckets>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skew: Option<Skew>,
}

impl Default for Storage {
    /// Delimited text.
    fn default() -> Self {
        Self {
            serde: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe".into(),
            serde_properties: Properties::new(),
            input_format: "org.apache.hadoop.mapred.TextInputFormat".into(),
            output_format: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat".into(),
            buckets: None,
            skew: None,
        }
    }
}

/// `CLUSTERED BY (columns) SORTED BY (sorted_by) INTO count BUCKETS`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buckets {
    pub columns: Vec<String>,
    pub sorted_by: Vec<SortColumn>,
    /// At least 1.
    pub count: u32,
}

/// One key of the order within a bucket.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SortColumn {
    pub name: String,
    pub ascending: bool,
}

/// `SKEWED BY (columns) ON (values)`: a hint that some values are very common.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skew {
    pub columns: Vec<String>,
    pub values: Vec<Vec<String>>,
    pub stored_as_directories: bool,
}
