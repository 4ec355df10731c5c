//! What a check does in place of running a statement, for the kinds that would read rows or files.

use datafusion::logical_expr::LogicalPlan;
use hql_catalog::{Edit, Partition, Table};
use hql_parser::Column;
use hql_parser::ast::{
    self, AlterAction, Analyze, Command, Explain, Like, ObjectName, ResourceKind, Show, Statement,
};

use super::lineage::Flow;
use super::traps::Trap;
use crate::binder::Binder;
use crate::commit::Change;
use crate::modify::Modification;
use crate::write::{Target, Write};
use crate::{Result, Session};

impl Session {
    pub(super) fn rehearse(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Query(query) => {
                let bound = Binder::new(self).bind_query(query)?;
                self.rehearse_rows(None, &bound.columns, &bound.plan)
            }
            Statement::Update(update) => self.rehearse_change(Binder::new(self).bind_update(update)?),
            Statement::Delete(delete) => self.rehearse_change(Binder::new(self).bind_delete(delete)?),
            Statement::Merge(merge) => self.rehearse_change(Binder::new(self).bind_merge(merge)?),
            Statement::Explain(explain) => {
                let modifiers = explain.modifiers.iter().filter(|word| *word != "analyze").cloned().collect();
                self.explain(&Explain { modifiers, statement: explain.statement.clone() }).map(drop)
            }
            Statement::Analyze(analyze) => {
                self.dispatch(&Statement::Analyze(Analyze { noscan: true, ..analyze.clone() })).map(drop)
            }
            Statement::CreateTable(create) if matches!(create.like, Some(Like::File { .. })) => {
                self.pass_over("CREATE TABLE LIKE FILE", Some(&create.name))
            }
            Statement::Import(import) => self.pass_over("IMPORT", import.table.as_ref()),
            Statement::UndropTable(name) => self.pass_over("UNDROP", Some(name)),
            Statement::UndropDatabase(_) => self.pass_over("UNDROP", None),
            Statement::RestoreTrash(_) => self.pass_over("RESTORE TRASH", None),
            // These concern only files and programs.
            Statement::PurgeTrash(_)
            | Statement::Command(Command::Dfs(_) | Command::Shell(_))
            | Statement::Command(Command::Resource { kind: ResourceKind::File, .. }) => Ok(()),
            Statement::Show(show) if matches!(**show, Show::Trash | Show::Locks { .. }) => Ok(()),
            _ => self.dispatch(statement).and_then(|_| self.follow(statement)),
        }
    }

    /// Says that a statement's effect lies in files, so that it cannot be known.
    fn pass_over(&self, what: &str, table: Option<&ObjectName>) -> Result<()> {
        self.rehearsed(|state| {
            state.doubtful.extend(table.map(|name| self.table_name(name)));
            state.notes.traps.push((None, Trap::unchecked(what)));
        });
        Ok(())
    }

    /// Notes what a definition that has succeeded means for lineage and for partitions.
    fn follow(&self, statement: &Statement) -> Result<()> {
        // One with errors was bound only to find them all, and has changed nothing.
        if self.rehearsed(|state| !state.notes.forgiven.is_empty()) {
            return Ok(());
        }
        match statement {
            Statement::CreateView(create) => self.follow_view(&create.name, &create.query.node)?,
            Statement::Repair(repair) => {
                self.rehearsed(|state| state.open_ended.insert(self.table_name(&repair.table)));
            }
            Statement::AlterTable(alter) => match &alter.action {
                AlterAction::SetQuery(query) => self.follow_view(&alter.name, &query.node)?,
                AlterAction::Rename(new) => self.follow_move(&alter.name, new)?,
                AlterAction::ExchangePartition { source, .. } => self.follow_move(source, &alter.name)?,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn follow_view(&self, name: &ObjectName, query: &ast::Query) -> Result<()> {
        let view = self.permanent_table(&self.table_name(name))?;
        let rows = Binder::new(self).bind_query(query)?.plan;
        self.note_flow(Flow::of_rows(Some(view.name.to_string()), view.all_columns(), &rows)?);
        Ok(())
    }

    fn follow_move(&self, from: &ObjectName, to: &ObjectName) -> Result<()> {
        self.note_flow(Flow::of_move(&self.table_name(from), &*self.table(&self.table_name(to))?));
        Ok(())
    }

    fn note_flow(&self, flow: Flow) {
        self.rehearsed(|state| state.notes.flows.push(flow));
    }

    fn rehearse_rows<'a>(
        &self,
        target: Option<String>,
        columns: impl IntoIterator<Item = &'a Column>,
        rows: &LogicalPlan,
    ) -> Result<()> {
        self.note_flow(Flow::of_rows(target, columns, rows)?);
        self.check_partition_filters(rows)
    }

    fn rehearse_change(&self, Modification { table, rewrite, insert }: Modification) -> Result<()> {
        let flow = |rows| Flow::of_rows(Some(table.name.to_string()), table.all_columns(), rows);
        if let Some(rewrite) = &rewrite {
            self.note_flow(flow(&rewrite.rows)?);
            self.check_partition_filters(&rewrite.files)?;
        }
        if let Some(rows) = &insert {
            self.rehearse_rows(Some(table.name.to_string()), table.all_columns(), rows)?;
        }
        self.rehearse_partition(&table, &vec![None; table.partition_keys.len()], &mut Change::new("MERGE"))
    }

    /// Stands in for staging a write's rows.
    pub(crate) fn rehearse_write(
        &self,
        Write { rows, target, .. }: Write,
        change: &mut Change,
    ) -> Result<()> {
        let (table, partition) = match target {
            Target::Directory { location, columns, .. } => {
                return self.rehearse_rows(Some(location.uri()), &columns, &rows);
            }
            Target::Table { table, partition, .. } => (table, partition),
            Target::NewTable(table) => {
                let (partition, table) =
                    (vec![None; table.partition_keys.len()], std::sync::Arc::<Table>::from(table));
                change.edit(Edit::CreateTable(table.clone()));
                (table, partition)
            }
        };
        self.file_format(&table, None)?;
        self.rehearse_partition(&table, &partition, change)?;
        let dynamic = table.partition_keys.iter().zip(&partition).filter(|(_, value)| value.is_none());
        self.rehearse_rows(
            Some(table.name.to_string()),
            table.columns.iter().chain(dynamic.map(|(key, _)| key)),
            &rows,
        )
    }

    /// Stands in for `LOAD DATA`, whose files need not have arrived yet. `values` are the partition's, or none.
    pub(crate) fn rehearse_load(&self, load: &ast::Load, table: &Table, values: &[String]) -> Result<()> {
        let mut change = Change::new("LOAD DATA");
        let partition: Vec<_> = (0..table.partition_keys.len()).map(|key| values.get(key).cloned()).collect();
        self.rehearse_partition(table, &partition, &mut change)?;
        self.note_flow(Flow::of_files(load.path.clone(), table.name.to_string()));
        self.commit(change)
    }

    /// Stands in for `EXPORT TABLE`.
    pub(crate) fn rehearse_export(&self, table: &Table, folder: String) {
        self.note_flow(Flow::of_files(table.name.to_string(), folder));
    }

    /// Adds the partition that a write would make, or notes that its rows would choose.
    fn rehearse_partition(
        &self,
        table: &Table,
        values: &[Option<String>],
        change: &mut Change,
    ) -> Result<()> {
        match values.iter().cloned().collect::<Option<Vec<_>>>() {
            _ if values.is_empty() => {}
            Some(values) => {
                self.check_partition_whitelist(&values)?;
                self.know_partitions(&table.name)?;
                change.edit(Edit::EnsurePartitions {
                    table: table.name.clone(),
                    partitions: vec![Partition::new(values)],
                });
            }
            None => drop(self.rehearsed(|state| state.open_ended.insert(table.name.clone()))),
        }
        Ok(())
    }

    /// Must come before a table's partitions are read or changed. Only a check has anything to do.
    pub(crate) fn know_partitions(&self, table: &hql_catalog::TableName) -> Result<()> {
        self.rehearsal.as_ref().map_or(Ok(()), |rehearsal| rehearsal.copy_partitions(table, self.catalog()))
    }
}
