//! Many connections to one file.

use hql_catalog::{Catalog, Edit};

use crate::table;

#[test]
fn connections_that_race_to_make_the_catalog_all_succeed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("catalog.db");
    let work = |n: usize| {
        let catalog = Catalog::open(&path).unwrap();
        catalog.apply(&[Edit::CreateTable(table(&format!("t{n}"), &[]).into())]).unwrap();
        catalog.apply(&[Edit::CreateTable(table("contested", &[]).into())]).is_ok()
    };
    let winners = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..16).map(|n| scope.spawn(move || work(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).filter(|won| *won).count()
    });
    assert_eq!(winners, 1);
    assert_eq!(Catalog::open(&path).unwrap().tables("default").unwrap().len(), 17);
}
