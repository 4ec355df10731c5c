//! Hive's databases, tables, partitions and views, kept in SQLite or PostgreSQL. Never touches a table's files.
//!
//! A [`Catalog`] is read through its methods and changed by lists of [`Edit`]s, each list in one
//! durable transaction. Many processes may share one catalog file, and many machines one on a server.
//!
//! ```
//! use hql_catalog::{Catalog, Edit, KeyFilter, Partition, Table, TableName};
//! use hql_parser::{Column, HiveType};
//!
//! let folder = tempfile::tempdir()?;
//! let catalog = Catalog::open(&folder.path().join("catalog.db"))?;
//!
//! let name = TableName::new("default", "visits");
//! let mut table = Table::new(name.clone(), vec![Column::new("url", HiveType::String)]);
//! table.partition_keys = vec![Column::new("day", HiveType::Date)];
//! let days = ["2024-01-31", "2024-02-01"].map(|day| Partition::new(vec![day.into()]));
//! catalog.apply(&[
//!     Edit::CreateTable(table.into()),
//!     Edit::AddPartitions { table: name.clone(), partitions: days.into() },
//! ])?;
//!
//! let february = KeyFilter::TextRange { min: Some("2024-02-01".into()), max: None };
//! assert_eq!(catalog.partitions(&name, &[february])?.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalog;
mod constraint;
mod database;
mod edit;
mod error;
mod filter;
mod index;
mod leases;
mod overlay;
mod partition;
mod sql;
mod storage;
mod table;

pub use catalog::{Catalog, Claim, Claimant};
pub use constraint::{Constraint, ConstraintKind};
pub use database::{DEFAULT_DATABASE, Database, Owner};
pub use edit::{Edit, Record};
pub use error::{Error, Result};
pub use filter::KeyFilter;
pub use index::Index;
pub use leases::{Lease, Leases, Sharing};
pub use partition::{Layout, Partition, PartitionLocation};
pub use sql::{CatalogUrl, SCHEMA_VERSION};
pub use storage::{Buckets, Skew, SortColumn, Storage};
pub use table::{Properties, Rename, Table, TableKind, TableName, TableSummary, View};
