//! `hql check`: its output, its exit code, and that it leaves no trace.

use std::collections::BTreeMap;
use std::fs;

use hql_storage::{Location, Store};
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, repository};

/// Every file and folder, with its bytes. SQLite's readers keep notes in the `-shm` file.
fn contents(sandbox: &Sandbox) -> BTreeMap<Location, Option<Vec<u8>>> {
    let entries = Store::default().walk(&Location::local(sandbox.path("")).unwrap()).unwrap();
    let kept = entries.into_iter().filter(|entry| !entry.location.name().ends_with("-shm"));
    kept.map(|entry| (entry.location.clone(), fs::read(entry.location.as_str()).ok())).collect()
}

#[test]
fn a_script_is_bound_against_the_warehouse_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "job.hql",
        "alter table t partition (p = 1) rename to partition (p = 2);
         insert overwrite table t partition (p = 2) select transform (n) using 'touch ran' as n int from t where p = 2;
         create external table e (n int) location 'elsewhere';
         export table t to 'exported';
         alter index i on t rebuild;
         dfs -rm -r warehouse/t;
         !touch ran;
         drop table old purge;
         alter table t rename to old;
         truncate table old;",
    );
    let run = sandbox.run(&["check", "job.hql"]);
    assert!(run.code == Some(1) && run.out.starts_with("job.hql:1:13: error: "), "{run:#?}");
    assert!(!sandbox.path("warehouse").exists());

    sandbox.sql(
        "create table t (n int) partitioned by (p int); insert into t values (1, 1); create table old as select 1;
         create index i on table t (n) as 'COMPACT' with deferred rebuild",
    );
    let before = contents(&sandbox);
    assert_eq!(sandbox.run(&["check", "job.hql"]).rows(), "10 statements: 0 errors, 0 warnings\n");
    assert_eq!(contents(&sandbox), before);
}

#[test]
fn json_has_errors_warnings_and_lineage() {
    let sandbox = Sandbox::new();
    sandbox.sql("create database d; create table d.a (id bigint); create table d.b (id int)");
    sandbox.write("inner.hql", "\n  select di from a;");
    sandbox.write("job.hql", "source inner.hql;\ninsert into ${target} select id from a;");
    let run = sandbox.run(&["--database", "d", "check", "--json", "--hivevar", "target=b", "job.hql"]);
    let found: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(run.code, Some(1));
    let error = &found["errors"][0];
    assert_eq!(
        json!([error["file"], error["line"], error["column"], error["help"]]),
        json!(["inner.hql", 2, 10, "did you mean id?"])
    );
    assert_eq!(
        json!([found["warnings"][0]["kind"], found["warnings"][0]["column"]]),
        json!(["lossy-cast", 30])
    );
    let columns = json!([{ "name": "id", "sources": ["d.a.id"] }]);
    let flow = json!({ "file": "job.hql", "line": 2, "column": 1, "target": "d.b", "sources": ["d.a"], "columns": columns });
    assert_eq!(found["lineage"], json!([flow]));
}

#[test]
fn a_script_that_sources_itself_ends() {
    let sandbox = Sandbox::new();
    sandbox.write("job.hql", "source job.hql; source job.hql;");
    assert!(sandbox.run(&["check", "job.hql"]).out.contains("more than 64 deep"));
}

/// Each `$ hql …` in the manual's page is run at the top of the repository, and must print the lines under it.
#[test]
fn the_manual_shows_what_is_printed() {
    let page = fs::read_to_string(repository().join("docs/check.md")).unwrap();
    let examples = Vec::from_iter(page.split("\n$ hql ").skip(1));
    assert!(examples.len() > 1);
    for example in examples {
        let (command, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
        let run =
            Run::of(Sandbox::new().command(&Vec::from_iter(command.split(' '))).current_dir(repository()));
        assert!(run.out.contains(shown), "{command}\n{}", run.out);
    }
}
