//! Turns a [`Change`] into renames, against the files as they are. Changes nothing in view.

use std::collections::{HashMap, HashSet};

use hql_catalog::Edit;
use hql_storage::{Entry, Location, MovePlanner, Moves, Volume};

use super::change::{Change, Disposal, FileChange};
use super::protect::Protected;
use super::staging::Staging;
use super::statement::Running;
use super::trash::{AddedFile, Removed, TrashedItem};
use crate::{Error, Result, Session};

impl Session {
    /// The renames that make `change`, and its edits with those that file what it removes in the trash.
    pub(super) fn plan_change(&self, running: &mut Running, change: Change) -> Result<(Moves, Vec<Edit>)> {
        let mut planner = Planner {
            session: self,
            staging: &mut running.staging,
            edits: &change.edits,
            moves: MovePlanner::new(self.store()),
            protected: None,
            trash_folders: HashMap::new(),
            removed: Removed::default(),
        };
        planner.plan(&change.files)?;
        let Planner { moves, removed, .. } = planner;
        let trash_edits = self.file_in_trash(running, &change, removed)?;
        Ok((moves.finish(), change.edits.into_iter().chain(trash_edits).collect()))
    }
}

struct Planner<'a, 'b> {
    session: &'a Session,
    staging: &'b mut Staging,
    edits: &'a [Edit],
    moves: MovePlanner<'a>,
    /// Looked up when a folder is first removed.
    protected: Option<Protected>,
    trash_folders: HashMap<Volume, Location>,
    removed: Removed,
}

