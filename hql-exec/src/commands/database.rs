//! `CREATE`, `ALTER` and `DROP DATABASE`, and `USE`.

use std::collections::BTreeSet;

use hql_catalog::{DEFAULT_DATABASE, Database, Edit, Owner, TableName};
use hql_parser::ast::{self, AlterDatabaseAction, CreateDatabase, Ident};

use super::folders::{folder_name, outermost};
use crate::commit::{Change, Disposal};
use crate::{Error, Result, Session};

impl Session {
    pub(super) fn create_database(&self, create: &CreateDatabase) -> Result<()> {
        let name = &create.name.name;
        self.check_object_name(name, &create.name)?;
        if self.catalog().database(name)?.is_some() {
            let exists = Error::from(hql_catalog::Error::DatabaseExists(name.clone()));
            return if create.if_not_exists { Ok(()) } else { Err(exists.at(create.name.span)) };
        }
        let stored =
            |text: &Option<String>| text.as_deref().map(|text| self.bind_stored_location(text)).transpose();
        let database = Database {
            name: name.clone(),
            comment: create.comment.clone(),
            location: stored(&create.location)?.unwrap_or_else(|| format!("{}.db", folder_name(name))),
            managed_location: stored(&create.managed_location)?,
            owner: Some(Owner::User(self.user().into())),
            properties: create.properties.iter().cloned().collect(),
        };
        check_locations(&database)?;

        let mut change = Change::new("CREATE DATABASE");
        for location in std::iter::once(&database.location).chain(&database.managed_location) {
            change.create_folder(self.located(location)?);
        }
        change.edit(Edit::CreateDatabase(database));
        self.commit(change)
    }

    pub(super) fn alter_database(&self, name: &Ident, action: &AlterDatabaseAction) -> Result<()> {
        let mut database = self.named_database(name)?;
        match action {
            AlterDatabaseAction::SetProperties(properties) => {
                database.properties.extend(properties.iter().cloned())
            }
            AlterDatabaseAction::SetOwner(owner) => database.owner = Some(bind_owner(owner)),
            AlterDatabaseAction::SetLocation(text) => database.location = self.bind_stored_location(text)?,
            AlterDatabaseAction::SetManagedLocation(text) => {
                database.managed_location = Some(self.bind_stored_location(text)?);
            }
        }
        check_locations(&database)?;
        let mut change = Change::new("ALTER DATABASE");
        change.edit(Edit::AlterDatabase(database));
        self.commit(change)
    }

    pub(super) fn drop_database(&self, name: &Ident, if_exists: bool, cascade: bool) -> Result<()> {
        if if_exists && self.catalog().database(&name.name)?.is_none() {
            return Ok(());
        }
        let database = self.named_database(name)?;
        if database.name == DEFAULT_DATABASE {
            return Err(Error::semantic("Can not drop default database").at(name.span));
        }
        let mut tables = self.catalog().temporary_tables();
        tables.retain(|table| table.name.database == database.name);
        for summary in self.catalog().tables(&database.name)? {
            tables.extend(self.catalog().permanent_table(&TableName::new(&database.name, summary.name))?);
        }
        if !cascade && !tables.is_empty() {
            return Err(Error::from(hql_catalog::Error::DatabaseNotEmpty(database.name)).at(name.span));
        }

        let mut change = Change::new("DROP DATABASE");
        self.forget_foreign_keys(&mut change, &tables)?;
        let (mut trashed, mut purged) = (BTreeSet::new(), BTreeSet::new());
        for table in &tables {
            if table.owns_files() {
                let folders = if table.skips_trash() { &mut purged } else { &mut trashed };
                folders.extend(self.table_folders(table)?);
            }
            change.edit(Edit::drop_table(table));
        }
        // The database's folder goes only if nothing is left in it, such as an external table's files.
        let gone = trashed.union(&purged).cloned().collect();
        for location in std::iter::once(&database.location).chain(&database.managed_location) {
            let folder = self.located(location)?;
            if self.holds_only(&folder, &gone)? {
                trashed.insert(folder);
            }
        }
        outermost(&purged).into_iter().for_each(|folder| change.remove(folder, Disposal::Purge));
        outermost(&trashed).into_iter().for_each(|folder| change.remove(folder, Disposal::Trash));
        change.edit(Edit::DropDatabase(database.name));
        self.commit(change)
            .inspect(|()| self.remove_index_entries(tables.iter().flat_map(|table| &table.indexes)))
    }

    pub(super) fn use_database(&mut self, name: &Ident) -> Result<()> {
        let database = self.named_database(name)?;
        self.set_database(database.name);
        Ok(())
    }

    pub(super) fn bind_stored_location(&self, text: &str) -> Result<String> {
        Ok(self.stored_location(&self.bind_location(text)?))
    }
}

fn check_locations(database: &Database) -> Result<()> {
    match database.managed_location.as_ref() == Some(&database.location) {
        true => Err(Error::semantic("Managed and external locations for database cannot be the same")),
        false => Ok(()),
    }
}

pub(super) fn bind_owner(owner: &ast::Owner) -> Owner {
    match owner.kind.as_str() {
        "ROLE" => Owner::Role(owner.name.clone()),
        "GROUP" => Owner::Group(owner.name.clone()),
        _ => Owner::User(owner.name.clone()),
    }
}
