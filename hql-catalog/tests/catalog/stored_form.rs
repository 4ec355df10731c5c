//! What released catalogs hold must stay readable.

use hql_catalog::{Catalog, Error, SCHEMA_VERSION, Table};

#[test]
fn a_newer_schema_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("catalog.db");
    drop(Catalog::open(&path).unwrap());
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute("UPDATE hql_schema SET version = version + 1", [])
        .unwrap();
    assert!(matches!(Catalog::open(&path), Err(Error::NewerSchema { known: SCHEMA_VERSION, .. })));
}

/// Renaming a field or a variant of the model, or of `HiveType`, would orphan stored tables.
#[test]
fn a_table_of_version_1_reads_and_writes_the_same() {
    let stored = include_str!("table-v1.json");
    let table: Table = serde_json::from_str(stored).unwrap();
    assert_eq!(
        serde_json::to_value(&table).unwrap(),
        serde_json::from_str::<serde_json::Value>(stored).unwrap()
    );
}
