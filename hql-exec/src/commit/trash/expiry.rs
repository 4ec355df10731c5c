//! How large and how old the trash may get, and the statements that list and empty it.

use std::time::Duration;

use hql_catalog::Edit;
use serde::{Deserialize, Serialize};

use super::{TrashEntry, strike_out};
use crate::commit::journal::{body, put};
use crate::commit::statement::Running;
use crate::commit::{Change, now};
use crate::{Output, Result, Rows, Session};

const LEDGER: &str = "trash ledger";

/// Totals that spare each commit a look at every entry. They may overstate, which only costs that look.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Ledger {
    last_id: u64,
    bytes: u64,
    next_expiry: Option<i64>,
}

impl Ledger {
    fn add(&mut self, entry: &TrashEntry) {
        self.bytes = self.bytes.saturating_add(entry.bytes);
        self.next_expiry = Some(self.next_expiry.unwrap_or(i64::MAX).min(entry.expires_at));
    }
}

impl Session {
    /// `SHOW TRASH`
    pub(crate) fn show_trash(&self) -> Result<Output> {
        self.commits.with_running(|running| {
            self.expire_trash(running);
            Ok(())
        })?;
        let zone = self.function_context().zone.clone();
        let time = |instant| zone.to_datetime(instant).strftime("%Y-%m-%d %H:%M:%S").to_string();
        let rows = self.trash()?.into_iter().map(|entry| {
            let (id, bytes) = (entry.id.to_string(), entry.bytes.to_string());
            [
                id,
                entry.operation,
                entry.name,
                bytes,
                time(entry.removed),
                time(entry.expires),
                entry.statement,
            ]
        });
        let columns = ["id", "operation", "name", "bytes", "removed_at", "expires_at", "statement"];
        Ok(Rows::from_strings(&columns, rows).into())
    }

    /// `PURGE TRASH [id]`
    pub(crate) fn purge_trash(&self, id: Option<u64>) -> Result<Output> {
        let entries = match id {
            Some(id) => vec![self.trash_entry(id)?],
            None => self.trash_entries()?,
        };
        self.commit(self.deletion_of(&entries))?;
        Ok(Output::Done)
    }

    /// Whether removed files go to the trash at all.
    pub(in crate::commit) fn keeps_trash(&self) -> bool {
        !self.trash_age().is_zero()
    }

    pub(super) fn trash_age(&self) -> Duration {
        self.settings().duration("hql.trash.age").unwrap_or_default()
    }

    /// Gives a new entry its id, and the edit that counts it. The caller holds the lock on commits.
    pub(super) fn enter_in_ledger(&self, entry: &mut TrashEntry) -> Result<Edit> {
        let mut ledger = self.ledger()?;
        ledger.last_id += 1;
        ledger.add(entry);
        entry.id = ledger.last_id;
        put(LEDGER, "", &ledger)
    }

    /// Deletes the entries that are too old, and then the oldest until the rest are small enough.
    pub(in crate::commit) fn expire_trash(&self, running: &mut Running) {
        // This concerns no table, and so need not wait for any table's readers.
        let writes = std::mem::take(&mut running.writes);
        if let Err(error) = self.try_to_expire_trash(running) {
            self.warn(format!("Old entries of the trash were not deleted: {error}"));
        }
        running.writes = writes;
    }

    fn try_to_expire_trash(&self, running: &mut Running) -> Result<()> {
        let limit = self.settings().bytes("hql.trash.size").unwrap_or(u64::MAX);
        let ledger = self.ledger()?;
        if ledger.bytes <= limit && ledger.next_expiry.is_none_or(|time| time > now()) {
            return Ok(());
        }

        let (mut expired, mut kept): (Vec<_>, Vec<_>) =
            self.trash_entries()?.into_iter().partition(|entry| entry.expires_at <= now());
        // The newest stays whatever its size: a large table dropped by mistake is what the trash is for.
        let mut bytes: u64 = kept.iter().map(|entry| entry.bytes).sum();
        let newest = kept.last().map(|entry| entry.id);
        expired.extend(kept.extract_if(.., |entry| {
            let is_excess = bytes > limit && entry.bytes > 0 && Some(entry.id) != newest;
            bytes -= if is_excess { entry.bytes } else { 0 };
            is_excess
        }));
        self.commit_alone(running, self.deletion_of(&expired))?;

        let _one_commit = self.lock_commits()?;
        let mut ledger = Ledger { last_id: self.ledger()?.last_id, ..Ledger::default() };
        self.trash_entries()?.iter().for_each(|entry| ledger.add(entry));
        self.edit_catalog(&[put(LEDGER, "", &ledger)?])
    }

    fn deletion_of(&self, entries: &[TrashEntry]) -> Change {
        let mut change = Change::new("PURGE TRASH");
        for entry in entries {
            self.trash_folders(entry).into_iter().for_each(|folder| change.discard(folder));
            change.edits.extend(strike_out(entry.id));
        }
        change
    }

    fn ledger(&self) -> Result<Ledger> {
        self.catalog().record(LEDGER, "")?.as_ref().map_or(Ok(Ledger::default()), body)
    }
}
