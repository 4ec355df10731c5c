//! Records of the renames that commits are about to make, and recovery from those never finished.
//!
//! A record is written and cleared under the lock on commits, so one that is found by the holder of
//! that lock has been abandoned.

use std::collections::BTreeSet;

use hql_catalog::{Edit, Record};
use hql_storage::{Location, Moves};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::locks::{Scope, overlap};
use super::plan::beside;
use super::statement::Running;
use crate::{Error, Result, Session};

const KIND: &str = "intent";

#[derive(Serialize, Deserialize)]
struct Intent {
    /// What nobody may read until this is settled.
    scopes: Vec<Scope>,
    warehouse: Location,
    moves: Moves,
    /// Where it was made, if the catalog is shared.
    #[serde(default)]
    machine: Option<String>,
    /// A staging folder on each local disk that it changes. Another machine that sees them has those disks.
    #[serde(default)]
    witnesses: BTreeSet<Location>,
}

impl Session {
    /// Records, durably, the renames that are about to be made. Gives the record's id.
    pub(super) fn record_intent(&self, running: &mut Running, moves: &Moves) -> Result<String> {
        let machine = self.board().machine();
        let is_in_doubt = |place: &&Location| {
            machine.is_some() && !place.is_remote() && !place.starts_with(self.warehouse())
        };
        let witnesses =
            moves.targets().filter(is_in_doubt).map(|place| running.staging.folder(&beside(place)));
        let intent = Intent {
            witnesses: witnesses.collect::<Result<_>>()?,
            machine,
            scopes: running.writes.clone(),
            warehouse: self.warehouse().clone(),
            moves: moves.clone(),
        };
        let id = running.staging.token.clone();
        self.edit_catalog(&[put(KIND, &id, &intent)?])?;
        Ok(id)
    }

    /// The records of commits that are under way or abandoned.
    pub(super) fn intents(&self) -> Result<Vec<Record>> {
        Ok(self.catalog().records(KIND)?)
    }

    /// Makes sure that no commit has left `scopes`, which the caller has just locked, half changed.
    pub(super) fn recover(&self, scopes: &[Scope]) -> Result<()> {
        for record in self.intents()? {
            if overlap(&body::<Intent>(&record)?.scopes, scopes) {
                let _one_commit = self.lock_commits()?;
                return self.undo_abandoned(scopes).map(drop);
            }
        }
        Ok(())
    }

    /// Undoes the unfinished commit, if any, of the dead statement that had this token.
    pub(super) fn undo_intent_of(&self, token: &str) -> Result<()> {
        if self.catalog().record(KIND, token)?.is_none() {
            return Ok(());
        }
        let _one_commit = self.lock_commits()?;
        self.catalog().record(KIND, token)?.map_or(Ok(()), |record| self.undo(&record).map(drop))
    }

    /// Undoes every recorded commit, failing only over one that concerns `scopes`. The caller holds the lock
    /// on commits.
    ///
    /// A full disk may keep a record from being cleared. The files can be read all the same, but the edits
    /// that this gives must be applied before they change again.
    pub(super) fn undo_abandoned(&self, scopes: &[Scope]) -> Result<Vec<Edit>> {
        let mut uncleared = Vec::new();
        for record in self.intents()? {
            match self.undo(&record) {
                Ok(edit) => uncleared.extend(edit),
                Err(error) => {
                    let theirs = body::<Intent>(&record)?.scopes;
                    // A commit with no scope wrote to a plain directory, which could be anyone's.
                    if theirs.is_empty() || overlap(&theirs, scopes) {
                        let help =
                            "an interrupted statement could not be undone; the next use will try again";
                        return Err(error.with_help(help));
                    }
                }
            }
        }
        Ok(uncleared)
    }

    fn undo(&self, record: &Record) -> Result<Option<Edit>> {
        let Intent { warehouse, mut moves, machine, witnesses, .. } = body(record)?;
        if let Some(machine) = machine.filter(|machine| self.board().machine().as_ref() != Some(machine)) {
            for mut witness in witnesses {
                self.relocate(&warehouse, &mut witness);
                if !self.store().exists(&witness)? {
                    return Err(Error::execution(format!(
                        "A statement was interrupted on {machine}, among files that only it can reach"
                    )));
                }
            }
        }
        moves.relocate(|location| self.relocate(&warehouse, location));
        if let Some(file) = moves.first_copied(self.store()) {
            // A store goes on with a copy or a deletion after its client has gone. One out of reach is not waited for.
            self.store().exists(file)?;
            std::thread::sleep(self.settings().duration("hql.recovery.delay").unwrap_or_default());
        }
        moves.undo(self.store())?;
        let edit = clear(record.id.clone());
        Ok(self.edit_catalog(std::slice::from_ref(&edit)).is_err().then_some(edit))
    }
}

/// The edit that clears an intent.
pub(super) fn clear(id: String) -> Edit {
    Edit::DeleteRecord { kind: KIND.into(), id }
}

/// The edit that stores `value` as a record.
pub(crate) fn put(kind: &str, id: &str, value: &impl Serialize) -> Result<Edit> {
    let body = serde_json::to_string(value).map_err(|error| Error::internal(error.to_string()))?;
    Ok(Edit::PutRecord(Record { kind: kind.into(), id: id.into(), body }))
}

/// The value that [`put`] stored.
pub(crate) fn body<T: DeserializeOwned>(record: &Record) -> Result<T> {
    serde_json::from_str(&record.body).map_err(|error| {
        Error::execution(format!("The catalog's {} record {} is damaged: {error}", record.kind, record.id))
    })
}
