//! Atomic commits, locks, the trash and `LOAD DATA`, on real folders.

mod faults;
mod loading;
mod locks;
mod messy_csv;
mod trash;
mod writing;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hql_exec::{Options, Output, Result, Session};
use hql_storage::{Location, Store};
use tempfile::TempDir;

/// A warehouse, with room beside it (`${here}`) and, where the machine has one, on another file system
/// (`${far}`).
struct Site {
    here: TempDir,
    far: TempDir,
}

impl Site {
    fn new() -> Self {
        // The warehouse gets the file system in memory, where the many syncs of these tests cost nothing.
        let here = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        Self { here, far: tempfile::tempdir().unwrap() }
    }

    /// The path of `name` beside the warehouse or, if it starts with `far/`, on the other file system.
    fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("far/")
            .map_or_else(|| self.here.path().join(name), |name| self.far.path().join(name))
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn session(&self) -> Session {
        self.session_with(Store::default())
    }

    fn session_with(&self, store: Store) -> Session {
        let variables = [("here", &self.here), ("far", &self.far)];
        let variables =
            variables.map(|(name, folder)| (name.to_owned(), folder.path().display().to_string())).into();
        Session::with_options(Options { store, variables, ..Options::new(self.path("warehouse")).unwrap() })
            .unwrap()
    }

    /// The contents of every file in view.
    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let in_view =
            self.everything().into_iter().filter(|name| !name.contains("/.") && self.path(name).is_file());
        in_view.map(|name| (name.clone(), fs::read(self.path(&name)).unwrap())).collect()
    }

    /// The names of the files in view under `folder`.
    fn names(&self, folder: &str) -> Vec<String> {
        self.files()
            .into_keys()
            .filter_map(|name| Some(name.strip_prefix(folder)?.strip_prefix('/')?.to_owned()))
            .collect()
    }

    /// What is in staging folders, or in the trash.
    fn hidden(&self, kind: &str) -> Vec<String> {
        let marks = [format!(".hql/{kind}/"), format!(".hql-{kind}-")];
        self.everything().into_iter().filter(|name| marks.iter().any(|mark| name.contains(mark))).collect()
    }

    fn everything(&self) -> Vec<String> {
        let under = |folder: &Path, prefix: &str| {
            let root = Location::local(folder).unwrap();
            let entries = Store::default().walk(&root).unwrap();
            Vec::from_iter(
                entries
                    .iter()
                    .map(|entry| format!("{prefix}{}", entry.location.strip_prefix(&root).unwrap())),
            )
        };
        [under(self.here.path(), ""), under(self.far.path(), "far/")].concat()
    }
}

/// Runs statements, and gives the rows of the last one, with spaces between their values.
fn try_run(session: &mut Session, script: &str) -> Result<Vec<String>> {
    let mut rows = Vec::new();
    for statement in hql_parser::split_script(script) {
        rows = match session.execute(statement.text)? {
            Output::Rows(rows) => rows.to_strings()?.iter().map(|row| row.join(" ")).collect(),
            _ => Vec::new(),
        };
    }
    Ok(rows)
}

#[track_caller]
fn run(session: &mut Session, script: &str) -> Vec<String> {
    match try_run(session, script) {
        Ok(rows) => rows,
        Err(error) => panic!("{error}\nin: {script}"),
    }
}

#[track_caller]
fn assert_fails(session: &mut Session, script: &str, words: &str) {
    let error = try_run(session, script).expect_err(script).to_string();
    assert!(error.contains(words), "{error}");
}
