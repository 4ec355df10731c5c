//! Chooses a random statement, and does to the model what the statement should do to the warehouse.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::{Row, Table, spelt};

const NAMES: [&str; 4] = ["default.a", "default.b", "other.a", "other.c"];

pub struct Step {
    pub sql: String,
    pub succeeds: bool,
}

pub struct Model {
    pub tables: BTreeMap<String, Table>,
    /// The table that was last dropped under each name, while `UNDROP` should bring it back.
    dropped: BTreeMap<String, Table>,
    random: StdRng,
}

fn succeeds(sql: String) -> Option<Step> {
    Some(Step { sql, succeeds: true })
}

fn fails(sql: String) -> Option<Step> {
    Some(Step { sql, succeeds: false })
}

impl Model {
    pub fn new(seed: u64) -> Self {
        Self { tables: BTreeMap::new(), dropped: BTreeMap::new(), random: StdRng::seed_from_u64(seed) }
    }

    pub fn step(&mut self) -> Step {
        loop {
            let name = self.any_name();
            let step = match (self.tables.get(&name).cloned(), self.random.random_range(0..24)) {
                (None, 0..6) => self.undrop(name),
                (None, 6..12) => self.create_from_another(name),
                (None, _) | (_, 0) => self.create(name),
                (Some(_), 1) => self.drop(name),
                (Some(_), 2) => self.rename(name),
                (Some(mut table), choice) => {
                    let step = match choice {
                        3..9 => self.insert_values(&name, &mut table),
                        9..11 => self.insert_from_another(&name, &mut table),
                        11 => self.insert_that_fails(&name, &table),
                        12 => self.truncate(&name, &mut table),
                        13..15 => self.change_columns(&name, &mut table),
                        15..18 => self.change_rows(&name, &mut table),
                        18..22 => self.change_partitions(&name, &mut table),
                        _ => self.exchange(&name, &mut table),
                    };
                    self.tables.insert(name, table);
                    step
                }
            };
            if let Some(step) = step {
                return step;
            }
        }
    }

    fn any_name(&mut self) -> String {
        NAMES[self.random.random_range(0..NAMES.len())].into()
    }

    fn any_table(&mut self) -> Option<(String, Table)> {
        self.tables.clone().into_iter().choose(&mut self.random)
    }

    /// Keys of one and of two digits, which sort differently as numbers and as text.
    fn any_key(&mut self) -> i32 {
        self.random.random_range(8..12)
    }

