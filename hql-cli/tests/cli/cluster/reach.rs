//! Who may join a cluster, and which files its workers can reach.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use hql_fixtures::s3::{self, SECRET_KEY};

use super::{Cluster, Node, ROWS, files_below, with_tables};
use crate::sandbox::{Run, Sandbox};
use crate::serve::Served;

#[test]
fn one_users_processes_need_no_key_on_one_machine() {
    let (home, sandbox) = (Sandbox::new(), Sandbox::new());
    let scheduler =
        Node::start(home.command(&["cluster", "scheduler", "--port", "0"]), home.path("scheduler"));
    let address = scheduler.says("Scheduler: ");
    assert!(address.starts_with("127.0.0.1:"));
    let scratch = format!("hive.exec.scratchdir={}", home.path("scratch").display());
    let worker = home.command(&["cluster", "worker", "--scheduler", &address, "--hiveconf", &scratch]);
    let worker = Node::start(worker, home.path("worker"));
    worker.says("Worker at 127.0.0.1:");
    assert_eq!(sandbox.run(&["-S", "--cluster", &address, "-e", "select 1"]).rows(), "1\n");

    worker.signal("TERM");
    assert_eq!(worker.end().0, Some(0));
    assert!(files_below(&home.path("scratch")).is_empty());
    scheduler.signal("INT");
    assert_eq!(scheduler.end().0, Some(0));
}

#[test]
fn a_peer_with_another_key_is_turned_away() {
    let (cluster, stranger) = (Cluster::start(&[1]), Sandbox::new());
    stranger.run(&["cluster", "key", "key"]).rows();
    let select =
        || stranger.run(&["-S", "--cluster", &cluster.address, "--cluster-key", "key", "-e", "select 1"]);
    select().failed_with("needs the same --cluster-key");

    // This one trusts the cluster's certificate, which any caller is shown, but has not its private key.
    let certificate =
        cluster.home.read("key").split_inclusive("END CERTIFICATE-----\n").next().unwrap().to_owned();
    stranger.write("key", stranger.read("key") + &certificate);
    select().failed_with("Cannot reach the scheduler");
    let worker =
        stranger.command(&["cluster", "worker", "--scheduler", &cluster.address, "--cluster-key", "key"]);
    Node::start(worker, stranger.path("worker")).says("Cannot reach the scheduler");
    assert_eq!(cluster.scheduler.said().matches("has joined").count(), 1);
}

#[test]
fn unsafe_and_mistaken_flags_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run(&["cluster", "scheduler", "--bind", "0.0.0.0"]).failed_with("needs a key of its own");
    sandbox.run(&["--cluster", "no port", "-e", "select 1"]).failed_with("write HOST:PORT");
    sandbox.run(&["cluster", "key", "key"]).rows();
    sandbox.run(&["cluster", "key", "key"]).failed_with("exists");
    let scheduler = || sandbox.run(&["cluster", "scheduler", "--port", "0", "--cluster-key", "key"]);
    sandbox.write("key", "no key");
    scheduler().failed_with("is not a cluster's key");
    fs::set_permissions(sandbox.path("key"), Permissions::from_mode(0o644)).unwrap();
    scheduler().failed_with("Every user can open");
}

/// `/proc/self/cwd` is another folder for each process, as a path is that is not on a shared mount.
#[cfg(target_os = "linux")]
#[test]
fn a_table_that_workers_cannot_reach_is_an_error() {
    let (cluster, sandbox) = (Cluster::start(&[1]), with_tables());
    sandbox.sql("create external table t (id int) location '/proc/self/cwd/shops'");
    cluster.run(&sandbox, "select count(*) from t").failed_with("cannot reach the table default.t");
    cluster.home.write("shops/0", "1\n");
    cluster.run(&sandbox, "select count(*) from t").failed_with("it finds 2 of");

    let mut write = cluster.statements(&sandbox, "create table u as select 1 as n");
    Run::of(write.env("HQL_WAREHOUSE", "/proc/self/cwd/own"))
        .failed_with("cannot reach the storage to write to");
    assert_eq!(cluster.home.files(".").len(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn the_sessions_own_files_need_not_be_shared() {
    let (cluster, sandbox) = (Cluster::start(&[1, 1]), with_tables());
    sandbox.write("bin/shout", "#!/bin/sh\ntr a-z A-Z\n");
    sandbox.write("more", "7\x01x\n");
    let rows = cluster.run(
        &sandbox,
        "set hive.exec.scratchdir=/proc/self/cwd/scratch;
         create temporary table t as select * from sales;
         select count(*) from t;
         insert overwrite local directory '/proc/self/cwd/out' select max(id) from t;
         create table p (n int) partitioned by (s string); load data local inpath '/proc/self/cwd/more' into table p;
         add file /proc/self/cwd/bin/shout; select transform(s) using 'shout' as loud from p",
    );
    assert_eq!(rows.rows(), format!("{ROWS}\nX\n"));
    assert_eq!(sandbox.read("out/000000_0"), format!("{}\n", ROWS - 1));
}

#[test]
fn workers_reach_s3_with_their_own_credentials_under_a_catalog_in_postgresql() {
    let (sandbox, home) = (Sandbox::shared(), Sandbox::new());
    home.configure(s3::settings());
    let cluster = Cluster::in_home(home, &[1, 1]);
    let statements = "create table t partitioned by (p) stored as parquet as
             select pos, pos % 8 as p from (select posexplode(split(space(999), ' '))) s;
         set hql.cluster.task.size=0; create table u as select p, sum(pos) total from t group by p;
         select count(*), sum(total) from u";
    assert_eq!(cluster.run(&sandbox, statements).rows(), "8\t499500\n");

    // The session's credentials are right, and are not lent to workers whose own are wrong.
    let home = Sandbox::new();
    home.configure(s3::settings().map(|(name, value)| (name, value.replace(SECRET_KEY, "wrong"))));
    let cluster = Cluster::in_home(home, &[1]);
    cluster.run(&sandbox, "select sum(total) from u").failed_with("cannot reach the table default.u");
    cluster.run(&sandbox, "insert into u values (9, 9)").failed_with("cannot reach the storage to write to");
}

#[test]
fn a_server_sends_its_clients_statements_there() {
    let (cluster, sandbox) = (Cluster::start(&[1]), Sandbox::new());
    let key = cluster.home.path("key");
    let flags = ["--cluster", &cluster.address, "--cluster-key", key.to_str().unwrap()];
    Served::start(&sandbox, &flags).passes(&sandbox, "statements_run_on_the_cluster");
}
