//! The file half of an atomic commit: a list of renames that can be undone from any point.
//!
//! Nothing is deleted or replaced, so the files themselves tell how far a list got. Keeping the list
//! safe while it runs, and keeping readers out, is up to the caller.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::{Entry, Error, Location, Result, Store};

/// Steps worked out by a [`MovePlanner`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves {
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Step {
    action: Action,
    to: Location,
    /// Where an earlier step puts what is now at `to`. Until that exists, `to` is not this step's work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    after: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    CreateFolder,
    /// To a place that nothing else knows of.
    Hide {
        from: Location,
    },
    /// To a place in view, where another program might put something too.
    Show {
        from: Location,
        size: u64,
        modified: SystemTime,
    },
}

impl Moves {
    /// How many renames there are. One alone is atomic as it stands.
    pub fn renames(&self) -> usize {
        self.steps.iter().filter(|step| step.source().is_some()).count()
    }

    /// Takes the steps, and makes them durable.
    pub fn apply(&self, store: &Store) -> Result<()> {
        for step in &self.steps {
            match step.source() {
                Some(from) => store.rename(from, &step.to)?,
                None => store.create_folder(&step.to)?,
            }
        }
        self.sync(store)
    }

    /// Takes back whichever steps were taken, durably. It may be interrupted, and run any number of times.
    pub fn undo(&self, store: &Store) -> Result<()> {
        for step in self.steps.iter().rev() {
            if !step.was_taken(store)? {
                continue;
            }
            match step.source() {
                // Someone may have used the old name since.
                Some(from) => store.rename(&step.to, &free_name(from, |name| store.exists(name))?)?,
                None => drop(store.remove_empty_folder(&step.to)?),
            }
        }
        self.sync(store)
    }

    /// Rewrites every location, for steps that were planned before their folders were moved as a whole.
    pub fn relocate(&mut self, relocate: impl Fn(&mut Location)) {
        for step in &mut self.steps {
            relocate(&mut step.to);
            step.after.iter_mut().for_each(&relocate);
            if let Action::Hide { from } | Action::Show { from, .. } = &mut step.action {
                relocate(from);
            }
        }
    }

    fn sync(&self, store: &Store) -> Result<()> {
        let touched = self.steps.iter().flat_map(|step| step.source().into_iter().chain([&step.to]));
        store.sync(&touched.filter_map(Location::parent).collect::<BTreeSet<_>>())
    }
}

impl Step {
    fn source(&self) -> Option<&Location> {
        match &self.action {
            Action::CreateFolder => None,
            Action::Hide { from } | Action::Show { from, .. } => Some(from),
        }
    }

    fn was_taken(&self, store: &Store) -> Result<bool> {
        if let Some(earlier) = &self.after
            && !store.exists(earlier)?
        {
            return Ok(false);
        }
        let Some(arrived) = store.stat(&self.to)? else { return Ok(false) };
        Ok(match &self.action {
            Action::CreateFolder => arrived.is_folder,
            Action::Hide { .. } => true,
            Action::Show { from, size, modified } => {
                // A link may lead elsewhere once it has moved.
                let is_original = |entry: Entry| {
                    entry.is_folder || entry.is_link || (entry.size, entry.modified) == (*size, *modified)
                };
                (arrived.is_link || arrived.size == *size) && !store.stat(from)?.is_some_and(is_original)
            }
        })
    }
}

/// Works out [`Moves`] against the files as they are, allowing for the steps planned so far. Changes nothing.
pub struct MovePlanner<'a> {
    store: &'a Store,
    moves: Moves,
    /// What the steps so far move away, and where to.
    vacated: HashMap<Location, Location>,
    /// What the steps so far bring about, and folders that were found to exist.
    present: HashSet<Location>,
}

impl<'a> MovePlanner<'a> {
    /// A plan with no steps yet.
    pub fn new(store: &'a Store) -> Self {
        Self { store, moves: Moves::default(), vacated: HashMap::new(), present: HashSet::new() }
    }

    /// Whether something will be at `location` after the steps so far.
    pub fn exists(&self, location: &Location) -> Result<bool> {
        Ok(self.present.contains(location)
            || (self.vacated_for(location).is_none() && self.store.exists(location)?))
    }

    /// Creates a folder and those above it, unless they exist.
    pub fn create_folder(&mut self, folder: &Location) -> Result<()> {
        let mut missing = Vec::new();
        for place in folder.ancestors() {
            if self.exists(&place)? {
                self.present.insert(place);
                break;
            }
            missing.push(place);
        }
        missing.into_iter().rev().for_each(|place| self.push(Action::CreateFolder, place));
        Ok(())
    }

    /// Moves a file or folder out of view, to a place that nothing else uses.
    pub fn hide(&mut self, from: &Location, to: Location) -> Result<()> {
        self.push_move(Action::Hide { from: from.clone() }, from, to)
    }

    /// Moves a file or folder to a place that must be free.
    pub fn rename(&mut self, from: &Location, to: Location) -> Result<()> {
        if self.exists(&to)? {
            return Err(Error::io("move anything to", to, io::ErrorKind::AlreadyExists.into()));
        }
        self.show(from, to)
    }

    /// Moves a file to `wanted` or, if that is taken, to Hive's `name_copy_N.ext`. Gives the place chosen.
    pub fn add(&mut self, from: &Location, wanted: &Location) -> Result<Location> {
        let to = free_name(wanted, |name| self.exists(name))?;
        self.show(from, to.clone())?;
        Ok(to)
    }

    /// The steps.
    pub fn finish(self) -> Moves {
        self.moves
    }

    fn show(&mut self, from: &Location, to: Location) -> Result<()> {
        let missing = || Error::io("move", from, io::ErrorKind::NotFound.into());
        let Entry { size, modified, .. } = self.store.stat(from)?.ok_or_else(missing)?;
        self.push_move(Action::Show { from: from.clone(), size, modified }, from, to)
    }

    fn push_move(&mut self, action: Action, from: &Location, to: Location) -> Result<()> {
        if let Some(parent) = to.parent() {
            self.create_folder(&parent)?;
        }
        self.push(action, to.clone());
        self.present.remove(from);
        self.vacated.insert(from.clone(), to);
        Ok(())
    }

    fn push(&mut self, action: Action, to: Location) {
        self.present.insert(to.clone());
        self.moves.steps.push(Step { action, after: self.vacated_for(&to).cloned(), to });
    }

    fn vacated_for(&self, location: &Location) -> Option<&Location> {
        if self.vacated.is_empty() {
            return None;
        }
        location.ancestors().find_map(|place| self.vacated.get(&place))
    }
}

/// `wanted`, or the `_copy_N` that follows those taken, found in a number of probes that grows as log N.
fn free_name(wanted: &Location, is_taken: impl Fn(&Location) -> Result<bool>) -> Result<Location> {
    if !is_taken(wanted)? {
        return Ok(wanted.clone());
    }
    let name = wanted.name();
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let copy = |number: u64| wanted.join(&format!("../{stem}_copy_{number}{extension}"));
    let (mut taken, mut free) = (0, 1);
    while is_taken(&copy(free))? {
        (taken, free) = (free, free.wrapping_mul(2));
    }
    while free > taken + 1 {
        let middle = taken.midpoint(free);
        if is_taken(&copy(middle))? { taken = middle } else { free = middle }
    }
    Ok(copy(free))
}
