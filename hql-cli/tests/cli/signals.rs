//! A closed pipe, and Ctrl-C.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::sandbox::Sandbox;

/// More rows than could be read in a day.
const ENDLESS: &str = "from t a, t b, t c, t d";

/// Starts statements, and waits for their first line.
fn start(sandbox: &Sandbox, statements: &str) -> Child {
    sandbox.sql("create table if not exists t as select posexplode(split(space(2999), ' '))");
    let mut command = sandbox.command(&["-S", "--hiveconf", "hive.cli.errors.ignore=true", "-e", statements]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn a_closed_pipe_ends_quietly_and_the_code_tells_whether_work_was_left() {
    let sandbox = Sandbox::new();
    for (rest, code) in [("", 0), ("create table later (a int)", 141)] {
        let mut child = start(&sandbox, &format!("select a.pos {ENDLESS}; {rest}"));
        child.stdout.take();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), Vec::new()));
    }
    assert_eq!(sandbox.sql("show tables"), "t\n");
}

#[test]
fn an_interrupt_ends_the_script_and_changes_nothing() {
    let sandbox = Sandbox::new();
    let sum = "sum(a.pos * b.pos % (c.pos + d.pos))";
    let child = start(
        &sandbox,
        &format!("select 1; create table u as select {sum} as s {ENDLESS}; create table later (a int)"),
    );
    assert!(
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success()
    );
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert_eq!(sandbox.sql("show tables"), "t\n");
    assert_eq!(sandbox.files("warehouse"), ["t/000000_0"]);
}
