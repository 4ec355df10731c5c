//! Many connections to one catalog.

use hql_catalog::{Catalog, Edit, Sharing};

use crate::{shared_url, table};

#[test]
fn connections_that_race_to_make_the_catalog_all_succeed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("catalog.db");
    race(|| Catalog::open(&path).unwrap());
    let url = shared_url();
    race(|| Catalog::connect(&url).unwrap());
}

fn race(open: impl Fn() -> Catalog + Sync) {
    let work = |n: usize| {
        let catalog = open();
        catalog.apply(&[Edit::CreateTable(table(&format!("t{n}"), &[]).into())]).unwrap();
        catalog.apply(&[Edit::CreateTable(table("contested", &[]).into())]).is_ok()
    };
    let winners = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..16).map(|n| scope.spawn(move || work(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).filter(|won| *won).count()
    });
    assert_eq!(winners, 1);
    assert_eq!(open().tables("default").unwrap().len(), 17);
}

#[test]
fn locks_and_leases_end_with_their_connection() {
    let (url, elsewhere) = (shared_url(), shared_url());
    let [owner, other, stranger] =
        [&url, &url, &elsewhere].map(|url| Catalog::connect(url).unwrap().leases().unwrap());
    owner.post("kind", "a", b"body").unwrap();
    assert!(owner.try_lock("turn", Sharing::Alone).unwrap());
    assert!(!other.try_lock("turn", Sharing::Shared).unwrap());
    assert!(stranger.try_lock("turn", Sharing::Alone).unwrap());
    for leases in [&owner, &other] {
        assert!(
            matches!(&leases.all("kind").unwrap()[..], [lease] if lease.body == b"body" && !lease.is_over)
        );
    }

    drop(owner);
    while !(other.try_lock("turn", Sharing::Alone).unwrap() && other.all("kind").unwrap()[0].is_over) {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
