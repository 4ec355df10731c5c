//! `hql test` must fail whatever differs, since every test script relies on it.

use crate::sandbox::{Run, Sandbox};

const TWO_ROWS: &str = "select explode(array(1, 2)) as n";

fn judge(script: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("a.test.hql", script);
    sandbox.run(&["test", "a.test.hql"])
}

#[test]
fn these_pass() {
    for script in [
        "select 1, 'a';\n--> 1\ta",
        "select 1; --> 1",
        "select 1\n--> 1",
        "select '';\n-->",
        "select 'a\\nb';\n--> a\n--> b",
        &format!("{TWO_ROWS};\n--> 2\n-- a remark\n--> 1"),
        "select * from nowhere;\n--> FAILED: Table not found\nselect 1;\n--> 1",
        "select length('${x}');\n--> 4\n--> Warning: not defined",
        "select '${tmp}/a';\n--> ${tmp}/a",
    ] {
        let run = judge(script);
        assert_eq!(run.code, Some(0), "{script}\n{run:#?}");
    }
}

#[test]
fn these_fail_and_show_the_difference() {
    for (script, difference) in [
        ("select 1;\n--> 2", "a.test.hql:1:1\n  select 1\n- 2\n+ 1\n"),
        ("select 1;", "+ 1\n"),
        ("select 1;\n--> 1\n--> 1", "- 1\n"),
        ("select ' a';\n--> a", "- a\n+  a\n"),
        (&format!("{TWO_ROWS} order by n;\n--> 2\n--> 1"), "another order"),
        ("select 1 where false;\n--> FAILED:", "- FAILED:\n"),
        ("select nothing;", "+ FAILED: SemanticException"),
        ("select nothing;\n--> FAILED: Table not found", "- FAILED: Table not found\n"),
        ("select length('${x}');\n--> 4", "+ Warning: "),
        ("select 1;\n--> 1\n--> Warning: anything", "- Warning: anything\n"),
    ] {
        let run = judge(script);
        assert!(run.code == Some(1) && run.out.contains(difference), "{script}\n{run:#?}");
    }
}

#[test]
fn each_script_has_its_own_warehouse_and_folder() {
    let sandbox = Sandbox::new();
    for name in ["a", "deep/b"] {
        sandbox.write(
            &format!("tests/{name}/job.hql"),
            format!("create table t as select '{name}' as a, ${{n}} as n;"),
        );
        sandbox.write(
            &format!("tests/{name}/job.test.hql"),
            format!("source ${{dir}}/job.hql;\nselect * from t;\n--> {name}\t5"),
        );
    }
    let printed = sandbox.run(&["test", "tests", "--hivevar", "n=5"]).rows();
    assert!(printed.contains("2 passed, 0 failed"), "{printed}");
    assert!(!sandbox.path("warehouse").exists());
}

#[test]
fn finding_no_test_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.run(&["test"]).failed_with("no *.test.hql");
    sandbox.run(&["test", "missing"]).failed_with("missing");
}