impl Planner<'_, '_> {
    /// Removals come first, so that they meet only old files and free their names.
    fn plan(&mut self, files: &[FileChange]) -> Result<()> {
        self.moves.survey(files.iter().flat_map(FileChange::folders_to_survey));
        let mut removals: Vec<_> = (files.iter())
            .filter_map(|file| match file {
                FileChange::Clear(at, disposal) | FileChange::Remove(at, disposal) => {
                    Some((at, *disposal, file))
                }
                FileChange::Discard(at) => Some((at, Disposal::Purge, file)),
                _ => None,
            })
            .collect();
        // Innermost first, each to its own fate; the hiding places lie outside even the outermost.
        removals.sort_by_key(|(at, ..)| std::cmp::Reverse(at.as_str().matches('/').count()));
        if let Some((outermost, _, FileChange::Remove(..))) = removals.last() {
            self.trash_folder(outermost)?;
            if removals.iter().any(|(_, disposal, _)| *disposal == Disposal::Purge) {
                self.staging.folder(outermost)?;
            }
        }
        for (location, disposal, file) in removals {
            match file {
                FileChange::Clear(..) => self.clear(location, disposal)?,
                FileChange::Remove(..) => self.remove(location, disposal)?,
                _ => self.discard(location)?,
            }
        }

        let cleared: HashSet<_> = self.removed.cleared.iter().cloned().collect();
        for file in files {
            match file {
                FileChange::CreateFolder(folder) => self.create_folder(folder)?,
                FileChange::Emptied(folder) => self.discard(folder)?,
                FileChange::Rename { from, to } => self.rename(from, to)?,
                FileChange::Add { from, wanted } => {
                    let location = self.moves.add(from, wanted)?;
                    // Where single files are replaced, undoing that has to know what replaced them.
                    if self.removed.has_single_files
                        && !location.parent().is_some_and(|at| cleared.contains(&at))
                    {
                        let added = self
                            .moves
                            .stat(from)?
                            .map(|entry| AddedFile::of(self.session.store(), &entry, location));
                        self.removed.added.extend(added.transpose()?);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn create_folder(&mut self, folder: &Location) -> Result<()> {
        if self.moves.stat(folder)?.is_some_and(|entry| !entry.is_folder) {
            return Err(Error::execution(format!("{folder} is not a directory or unable to create one")));
        }
        Ok(self.moves.create_folder(folder)?)
    }

    fn rename(&mut self, from: &Location, to: &Location) -> Result<()> {
        let store = self.session.store();
        if from == to || !store.exists(from)? {
            return self.create_folder(to);
        }
        if self.moves.exists(to)?
            && store.stat(to)?.is_some_and(|at| at.is_folder)
            && store.list(to)?.is_empty()
        {
            self.discard(to)?;
        }
        Ok(self.moves.rename(from, to.clone())?)
    }

    fn clear(&mut self, folder: &Location, disposal: Disposal) -> Result<()> {
        let store = self.session.store();
        let entries = self.moves.list(folder)?;
        if !entries.is_empty() {
            let real = store.real_location(folder)?;
            if self.protected()?.holds_warehouse(&real) {
                return Err(Error::execution(format!(
                    "Cannot replace what {folder} holds: the warehouse is in it"
                )));
            }
            for entry in
                entries.iter().filter(|entry| !entry.location.is_hidden() || is_checksum(&entry.location))
            {
                self.remove_entry(entry, &real.join(entry.location.name()), disposal)?;
            }
        } else if self.moves.stat(folder)?.is_none() {
            return Ok(());
        }
        if disposal == Disposal::Trash {
            self.removed.cleared.push(folder.clone());
        }
        Ok(())
    }

    fn remove(&mut self, location: &Location, disposal: Disposal) -> Result<()> {
        let store = self.session.store();
        self.removed.is_purged |= disposal == Disposal::Purge;
        let Some(entry) = self.moves.stat(location)? else { return Ok(()) };
        if !entry.is_folder {
            self.removed.has_single_files = true;
            return self.dispose(&entry, disposal);
        }
        let real = store.real_location(&location.join(".."))?.join(location.name());
        if self.protected()?.holds_warehouse(&real) {
            self.session.warn(format!("Left {location} as it is: the warehouse is in it"));
            return Ok(());
        }
        // A mount point cannot be moved, nor can a folder whose parent is someone else's. It is left empty.
        let parent = location.join("..");
        let is_fixed = parent == *location
            || !store.is_writable(&parent)
            || store.volume(&parent)? != store.volume(location)?;
        if is_fixed && !entry.is_link && self.protected()?.owner_of(&real).is_none() {
            return self.clear(location, disposal);
        }
        self.remove_entry(&entry, &real, disposal)
    }

    /// Removes as much of `entry`, whose real location is `real`, as is not protected.
    fn remove_entry(&mut self, entry: &Entry, real: &Location, disposal: Disposal) -> Result<()> {
        let session = self.session;
        let protected = self.protected()?;
        if let Some(owner) = protected.owner_of(real) {
            session.warn(format!("Left {} as it is: it is the location of {owner}", entry.location));
            return Ok(());
        }
        if !entry.is_folder || !protected.holds_any(real) {
            return self.dispose(entry, disposal);
        }
        let children = session.store().list(&entry.location)?;
        children
            .iter()
            .try_for_each(|child| self.remove_entry(child, &real.join(child.location.name()), disposal))
    }

    fn dispose(&mut self, entry: &Entry, disposal: Disposal) -> Result<()> {
        let original = &entry.location;
        if disposal == Disposal::Purge || !self.session.keeps_trash() || !self.moves.exists(original)? {
            return self.discard(original);
        }
        let name: String = original.name().chars().take(50).collect();
        let trashed = self.trash_folder(original)?.join(&format!("{}-{name}", self.removed.items.len()));
        self.removed.bytes += entry.size;
        if entry.is_folder && !entry.is_link {
            // The size only informs and guides expiry: a folder that cannot be listed can still be dropped.
            let inside = self.session.store().walk(original).unwrap_or_default();
            let is_left = |entry: &&Entry| {
                self.removed.items.is_empty() || self.moves.exists(&entry.location).unwrap_or(true)
            };
            self.removed.bytes += inside.iter().filter(is_left).map(|entry| entry.size).sum::<u64>();
        }
        self.moves.hide(original, trashed.clone())?;
        self.removed.items.push(TrashedItem { original: original.clone(), trashed });
        Ok(())
    }

    /// Moves something to staging, where it is deleted once the change has been committed.
    fn discard(&mut self, location: &Location) -> Result<()> {
        if self.moves.exists(location)? {
            self.moves.hide(location, self.staging.new_place(&beside(location))?)?;
        }
        Ok(())
    }

    fn trash_folder(&mut self, location: &Location) -> Result<Location> {
        let volume = self.session.store().volume(&beside(location))?;
        if let Some(folder) = self.trash_folders.get(&volume) {
            return Ok(folder.clone());
        }
        let folder = self.staging.hidden_folder("trash", &beside(location))?;
        self.trash_folders.insert(volume, folder.clone());
        Ok(folder)
    }

    fn protected(&mut self) -> Result<&Protected> {
        Ok(match &mut self.protected {
            Some(protected) => protected,
            none => none.insert(Protected::after(self.session, self.edits)?),
        })
    }
}

/// A place on the file system where the name of `location` is, even if that is a link to another.
pub(super) fn beside(location: &Location) -> Location {
    location.join("../.beside")
}

/// Hadoop would refuse to read a new file beside the checksum of an old one with its name.
fn is_checksum(file: &Location) -> bool {
    file.name().starts_with('.') && file.name().ends_with(".crc")
}
