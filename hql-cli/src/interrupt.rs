//! Ctrl-C: the first cancels the running statement, and a second, or one between statements, ends the program.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use hql_exec::{Cancellation, Error, Result};

/// What a shell reports of a program that SIGINT ended.
pub const EXIT_CODE: u8 = 130;

static IS_RUNNING: AtomicBool = AtomicBool::new(false);
static IS_PRESSED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C cancel the session's statements.
pub fn install(cancellation: Cancellation) -> Result<()> {
    let handler = move || {
        if IS_PRESSED.swap(true, SeqCst) || !IS_RUNNING.load(SeqCst) {
            std::process::exit(EXIT_CODE.into());
        }
        cancellation.cancel();
    };
    ctrlc::set_handler(handler).map_err(|error| Error::execution(format!("cannot handle Ctrl-C: {error}")))
}

/// Notes that a statement starts. If the one before ended in spite of Ctrl-C, this one is cancelled.
pub fn statement_starts(cancellation: &Cancellation) {
    IS_RUNNING.store(true, SeqCst);
    if IS_PRESSED.load(SeqCst) {
        cancellation.cancel();
    }
}

pub fn statement_ends() {
    IS_RUNNING.store(false, SeqCst);
}

/// Forgets a Ctrl-C that has had its effect.
pub fn clear() {
    IS_PRESSED.store(false, SeqCst);
}
