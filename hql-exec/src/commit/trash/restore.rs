//! `UNDROP` and `RESTORE TRASH`. What they displace goes to the trash in its turn.

use std::collections::HashSet;
use std::sync::Arc;

use hql_catalog::Table;
use hql_parser::ast::{Ident, ObjectName};
use hql_storage::{Entry, Location};

use super::{AddedFile, Contents, Removed, TrashEntry, not_in_trash};
use crate::commit::change::FileChange;
use crate::commit::locks::Scope;
use crate::commit::{Change, Disposal};
use crate::{Error, Output, Result, Session};

impl Session {
    /// `UNDROP TABLE`: brings back the table of this name that was dropped last.
    pub(crate) fn undrop_table(&self, name: &ObjectName) -> Result<Output> {
        let table = self.table_name(name);
        self.undrop(Scope::table(&table), format!("Table {table}")).map_err(|error| error.at(name.span()))
    }

    /// `UNDROP DATABASE`: brings back the database of this name that was dropped last, with its tables.
    pub(crate) fn undrop_database(&self, name: &Ident) -> Result<Output> {
        self.undrop(Scope::database(&name.name), format!("Database {name}"))
            .map_err(|error| error.at(name.span))
    }

    /// `RESTORE TRASH id`
    pub(crate) fn restore_trash(&self, id: u64) -> Result<Output> {
        self.restore(&self.trash_entry(id)?)
    }

    fn undrop(&self, scope: Scope, what: String) -> Result<Output> {
        let mut entries = self.trash_entries()?.into_iter();
        let newest = entries.rfind(|entry| entry.is_drop && entry.scopes.contains(&scope));
        self.restore(&newest.ok_or_else(|| not_in_trash(what))?)
    }

    fn restore(&self, entry: &TrashEntry) -> Result<Output> {
        let Contents { mut removed, tables, edits } = self.trash_contents(entry.id)?;
        removed.locations().for_each(|location| self.relocate(&entry.warehouse, location));
        // What `INSERT DIRECTORY` replaced may have been anywhere.
        if !entry.is_drop {
            let reach = self.reach()?;
            let places = removed.items.iter().map(|item| &item.original);
            places.chain(&removed.cleared).try_for_each(|place| reach.check(place))?;
        }
        let refuse = |reason: String| {
            Error::semantic(format!("Cannot restore entry {} of the trash: {reason}", entry.id))
        };
        for old in &tables {
            if !self.catalog().permanent_table(&old.name)?.is_some_and(|table| reads_alike(old, &table)) {
                return Err(refuse(format!(
                    "table {} has since been dropped, moved or given another format",
                    old.name
                )));
            }
        }
        if let Err(error) = self.catalog().check(&edits) {
            return Err(refuse(error.to_string()).with_help("rename or drop what has taken its place"));
        }
        if let Some(reason) = self.obstacle(&removed, &tables)? {
            return Err(refuse(reason).with_help("restore the later entries of this table first"));
        }

        let mut change = Change::new("RESTORE TRASH");
        change.restores = Some(entry.id);
        removed.cleared.iter().for_each(|folder| change.clear_folder(folder.clone(), Disposal::Trash));
        removed.added.into_iter().for_each(|file| change.remove(file.location, Disposal::Trash));
        for item in removed.items.into_iter().rev() {
            self.put_back(&mut change, item.trashed, item.original, removed.cleared.is_empty())?;
        }
        change.files.extend(self.trash_folders(entry).into_iter().map(FileChange::Emptied));
        change.edits = edits;
        self.commit(change)?;
        Ok(Output::Done)
    }

    /// With `may_merge`, a folder such as `year=2024` goes back into one that other partitions have made since.
    fn put_back(&self, change: &mut Change, from: Location, to: Location, may_merge: bool) -> Result<()> {
        let store = self.store();
        if !store.stat(&from)?.is_some_and(|found| found.is_folder) {
            change.files.push(FileChange::Add { from, wanted: to });
            return Ok(());
        }
        let present = if may_merge { store.list(&to)? } else { Vec::new() };
        if present.is_empty() || present.iter().any(|entry| !entry.is_folder && !entry.location.is_hidden()) {
            change.rename(from, to);
            return Ok(());
        }
        for Entry { location, .. } in store.list(&from)? {
            let to = to.join(location.name());
            self.put_back(change, location, to, may_merge)?;
        }
        Ok(())
    }

    /// Why the files cannot be put back as they were, if they cannot.
    fn obstacle(&self, removed: &Removed, tables: &[Arc<Table>]) -> Result<Option<String>> {
        let store = self.store();
        // A folder of objects may vanish by being empty, so there the catalog tells whether it is still in use.
        let mut in_use = HashSet::new();
        if removed.cleared.iter().any(|folder| !store.renames_atomically(folder)) {
            in_use.extend(removed.cleared.iter().filter(|_| tables.is_empty()).cloned());
            for table in tables {
                in_use.insert(self.table_location(table)?);
                for partition in self.partitions(table, &[])? {
                    in_use.insert(self.partition_location(table, &partition)?);
                }
            }
        }
        let cleared = removed.cleared.iter().filter(|folder| !in_use.contains(*folder));
        for needed in removed.items.iter().map(|item| &item.trashed).chain(cleared) {
            if !store.exists(needed)? {
                return Ok(Some(format!("{needed} no longer exists")));
            }
        }
        for added in &removed.added {
            let found = store.stat(&added.location)?;
            let found =
                found.map(|found| AddedFile::of(store, &found, added.location.clone())).transpose()?;
            if found.as_ref() != Some(added) {
                return Ok(Some(format!("its rows in {} have changed since", added.location)));
            }
        }
        Ok(None)
    }
}

impl Removed {
    fn locations(&mut self) -> impl Iterator<Item = &mut Location> {
        let items = self.items.iter_mut().flat_map(|item| [&mut item.original, &mut item.trashed]);
        items.chain(&mut self.cleared).chain(self.added.iter_mut().map(|file| &mut file.location))
    }
}

/// Whether files that belonged to `old` would be found and understood by `new`.
fn reads_alike(old: &Table, new: &Table) -> bool {
    let keys = |table: &Table| Vec::from_iter(table.partition_keys.iter().map(|key| key.name.clone()));
    old.location == new.location
        && keys(old) == keys(new)
        && (&old.storage.serde, &old.storage.serde_properties)
            == (&new.storage.serde, &new.storage.serde_properties)
}
