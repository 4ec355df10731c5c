//! `CREATE` and `DROP TEMPORARY MACRO`. The binder expands the calls.

use hql_parser::ast::{CreateMacro, Ident};

use crate::{Error, Output, Result, Session};

impl Session {
    pub(super) fn create_macro(&mut self, definition: &CreateMacro) -> Result<Output> {
        self.macros.insert(definition.name.name.clone(), definition.clone());
        Ok(Output::Done)
    }

    pub(super) fn drop_macro(&mut self, name: &Ident, if_exists: bool) -> Result<Output> {
        let may_be_missing = if_exists || self.settings.bool("hive.exec.drop.ignorenonexistent");
        if self.macros.remove(&name.name).is_none() && !may_be_missing {
            return Err(Error::semantic(format!("Invalid function {name}")).at(name.span));
        }
        Ok(Output::Done)
    }
}
