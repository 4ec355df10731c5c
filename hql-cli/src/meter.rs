//! The progress bar of a long statement, on standard error.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hql_exec::Progress;
use indicatif::{ProgressBar, ProgressStyle};

/// A statement quicker than this shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(100);

const READING: &str = "[{bar:30}] {percent:>3}%  {bytes} of {total_bytes}  {elapsed}{msg}";
const WORKING: &str = "{spinner} {elapsed}{msg}";

/// Shows progress until it is dropped, and leaves no trace.
pub struct Meter(Option<(Sender<()>, JoinHandle<()>)>);

impl Meter {
    pub fn start(progress: Progress) -> Self {
        let (stop, stopped) = mpsc::channel();
        let draw = move || {
            let lasts = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if !lasts(DELAY) {
                return;
            }
            let bar = ProgressBar::no_length().with_elapsed(DELAY);
            while lasts(FRAME) {
                let (done, total) = (progress.done(), progress.total());
                if let Ok(style) = ProgressStyle::with_template(if done < total { READING } else { WORKING })
                {
                    bar.set_style(style.progress_chars("=> "));
                }
                if let Some((stage, stages)) = progress.stage() {
                    bar.set_message(format!("  stage {stage} of {stages}"));
                }
                bar.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
            }
            bar.finish_and_clear();
        };
        Self(thread::Builder::new().spawn(draw).ok().map(|thread| (stop, thread)))
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
