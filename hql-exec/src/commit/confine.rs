//! Keeps a confined session's changes from following a link out of its reach.

use super::change::{Change, FileChange};
use crate::{Result, Session};

impl Session {
    pub(super) fn check_reach(&self, change: &Change) -> Result<()> {
        let reach = self.reach()?;
        change.files.iter().try_for_each(|file| match file {
            FileChange::CreateFolder(place)
            | FileChange::Add { wanted: place, .. }
            | FileChange::Rename { to: place, .. }
            | FileChange::Clear(place, _)
            | FileChange::Remove(place, _) => reach.check_links(place),
            // These are hql's own, or were checked as they were found.
            FileChange::Discard(_) | FileChange::Emptied(_) => Ok(()),
        })
    }
}
