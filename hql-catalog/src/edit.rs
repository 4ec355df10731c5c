//! Changes to a catalog, as plain data that can be stored and applied later.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Database, Partition, Table, TableName};

/// One change. See [`Catalog::apply`](crate::Catalog::apply).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// Fails if the name is taken.
    CreateDatabase(Database),
    /// Replaces the database of the same name.
    AlterDatabase(Database),
    /// Fails if the database still has tables.
    DropDatabase(String),
    /// Fails if the name is taken. A temporary table may take the name of a permanent one.
    CreateTable(Arc<Table>),
    /// Replaces the table called `name`, and renames it if `table` has another name. Partitions
    /// without a layout or location of their own follow the new definition.
    AlterTable { name: TableName, table: Arc<Table> },
    /// Drops a table with its partitions.
    DropTable { name: TableName, temporary: bool },
    /// Fails if one of the partitions exists.
    AddPartitions { table: TableName, partitions: Vec<Partition> },
    /// Adds those of the partitions that do not exist.
    EnsurePartitions { table: TableName, partitions: Vec<Partition> },
    /// Adds the partitions, replacing any with the same values.
    PutPartitions { table: TableName, partitions: Vec<Partition> },
    /// Drops those of the partitions that exist.
    DropPartitions { table: TableName, values: Vec<Vec<String>> },
    /// Adds a record, replacing any of the same kind and id.
    PutRecord(Record),
    /// Deletes a record if it exists.
    DeleteRecord { kind: String, id: String },
}

impl Edit {
    /// Drops `table`, be it temporary or permanent.
    pub fn drop_table(table: &Table) -> Self {
        Self::DropTable { name: table.name.clone(), temporary: table.temporary }
    }

    /// Whether the edit concerns a temporary table, and so means nothing to another process.
    pub fn is_temporary(&self) -> bool {
        match self {
            Self::CreateTable(table) | Self::AlterTable { table, .. } => table.temporary,
            Self::DropTable { temporary, .. } => *temporary,
            _ => false,
        }
    }
}

/// Text that the catalog keeps for its caller, such as the moves that a commit is about to make.
/// It changes in the same transaction as the tables that it speaks of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub kind: String,
    /// Unique within the kind.
    pub id: String,
    pub body: String,
}
