//! Locks on tables and databases, among all the processes that use a warehouse. They die with their process.
//!
//! A statement takes all of its write locks in one request, holding nothing; then read locks; and gives
//! those up before it asks for an exclusive lock. With [`Queue::blockers`] that leaves no cycle of waits.

mod queue;
mod scope;
mod show;

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use hql_catalog::Sharing;

use self::queue::{Filed, LOCKS, Queue, Queued, Request, State};
pub(super) use self::scope::{Mode, Scope, names, overlap};
use super::lease::Turn;
use super::statement::Running;
use crate::{Error, Result, Session};

const TIMEOUT: &str = "hql.lock.timeout";
const IDLE_TIMEOUT: &str = "hql.lock.idle.timeout";

/// How long a statement waits for another before it says so.
const QUIET_WAIT: Duration = Duration::from_secs(2);

/// A lock, held until it is dropped.
#[derive(Debug)]
pub(super) struct Lock {
    scopes: Vec<Scope>,
    hold: Hold,
}

#[derive(Debug)]
enum Hold {
    Queued(Filed),
    /// Keeps all commits out.
    NoCommits {
        _turn: Turn,
    },
}

impl Lock {
    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }

    /// Shows others that the query is waiting for its consumer.
    pub fn mark_idle(&self) {
        self.mark(State::Idle);
    }

    /// Shows others that the query is running.
    pub fn mark_busy(&self) {
        self.mark(State::Held);
    }

    fn mark(&self, state: State) {
        if let Hold::Queued(filed) = &self.hold {
            // The lock holds in either state.
            let _ = filed.mark(state);
        }
    }

    fn ticket(&self) -> Option<u64> {
        if let Hold::Queued(filed) = &self.hold { Some(filed.ticket) } else { None }
    }
}

impl Session {
    /// Waits for one lock on all of `scopes`, if there are any, and leaves them whole.
    pub(super) fn lock(&self, running: &Running, mode: Mode, scopes: Vec<Scope>) -> Result<Option<Lock>> {
        if scopes.is_empty() {
            return Ok(None);
        }
        match self.queue_for(running, mode, scopes) {
            Err(error) if mode == Mode::Read && cannot_write(&error) => self.hold_off_commits(),
            Ok(lock) if mode != Mode::Exclusive => self.recover(&lock.scopes).map(|()| Some(lock)),
            lock => lock.map(Some),
        }
    }

    /// The lock of a reader that can write nothing, not even a request.
    fn hold_off_commits(&self) -> Result<Option<Lock>> {
        let scopes = vec![Scope::WAREHOUSE];
        loop {
            let recovered = self.intents()?;
            self.recover(&scopes)?;
            let turn = match self.take_turn("commit", Sharing::Shared) {
                // Nothing was ever committed in this place.
                Err(error) if cannot_write(&error) => return Ok(None),
                turn => turn?,
            };
            if self.intents()?.iter().all(|intent| recovered.contains(intent)) {
                return Ok(Some(Lock { scopes, hold: Hold::NoCommits { _turn: turn } }));
            }
        }
    }

    /// Waits until no other statement is committing or recovering, and keeps it so.
    pub(super) fn lock_commits(&self) -> Result<Turn> {
        self.take_turn("commit", Sharing::Alone)
    }

    fn queue_for(&self, running: &Running, mode: Mode, scopes: Vec<Scope>) -> Result<Lock> {
        let board = self.board();
        let held: Vec<_> = running.reads.iter().filter_map(Lock::ticket).collect();

        let (mut turn, mut queue) = self.read_queue()?;
        let request = Request {
            ticket: queue.next_ticket(),
            mode,
            scopes: scopes.clone(),
            process: std::process::id(),
            machine: board.machine(),
            user: self.user().to_owned(),
            statement: running.text.clone(),
            since: super::now(),
        };
        let filed = request.file(&board)?;

        // The clock starts again whenever the queue moves: a long queue is no reason to fail.
        let mut clock: Option<(u64, Instant)> = None;
        loop {
            let blockers = queue.blockers(&request, &held);
            let (Some(first), Some(last)) = (blockers.first(), blockers.last()) else {
                filed.mark(State::Held)?;
                return Ok(Lock { scopes, hold: Hold::Queued(filed) });
            };
            drop(turn);
            clock.take_if(|(ticket, _)| *ticket != first.request.ticket);
            let (_, since) = clock.get_or_insert((first.request.ticket, Instant::now()));
            let longest_idle =
                blockers.iter().filter(|blocker| blocker.is_stalled()).max_by_key(|blocker| blocker.idle);
            self.check_wait(&request, longest_idle.unwrap_or(first), since.elapsed())?;
            self.poll(board.reread_period(), || board.is_over(LOCKS, &last.lease))?;
            (turn, queue) = self.read_queue()?;
        }
    }

