//! The catalog through its public API.

mod edits;
mod partitions;
mod sharing;
mod stored_form;

use hql_catalog::{Catalog, Edit, Partition, Table, TableName};
use hql_parser::{Column, HiveType};

fn name(table: &str) -> TableName {
    TableName::new("default", table)
}

fn table(called: &str, keys: &[&str]) -> Table {
    Table {
        partition_keys: keys.iter().map(|key| Column::new(*key, HiveType::String)).collect(),
        location: Some(called.into()),
        ..Table::new(name(called), vec![Column::new("id", HiveType::Int)])
    }
}

fn partition(values: &[&str]) -> Partition {
    Partition::new(values.iter().map(|value| value.to_string()).collect())
}

/// A catalog with one table, `t`.
fn catalog_with(keys: &[&str], partitions: Vec<Partition>) -> Catalog {
    let catalog = Catalog::in_memory().unwrap();
    let edits =
        [Edit::CreateTable(table("t", keys).into()), Edit::PutPartitions { table: name("t"), partitions }];
    catalog.apply(&edits).unwrap();
    catalog
}
