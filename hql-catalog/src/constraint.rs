//! A table's constraints. Expressions are kept as HiveQL text.

use serde::{Deserialize, Serialize};

use crate::TableName;

/// A named rule on some columns of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    pub name: String,
    /// Empty for a `CHECK` that was declared on the whole table.
    pub columns: Vec<String>,
    pub kind: ConstraintKind,
    /// Whether writes obey it. Only `NOT NULL`, `DEFAULT` and `CHECK` can be enabled.
    pub enabled: bool,
    /// Whether planners were told that they may rely on it.
    pub rely: bool,
}

/// What a [`Constraint`] demands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    NotNull,
    ForeignKey {
        parent: TableName,
        parent_columns: Vec<String>,
    },
    /// The value of a column that an `INSERT` leaves out.
    Default(String),
    /// A condition that no written row may make false.
    Check(String),
}
