//! The `dfs` commands that change files. They know nothing of tables, and have no trash.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hql_storage::Location;

use super::{Call, Found};
use crate::session::run_program;
use crate::{Error, Output, PathKind, Result};

impl Call<'_> {
    /// The operands before the last, and the last; the current folder if there is only one.
    fn sources_and_target(&self) -> (&[String], &str) {
        match self.operands {
            [sources @ .., target] if !sources.is_empty() => (sources, target),
            sources => (sources, "."),
        }
    }

    /// Each source with the place that it goes to, all checked before anything changes.
    fn routes(&self, from: PathKind, to: PathKind) -> Result<Vec<(Found, Location)>> {
        let store = self.session.store();
        let (sources, written) = self.sources_and_target();
        let sources = self.existing(sources, from)?;
        let target = self.session.resolve_path(written, to)?;
        let is_folder = store.stat(&target)?.map_or(written.ends_with('/'), |entry| entry.is_folder);
        if sources.len() > 1 && !is_folder {
            return Err(self.fault(written, "Is not a directory"));
        }
        let mut taken = std::collections::HashSet::new();
        let route = |source: Found| {
            let place = if is_folder { target.join(source.location().name()) } else { target.clone() };
            self.check_whole(&source)?;
            self.session.reach()?.check(&place)?;
            if store.real_location(&place)?.starts_with(&store.real_location(source.location())?) {
                return Err(self.fault(&source.shown, "The target is the source, or inside it"));
            }
            let is_replaceable = |is_folder: bool| self.has("-f") && !is_folder && !source.entry.is_folder;
            if !taken.insert(place.clone())
                || store.stat(&place)?.is_some_and(|old| !is_replaceable(old.is_folder))
            {
                return Err(self.fault(place.as_str(), "File exists"));
            }
            Ok((source, place))
        };
        sources.into_iter().map(route).collect()
    }

    /// Fails unless all that a folder holds is within the session's reach.
    fn check_whole(&self, found: &Found) -> Result<()> {
        let reach = self.session.reach()?;
        if !reach.is_confined() || !found.entry.is_folder {
            return Ok(());
        }
        let entries = self.session.store().walk(found.location())?;
        // A copy would follow it to where the walk has not looked.
        if let Some(link) = entries.iter().find(|entry| entry.is_link && entry.is_folder) {
            return Err(Error::Denied(format!("{} is a link to a folder", link.location)));
        }
        reach.check_all(&entries)
    }

    /// Has `make` write under a hidden name, so that a query never sees half a file.
    fn place_whole(&self, place: &Location, make: impl FnOnce(&Location) -> Result<()>) -> Result<()> {
        let store = self.session.store();
        static COPIES: AtomicU64 = AtomicU64::new(0);
        let hidden =
            place.join(&format!("../.{}-{}._COPYING_", std::process::id(), COPIES.fetch_add(1, Relaxed)));
        let placed = make(&hidden).and_then(|()| {
            store.sync([&hidden])?;
            if store.stat(place)?.is_some_and(|old| !old.is_folder) {
                store.remove(place)?;
            }
            Ok(store.rename(&hidden, place)?)
        });
        placed.inspect_err(|_| drop(store.remove(&hidden)))
    }

    fn copy_whole(&self, source: &Found, place: &Location) -> Result<()> {
        self.session.cancellation().check()?;
        let store = self.session.store();
        // An object appears whole by itself, and a folder of them cannot be made to.
        if !store.renames_atomically(place) && !store.exists(place)? {
            return Ok(store.copy(source.location(), place)?);
        }
        self.place_whole(place, |hidden| Ok(store.copy(source.location(), hidden)?))
    }

    pub(super) fn copy(&self, from: PathKind, to: PathKind) -> Result<Output> {
        self.routes(from, to)?.iter().try_for_each(|(source, place)| self.copy_whole(source, place))?;
        Ok(Output::Done)
    }

    pub(super) fn move_from(&self, from: PathKind) -> Result<Output> {
        let store = self.session.store();
        let routes = self.routes(from, PathKind::Default)?;
        routes.iter().try_for_each(|(source, _)| self.spare_warehouse(source))?;
        for (source, place) in &routes {
            if store.volume(source.location())? == store.volume(place)? && !store.exists(place)? {
                store.rename(source.location(), place)?;
            } else {
                self.copy_whole(source, place)?;
                store.remove(source.location())?;
            }
        }
        Ok(Output::Done)
    }

    pub(super) fn merge(&self) -> Result<Output> {
        let store = self.session.store();
        let (sources, target) = self.sources_and_target();
        let mut files = Vec::new();
        for source in self.existing(sources, PathKind::Default)? {
            files.extend(self.session.data_files(source.location())?);
        }
        let separator: &[u8] = if self.has("-nl") { b"\n" } else { b"" };
        self.place_whole(&self.session.resolve_path(target, PathKind::Local)?, |hidden| {
            let mut merged = io::BufWriter::with_capacity(1 << 20, store.create(hidden)?);
            for file in &files {
                let copied = io::copy(&mut store.reader(&file.location)?, &mut merged);
                copied.and_then(|_| merged.write_all(separator)).map_err(|error| Error::io(target, error))?;
            }
            merged.flush().map_err(|error| Error::io(target, error))
        })?;
        Ok(Output::Done)
    }

    pub(super) fn make_folders(&self) -> Result<Output> {
        for path in self.operands {
            let folder = self.session.resolve_path(path, PathKind::Default)?;
            // Scripts take a lock by making a folder, so one that exists must fail.
            if !self.has("-p") && self.session.store().exists(&folder)? {
                return Err(self.fault(path, "File exists"));
            }
            self.session.store().create_folder(&folder)?;
        }
        Ok(Output::Done)
    }

    pub(super) fn make_empty_files(&self) -> Result<Output> {
        for path in self.operands {
            let file = self.session.resolve_path(path, PathKind::Default)?;
            match self.session.store().stat(&file)? {
                None => {
                    self.session.store().create(&file)?.flush().map_err(|error| Error::io(path, error))?
                }
                Some(old) if old.is_folder || old.size > 0 => {
                    return Err(self.fault(path, "Not a zero-length file"));
                }
                Some(_) => {}
            }
        }
        Ok(Output::Done)
    }

    pub(super) fn remove(&self, recursively: bool) -> Result<Output> {
        let mut doomed = Vec::new();
        for pattern in self.operands {
            doomed.extend(match self.has("-f") {
                true => self.matches(pattern, PathKind::Default)?,
                false => self.existing(std::slice::from_ref(pattern), PathKind::Default)?,
            });
        }
        for found in &doomed {
            if found.entry.is_folder && !recursively {
                return Err(self.fault(&found.shown, "Is a directory"));
            }
            self.spare_warehouse(found)?;
            self.check_whole(found)?;
        }
        doomed.iter().try_for_each(|found| self.session.store().remove(found.location()))?;
        Ok(Output::Done)
    }

    /// An empty variable turns `/data/${day}` into `/data`, and that may hold everything.
    fn spare_warehouse(&self, found: &Found) -> Result<()> {
        let store = self.session.store();
        if store.real_location(self.session.warehouse())?.starts_with(&store.real_location(found.location())?)
        {
            return Err(self.fault(&found.shown, "It holds the warehouse and its catalog"));
        }
        Ok(())
    }

    pub(super) fn remove_empty_folders(&self) -> Result<Output> {
        for found in self.existing(self.operands, PathKind::Default)? {
            if !self.session.store().remove_empty_folder(found.location())? {
                return Err(self.fault(&found.shown, "Directory is not empty"));
            }
        }
        Ok(Output::Done)
    }

    /// `chmod`, `chown` and `chgrp` take the same arguments as the system's programs of those names.
    pub(super) fn change_access(&self) -> Result<Output> {
        self.session.check_unconfined(&format!("dfs -{}", self.name))?;
        let (access, patterns) = self.operands.split_at(1);
        let found = self.existing(patterns, PathKind::Default)?;
        if let Some(remote) = found.iter().find(|found| found.location().is_remote()) {
            return Err(Error::unsupported(format!(
                "dfs -{} of the remote {}",
                self.name,
                remote.location()
            )));
        }
        let paths = found.iter().map(|found| found.location().to_string());
        let start = [&[self.name.to_owned()], self.flags, access].concat();
        run_program(&start.into_iter().chain(paths).collect::<Vec<_>>())?.discard()?;
        Ok(Output::Done)
    }
}
