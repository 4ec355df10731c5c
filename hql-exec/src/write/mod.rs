//! Writes a query's rows to staged files, and commits them.

mod target;

pub(crate) use target::{Mode, Target, Write};

use crate::{Error, Result, Session};

impl Session {
    /// Stages all the writes and commits them as one.
    pub(crate) fn run_writes(&self, _writes: Vec<Write>) -> Result<()> {
        Err(Error::unsupported("Writing"))
    }
}
