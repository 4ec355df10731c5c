//! What a lock covers, and which locks exclude each other.

use std::fmt;

use hql_catalog::TableName;
use serde::{Deserialize, Serialize};

/// The warehouse, a database or a table: the names on the way down to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::commit) struct Scope(Vec<String>);

impl Scope {
    pub const WAREHOUSE: Self = Self(Vec::new());

    pub fn database(name: &str) -> Self {
        Self(vec![name.to_lowercase()])
    }

    pub fn table(name: &TableName) -> Self {
        Self(vec![name.database.clone(), name.name.clone()])
    }

    pub fn as_table(&self) -> Option<TableName> {
        let [database, name] = self.0.as_slice() else { return None };
        Some(TableName::new(database, name))
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { formatter.write_str("*") } else { formatter.write_str(&self.0.join(".")) }
    }
}

/// Whether some table is in both lists of scopes.
pub(in crate::commit) fn overlap(these: &[Scope], those: &[Scope]) -> bool {
    these.iter().any(|this| those.iter().any(|that| this.contains(that) || that.contains(this)))
}

/// The names of `scopes`, for a person.
pub(in crate::commit) fn names(scopes: &[Scope]) -> String {
    let mut names: Vec<_> = scopes.iter().map(Scope::to_string).collect();
    names.sort();
    names.dedup();
    names.join(", ")
}

/// What the holder of a lock is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::commit) enum Mode {
    /// Reading. Only a commit has to wait.
    Read,
    /// Preparing a change. Other writers wait; readers do not.
    Write,
    /// Committing, under a write lock. Readers wait.
    Exclusive,
}

impl Mode {
    pub fn excludes(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Write, Self::Write) | (Self::Read, Self::Exclusive) | (Self::Exclusive, Self::Read)
        )
    }
}
