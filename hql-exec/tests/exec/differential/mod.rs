//! Runs the same queries here and in SQLite.

mod generate;

use hql_exec::{Output, Session};
use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;

use generate::{Generator, TABLES};

type Rows = Vec<Vec<String>>;

struct Both {
    hql: Session,
    sqlite: Connection,
    _warehouse: TempDir,
}

impl Both {
    fn new() -> Self {
        let warehouse = TempDir::new().unwrap();
        let hql = Session::open(warehouse.path()).unwrap();
        Self { hql, sqlite: Connection::open_in_memory().unwrap(), _warehouse: warehouse }
    }

    fn execute(&mut self, sql: &str) {
        self.hql.execute(sql).unwrap_or_else(|error| panic!("{sql}\n{error}"));
        self.sqlite.execute(sql, []).unwrap();
    }

    #[track_caller]
    fn compare(&mut self, sql: &str) -> Rows {
        self.compare_with(sql, sql)
    }

    #[track_caller]
    fn compare_with(&mut self, sql: &str, in_sqlite: &str) -> Rows {
        let rows = self.hql.execute(sql).and_then(|output| match output {
            Output::Rows(rows) => rows.to_strings(),
            _ => unreachable!("a query has rows"),
        });
        let mut ours = rows.unwrap_or_else(|error| panic!("{sql}\n{error}"));
        let mut theirs = self.ask_sqlite(in_sqlite).unwrap_or_else(|error| panic!("{sql}\nSQLite: {error}"));
        ours.sort();
        theirs.sort();
        assert_eq!(ours, theirs, "{sql}");
        ours
    }

    fn ask_sqlite(&self, sql: &str) -> rusqlite::Result<Rows> {
        let mut statement = self.sqlite.prepare(sql)?;
        let width = statement.column_count();
        let text = |value| match value {
            Value::Integer(number) => number.to_string(),
            Value::Text(text) => text,
            _ => "NULL".into(),
        };
        statement.query_map([], |row| (0..width).map(|column| row.get(column).map(text)).collect())?.collect()
    }
}

/// `HQL_DIFFERENTIAL_SEEDS=5000` runs more of them.
#[test]
fn random_queries_agree_with_sqlite() {
    let seeds = std::env::var("HQL_DIFFERENTIAL_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    let mut with_rows = 0;
    for seed in 0..seeds {
        let (mut both, mut generator) = (Both::new(), Generator::new(seed));
        for (table, rows) in TABLES.into_iter().zip([0, 3, 6, 9]) {
            both.execute(&format!("create table {table} (a bigint, b bigint, c int, s varchar(30))"));
            let rows: Vec<_> = (0..rows).map(|_| generator.row()).collect();
            if !rows.is_empty() {
                both.execute(&format!("insert into {table} values {}", rows.join(", ")));
            }
        }
        with_rows +=
            (0..50).filter(|query| !both.compare(&generator.query(1 + query % 2)).is_empty()).count();
    }
    assert!(with_rows as u64 > seeds * 20, "only {with_rows} queries had rows");
}

/// Tables large enough to be scanned in parallel, with keys that are dense, sparse and text.
fn with_large_tables() -> Both {
    let mut both = Both::new();
    both.execute("create table digits (d bigint)");
    both.execute("insert into digits values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
    let numbers = "select a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d as n from digits a, digits b, digits c, digits e, digits f";
    for (table, key, rows) in [("l", "n % 50000", 70_000), ("r", "n * 3 % 90000", 60_000)] {
        both.execute(&format!(
            "create table {table} (n bigint, dense bigint, sparse bigint, label varchar(40))"
        ));
        let key = format!("case when n % 97 > 0 then {key} end");
        both.execute(&format!(
            "insert into {table} select n, {key}, {key} * 1000003, 'a rather long label ' || {key} from ({numbers}) t where n < {rows}"
        ));
    }
    both
}

#[test]
fn large_joins_agree_with_sqlite_in_memory_and_spilled() {
    let mut both = with_large_tables();
    both.sqlite
        .execute_batch(
            "create index i1 on r (dense); create index i2 on r (sparse); create index i3 on r (label)",
        )
        .unwrap();
    for memory in ["1g", "6m"] {
        both.hql.set("hql.memory.limit", memory).unwrap();
        for (key, kind) in [("dense", "inner"), ("sparse", "left"), ("label", "full"), ("dense", "right")] {
            both.compare(&format!(
                "select count(*), sum(l.n), sum(r.n), count(l.label), max(r.label) from l {kind} join r on l.{key} = r.{key} and l.n <> r.n + 3"
            ));
        }
        for (test, key) in [("exists", "sparse"), ("not exists", "label")] {
            both.compare(&format!("select count(*), sum(n), max(label) from l where n < 50000 and {test} (select 1 from r where r.{key} = l.{key})"));
        }
    }
}

/// Keys that start out close together and then are not, and keys that outgrow their share of a number.
#[test]
fn large_groupings_agree_with_sqlite_in_memory_and_spilled() {
    let mut both = with_large_tables();
    let keys = [
        "dense",
        "case when n > 60000 then sparse else dense end",
        "case when n > 60000 then -dense else dense end",
        "n % 7, dense",
        "n, label",
        "'a rather long label ' || (n - n % 5), n - n % 10",
        "case when n > 60000 then label else substr(label, 21) end",
    ];
    for memory in ["1g", "6m"] {
        both.hql.set("hql.memory.limit", memory).unwrap();
        for key in keys {
            both.compare(&format!(
                "select copies, count(*), sum(total), max(least) from
                 (select count(*) copies, sum(n) total, min(n) least from l group by {key}) t group by copies"
            ));
        }
        let counts = "count(distinct dense), count(distinct label), sum(n), sum(distinct dense)";
        both.compare(&format!("select {counts} from l"));
        both.compare(&format!("select dense % 3, {counts} from l group by dense % 3"));
        for rows in ["l", "l where dense < 0"] {
            let sets =
                format!("select n % 3 a, label, sum(n) total from {rows} group by rollup (n % 3, label)");
            let unions = format!(
                "select n % 3 a, label, sum(n) total from {rows} group by 1, 2
                 union all select n % 3, null, sum(n) from {rows} group by 1 union all select null, null, sum(n) from {rows}"
            );
            let summary =
                |groups| format!("select a, count(*), count(label), sum(total) from ({groups}) t group by a");
            both.compare_with(&summary(sets), &summary(unions));
        }
    }
}

/// Keys that twelve bytes decide, keys that they do not, and keys that agree for a long way.
#[test]
fn large_sorts_agree_with_sqlite_in_memory_and_spilled() {
    let mut both = with_large_tables();
    let long = format!("'{}' || label nulls last, n", "x".repeat(70));
    for memory in ["1g", "24m"] {
        both.hql.set("hql.memory.limit", memory).unwrap();
        for order in
            ["dense desc nulls last, n", "n % 3, sparse % 999983 nulls first, label nulls last, -n", &long]
        {
            both.compare(&format!(
                "select sum(place * n % 1009) from (select n, row_number() over (order by {order}) place from l) t"
            ));
        }
    }
}
