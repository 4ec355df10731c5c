//! `CREATE` and `DROP TEMPORARY MACRO`. The binder expands the calls.

use hql_parser::ast::{CreateMacro, Ident};

use crate::binder::Binder;
use crate::{Column, Error, Output, Result, Session};

impl Session {
    pub(super) fn create_macro(&mut self, definition: &CreateMacro) -> Result<Output> {
        let mut parameters: Vec<Column> = Vec::new();
        for parameter in &definition.parameters {
            let name = &parameter.name;
            if parameters.iter().any(|earlier| earlier.name == name.name) {
                return Err(
                    Error::semantic(format!("The macro has the parameter {name} twice")).at(name.span)
                );
            }
            parameters.push(parameter.to_column());
        }
        Binder::new(self).bind_over(&parameters, &definition.body)?;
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
