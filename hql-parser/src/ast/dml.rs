//! Statements that change rows.

use super::{
    Cte, Expr, FromClause, Ident, LateralView, ObjectName, Query, RowFormat, Source, Span, StoredAs,
};

/// One `INSERT`, or the several of a multi-insert.
#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub with: Vec<Cte>,
    /// A leading `FROM`. Each branch's query is then one `SELECT` with no `FROM` of its own.
    pub from: Option<FromClause>,
    pub branches: Vec<InsertBranch>,
}

/// One target and the query that fills it.
#[derive(Clone, Debug, PartialEq)]
pub struct InsertBranch {
    pub target: InsertTarget,
    pub query: Query,
    /// Lateral views over the leading `FROM`, for this branch alone.
    pub lateral_views: Vec<LateralView>,
    /// The place of `INSERT` and its target.
    pub span: Span,
}

/// Where an `INSERT` writes.
#[derive(Clone, Debug, PartialEq)]
pub enum InsertTarget {
    Table {
        name: ObjectName,
        partition: PartitionSpec,
        /// The list in `INSERT INTO t (a, b)`.
        columns: Vec<Ident>,
        overwrite: bool,
        if_not_exists: bool,
    },
    /// `INSERT OVERWRITE [LOCAL] DIRECTORY`
    Directory { local: bool, path: String, row_format: Option<RowFormat>, stored_as: Option<StoredAs> },
}

/// The list in `PARTITION (a = 1, b)`; empty where the clause is absent.
pub type PartitionSpec = Vec<PartitionValue>;

/// `key [= value]`
#[derive(Clone, Debug, PartialEq)]
pub struct PartitionValue {
    pub key: Ident,
    pub value: Option<PartitionConstant>,
}

/// The value given to a partition key.
#[derive(Clone, Debug, PartialEq)]
pub struct PartitionConstant {
    pub expr: Expr,
    /// A string's or a date's contents; anything else as written, so `month = 03` gives `03`.
    pub text: String,
}

/// `LOAD DATA [LOCAL] INPATH path [OVERWRITE] INTO TABLE table [PARTITION (...)] [INPUTFORMAT class SERDE class]`
#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub local: bool,
    pub path: String,
    pub path_span: Span,
    pub overwrite: bool,
    pub table: ObjectName,
    pub partition: PartitionSpec,
    pub input_format: Option<String>,
    pub serde: Option<String>,
}

/// `EXPORT TABLE table [PARTITION (...)] TO path`
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    pub table: ObjectName,
    pub partition: PartitionSpec,
    pub path: String,
}

/// `IMPORT [[EXTERNAL] TABLE table [PARTITION (...)]] FROM path [LOCATION location]`
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub external: bool,
    pub table: Option<ObjectName>,
    pub partition: PartitionSpec,
    pub path: String,
    pub path_span: Span,
    pub location: Option<String>,
}

/// `UPDATE table [alias] SET ... [WHERE filter]`
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub table: ObjectName,
    pub alias: Option<Ident>,
    pub assignments: Vec<Assignment>,
    pub filter: Option<Expr>,
}

/// `column = value`
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub column: Ident,
    pub value: Expr,
}

/// `DELETE FROM table [alias] [WHERE filter]`
#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    pub table: ObjectName,
    pub alias: Option<Ident>,
    pub filter: Option<Expr>,
}

/// `MERGE INTO table [alias] USING source ON condition WHEN ...`
#[derive(Clone, Debug, PartialEq)]
pub struct Merge {
    pub with: Vec<Cte>,
    pub table: ObjectName,
    pub alias: Option<Ident>,
    pub source: Source,
    pub on: Expr,
    pub clauses: Vec<MergeClause>,
}

/// `WHEN [NOT] MATCHED [AND condition] THEN action`
#[derive(Clone, Debug, PartialEq)]
pub struct MergeClause {
    pub condition: Option<Expr>,
    pub action: MergeAction,
    pub span: Span,
}

/// What a `MERGE` does to a row: matched rows are updated or deleted, the others inserted.
#[derive(Clone, Debug, PartialEq)]
pub enum MergeAction {
    Update(Vec<Assignment>),
    Delete,
    Insert { columns: Vec<Ident>, values: Vec<Expr> },
}
