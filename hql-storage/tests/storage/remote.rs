//! A real S3 server must list, read and move as a local folder does.

use std::io::Read;

use hql_fixtures::s3;
use hql_storage::{Entry, Location, Store};
use rand::prelude::*;

/// In byte order a dash comes before a slash, and so `a-b` between `a` and `a/x`.
const FOLDERS: [&str; 6] = ["a", "a-b", "p=1%2F", "_tmp", ".hidden", "é +"];
const FILES: [&str; 4] = ["0", "a.txt", "_SUCCESS", "z"];

fn store() -> Store {
    let mut store = Store::default();
    store.configure(s3::settings().into());
    store
}

fn write(store: &Store, file: &Location, contents: &[u8]) {
    let mut out = store.create(file).unwrap();
    out.write_all(contents).and_then(|()| out.flush()).unwrap();
}

/// Makes files and empty folders, and gives their paths with all the folders above them.
fn fill(store: &Store, root: &Location, seed: u64) -> Vec<Location> {
    let mut random = StdRng::seed_from_u64(seed);
    let mut places = vec![root.join("missing")];
    for _ in 0..12 {
        let folder = (0..random.random_range(1..4))
            .fold(root.clone(), |above, _| above.join(FOLDERS.choose(&mut random).unwrap()));
        let (file, size) = (folder.join(FILES.choose(&mut random).unwrap()), random.random_range(0..3));
        if random.random_ratio(1, 4) {
            store.create_folder(&folder).unwrap();
        } else if !places.contains(&file) {
            write(store, &file, &b"12"[..size]);
            places.push(file);
        }
        places.extend(folder.ancestors().take_while(|above| above != root));
    }
    places
}

/// All that can be learnt of the places under `root`, before and after a folder of them is moved.
fn survey(root: &Location, seed: u64) -> Vec<Vec<String>> {
    let (store, old) = (store(), root.join("old"));
    let places = fill(&store, &old, seed);
    let show = |entries: Vec<Entry>| {
        let line = |entry: Entry| {
            format!("{} {} {}", entry.location.strip_prefix(root).unwrap(), entry.size, entry.is_folder)
        };
        Vec::from_iter(entries.into_iter().map(line))
    };
    let mut seen = store.data_files_of_each(&places).unwrap();
    for place in &places {
        seen.push(Vec::from_iter(store.stat(place).unwrap()));
        seen.push(store.data_files(place).unwrap());
        seen.push(store.list(place).unwrap_or_default());
    }
    seen.push(store.glob(&old.join("*/[0a]*")).unwrap());
    store.rename(&old, &root.join("new")).unwrap();
    seen.push(store.walk(root).unwrap());
    store.remove(&root.join("new")).unwrap();
    seen.push(store.walk(root).unwrap());
    seen.into_iter().map(show).collect()
}

#[test]
fn a_bucket_looks_like_a_folder() {
    for seed in 0..6 {
        let folder = tempfile::tempdir().unwrap();
        let (local, remote) =
            (Location::local(folder.path()).unwrap(), Location::parse(&s3::folder()).unwrap());
        for (remote, local) in std::iter::zip(survey(&remote, seed), survey(&local, seed)) {
            assert_eq!(remote, local, "seed {seed}");
        }
    }
}

#[test]
fn any_range_reads_right_whatever_was_expected() {
    let (store, file, mut random) =
        (store(), Location::parse(&s3::folder()).unwrap(), StdRng::seed_from_u64(1));
    let mut contents = vec![0; 9 << 20];
    random.fill_bytes(&mut contents);
    write(&store, &file, &contents);
    let source = store.open(&file).unwrap();
    let mut range = || {
        let start = random.random_range(0..10 << 20);
        start..start + random.random_range(0..1 << 20)
    };
    for _ in 0..20 {
        let (_expected, read) = (source.expect(&mut [range(), range(), range()].into_iter()), range());
        let mut buffer = vec![0; (read.end - read.start) as usize];
        let count = source.read_at(read.start, &mut buffer).unwrap();
        let within = |offset| contents.len().min(offset as usize);
        assert!(buffer[..count] == contents[within(read.start)..within(read.end)], "{read:?}");
    }
}

#[test]
fn a_file_that_is_replaced_while_it_is_read_is_an_error_and_one_that_is_not_ended_never_appears() {
    let (store, file) = (store(), Location::parse(&s3::folder()).unwrap());
    store.create(&file).unwrap().write_all(&vec![0; 9 << 20]).unwrap();
    assert!(!store.exists(&file).unwrap());

    write(&store, &file, &vec![1; 1 << 20]);
    let mut reader = store.reader(&file).unwrap();
    reader.read_exact(&mut [0]).unwrap();
    write(&store, &file, &vec![2; 1 << 20]);
    assert!(reader.read_to_end(&mut Vec::new()).unwrap_err().to_string().contains("changed it while"));
}
