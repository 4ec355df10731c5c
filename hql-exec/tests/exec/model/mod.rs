//! Runs random DDL and DML against a model of lists in memory. Each statement's success or failure, and
//! the partitions and rows of the tables that it names, must be the model's. So must those of all tables
//! whenever the warehouse is opened anew.

mod steps;

use std::collections::BTreeMap;

use hql_exec::{Options, Session};
use tempfile::TempDir;

use steps::Model;

const STEPS: usize = 120;

type Row = Vec<Option<i32>>;

/// A table of `INT` columns. One without partitions keeps its rows under the key 0.
#[derive(Clone, Debug, PartialEq)]
struct Table {
    columns: Vec<String>,
    partitioned: bool,
    transactional: bool,
    partitions: BTreeMap<i32, Vec<Row>>,
}

impl Table {
    /// What `SELECT *` gives.
    fn rows(&self) -> Vec<Row> {
        let with_key =
            |key: i32, row: &Row| row.iter().copied().chain(self.partitioned.then_some(Some(key))).collect();
        self.partitions
            .iter()
            .flat_map(|(key, rows)| rows.iter().map(move |row| with_key(*key, row)))
            .collect()
    }
}

fn spelt(row: &Row) -> String {
    let values: Vec<_> =
        row.iter().map(|value| value.map_or("NULL".into(), |value| value.to_string())).collect();
    values.join(", ")
}

fn assert_gives(session: &mut Session, sql: &str, expected: impl Iterator<Item = String>, history: &str) {
    let rows = session.execute(sql).and_then(|output| output.into_rows()?.to_strings());
    let rows = rows.unwrap_or_else(|error| panic!("{history}{sql};\n{error}"));
    let mut actual: Vec<_> = rows.iter().map(|row| row.join(", ")).collect();
    let mut expected: Vec<_> = expected.collect();
    actual.sort();
    expected.sort();
    assert_eq!(actual, expected, "\n{history}{sql};");
}

fn assert_lists(session: &mut Session, tables: &BTreeMap<String, Table>, history: &str) {
    for database in ["default", "other"] {
        let names = tables.keys().filter_map(|name| Some(name.strip_prefix(database)?[1..].to_owned()));
        assert_gives(session, &format!("show tables in {database}"), names, history);
    }
}

fn assert_holds(session: &mut Session, name: &str, table: &Table, history: &str) {
    assert_gives(session, &format!("select * from {name}"), table.rows().iter().map(spelt), history);
    if table.partitioned {
        let names = table.partitions.keys().map(|key| format!("p={key}"));
        assert_gives(session, &format!("show partitions {name}"), names, history);
    }
}

fn run(seed: u64, options: &Options) {
    let mut session = Session::with_options(options.clone()).unwrap();
    let mut history = format!("-- seed {seed}\ncreate database other;\n");
    session.execute("create database other").unwrap();
    let mut model = Model::new(seed);
    for number in 0..STEPS {
        let step = model.step();
        history += &format!("{};\n", step.sql);
        let outcome = session.execute(&step.sql);
        assert_eq!(outcome.is_ok(), step.succeeds, "\n{history}{outcome:?}");
        drop(outcome);
        let reopens = number % 20 == 19;
        if reopens {
            session = Session::with_options(options.clone()).unwrap();
        }
        assert_lists(&mut session, &model.tables, &history);
        for (name, table) in model.tables.iter().filter(|(name, _)| reopens || step.sql.contains(*name)) {
            assert_holds(&mut session, name, table, &history);
        }
    }
}

/// `HQL_MODEL_SEEDS=500` runs more of them.
#[test]
fn random_statements_agree_with_the_model() {
    let seeds = std::env::var("HQL_MODEL_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let warehouse = TempDir::new().unwrap();
        run(seed, &Options::new(warehouse.path()).unwrap());
    }
}

#[test]
fn they_agree_on_s3_and_postgresql_too() {
    run(1000, &crate::shared::options());
}
