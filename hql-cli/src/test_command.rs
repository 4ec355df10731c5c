//! `hql test`: runs test scripts on every core, and reports each as it ends.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use hql_exec::{Error, Options, Result, testing};

pub fn run(paths: &[PathBuf], options: &Options, silent: bool) -> Result<ExitCode> {
    let began = Instant::now();
    let scripts = paths.iter().map(|path| find(path)).collect::<Result<Vec<_>>>()?.concat();
    let (next, passed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let Some(script) = scripts.get(next.fetch_add(1, Relaxed)) {
            match testing::run_file(script, options) {
                Ok(report) if report.passed() => {
                    passed.fetch_add(1, Relaxed);
                    if !silent {
                        print(&format!("ok      {}\n", script.display()));
                    }
                }
                Ok(report) => print(&format!("FAILED  {}\n{report}", script.display())),
                Err(error) => print(&format!("FAILED  {}\n{error}\n\n", script.display())),
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(scripts.len()) {
            // With fewer threads the scripts only take longer.
            let _ = thread::Builder::new().stack_size(crate::STACK).spawn_scoped(scope, work);
        }
        work();
    });
    let passed = passed.into_inner();
    let failed = scripts.len() - passed;
    print(&format!("{passed} passed, {failed} failed in {:.2} seconds\n", began.elapsed().as_secs_f64()));
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn find(path: &Path) -> Result<Vec<PathBuf>> {
    let scripts = testing::find(path)?;
    if scripts.is_empty() {
        return Err(Error::execution(format!("There is no *.test.hql file in {}", path.display())));
    }
    Ok(scripts)
}

/// If the reader has gone, the exit code still tells the result.
fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}
