//! Hidden folders for a statement's unfinished work, one on each file system that it touches.
//!
//! On the warehouse's own file system they are `.hql/staging/<token>`; on another, `.hql-staging-<token>`
//! beside the table. A lease lists those, so that all can be cleared after a crash.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use hql_storage::{Location, Store, Volume};

use super::lease::{Board, Kind, Lease, Seen};
use crate::{Result, Session};

const OWNERS: Kind = Kind { folder: "staging", suffix: ".owner" };

/// One statement's staging folders. They are made on demand, and deleted with this value.
#[derive(Debug)]
pub(super) struct Staging {
    store: Store,
    board: Board,
    state_folder: Location,
    /// Unique to the statement.
    pub token: String,
    /// Whether the folders must outlive the statement, for recovery to take files back from them.
    pub is_needed: bool,
    lease: Option<Lease>,
    /// What the lease says.
    listed: String,
    folders: HashMap<Volume, Location>,
    places: u64,
}

impl Staging {
    pub fn new(store: Store, board: Board, state_folder: Location) -> Self {
        static STATEMENTS: AtomicU64 = AtomicU64::new(0);
        let time = jiff::Timestamp::now().as_nanosecond();
        let token = format!("{time:x}-{}-{}", std::process::id(), STATEMENTS.fetch_add(1, Ordering::Relaxed));
        Self {
            store,
            board,
            state_folder,
            token,
            is_needed: false,
            lease: None,
            listed: String::new(),
            folders: HashMap::new(),
            places: 0,
        }
    }

    /// The statement's folder on the file system of `target`.
    pub fn folder(&mut self, target: &Location) -> Result<Location> {
        let volume = self.store.volume(target)?;
        if let Some(folder) = self.folders.get(&volume) {
            return Ok(folder.clone());
        }
        let folder = self.hidden_folder("staging", target)?;
        let is_elsewhere = folder != self.home();
        let lease = match &mut self.lease {
            Some(lease) => lease,
            none => none.insert(self.board.post(OWNERS, &self.token, b"")?),
        };
        if is_elsewhere {
            self.listed.push_str(&format!("{folder}\0"));
            lease.write(self.listed.as_bytes()).and_then(|()| lease.sync())?;
        }
        self.folders.insert(volume, folder.clone());
        create_hidden_folder(&self.store, &folder)?;
        Ok(folder)
    }

    /// An unused name on the file system of `target`.
    pub fn new_place(&mut self, target: &Location) -> Result<Location> {
        self.places += 1;
        Ok(self.folder(target)?.join(&format!("place-{}", self.places)))
    }

    /// Where the statement's folder of this `kind` belongs, one rename away from `target`.
    pub fn hidden_folder(&self, kind: &str, target: &Location) -> Result<Location> {
        let volume = self.store.volume(target)?;
        if volume == self.store.volume(&self.state_folder)? {
            return Ok(self.state_folder.join(&format!("{kind}/{}", self.token)));
        }
        // Beside the table rather than in it, which may be renamed or dropped while the folder is in use.
        let table = target.ancestors().filter(|place| place.name().contains('=')).last();
        let table = table.and_then(|partition| partition.parent()).unwrap_or_else(|| target.clone());
        let is_usable = |place: &Location| {
            let is_folder =
                self.store.stat(place).is_ok_and(|entry| entry.is_some_and(|entry| entry.is_folder));
            is_folder
                && self.store.volume(place).is_ok_and(|found| found == volume)
                && self.store.is_writable(place)
        };
        let mut places = table.ancestors().skip(1).chain(target.ancestors());
        let place = places.find(is_usable).unwrap_or_else(|| target.clone());
        Ok(place.join(&format!(".hql-{kind}-{}", self.token)))
    }

    fn home(&self) -> Location {
        self.state_folder.join(&format!("staging/{}", self.token))
    }
}

/// In a store of objects, files need no folder.
fn create_hidden_folder(store: &Store, folder: &Location) -> Result<()> {
    Ok(if store.renames_atomically(folder) { store.create_folder(folder) } else { Ok(()) }?)
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let Some(lease) = &mut self.lease
            && !self.is_needed
            && self.folders.values().all(|folder| self.store.remove(folder).is_ok())
        {
            lease.end();
        }
    }
}

impl Session {
    /// A new hidden folder, one rename away from `target`, which is deleted when the statement ends.
    pub(crate) fn staging_folder(&self, target: &Location) -> Result<Location> {
        self.reach()?.check_links(target)?;
        let folder = self.commits.with_running(|running| running.staging.new_place(target))?;
        create_hidden_folder(self.store(), &folder)?;
        Ok(folder)
    }

    /// Deletes what dead processes left in staging. What cannot be cleared now is left for the next session.
    pub(super) fn sweep_staging(&self) {
        let board = self.board();
        for lease in board.all(OWNERS).unwrap_or_default() {
            if lease.is_over && self.clear_staging(&lease).is_ok() {
                board.remove(OWNERS, &lease.name);
            }
        }
    }

    fn clear_staging(&self, lease: &Seen) -> Result<()> {
        let token = &lease.name;
        self.undo_intent_of(token)?;
        for path in String::from_utf8_lossy(&lease.contents).split('\0') {
            if path.ends_with(&format!("/.hql-staging-{token}")) {
                self.store().remove(&Location::parse(path)?)?;
            }
        }
        Ok(self.store().remove(&self.state_folder().join(&format!("staging/{token}")))?)
    }
}
