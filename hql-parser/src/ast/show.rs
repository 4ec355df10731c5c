//! `SHOW` and `DESCRIBE`.

use super::{Expr, Ident, Limit, ObjectName, OrderItem, PartitionSpec};

/// A `SHOW` statement. A pattern is the string or word after `LIKE`, or with `LIKE` left out.
#[derive(Clone, Debug, PartialEq)]
pub enum Show {
    Databases {
        pattern: Option<String>,
    },
    /// `SHOW [EXTENDED] TABLES [IN database] [WHERE table_type = 'type' | pattern]`
    Tables {
        database: Option<Ident>,
        pattern: Option<String>,
        table_type: Option<String>,
        extended: bool,
    },
    Views {
        database: Option<Ident>,
        pattern: Option<String>,
    },
    /// `SHOW [SORTED] COLUMNS IN table [IN database] [pattern]`
    Columns {
        table: ObjectName,
        pattern: Option<String>,
        sorted: bool,
    },
    Functions {
        pattern: Option<String>,
    },
    Partitions {
        table: ObjectName,
        partition: PartitionSpec,
        filter: Option<Expr>,
        order_by: Vec<OrderItem>,
        limit: Option<Limit>,
    },
    CreateDatabase(Ident),
    CreateTable(ObjectName),
    /// `SHOW TABLE EXTENDED [IN database] LIKE pattern [PARTITION (...)]`
    TableExtended {
        database: Option<Ident>,
        pattern: String,
        partition: PartitionSpec,
    },
    /// `SHOW TBLPROPERTIES table [('key')]`
    Properties {
        table: ObjectName,
        key: Option<String>,
    },
    /// `SHOW LOCKS [DATABASE database | table [PARTITION (...)]] [EXTENDED]`
    Locks {
        database: Option<Ident>,
        table: Option<ObjectName>,
        partition: PartitionSpec,
        extended: bool,
    },
    /// `SHOW [FORMATTED] INDEXES ON table [IN database]`
    Indexes {
        table: ObjectName,
        formatted: bool,
    },
    /// `SHOW CONF 'key'`
    Conf(String),
    Trash,
}

/// A `DESCRIBE` statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Describe {
    Database {
        name: Ident,
        extended: bool,
    },
    /// A function's name in lower case, or an operator's symbol.
    Function {
        name: String,
        extended: bool,
    },
    Table {
        name: ObjectName,
        partition: PartitionSpec,
        /// A column and the steps into it: field names, `$elem$`, `$key$` and `$value$`.
        column: Vec<Ident>,
        detail: Detail,
    },
}

/// How much `DESCRIBE` tells of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Plain,
    Extended,
    Formatted,
}
