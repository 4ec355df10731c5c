//! The state of a session that only pretends: a copy of the catalog in memory, and a store with no files.
//!
//! Statements go through the code that runs them. Its commits edit the copy, and move nothing.

use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use datafusion::common::TableReference;
use hql_catalog::{Catalog, DEFAULT_DATABASE, Edit, TableName};
use hql_parser::Span;
use regex::Regex;

use super::lineage::Flow;
use super::traps::Trap;
use crate::{Error, Options, Result, Session};

pub(crate) struct Rehearsal {
    /// The warehouse's own catalog, if it has one yet. It is only read.
    real: Option<Catalog>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// Tables whose partitions have not been copied yet: there may be millions, and few statements need them.
    uncopied: HashSet<TableName>,
    /// Tables that would have partitions that only their data can tell.
    pub open_ended: HashSet<TableName>,
    /// Tables that a statement may have made, though it could not be followed.
    pub doubtful: HashSet<TableName>,
    pub notes: Notes,
}

/// What binding one statement brought to light.
#[derive(Default)]
pub(super) struct Notes {
    pub traps: Vec<(Option<Span>, Trap)>,
    pub flows: Vec<Flow>,
    /// Where the statement names each table that it scans, or the view that does.
    pub scans: HashMap<TableReference, Option<Span>>,
    /// The places of errors that are known already.
    pub forgiven: Vec<Span>,
}

impl Rehearsal {
    pub(super) fn session(options: Options) -> Result<Session> {
        let (mut real, mut state) = (None, State::default());
        let mut session = Session::with_catalog(options, |options, settings, user| {
            let warehouse;
            (real, warehouse) = options.open_existing_catalog(settings, user)?;
            options.store = options.store.clone().blank();
            options.cluster = None;
            let copy = Catalog::in_memory()?;
            copy.apply(
                &real.as_ref().map_or(Ok(Vec::new()), |real| definitions(real, &mut state.uncopied))?,
            )?;
            Ok((copy, warehouse))
        })?;
        session.rehearsal = Some(Self { real, state: Mutex::new(state) });
        Ok(session)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a trap, once however often its part of the statement is bound.
    pub(crate) fn warn(&self, span: Option<Span>, trap: Trap) {
        let (traps, noted) = (&mut self.state().notes.traps, (span, trap));
        if !traps.contains(&noted) {
            traps.push(noted);
        }
    }

    /// Whether an expression with this error is to count as NULL, so that binding goes on to the next.
    pub(crate) fn forgives(&self, error: &Error) -> bool {
        error.span().is_some_and(|span| self.state().notes.forgiven.contains(&span))
    }

    /// Notes where a scan is named.
    pub(crate) fn place_scan(&self, scan: TableReference, span: Option<Span>) {
        self.state().notes.scans.insert(scan, span);
    }

    /// Makes sure that `copy` has a table's partitions.
    pub(crate) fn copy_partitions(&self, table: &TableName, copy: &Catalog) -> Result<()> {
        if let Some(real) = self.real.as_ref().filter(|_| self.state().uncopied.remove(table)) {
            copy.apply(&[Edit::AddPartitions {
                table: table.clone(),
                partitions: real.partitions(table, &[])?,
            }])?;
        }
        Ok(())
    }

    /// Stands in for a commit.
    pub(crate) fn commit(&self, edits: &[Edit], copy: &Catalog) -> Result<()> {
        let state = &mut *self.state();
        if !state.notes.forgiven.is_empty() {
            return Ok(());
        }
        copy.apply(edits)?;
        for edit in edits.iter().filter(|edit| !edit.is_temporary()) {
            match edit {
                Edit::DropTable { name, .. } => {
                    state.uncopied.remove(name);
                    state.open_ended.remove(name);
                    state.doubtful.remove(name);
                }
                Edit::AlterTable { name, table } if state.open_ended.remove(name) => {
                    state.open_ended.insert(table.name.clone());
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The edits that make a catalog's databases and tables anew.
fn definitions(catalog: &Catalog, partitioned: &mut HashSet<TableName>) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for name in catalog.database_names()? {
        let define = if name == DEFAULT_DATABASE { Edit::AlterDatabase } else { Edit::CreateDatabase };
        let Some(database) = catalog.database(&name)? else { continue };
        edits.push(define(database));
        for summary in catalog.tables(&name)? {
            let Some(table) = catalog.permanent_table(&TableName::new(&name, summary.name))? else {
                continue;
            };
            partitioned.extend(table.is_partitioned().then(|| table.name.clone()));
            edits.push(Edit::CreateTable(table));
        }
    }
    Ok(edits)
}

impl Session {
    pub(super) fn rehearsed<T: Default>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        self.rehearsal.as_ref().map(|rehearsal| work(&mut rehearsal.state())).unwrap_or_default()
    }

    /// Gives the notes so far, and starts new ones.
    pub(super) fn take_notes(&self, forgiven: Vec<Span>) -> Notes {
        self.rehearsed(|state| std::mem::replace(&mut state.notes, Notes { forgiven, ..Notes::default() }))
    }

    /// Whether an error may only come of an earlier one, or of not having read any data.
    pub(super) fn is_in_doubt(&self, error: &Error) -> bool {
        self.rehearsed(|state| match error.kind() {
            Error::TableNotFound { name } => state.doubtful.contains(&self.dotted_name(name)),
            Error::PartitionNotFound { table, .. } => state.open_ended.contains(&self.dotted_name(table)),
            _ => false,
        })
    }

    /// Keeps one slip in a definition from being reported again at each use of the table. It goes by the
    /// text, which may not parse.
    pub(super) fn doubt_what_is_made_by(&self, statement: &str) {
        static NEW_NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let making =
                r"(?:create|import|undrop)\s+(?:\w+\s+){0,2}?(?:table|view)(?:\s+if\s+not\s+exists)?";
            Regex::new(&format!(r"(?i)^(?:{making}|alter\s+\w+\s+\S+\s+rename\s+to)\s+([\w.`]+)")).ok()
        });
        if let Some(found) = NEW_NAME.as_ref().and_then(|pattern| pattern.captures(statement)) {
            self.rehearsed(|state| state.doubtful.insert(self.dotted_name(&found[1].replace('`', ""))));
        }
    }

    fn dotted_name(&self, text: &str) -> TableName {
        let (database, name) = text.split_once('.').unwrap_or((self.database(), text));
        TableName::new(database, name)
    }
}
