//! The one path by which a statement changes files and the catalog.
//!
//! 1. The statement waits for its turn to write ([`statement`], [`locks`]), and writes new files under
//!    a hidden folder on the target's file system ([`staging`]).
//! 2. It describes what it wants as a [`Change`]. The new files are made durable, and readers are shut out.
//! 3. The change becomes a list of renames ([`plan`]), which is recorded in the catalog ([`journal`]).
//! 4. The renames are made: what is replaced goes to the [`trash`], and staged files into place.
//! 5. One transaction edits the catalog and clears the record. That is the moment of commit.
//!
//! Whoever finds a record whose owner has gone undoes its renames.

mod change;
mod confine;
mod journal;
mod lease;
mod locks;
mod plan;
mod protect;
mod reserve;
mod staging;
mod statement;
mod trash;

use hql_catalog::Edit;
use hql_storage::{Location, Moves};

use self::change::FileChange;
pub(crate) use self::change::{Change, Disposal};
pub(crate) use self::journal::{body, put};
use self::locks::Mode;
pub(crate) use self::statement::Commits;
use self::statement::Running;
pub use self::trash::Trashed;
use crate::{Result, Session};

impl Session {
    /// Carries out all of `change`, durably, or none of it.
    pub(crate) fn commit(&self, change: Change) -> Result<()> {
        if let Some(rehearsal) = &self.rehearsal {
            return rehearsal.commit(&change.edits, self.catalog());
        }
        self.check_reach(&change)?;
        self.commits.with_running(|running| {
            self.commit_alone(running, change)?;
            self.expire_trash(running);
            self.keep_reserve();
            Ok(())
        })
    }

    fn commit_alone(&self, running: &mut Running, mut change: Change) -> Result<()> {
        if change.files.is_empty() && change.edits.is_empty() {
            return Ok(());
        }
        change.refuse_secrets()?;
        self.stage_arrivals(running, &mut change)?;

        // The statement has read all that it needs, and its own read locks could deadlock with another commit.
        running.reads.clear();
        let _readers_out = self.lock(running, Mode::Exclusive, running.writes.clone())?;
        let _one_commit = self.lock_commits()?;
        self.cancellation().check()?;
        self.edit_catalog(&self.undo_abandoned(&running.writes)?)?;

        let (moves, mut edits) = self.plan_change(running, change)?;
        let is_atomic = moves.renames() == 0
            || (moves.renames() == 1 && edits.is_empty() && moves.first_copied(self.store()).is_none());
        if is_atomic {
            return self.apply(&moves, &edits).inspect_err(|_| drop(moves.undo(self.store())));
        }

        let intent = self.record_intent(running, &moves)?;
        edits.push(journal::clear(intent));
        // Until the outcome is settled, the staging folder may hold the only copy of a table's files.
        running.staging.is_needed = true;
        let outcome = self.apply(&moves, &edits);
        running.staging.is_needed = outcome.is_err() && self.undo_abandoned(&running.writes).is_err();
        outcome
    }

    fn apply(&self, moves: &Moves, edits: &[Edit]) -> Result<()> {
        moves.apply(self.store())?;
        self.edit_catalog(edits)
    }

    fn edit_catalog(&self, edits: &[Edit]) -> Result<()> {
        if edits.is_empty() {
            return Ok(());
        }
        self.store().announce("update the catalog of", self.warehouse())?;
        Ok(self.catalog().apply(edits)?)
    }

    /// Leaves everything that is to arrive durable, and one rename away from its place.
    fn stage_arrivals(&self, running: &mut Running, change: &mut Change) -> Result<()> {
        let store = self.store();
        let (mut unsynced, mut originals) = (Vec::new(), Vec::new());
        for file in &mut change.files {
            let is_new = matches!(file, FileChange::Add { .. });
            let (FileChange::Add { from, wanted: to } | FileChange::Rename { from, to }) = file else {
                continue;
            };
            if store.volume(&from.join(".."))? != store.volume(&to.join(".."))? && store.exists(from)? {
                let copy = running.staging.new_place(&plan::beside(to))?;
                store.copy(from, &copy)?;
                if store.stat(&copy)?.is_some_and(|copy| copy.is_folder) {
                    unsynced.extend(store.walk(&copy)?.into_iter().map(|entry| entry.location));
                }
                unsynced.push(copy.clone());
                originals.push(FileChange::Discard(std::mem::replace(from, copy)));
            } else if is_new {
                unsynced.push(from.clone());
            }
        }
        change.files.extend(originals);
        Ok(store.sync(&unsynced)?)
    }

    /// The hidden folder of the warehouse that holds locks, staged files and the trash.
    fn state_folder(&self) -> Location {
        self.warehouse().join(".hql")
    }

    /// Mends a location that was recorded when the warehouse was at `old`.
    fn relocate(&self, old: &Location, location: &mut Location) {
        if let Some(rest) = location.strip_prefix(old) {
            *location = self.warehouse().join(rest);
        }
    }
}

/// Seconds since the epoch.
fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
