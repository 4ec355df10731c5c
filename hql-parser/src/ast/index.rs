//! The statements that make, change and drop an index.

use super::{Ident, ObjectName, PartitionSpec, Properties, Span};

/// `CREATE`, `ALTER` or `DROP INDEX name ON table`.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexStatement {
    pub name: Ident,
    pub table: ObjectName,
    pub action: IndexAction,
}

/// What is done to an index.
#[derive(Clone, Debug, PartialEq)]
pub enum IndexAction {
    Create(CreateIndex),
    /// `[PARTITION (...)] REBUILD`
    Rebuild(PartitionSpec),
    /// `SET IDXPROPERTIES (...)`
    SetProperties(Properties),
    Drop {
        if_exists: bool,
    },
}

/// `(columns) AS 'handler' [WITH DEFERRED REBUILD] [IDXPROPERTIES (...)] [COMMENT 'text']`
#[derive(Clone, Debug, PartialEq)]
pub struct CreateIndex {
    pub if_not_exists: bool,
    pub columns: Vec<Ident>,
    /// `COMPACT`, `BITMAP` or a Java class, as written.
    pub handler: String,
    pub handler_span: Span,
    pub deferred: bool,
    pub properties: Properties,
    pub comment: Option<String>,
    /// The first clause, such as `IN TABLE` or `STORED AS`, about the table in which Hive keeps an index.
    pub table_clause: Option<Span>,
}
