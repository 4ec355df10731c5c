//! What can go wrong in the catalog. The messages keep Hive's well-known words.

use std::path::PathBuf;

use crate::TableName;

/// The result of a catalog operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refused edit, or a catalog that cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Database {0} already exists")]
    DatabaseExists(String),
    #[error("Database does not exist: {0}")]
    DatabaseNotFound(String),
    #[error("Database {0} is not empty. One or more tables exist; add CASCADE to drop them too")]
    DatabaseNotEmpty(String),
    #[error("Table {0} already exists")]
    TableExists(TableName),
    #[error("Table not found {0}")]
    TableNotFound(TableName),
    #[error("Partition already exists: {values:?} of {table}")]
    PartitionExists { table: TableName, values: Vec<String> },
    #[error("Partition {values:?} does not give one value for each of the {keys} keys of {table}")]
    PartitionKeys { table: TableName, values: Vec<String>, keys: usize },
    #[error("The types of {0} are nested too deeply to be stored")]
    TooDeep(TableName),
    #[error("The catalog has schema version {found}, and this hql knows up to {known}: upgrade hql")]
    NewerSchema { found: i64, known: i64 },
    #[error("The catalog holds an entry that cannot be read: {0}")]
    Corrupt(#[from] serde_json::Error),
    #[error("Cannot use the catalog {}: {source}", path.display())]
    Backend { path: PathBuf, source: Box<dyn std::error::Error + Send + Sync> },
    #[error("Invalid catalog URL: {0}")]
    InvalidUrl(String),
    #[error("Cannot use the catalog {url}: {reason}")]
    Server { url: String, reason: String },
    #[error("Cannot use the catalog {url}: {reason}")]
    Denied { url: String, reason: String },
    #[error(
        "The schema {0} holds another program's tables. Give the catalog one of its own with ?schema=NAME"
    )]
    SchemaInUse(String),
}
