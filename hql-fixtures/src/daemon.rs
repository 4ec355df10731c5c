//! Starts a server that ends when this process does, however that ends.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// Runs its arguments until its input closes. Then it stops them, and removes the folder that it runs in.
const KEEPER: &str = r#"trap '' INT; "$@" & server=$!; read _; kill -$0 $server; wait; rm -rf "$PWD""#;

/// A folder for a server's files: in memory, where there is room, since no test outlives a power cut.
pub fn folder() -> PathBuf {
    let is_roomy = rustix::fs::statvfs("/dev/shm").is_ok_and(|room| room.f_bavail * room.f_frsize > 4 << 30);
    if is_roomy { tempfile::tempdir_in("/dev/shm") } else { tempfile::tempdir() }.unwrap().keep()
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A command that takes the server's program and arguments, and stops it with `signal`.
pub fn command(folder: &Path, signal: &str) -> Command {
    let log = File::create(folder.join("log")).unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", KEEPER, signal]).current_dir(folder);
    command.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log);
    command
}

pub fn start(command: &mut Command, is_ready: impl Fn() -> bool) {
    // Its input stays open for as long as this process lives.
    std::mem::forget(command.spawn().unwrap());
    for _ in 0..1200 {
        if is_ready() {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!(
        "{command:?} did not start: {:?}",
        fs::read_to_string(command.get_current_dir().unwrap().join("log"))
    );
}
