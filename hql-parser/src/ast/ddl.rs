//! Statements that create databases, tables, views and macros, and their shared parts.

use super::{Expr, Ident, ObjectName, PartitionSpec, Query, Span, WithText};
use crate::HiveType;

/// `('key' = 'value', ...)`, in the order written.
pub type Properties = Vec<(String, String)>;

/// `CREATE DATABASE`
#[derive(Clone, Debug, PartialEq)]
pub struct CreateDatabase {
    pub name: Ident,
    pub if_not_exists: bool,
    pub comment: Option<String>,
    pub location: Option<String>,
    pub managed_location: Option<String>,
    pub properties: Properties,
}

/// `CREATE TABLE` with columns, `LIKE` or `AS SELECT`.
#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: ObjectName,
    pub temporary: bool,
    pub external: bool,
    pub transactional: bool,
    pub if_not_exists: bool,
    pub columns: Vec<ColumnDef>,
    /// Those of the table and those written on a column or a partition key, in the order written.
    pub constraints: Vec<Constraint>,
    pub comment: Option<String>,
    /// `PARTITIONED BY (key type, ...)`
    pub partition_keys: Vec<ColumnDef>,
    /// `PARTITIONED BY (key, ...)`: columns of the query, for `AS SELECT`.
    pub partition_names: Vec<Ident>,
    pub buckets: Option<Buckets>,
    pub skew: Option<Skew>,
    pub row_format: Option<RowFormat>,
    pub stored_as: Option<StoredAs>,
    pub location: Option<String>,
    pub properties: Properties,
    pub like: Option<Like>,
    pub query: Option<Query>,
}

/// What `CREATE TABLE ... LIKE` copies its columns from.
#[derive(Clone, Debug, PartialEq)]
pub enum Like {
    Table(ObjectName),
    /// `LIKE FILE format 'path'`
    File {
        format: Ident,
        path: String,
    },
}

/// `name type [COMMENT 'text']`
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: Ident,
    pub data_type: HiveType,
    pub comment: Option<String>,
}

impl ColumnDef {
    pub fn to_column(&self) -> crate::Column {
        crate::Column {
            name: self.name.name.clone(),
            data_type: self.data_type.clone(),
            comment: self.comment.clone(),
        }
    }
}

/// A constraint, whether written on a column or on the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub name: Option<Ident>,
    pub kind: ConstraintKind,
    /// The columns it is on; empty for a table's `CHECK`.
    pub columns: Vec<Ident>,
    /// `ENABLE` or `ENFORCED`; `DISABLE` or `NOT ENFORCED`.
    pub enable: Option<bool>,
    /// `VALIDATE` or `NOVALIDATE`.
    pub validate: Option<bool>,
    /// `RELY` or `NORELY`.
    pub rely: Option<bool>,
    pub span: Span,
}

/// What a constraint demands.
#[derive(Clone, Debug, PartialEq)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    NotNull,
    ForeignKey { table: ObjectName, columns: Vec<Ident> },
    Default(WithText<Expr>),
    Check(WithText<Expr>),
}

/// `CLUSTERED BY (columns) [SORTED BY (...)] INTO count BUCKETS`
#[derive(Clone, Debug, PartialEq)]
pub struct Buckets {
    pub columns: Vec<Ident>,
    pub sorted_by: Vec<SortColumn>,
    pub count: u32,
}

/// A column that the files of a bucket are sorted by.
#[derive(Clone, Debug, PartialEq)]
pub struct SortColumn {
    pub name: Ident,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

/// `SKEWED BY (columns) ON (values) [STORED AS DIRECTORIES]`
#[derive(Clone, Debug, PartialEq)]
pub struct Skew {
    pub columns: Vec<Ident>,
    pub values: Vec<Vec<String>>,
    pub stored_as_directories: bool,
}

/// `ROW FORMAT ...`
#[derive(Clone, Debug, PartialEq)]
pub enum RowFormat {
    Delimited(Delimiters),
    Serde { class: String, properties: Properties },
}

/// The parts of `ROW FORMAT DELIMITED`, unescaped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Delimiters {
    pub fields: Option<String>,
    pub escape: Option<String>,
    pub collection_items: Option<String>,
    pub map_keys: Option<String>,
    pub lines: Option<String>,
    pub null: Option<String>,
}

/// `STORED AS ...` or `STORED BY ...`
#[derive(Clone, Debug, PartialEq)]
pub enum StoredAs {
    /// `textfile`, `parquet` and so on.
    Named(Ident),
    /// `INPUTFORMAT class OUTPUTFORMAT class`; in `SET FILEFORMAT`, also `SERDE class`.
    Classes { input_format: String, output_format: String, serde: Option<String> },
    /// `STORED BY`: a storage handler's class or short name.
    Handler(String),
}

/// `CREATE [OR REPLACE] VIEW`
#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: ObjectName,
    pub or_replace: bool,
    pub if_not_exists: bool,
    /// Names for the query's columns, each with its comment.
    pub columns: Vec<(Ident, Option<String>)>,
    pub comment: Option<String>,
    pub partitioned_on: Vec<Ident>,
    pub properties: Properties,
    pub query: WithText<Query>,
}

/// `CREATE TEMPORARY MACRO name(parameters) body`
#[derive(Clone, Debug, PartialEq)]
pub struct CreateMacro {
    pub name: Ident,
    pub parameters: Vec<ColumnDef>,
    pub body: Expr,
}

/// `TRUNCATE [TABLE] table [PARTITION (...)] [COLUMNS (...)] [FORCE]`
#[derive(Clone, Debug, PartialEq)]
pub struct Truncate {
    pub table: ObjectName,
    pub partition: PartitionSpec,
    pub columns: Vec<Ident>,
    pub force: bool,
}

/// `ANALYZE TABLE table [PARTITION (...)] COMPUTE STATISTICS [NOSCAN | FOR COLUMNS [names]]`
#[derive(Clone, Debug, PartialEq)]
pub struct Analyze {
    pub table: ObjectName,
    pub partition: PartitionSpec,
    pub noscan: bool,
    /// `FOR COLUMNS`; an empty list means all of them.
    pub columns: Option<Vec<Ident>>,
}

/// `MSCK [REPAIR] TABLE table [ADD | DROP | SYNC PARTITIONS [(filter)]]`, or `ALTER TABLE table RECOVER PARTITIONS`.
#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    pub table: ObjectName,
    /// Without `REPAIR`, the statement only reports.
    pub repair: bool,
    pub add: bool,
    pub drop: bool,
    pub filter: Option<PartitionFilter>,
}

/// `(key op value, ...)`: the partitions for which every comparison holds.
pub type PartitionFilter = Vec<PartitionComparison>;

/// One term of a [`PartitionFilter`].
#[derive(Clone, Debug, PartialEq)]
pub struct PartitionComparison {
    pub key: Ident,
    /// A comparison, or `LIKE`.
    pub op: super::BinaryOp,
    pub value: super::PartitionConstant,
}
