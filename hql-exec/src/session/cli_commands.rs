//! The commands of the Hive CLI that are not HiveQL.

use std::io::{self, Read};
use std::process::{self, Child, Stdio};

use hql_parser::ast::Command;

use crate::{Error, Output, Result, Session};

impl Session {
    pub(super) fn run_cli_command(&mut self, command: &Command) -> Result<Output> {
        match command {
            Command::Set { key, value } => self.assign(key, value).map(|()| Output::Done),
            Command::ShowSetting(key) => Ok(self.show_setting(key)),
            Command::ShowSettings { all } => Ok(self.show_settings(*all)),
            Command::Reset(names) => Ok(self.run_reset(names)),
            Command::Source(path) => self.source(path),
            Command::Dfs(arguments) => self.dfs(&words(arguments)?),
            Command::Shell(line) => run_program(&words(line)?),
            Command::Resource { action, kind, paths } => self.resource(*action, *kind, paths),
            Command::Quit => Ok(Output::Done),
        }
    }
}

fn words(line: &str) -> Result<Vec<String>> {
    shlex::split(line).ok_or_else(|| Error::semantic("A quote in this command is never closed"))
}

/// Starts a program without a shell, as Hive does, so a variable's value can never become a command.
pub(crate) fn run_program(words: &[String]) -> Result<Output> {
    let Some((program, arguments)) = words.split_first() else {
        return Err(Error::semantic("! must be followed by a program to run"));
    };
    let started =
        process::Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let child = started.map_err(|error| Error::execution(format!("Cannot run {program}: {error}")))?;
    Ok(Output::Text(Box::new(Running { program: program.clone(), child })))
}

/// A program's standard output, which ends in an error if the program fails.
struct Running {
    program: String,
    child: Child,
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.child.stdout.as_mut().map_or(Ok(0), |output| output.read(buffer))?;
        if count == 0 && !buffer.is_empty() {
            let status = self.child.wait()?;
            if !status.success() {
                return Err(io::Error::other(format!("Command {} failed with {status}", self.program)));
            }
        }
        Ok(count)
    }
}

impl Drop for Running {
    /// The program runs to its end even if nobody reads its output; `wait` would block on a full pipe.
    fn drop(&mut self) {
        self.child.stdout.take();
        let _ = self.child.wait();
    }
}
