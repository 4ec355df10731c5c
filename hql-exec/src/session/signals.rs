//! What a running statement and its caller tell each other: warnings, progress and cancellation.
//! Each is a handle that is cheap to clone and can be used from any thread.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use crate::{Error, Result};

/// The handles of one statement, for [`Session::execute_with`](crate::Session::execute_with).
#[derive(Clone, Debug)]
pub struct Signals {
    /// What the statement has to say.
    pub warnings: Warnings,
    /// How far it has got.
    pub progress: Progress,
    /// Stops it, even before it has begun.
    pub cancellation: Cancellation,
}

impl Default for Signals {
    fn default() -> Self {
        let cancellation = Cancellation { is_lasting: true, ..Cancellation::default() };
        Self { warnings: Warnings::default(), progress: Progress::default(), cancellation }
    }
}

/// Things the user should know about a statement that did not fail.
#[derive(Clone, Default)]
pub struct Warnings(Arc<Mutex<WarningState>>);

type Handler = dyn Fn(&str) + Send + Sync;

#[derive(Default)]
struct WarningState {
    handler: Option<Arc<Handler>>,
    waiting: Vec<String>,
    seen: HashSet<String>,
    summaries: Vec<Box<dyn FnOnce() -> Vec<String> + Send>>,
}

impl Warnings {
    /// Raises a warning, unless the statement has raised the same one already.
    pub fn warn(&self, text: impl Into<String>) {
        let text = text.into();
        let mut state = self.state();
        if !state.seen.insert(text.clone()) {
            return;
        }
        match state.handler.clone() {
            Some(handler) => {
                drop(state);
                handler(&text);
            }
            None => state.waiting.push(text),
        }
    }

    /// Raises what `summary` gives when the statement ends, for warnings that count something.
    pub fn at_end(&self, summary: impl FnOnce() -> Vec<String> + Send + 'static) {
        self.state().summaries.push(Box::new(summary));
    }

    /// Has `handler` called with each warning as it arises, in place of keeping it for [`Self::take`].
    pub fn set_handler(&self, handler: impl Fn(&str) + Send + Sync + 'static) {
        self.state().handler = Some(Arc::new(handler));
    }

    /// The warnings of the latest statement. A query's are complete once its rows have been read.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.state().waiting)
    }

    pub(crate) fn begin_statement(&self) {
        let mut state = self.state();
        state.waiting.clear();
        state.seen.clear();
    }

    pub(crate) fn end_statement(&self) {
        let summaries = std::mem::take(&mut self.state().summaries);
        summaries.into_iter().flat_map(|summary| summary()).for_each(|text| self.warn(text));
    }

    fn state(&self) -> MutexGuard<'_, WarningState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Warnings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Warnings").field(&self.state().waiting).finish()
    }
}

/// How much of its input the running statement has read, and on a cluster which stage it is at.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    total: AtomicU64,
    done: AtomicU64,
    stage: AtomicU64,
    stages: AtomicU64,
}

impl Progress {
    /// Notes that the statement has `bytes` more to read.
    pub fn add_total(&self, bytes: u64) {
        self.0.total.fetch_add(bytes, Relaxed);
    }

    /// Notes that `bytes` more have been read.
    pub fn advance(&self, bytes: u64) {
        self.0.done.fetch_add(bytes, Relaxed);
    }

    /// The bytes that the statement is known to need.
    pub fn total(&self) -> u64 {
        self.0.total.load(Relaxed)
    }

    /// The bytes read so far.
    pub fn done(&self) -> u64 {
        self.0.done.load(Relaxed)
    }

    /// On a cluster, the stage that is running, from 1, and how many there are.
    pub fn stage(&self) -> Option<(u64, u64)> {
        Some((self.0.stage.load(Relaxed), self.0.stages.load(Relaxed))).filter(|(_, stages)| *stages > 0)
    }

    pub(crate) fn set_stage(&self, stage: u64, stages: u64) {
        self.0.stage.store(stage, Relaxed);
        self.0.stages.store(stages, Relaxed);
    }

    pub(crate) fn reset(&self) {
        self.set_stage(0, 0);
        self.0.total.store(0, Relaxed);
        self.0.done.store(0, Relaxed);
    }
}

/// Stops the running statement, which then fails with [`Error::Cancelled`] and changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Cancellation {
    is_asked: watch::Sender<bool>,
    /// Whether it belongs to one statement, and so is never reset.
    is_lasting: bool,
}

impl Cancellation {
    /// Asks the running statement to stop. Later statements are not affected.
    pub fn cancel(&self) {
        self.is_asked.send_replace(true);
    }

    /// Whether the running statement has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        *self.is_asked.borrow()
    }

    /// Fails if the running statement has been asked to stop.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Waits until the running statement is asked to stop.
    pub async fn cancelled(&self) {
        // Waiting fails only once every sender is gone, and `self` is one.
        let _ = self.is_asked.subscribe().wait_for(|cancelled| *cancelled).await;
    }

    pub(crate) fn reset(&self) {
        if !self.is_lasting {
            self.is_asked.send_replace(false);
        }
    }
}
