//! `UNDROP` and `RESTORE TRASH`. What they displace goes to the trash in its turn.

use hql_catalog::Table;
use hql_parser::ast::{Ident, ObjectName};
use hql_storage::Location;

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
        if let Some(reason) = self.obstacle(&removed)? {
            return Err(refuse(reason).with_help("restore the later entries of this table first"));
        }

        let mut change = Change::new("RESTORE TRASH");
        change.restores = Some(entry.id);
        removed.cleared.into_iter().for_each(|folder| change.clear_folder(folder, Disposal::Trash));
        removed.added.into_iter().for_each(|file| change.remove(file.location, Disposal::Trash));
        for item in removed.items.into_iter().rev() {
            let is_folder = self.store().stat(&item.trashed)?.is_some_and(|found| found.is_folder);
            change.files.push(match is_folder {
                true => FileChange::Rename { from: item.trashed, to: item.original },
                false => FileChange::Add { from: item.trashed, wanted: item.original },
            });
        }
        change.files.extend(self.trash_folders(entry).into_iter().map(FileChange::Emptied));
        change.edits = edits;
        self.commit(change)?;
        Ok(Output::Done)
    }

    /// Why the files cannot be put back as they were, if they cannot.
    fn obstacle(&self, removed: &Removed) -> Result<Option<String>> {
        let store = self.store();
        for needed in removed.items.iter().map(|item| &item.trashed).chain(&removed.cleared) {
            if !store.exists(needed)? {
                return Ok(Some(format!("{needed} no longer exists")));
            }
        }
        for added in &removed.added {
            let found = store.stat(&added.location)?;
            if found.is_none_or(|found| AddedFile::of(&found, added.location.clone()) != *added) {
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
