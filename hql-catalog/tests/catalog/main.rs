//! The catalog through its public API.

mod edits;
mod partitions;
mod sharing;
mod stored_form;

use hql_catalog::{Catalog, CatalogUrl, Edit, Partition, Table, TableName};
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

/// Of a new catalog in PostgreSQL.
fn shared_url() -> CatalogUrl {
    hql_fixtures::postgres::catalog().parse().unwrap()
}

/// A catalog in each engine, with one table, `t`.
fn catalogs_with(keys: &[&str], partitions: Vec<Partition>) -> [Catalog; 2] {
    let catalogs = [Catalog::in_memory().unwrap(), Catalog::connect(&shared_url()).unwrap()];
    let edits =
        [Edit::CreateTable(table("t", keys).into()), Edit::PutPartitions { table: name("t"), partitions }];
    catalogs.iter().for_each(|catalog| catalog.apply(&edits).unwrap());
    catalogs
}
