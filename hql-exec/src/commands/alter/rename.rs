//! `RENAME TO`: a managed table in its usual folder takes the folder along.

use hql_catalog::{Claimant, Edit, Table, TableKind};
use hql_parser::ast::ObjectName;

use crate::commit::Change;
use crate::{Error, Result, Session};

impl Session {
    pub(super) fn rename_table(&self, change: &mut Change, old: &Table, to: &ObjectName) -> Result<()> {
        let name = self.table_name(to);
        self.check_object_name(&name.name, &to.name)?;
        let database = self.existing_database(&name.database).map_err(|error| error.at(to.span()))?;
        if name == old.name {
            return Ok(());
        }
        if self.stored_table(&name, old.temporary)?.is_some() {
            return Err(Error::from(hql_catalog::Error::TableExists(name)).at(to.span()));
        }
        let mut new = Table { name: name.clone(), ..old.clone() };
        if self.folder_follows_name(old)? {
            let folder = self.default_location(&database, &new)?;
            new.location = Some(self.stored_location(&folder));
            self.move_folder(change, self.table_location(old)?, folder)?;
        }
        self.edit_foreign_keys(change, &mut new, &old.name, |parent, _| *parent = name.clone())?;
        change.edit(Edit::AlterTable { name: old.name.clone(), table: new.into() });
        Ok(())
    }

    /// A folder that the user chose stays, and so does one in which another table has files.
    fn folder_follows_name(&self, table: &Table) -> Result<bool> {
        if table.kind != TableKind::Managed || table.temporary {
            return Ok(false);
        }
        let folder = self.table_location(table)?;
        let is_own = |claimant: &Claimant| matches!(claimant, Claimant::Table(name) if *name == table.name);
        Ok(folder == self.default_location(&self.existing_database(&table.name.database)?, table)?
            && self
                .catalog()
                .claims_within(&self.stored_location(&folder))?
                .iter()
                .all(|claim| is_own(&claim.claimant)))
    }
}
