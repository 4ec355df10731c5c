//! `ALTER DATABASE`, `ALTER TABLE` and `ALTER VIEW`.

use super::{
    Buckets, ColumnDef, Constraint, Ident, ObjectName, PartitionFilter, PartitionSpec, Properties, Query,
    Skew, StoredAs, WithText,
};

/// What an `ALTER DATABASE` changes.
#[derive(Clone, Debug, PartialEq)]
pub enum AlterDatabaseAction {
    SetProperties(Properties),
    SetOwner(Owner),
    SetLocation(String),
    SetManagedLocation(String),
}

/// `USER name`, `ROLE name` or `GROUP name`.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    /// `USER`, `ROLE` or `GROUP`, in upper case.
    pub kind: String,
    pub name: String,
}

/// `ALTER TABLE name [PARTITION (...)] action`, or `ALTER VIEW`.
#[derive(Clone, Debug, PartialEq)]
pub struct AlterTable {
    pub name: ObjectName,
    /// Written as `ALTER VIEW`.
    pub view: bool,
    /// The partitions that the action applies to; empty for the table itself.
    pub partition: PartitionSpec,
    pub action: AlterAction,
}

/// What an `ALTER TABLE` or `ALTER VIEW` changes.
#[derive(Clone, Debug, PartialEq)]
pub enum AlterAction {
    Rename(ObjectName),
    SetProperties(Properties),
    UnsetProperties {
        keys: Vec<String>,
        if_exists: bool,
    },
    SetOwner(Owner),
    /// `ALTER VIEW name AS query`
    SetQuery(Box<WithText<Query>>),

    AddColumns {
        columns: Vec<ColumnDef>,
        constraints: Vec<Constraint>,
        cascade: bool,
    },
    ReplaceColumns {
        columns: Vec<ColumnDef>,
        constraints: Vec<Constraint>,
        cascade: bool,
    },
    ChangeColumn {
        old: Ident,
        new: ColumnDef,
        constraints: Vec<Constraint>,
        position: Option<ColumnPosition>,
        cascade: bool,
    },
    DropColumn {
        name: Ident,
        if_exists: bool,
        cascade: bool,
    },
    /// `UPDATE COLUMNS`: takes the columns from the SerDe's schema.
    UpdateColumns {
        cascade: bool,
    },
    /// `PARTITION COLUMN (key type)`
    ChangePartitionKey(ColumnDef),
    AddConstraint(Constraint),
    DropConstraint(Ident),

    /// `ADD [IF NOT EXISTS] PARTITION (...) [LOCATION 'path'] ...`
    AddPartitions {
        partitions: Vec<(PartitionSpec, Option<String>)>,
        if_not_exists: bool,
    },
    DropPartitions {
        filters: Vec<PartitionFilter>,
        if_exists: bool,
        purge: bool,
    },
    /// `PARTITION (old) RENAME TO PARTITION (new)`; the old one is [`AlterTable::partition`].
    RenamePartition(PartitionSpec),
    /// `EXCHANGE PARTITION (...) WITH TABLE source`: moves it from `source` to this table.
    ExchangePartition {
        partition: PartitionSpec,
        source: ObjectName,
    },

    SetLocation(String),
    SetFileFormat(StoredAs),
    SetSerde {
        class: String,
        properties: Properties,
    },
    SetSerdeProperties(Properties),
    UnsetSerdeProperties(Vec<String>),
    SetBuckets(Buckets),
    /// `INTO count BUCKETS`
    SetBucketCount(u32),
    NotClustered,
    NotSorted,
    SetSkew(Skew),
    NotSkewed,
    NotStoredAsDirectories,
    /// `SET SKEWED LOCATION (values = 'path', ...)`
    SetSkewedLocations(Vec<(Vec<String>, String)>),

    /// `UPDATE STATISTICS [FOR COLUMN column] SET (...)`
    UpdateStatistics {
        column: Option<Ident>,
        values: Properties,
    },
    /// `TOUCH [PARTITION (...)]`; the partition is [`AlterTable::partition`].
    Touch,
    Concatenate,
    /// `COMPACT 'kind' ...`
    Compact(String),
    /// `ARCHIVE PARTITION (...)`; the partition is [`AlterTable::partition`].
    Archive,
    Unarchive,
}

/// Where `CHANGE COLUMN` moves a column.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnPosition {
    First,
    After(Ident),
}
