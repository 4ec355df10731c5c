//! Lists of edits are all or nothing, and temporary tables hide stored ones.

use hql_catalog::{
    Catalog, Claimant, Database, Edit, Error, Partition, PartitionLocation, Record, Table, TableName,
};
use hql_parser::HiveType;

use crate::{catalogs_with, name, partition, table};

#[test]
fn a_failing_edit_undoes_those_before_it() {
    for catalog in catalogs_with(&[], vec![]) {
        let result = catalog.apply(&[
            Edit::CreateDatabase(Database::new("shop")),
            Edit::CreateTable(Table { temporary: true, ..table("scratch", &[]) }.into()),
            Edit::PutRecord(Record { kind: "note".into(), id: "1".into(), body: "text".into() }),
            Edit::CreateTable(table("t", &[]).into()),
        ]);
        assert!(matches!(result, Err(Error::TableExists(_))));
        assert_eq!(catalog.database_names().unwrap(), ["default"]);
        assert_eq!(catalog.temporary_tables(), []);
        assert_eq!(catalog.records("note").unwrap(), []);
    }
}

#[test]
fn a_check_changes_nothing() {
    for catalog in catalogs_with(&[], vec![]) {
        catalog.check(&[Edit::drop_table(&table("t", &[]))]).unwrap();
        assert!(catalog.table(&name("t")).unwrap().is_some());
        assert!(matches!(
            catalog.check(&[Edit::DropDatabase("default".into())]),
            Err(Error::DatabaseNotEmpty(_))
        ));
    }
}

#[test]
fn a_temporary_table_hides_a_stored_one_until_it_is_dropped() {
    for catalog in catalogs_with(&[], vec![]) {
        let temporary = Table { temporary: true, ..table("t", &[]) };
        catalog.apply(&[Edit::CreateTable(temporary.clone().into())]).unwrap();
        assert!(catalog.table(&name("t")).unwrap().unwrap().temporary);
        assert_eq!(catalog.tables("default").unwrap().len(), 1);
        catalog.apply(&[Edit::drop_table(&temporary)]).unwrap();
        assert!(!catalog.table(&name("t")).unwrap().unwrap().temporary);
    }
}

#[test]
fn partitions_follow_a_rename_and_go_with_a_drop() {
    for catalog in catalogs_with(&["p"], vec![partition(&["1"])]) {
        catalog.apply(&[Edit::AlterTable { name: name("t"), table: table("u", &["p"]).into() }]).unwrap();
        assert_eq!(catalog.partition_count(&name("u")).unwrap(), 1);
        catalog
            .apply(&[Edit::drop_table(&table("u", &["p"])), Edit::CreateTable(table("u", &["p"]).into())])
            .unwrap();
        assert_eq!(catalog.partition_count(&name("u")).unwrap(), 0);
    }
}

#[test]
fn a_table_needs_its_database() {
    let stray = Table { name: TableName::new("nowhere", "t"), ..table("t", &[]) };
    let result = Catalog::in_memory().unwrap().apply(&[Edit::CreateTable(stray.into())]);
    assert!(matches!(result, Err(Error::DatabaseNotFound(_))));
}

#[test]
fn a_table_that_could_not_be_read_back_is_refused() {
    let mut deep = table("deep", &[]);
    deep.columns[0].data_type = (0..200).fold(HiveType::Int, |item, _| HiveType::Array(item.into()));
    let result = Catalog::in_memory().unwrap().apply(&[Edit::CreateTable(deep.into())]);
    assert!(matches!(result, Err(Error::TooDeep(_))));
}

#[test]
fn claims_are_found_by_whole_folder_names() {
    let moved = Partition { location: PartitionLocation::Elsewhere("a/p".into()), ..partition(&["1"]) };
    for catalog in catalogs_with(&["p"], vec![moved]) {
        catalog
            .apply(&["a", "ab", "a-b"].map(|called| Edit::CreateTable(table(called, &[]).into())))
            .unwrap();
        let found: Vec<_> =
            catalog.claims_within("a").unwrap().into_iter().map(|claim| claim.claimant).collect();
        assert_eq!(found, [Claimant::Table(name("a")), Claimant::Partition(name("t"), vec!["1".into()])]);
    }
}
