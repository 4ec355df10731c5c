//! `SHOW LOCKS`.

use hql_parser::ast::{Ident, ObjectName};

use super::queue::{Queue, Queued, State};
use super::{Mode, Scope, names, overlap};
use crate::{Output, Result, Rows, Session};

const COLUMNS: &[&str] =
    &["lock_id", "name", "mode", "state", "blocked_by", "process", "user", "seconds", "statement"];

impl Session {
    /// Lists the locks that are held or awaited on a table, on a database, or anywhere.
    pub(crate) fn show_locks(&self, database: Option<&Ident>, table: Option<&ObjectName>) -> Result<Output> {
        let scope = match (database, table) {
            (_, Some(table)) => Scope::table(&self.table_name(table)),
            (Some(database), None) => Scope::database(&database.name),
            (None, None) => Scope::WAREHOUSE,
        };
        let (_, queue) = self.read_queue()?;
        let shown =
            queue.0.iter().filter(|queued| overlap(&queued.request.scopes, std::slice::from_ref(&scope)));
        Ok(Rows::from_strings(COLUMNS, shown.map(|queued| row(&queue, queued))).into())
    }
}

fn row(queue: &Queue, queued: &Queued) -> [String; 9] {
    let request = &queued.request;
    let mode = match request.mode {
        Mode::Read => "SHARED_READ",
        Mode::Write => "EXCL_WRITE",
        Mode::Exclusive => "EXCLUSIVE",
    };
    let (state, blockers) = match queued.state {
        State::Waiting => {
            ("WAITING", queue.ahead_of(request).map(|other| other.request.ticket.to_string()).collect())
        }
        State::Idle if queued.is_stalled() => ("IDLE", Vec::new()),
        State::Held | State::Idle => ("ACQUIRED", Vec::new()),
    };
    [
        request.ticket.to_string(),
        names(&request.scopes),
        mode.into(),
        state.into(),
        blockers.join(","),
        request.process.to_string(),
        request.user.clone(),
        crate::commit::now().saturating_sub(request.since).to_string(),
        request.statement.clone(),
    ]
}