    /// Says whom a statement is waiting for, and fails it once it has waited long enough.
    fn check_wait(&self, request: &Request, blocker: &Queued, waited: Duration) -> Result<()> {
        let (mut setting, mut limit) = (TIMEOUT, self.lock_timeout(TIMEOUT));
        let mut is_up = waited >= limit;
        if blocker.is_stalled() && !is_up {
            (setting, limit) = (IDLE_TIMEOUT, self.lock_timeout(IDLE_TIMEOUT));
            is_up = waited.min(blocker.idle) >= limit;
        }
        let (scopes, holder) = (names(&request.scopes), describe(blocker));
        if is_up {
            let help = format!("nothing was changed; try again, or wait longer with SET {setting}=1h");
            return Err(Error::LockTimeout { scopes, holder, waited: limit }.with_help(help));
        }
        if waited >= QUIET_WAIT {
            self.warn(format!("Waiting up to {limit:?} for a lock on {scopes}, behind {holder}"));
        }
        Ok(())
    }

    fn read_queue(&self) -> Result<(Turn, Queue)> {
        let turn = self.take_turn("queue", Sharing::Alone)?;
        Ok((turn, Queue::read(&self.board())?))
    }

    fn take_turn(&self, name: &'static str, sharing: Sharing) -> Result<Turn> {
        let (board, mut turn) = (self.board(), None);
        let mut attempt = || {
            turn = board.try_turn(name, sharing)?;
            Ok(turn.is_some())
        };
        let limit = self.lock_timeout(TIMEOUT).max(QUIET_WAIT);
        let holder = || format!("the process that has locked {}", board.turn_name(name));
        if !self.poll(QUIET_WAIT, &mut attempt)? {
            self.warn(format!("Waiting up to {limit:?} for {}", holder()));
            self.poll(limit - QUIET_WAIT, &mut attempt)?;
        }
        turn.ok_or_else(|| Error::LockTimeout {
            scopes: "the warehouse".into(),
            holder: holder(),
            waited: limit,
        })
    }

    /// Asks until the answer is yes or the time is up, less often as time passes. The system's own wait for
    /// a lock can be neither timed nor cancelled.
    fn poll(&self, limit: Duration, mut is_ready: impl FnMut() -> Result<bool>) -> Result<bool> {
        let (start, board) = (Instant::now(), self.board());
        while !is_ready()? {
            self.cancellation().check()?;
            if start.elapsed() >= limit {
                return Ok(false);
            }
            std::thread::sleep(board.pause_after(start.elapsed()));
        }
        Ok(true)
    }

    fn lock_timeout(&self, setting: &str) -> Duration {
        self.settings().duration(setting).unwrap_or_default()
    }
}

fn describe(blocker: &Queued) -> String {
    let Request { process, machine, user, statement, .. } = &blocker.request;
    let machine = machine.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
    let stalled = if blocker.is_stalled() { ", whose output is not being read" } else { "" };
    format!("process {process}{machine} of {user}, running \"{statement}\"{stalled}")
}

fn cannot_write(error: &Error) -> bool {
    use ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    match error.kind() {
        Error::Io { source, .. } => {
            matches!(source.kind(), PermissionDenied | ReadOnlyFilesystem | StorageFull | QuotaExceeded)
        }
        Error::Catalog(error) => matches!(**error, hql_catalog::Error::Denied { .. }),
        _ => false,
    }
}