    fn any_format(&mut self) -> &'static str {
        let delimited = "row format delimited fields terminated by ','";
        ["stored as textfile", "stored as parquet", "stored as orc", "stored as avro", delimited]
            [self.random.random_range(0..5)]
    }

    fn create(&mut self, name: String) -> Option<Step> {
        let (partitioned, transactional) = (self.random.random_bool(0.6), self.random.random_bool(0.5));
        let keys = if partitioned { "partitioned by (p int)" } else { "" };
        let buckets = if self.random.random_bool(0.2) { "clustered by (c0) into 2 buckets" } else { "" };
        let format = self.any_format();
        let sql = format!(
            "create table {name} (c0 int, c1 int) {keys} {buckets} {format} tblproperties ('transactional' = '{transactional}')"
        );
        if self.tables.contains_key(&name) {
            return fails(sql);
        }
        let columns = vec!["c0".into(), "c1".into()];
        self.tables.insert(name, Table { columns, partitioned, transactional, partitions: BTreeMap::new() });
        succeeds(sql)
    }

    fn create_from_another(&mut self, name: String) -> Option<Step> {
        let (source, mut table) = self.any_table()?;
        table.transactional = false;
        let sql = if self.random.random() {
            table.partitions.clear();
            format!("create table {name} like {source}")
        } else {
            table.partitions.retain(|_, rows| !rows.is_empty());
            let keys = if table.partitioned { "partitioned by (p)" } else { "" };
            format!("create table {name} {keys} {} as select * from {source}", self.any_format())
        };
        self.tables.insert(name, table);
        succeeds(sql)
    }

    fn drop(&mut self, name: String) -> Option<Step> {
        let table = self.tables.remove(&name)?;
        if self.random.random() {
            self.dropped.remove(&name);
            return succeeds(format!("drop table {name} purge"));
        }
        self.dropped.insert(name.clone(), table);
        succeeds(format!("drop table {name}"))
    }

    fn undrop(&mut self, name: String) -> Option<Step> {
        let table = self.dropped.remove(&name)?;
        self.tables.insert(name.clone(), table);
        succeeds(format!("undrop table {name}"))
    }

    fn rename(&mut self, name: String) -> Option<Step> {
        let to = Some(self.any_name()).filter(|to| *to != name)?;
        let sql = format!("alter table {name} rename to {to}");
        if self.tables.contains_key(&to) {
            return fails(sql);
        }
        let table = self.tables.remove(&name)?;
        self.tables.insert(to, table);
        succeeds(sql)
    }

    fn insert_values(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        let static_key = (table.partitioned && self.random.random()).then(|| self.any_key());
        let (mut rows, mut tuples) = (Vec::new(), Vec::new());
        for _ in 0..self.random.random_range(1..5) {
            let mut row: Row = table
                .columns
                .iter()
                .map(|_| self.random.random_bool(0.8).then(|| self.random.random_range(0..10)))
                .collect();
            row.extend(table.partitioned.then(|| Some(static_key.unwrap_or_else(|| self.any_key()))));
            tuples
                .push(format!("({})", spelt(&row[..row.len() - usize::from(static_key.is_some())].to_vec())));
            rows.push(row);
        }
        let partition = static_key.map(|key| format!("partition (p = {key})")).unwrap_or_default();
        let mode = self.write(table, rows);
        succeeds(format!("insert {mode} table {name} {partition} values {}", tuples.join(", ")))
    }

    fn insert_from_another(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        let (source_name, source) = self.any_table()?;
        if (source.columns.len(), source.partitioned) != (table.columns.len(), table.partitioned)
            || source.rows().len() > 50
        {
            return None;
        }
        let least = self.random.random_range(0..10);
        let mode = self.write(table, source.rows().into_iter().filter(|row| row[0] >= Some(least)).collect());
        succeeds(format!("insert {mode} table {name} select * from {source_name} where c0 >= {least}"))
    }

    /// Appends or overwrites. An overwrite replaces only the partitions that get rows.
    fn write(&mut self, table: &mut Table, rows: Vec<Row>) -> &'static str {
        let overwrite = self.random.random_bool(0.3);
        let mut written = BTreeMap::from_iter((!table.partitioned).then_some((0, Vec::new())));
        for mut row in rows {
            let key = if table.partitioned { row.pop().flatten().unwrap() } else { 0 };
            written.entry(key).or_default().push(row);
        }
        for (key, rows) in written {
            let partition = table.partitions.entry(key).or_default();
            if overwrite {
                partition.clear();
            }
            partition.extend(rows);
        }
        if overwrite { "overwrite" } else { "into" }
    }

    fn insert_that_fails(&mut self, name: &str, table: &Table) -> Option<Step> {
        table.rows().iter().find(|row| row[0].is_some())?;
        fails(format!(
            "insert overwrite table {name} select * from {name} where assert_true(c0 is null) is null"
        ))
    }

    fn truncate(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        if !table.partitioned || self.random.random_bool(0.3) {
            table.partitions.values_mut().for_each(Vec::clear);
            return succeeds(format!("truncate table {name}"));
        }
        let key = self.any_key();
        let sql = format!("truncate table {name} partition (p = {key})");
        Some(Step { sql, succeeds: table.partitions.get_mut(&key).map(Vec::clear).is_some() })
    }

    fn change_columns(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        let cascade = if table.partitioned && self.random.random() { "cascade" } else { "" };
        if table.columns.len() < 4 && self.random.random() {
            let column = format!("c{}", table.columns.len());
            table.columns.push(column.clone());
            table.partitions.values_mut().flatten().for_each(|row| row.push(None));
            return succeeds(format!("alter table {name} add columns ({column} int) {cascade}"));
        }
        let new = format!("r{}", self.random.random::<u32>());
        let old = std::mem::replace(table.columns[1..].iter_mut().choose(&mut self.random)?, new.clone());
        succeeds(format!("alter table {name} change {old} {new} int {cascade}"))
    }

    fn change_rows(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        table.transactional.then_some(())?;
        let least = self.random.random_range(0..10);
        if self.random.random() {
            table.partitions.values_mut().for_each(|rows| rows.retain(|row| row[0] < Some(least)));
            return succeeds(format!("delete from {name} where c0 >= {least}"));
        }
        let last = table.columns.len() - 1;
        for row in table.partitions.values_mut().flatten().filter(|row| row[0] >= Some(least)) {
            row[last] = row[0].map(|value| value + 1);
        }
        succeeds(format!("update {name} set {} = c0 + 1 where c0 >= {least}", table.columns[last]))
    }

    fn change_partitions(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        table.partitioned.then_some(())?;
        let (key, other) = (self.any_key(), self.any_key());
        let exists = table.partitions.contains_key(&key);
        match self.random.random_range(0..5) {
            0 => {
                table.partitions.entry(key).or_default();
                Some(Step { sql: format!("alter table {name} add partition (p = {key})"), succeeds: !exists })
            }
            1 => {
                table.partitions.retain(|other, _| *other >= key);
                succeeds(format!("alter table {name} drop partition (p < {key})"))
            }
            2 => succeeds(format!(
                "alter table {name} set fileformat {}",
                ["textfile", "parquet", "orc", "avro"][self.random.random_range(0..4)]
            )),
            3 => succeeds(format!("msck repair table {name} sync partitions")),
            _ => {
                let sql =
                    format!("alter table {name} partition (p = {key}) rename to partition (p = {other})");
                if !exists || table.partitions.contains_key(&other) {
                    return fails(sql);
                }
                let rows = table.partitions.remove(&key)?;
                table.partitions.insert(other, rows);
                succeeds(sql)
            }
        }
    }

    fn exchange(&mut self, name: &str, table: &mut Table) -> Option<Step> {
        let (source_name, mut source) = self.any_table().filter(|(other, _)| other != name)?;
        let is_plain =
            |table: &Table| table.partitioned && table.columns.iter().all(|column| column.starts_with('c'));
        (is_plain(table) && is_plain(&source)).then_some(())?;
        let key = *source.partitions.keys().choose(&mut self.random)?;
        let sql = format!("alter table {name} exchange partition (p = {key}) with table {source_name}");
        if table.transactional
            || source.transactional
            || table.columns != source.columns
            || table.partitions.contains_key(&key)
        {
            return fails(sql);
        }
        table.partitions.insert(key, source.partitions.remove(&key)?);
        self.tables.insert(source_name, source);
        succeeds(sql)
    }
}
