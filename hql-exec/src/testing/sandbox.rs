//! A test's own file system: every path that its scripts name leads into one throw-away folder.
//!
//! Fixtures are copied in when they are first named, so a test may move, overwrite and drop them.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use hql_storage::{Entry, Location, Store};

use crate::{Error, Mount, PathKind, Result, Session};

/// A path such as `${dir}/..` may hold far more than was meant.
const MOST_FILES: usize = 100_000;
const MOST_BYTES: u64 = 4 << 30;

pub(crate) struct Sandbox {
    root: Location,
    /// Stands for `/`.
    files: Location,
    /// The test's folder.
    folder: Location,
    mounted: Vec<Location>,
    copied: Mutex<Copied>,
}

/// The real files and folders that have been copied in. None is copied twice, or a removed one would return.
#[derive(Default)]
struct Copied {
    locations: HashSet<Location>,
    bytes: u64,
}

impl Sandbox {
    pub(super) fn new(root: Location, folder: Location, mounts: &[Mount]) -> Self {
        let mounted = mounts.iter().map(|mount| mount.folder().clone()).collect();
        Self { files: root.join("files"), root, folder, mounted, copied: Mutex::default() }
    }

    /// What stands before each of a script's paths, and is no part of what it means to print.
    pub(super) fn prefix(&self) -> &str {
        self.files.as_str()
    }

    /// The place that stands for `location`. Places in the sandbox stand for themselves.
    pub(crate) fn place(&self, location: Location) -> Location {
        match location.as_str().split_once("://").filter(|_| location.is_remote()) {
            None if location.starts_with(&self.root) => location,
            None => self.files.join(location.as_str()),
            // Scripts spell one HDFS path with its host, without it, and with no scheme.
            Some(("hdfs", rest)) => self.files.join(rest.split_once('/').unwrap_or_default().1),
            Some((scheme, rest)) => self.files.join(&format!("{scheme}/{rest}")),
        }
    }

    /// Copies what a local path or glob matches.
    fn copy_in(&self, store: &Store, pattern: &Location) -> Result<()> {
        let mut copied = self.copied.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pending = store.glob(pattern)?;
        pending.retain(|entry| !entry.location.ancestors().any(|above| copied.locations.contains(&above)));
        while let Some(Entry { location, size, is_folder, .. }) = pending.pop() {
            if location.starts_with(&self.root) || !copied.locations.insert(location.clone()) {
                continue;
            }
            copied.bytes += size;
            if copied.locations.len() > MOST_FILES || copied.bytes > MOST_BYTES {
                let limits = format!("{MOST_FILES} files and {} GB", MOST_BYTES >> 30);
                return Err(Error::execution(format!(
                    "With {pattern}, the test's fixtures are over {limits}"
                )));
            }
            let copy = self.place(location.clone());
            if is_folder {
                store.create_folder(&copy)?;
                pending.extend(store.list(&location)?);
            } else if !store.exists(&copy)? {
                store.copy(&location, &copy)?;
            }
        }
        Ok(())
    }
}

impl Session {
    /// In a test, the place that stands for `location`; else `location` itself.
    pub(crate) fn sandboxed(&self, location: Location) -> Location {
        match &self.sandbox {
            Some(sandbox) => sandbox.place(location),
            None => location,
        }
    }

    /// As [`Session::resolve_path`], for a path or a glob whose files may be read. A test finds its fixtures there.
    pub(crate) fn resolve_source(&self, text: &str, kind: PathKind) -> Result<Location> {
        if let Some(sandbox) = &self.sandbox {
            let real = self.real_path(text, kind)?;
            let is_mounted = sandbox.mounted.iter().any(|folder| real.starts_with(folder));
            if !real.is_remote()
                && (kind == PathKind::Local || is_mounted || self.is_beside_script(text, &real))
            {
                sandbox.copy_in(self.store(), &real)?;
            }
        }
        self.resolve_path(text, kind)
    }

    /// As [`Session::resolve_path`], for a script or a program, which a test reads where it is.
    pub(crate) fn resolve_code(&self, text: &str, kind: PathKind) -> Result<Location> {
        match self.real_path(text, kind)? {
            real if self.sandbox.is_some() && !real.is_remote() => Ok(real),
            _ => self.resolve_path(text, kind),
        }
    }

    /// Whether a path is one of the test's own, which is on this machine whatever `fs.defaultFS` and mounts say.
    pub(crate) fn is_test_path(&self, text: &str) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| {
            let path = Location::parse(text).ok().filter(|path| !path.is_remote());
            path.is_some_and(|path| path.starts_with(&sandbox.root) || self.is_beside_script(text, &path))
        })
    }

    /// Whether a path is in the folder of the test or of the running script, or starts there as `${dir}/../data` does.
    fn is_beside_script(&self, text: &str, path: &Location) -> bool {
        let folders = self.sandbox.iter().map(|sandbox| sandbox.folder.clone()).chain(self.script_folder());
        // Every table is beside a script in `/`.
        folders
            .filter(|folder| folder.parent().is_some())
            .any(|folder| path.starts_with(&folder) || text.contains(&format!("{folder}/..")))
    }
}
