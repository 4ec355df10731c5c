//! Runs `UPDATE`, `DELETE` and `MERGE`, by replacing whole files.
//!
//! One query finds the files that hold a row to change. A second reads only those and writes their
//! rows as they should be. One commit then swaps the old files for the new. The table's writer lock
//! is held from before the first query, so no other change comes between.

mod row_id;

use std::sync::Arc;

use arrow::array::AsArray;
use datafusion::common::TableReference;
use datafusion::common::tree_node::Transformed;
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::LogicalPlan;
use hql_catalog::Table;
use hql_storage::Location;

pub(crate) use row_id::{row_id, row_ids_from};

use crate::commit::{Change, Disposal};
use crate::scan::{self, ScanOptions};
use crate::write::{Mode, Target, Write};
use crate::{Error, Output, Result, Session};

/// A bound `UPDATE`, `DELETE` or `MERGE`. Its plans give rows of all the table's columns, keys included.
pub(crate) struct Modification {
    pub table: Arc<Table>,

    pub rewrite: Option<Rewrite>,
    /// Rows to add.
    pub insert: Option<LogicalPlan>,
}

/// A change to rows that the table has already.
pub(crate) struct Rewrite {
    /// The names of the files that hold a row to change.
    pub files: LogicalPlan,
    /// What becomes of the rows that the scan called `scan` reads.
    pub rows: LogicalPlan,
    pub scan: TableReference,
}

impl Session {
    /// `operation` is the statement's first word.
    pub(crate) fn modify(&self, operation: &'static str, modification: Modification) -> Result<Output> {
        let Modification { table, rewrite, insert } = modification;
        let mut change = Change::new(operation);
        let mut written = Vec::new();
        if let Some(rewrite) = rewrite {
            let files = self.files_named_by(rewrite.files)?;
            for file in &files {
                change.remove(file.clone(), Disposal::of(&table, false));
            }
            if !files.is_empty() {
                written.push(self.reading_only(files, &table, &rewrite.scan, rewrite.rows)?);
            }
        }
        written.extend(insert);
        if written.is_empty() {
            return Ok(Output::Done);
        }
        let write = |rows| {
            let partition = vec![None; table.partition_keys.len()];
            let target = Target::Table {
                table: table.clone(),
                partition,
                if_not_exists: false,
                distributed_by: Vec::new(),
            };
            Write { rows, target, mode: Mode::Append }
        };
        self.stage_writes(written.into_iter().map(write).collect(), &mut change)?;
        self.commit(change)?;
        Ok(Output::Done)
    }

    fn files_named_by(&self, plan: LogicalPlan) -> Result<Vec<Location>> {
        let mut files = Vec::new();
        for batch in self.run_plan(plan)? {
            let batch = batch?;
            let names = batch
                .column(0)
                .as_string_view_opt()
                .ok_or_else(|| Error::internal("a file's name is no string"))?;
            for name in names.iter().flatten() {
                files.push(Location::parse(name)?);
            }
        }
        Ok(files)
    }

    /// `plan`, with the scan called `name` kept to some of the table's files.
    fn reading_only(
        &self,
        files: Vec<Location>,
        table: &Arc<Table>,
        name: &TableReference,
        plan: LogicalPlan,
    ) -> Result<LogicalPlan> {
        let options =
            ScanOptions { virtual_columns: true, only_files: Some(files), ..ScanOptions::default() };
        let source = provider_as_source(scan::provider(self, table.clone(), options)?);
        let narrowed = plan.transform_up_with_subqueries(|node| match node {
            LogicalPlan::TableScan(mut scan) if scan.table_name == *name => {
                scan.source = source.clone();
                Ok(Transformed::yes(LogicalPlan::TableScan(scan)))
            }
            node => Ok(Transformed::no(node)),
        });
        Ok(narrowed?.data)
    }
}
