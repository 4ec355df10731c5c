//! Many processes on one warehouse, and a disk that fills up.

use std::io::Read;
use std::process::{Child, Command, Stdio};

use crate::sandbox::{Run, Sandbox};

const WRITERS: usize = 16;
const ROUNDS: usize = 3;

/// Runs `statement` in many processes at once. Gives what `query` printed meanwhile, and afterwards.
fn crowd(sandbox: &Sandbox, setup: &str, statement: &str, query: &str) -> Vec<String> {
    sandbox.sql(setup);
    let script = format!("{statement};").repeat(ROUNDS);
    let start = |_| sandbox.command(&["-S", "-e", &script]).stderr(Stdio::piped()).spawn().unwrap();
    let mut writers: Vec<Child> = (0..WRITERS).map(start).collect();

    let mut seen = Vec::new();
    let mut is_over = false;
    while !is_over {
        is_over = writers.iter_mut().all(|writer| writer.try_wait().unwrap().is_some());
        let reader = sandbox.run(&["-S", "-e", &format!("{query};").repeat(5)]);
        assert_eq!(reader.code, Some(0), "{reader:?}");
        seen.extend(reader.out.lines().map(str::to_owned));
    }
    for writer in writers {
        let output = writer.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    seen
}

/// Each line must give one version for all three partitions, never an earlier one, and at last the total.
fn assert_whole_versions(seen: &[String]) {
    let versions = seen.iter().map(|line| {
        let version: usize = line.split('\t').next().unwrap().parse().unwrap();
        assert_eq!(*line, format!("{version}\t{version}\t3"));
        version
    });
    let versions: Vec<_> = versions.collect();
    assert!(versions.is_sorted(), "{versions:?}");
    assert_eq!(versions.last(), Some(&(WRITERS * ROUNDS)));
}

const TABLE: &str = "create table t (n int) partitioned by (p int) tblproperties ('transactional'='true');
    insert into t values (0, 1), (0, 2), (0, 3)";
const VERSIONS: &str = "select min(n), max(n), count(*) from (select sum(n) as n from t group by p) s";

#[test]
fn every_append_counts() {
    for sandbox in [Sandbox::new(), Sandbox::shared()] {
        assert_whole_versions(&crowd(
            &sandbox,
            TABLE,
            "insert into t values (1, 1), (1, 2), (1, 3)",
            VERSIONS,
        ));
    }
}

#[test]
fn every_update_counts() {
    for sandbox in [Sandbox::new(), Sandbox::shared()] {
        assert_whole_versions(&crowd(&sandbox, TABLE, "update t set n = n + 1", VERSIONS));
    }
}

#[test]
fn a_reader_that_nobody_reads_is_named_and_its_lock_dies_with_it() {
    [Sandbox::new(), Sandbox::shared()].iter().for_each(kill_a_stalled_reader);
}

fn kill_a_stalled_reader(sandbox: &Sandbox) {
    sandbox.write("lines", "a line that is long enough to fill a pipe soon\n".repeat(100_000));
    sandbox.sql("create table t (s string); load data inpath 'lines' into table t");
    let mut reader =
        sandbox.command(&["-S", "-e", "select * from t"]).stdout(Stdio::piped()).spawn().unwrap();
    reader.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

    assert!(sandbox.sql("show locks t").contains(&format!("\t{}\t", reader.id())));
    sandbox.refuses("set hql.lock.timeout=100ms; drop table t", &format!("behind process {}", reader.id()));
    reader.kill().unwrap();
    reader.wait().unwrap();
    assert_eq!(sandbox.sql("set hql.lock.timeout=1s; drop table t; show locks"), "");
}

#[test]
fn a_write_that_runs_out_of_room_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("large", "0123456789abcde\n".repeat(200_000));
    sandbox.sql("create table t as select 'old' as s; create table source (s string)");
    sandbox.sql("load data local inpath 'large' into table source");
    let before = sandbox.files("warehouse");

    for statement in [
        "insert overwrite table t select * from source",
        "create table u as select * from source",
        "load data local inpath 'large' overwrite into table t",
    ] {
        // A limit on the size of files fails writes as a full disk does, and needs no privilege.
        let hql = sandbox.command(&["-S", "-e", statement]);
        let mut limited = Command::new("sh");
        limited
            .args(["-c", "trap '' XFSZ; ulimit -f 1000; exec \"$@\"", "sh"])
            .arg(hql.get_program())
            .args(hql.get_args());
        limited
            .current_dir(sandbox.path(""))
            .env_clear()
            .envs(hql.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Run::of(&mut limited).failed_with("File too large");

        assert_eq!(sandbox.files("warehouse"), before);
        assert_eq!(sandbox.files("warehouse/.hql/staging"), [""; 0]);
        assert_eq!(sandbox.sql("select * from t; show tables"), "old\nsource\nt\n");
    }
}
