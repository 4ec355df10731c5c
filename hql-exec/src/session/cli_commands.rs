//! The commands of the Hive CLI that are not HiveQL.

use hql_parser::ast::Command;

use crate::{Error, Output, Result, Session};

impl Session {
    pub(super) fn run_cli_command(&mut self, command: &Command) -> Result<Output> {
        match command {
            Command::Set { key, value } => self.run_set(key, value),
            Command::ShowSetting(key) => Ok(self.show_setting(key)),
            Command::ShowSettings { all } => Ok(self.show_settings(*all)),
            Command::Reset(names) => Ok(self.run_reset(names)),
            _ => Err(Error::unsupported("This command")),
        }
    }
}
