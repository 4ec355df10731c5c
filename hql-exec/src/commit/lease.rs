//! A file that shows whether its owner lives: the system drops the lock on it when the process dies.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The owner's side. Dropping it without [`Lease::end`] looks to others like a death.
#[derive(Debug)]
pub(super) struct Lease {
    pub file: File,
    path: PathBuf,
}

impl Lease {
    /// Creates the file, and its folder if need be.
    pub fn take(path: &Path) -> io::Result<Self> {
        loop {
            let file = in_new_folder(path, || File::create_new(path))?;
            file.lock()?;
            // Before it was locked, someone may have taken the file for a dead process's and removed it.
            if file.metadata()?.nlink() > 0 {
                return Ok(Self { file, path: path.to_owned() });
            }
        }
    }

    /// Removes the file. If that fails, whoever next finds it will.
    pub fn end(&self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Closing is not enough while a child process that another thread is starting shares the file.
        let _ = self.file.unlock();
    }
}

/// Someone else's lease.
#[derive(Debug)]
pub(super) struct Seen {
    pub file: File,
    pub path: PathBuf,
}

impl Seen {
    /// The leases in `folder` whose names end in `suffix`.
    pub fn all(folder: &Path, suffix: &str) -> io::Result<Vec<Self>> {
        let mut leases = Vec::new();
        for entry in unless_missing(fs::read_dir(folder))?.into_iter().flatten() {
            let path = entry?.path();
            if path.to_string_lossy().ends_with(suffix) {
                leases.extend(unless_missing(File::open(&path))?.map(|file| Self { file, path }));
            }
        }
        Ok(leases)
    }

    /// Whether the owner has let go, or died.
    pub fn is_over(&self) -> io::Result<bool> {
        was_locked(self.file.try_lock_shared())
    }

    /// What the owner wrote in it.
    pub fn contents(&mut self) -> io::Result<Vec<u8>> {
        let mut contents = Vec::new();
        self.file.read_to_end(&mut contents)?;
        Ok(contents)
    }
}

/// Whether an attempt to lock a file succeeded.
pub(super) fn was_locked(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Opens `path`; again after creating its folder, if that was missing.
pub(super) fn in_new_folder(path: &Path, open: impl Fn() -> io::Result<File>) -> io::Result<File> {
    if let Some(file) = unless_missing(open())? {
        return Ok(file);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    open()
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
