//! Binds `UPDATE` and `DELETE`, and the rewriting of rows that `MERGE` shares with them.

use std::sync::Arc;

use datafusion::common::TableReference;
use datafusion::logical_expr::{Expr, LogicalPlan, lit};
use hql_catalog::Table;
use hql_functions::Typed;
use hql_parser::Column;
use hql_parser::ast::{self, ExprKind};

use super::scope::{Named, NewColumns, Relation, Scope};
use super::{Binder, subquery};
use crate::modify::{Modification, Rewrite};
use crate::scan::ScanOptions;
use crate::{Error, Result, plan};

/// The table that a statement changes, and its rows as they are.
pub(super) struct Changed {
    pub table: Arc<Table>,
    pub rows: Relation,
    /// The name of the scan in `rows`.
    scan: TableReference,
    /// The file that each row is in.
    pub file: Expr,
}

/// What becomes of the rows for which `condition` holds, unless an earlier clause takes them.
pub(super) struct Clause<'s> {
    pub condition: Typed,
    /// `None` deletes them.
    pub assignments: Option<&'s [ast::Assignment]>,
}

impl Binder<'_> {
    pub fn bind_update(&mut self, update: &ast::Update) -> Result<Modification> {
        let changed = self.changed_table(&update.table, update.alias.as_ref())?;
        self.change_where(changed, update.filter.as_ref(), Some(&update.assignments))
    }

    pub fn bind_delete(&mut self, delete: &ast::Delete) -> Result<Modification> {
        let changed = self.changed_table(&delete.table, delete.alias.as_ref())?;
        self.change_where(changed, delete.filter.as_ref(), None)
    }

    pub(super) fn changed_table(
        &mut self,
        name: &ast::ObjectName,
        alias: Option<&ast::Ident>,
    ) -> Result<Changed> {
        let table = self.table(name)?;
        self.remark_name(name);
        check_transactional(&table).map_err(|error| error.at(name.span()))?;
        let rows = self.scan(&table, ScanOptions::default())?;
        let LogicalPlan::TableScan(scan) = &rows.plan else {
            return Err(Error::internal("a table's rows are not a scan"));
        };
        let scan = scan.table_name.clone();
        let file = rows.columns()[table.all_columns().count()].value.expr.clone();
        let rows = match alias {
            Some(alias) => rows.with_source(None, &alias.name),
            None => rows.with_source(Some(&table.name.database), &table.name.name),
        };
        Ok(Changed { table, rows, scan, file })
    }

    fn change_where(
        &mut self,
        changed: Changed,
        filter: Option<&ast::Expr>,
        assignments: Option<&[ast::Assignment]>,
    ) -> Result<Modification> {
        let mut candidates = changed.rows.plan.clone();
        for term in filter.map(subquery::terms).unwrap_or_default() {
            // The rewrite asks again, so a term that could then answer otherwise cannot rule a file out.
            let fewer = self.filter(term, &changed.rows.scope, candidates.clone())?;
            if plan::is_repeatable(&fewer)? {
                candidates = fewer;
            }
        }
        let files = plan::distinct(plan::project(candidates, vec![changed.file.clone()])?)?;

        let mut rows = changed.rows.clone();
        let condition = self.optional_condition(filter, &mut rows)?;
        let rewrite = self.rewrite(&changed, files, rows, vec![Clause { condition, assignments }])?;
        Ok(Modification { table: changed.table, rewrite: Some(rewrite), insert: None })
    }

    pub(super) fn optional_condition(
        &mut self,
        condition: Option<&ast::Expr>,
        rows: &mut Relation,
    ) -> Result<Typed> {
        match condition {
            Some(condition) => self.condition(condition, &rows.scope, &mut rows.plan),
            None => Ok(Typed::boolean(true)),
        }
    }

    /// The table's rows after `clauses`. `rows` holds each of them once, perhaps with more columns.
    pub(super) fn rewrite(
        &mut self,
        changed: &Changed,
        files: LogicalPlan,
        mut rows: Relation,
        clauses: Vec<Clause>,
    ) -> Result<Rewrite> {
        let table = &changed.table;
        let (conditions, actions): (Vec<_>, Vec<_>) =
            clauses.into_iter().map(|clause| (clause.condition, clause.assignments)).unzip();
        let chosen = self.choose_clause(conditions, &mut rows)?;
        let deleting = (1..).zip(&actions).filter(|(_, assignments)| assignments.is_none());
        rows.plan =
            plan::filter(rows.plan, deleting.map(|(number, _)| chosen.clone().not_eq(lit(number))).collect());

        let mut choices = vec![Vec::new(); table.all_columns().count()];
        for (number, assignments) in (1..).zip(actions) {
            let assignments = assignments.unwrap_or_default();
            for (assignment, (position, column)) in
                assignments.iter().zip(assigned_columns(table, assignments)?)
            {
                let value = self.column_value(table, column, Some(&assignment.value), &mut rows)?;
                choices[position].extend([is_chosen(&chosen, number), value]);
            }
        }
        let mut columns = Vec::new();
        for (old, mut choices) in changed.rows.columns().iter().zip(choices) {
            let value = if choices.is_empty() {
                old.value.clone()
            } else {
                choices.push(old.value.clone());
                self.call("when", choices)?
            };
            columns.push(Named::new(&old.name, value));
        }
        let is_updated = chosen.not_eq(lit(0));
        let rows = self.checked_rows(table, rows.plan, columns, Some(is_updated))?;
        Ok(Rewrite { files, scan: changed.scan.clone(), rows })
    }

    /// Adds a column with the number, from 1, of the first condition that holds, or 0.
    /// Being a column, it is decided once for each row, even by `rand()`.
    pub(super) fn choose_clause(&self, conditions: Vec<Typed>, rows: &mut Relation) -> Result<Expr> {
        let numbered = (1..).zip(conditions).flat_map(|(number, condition)| [condition, Typed::int(number)]);
        let number = self.call("when", numbered.chain([Typed::int(0)]).collect())?;
        let mut columns = NewColumns::new(&self.ids);
        let chosen = columns.add("clause", number.expr);
        rows.plan = columns.extend(std::mem::take(&mut rows.plan))?;
        Ok(chosen)
    }

    /// What `column` is set to; its default if there is no `value`.
    pub(super) fn column_value(
        &mut self,
        table: &Table,
        column: &Column,
        value: Option<&ast::Expr>,
        rows: &mut Relation,
    ) -> Result<Typed> {
        match value {
            Some(value) if value.kind != ExprKind::Default => {
                let bound = self.expr(value, &rows.scope, &mut rows.plan)?;
                self.remark_store(value.span, table, (column, &bound), &rows.plan);
                self.stored_value(table, column, bound).map_err(|error| error.at(value.span))
            }
            _ => self.default_value(table, column),
        }
    }

    /// Exactly `columns`, which are all the table's, under its constraints. Those bind only the rows
    /// that are `new`: loaded files may hold others that break them.
    pub(super) fn checked_rows(
        &mut self,
        table: &Table,
        input: LogicalPlan,
        mut columns: Vec<Named>,
        new: Option<Expr>,
    ) -> Result<LogicalPlan> {
        let mut computed = NewColumns::new(&self.ids);
        for column in &mut columns {
            column.value.expr = computed.holding(&column.name, std::mem::take(&mut column.value.expr));
        }
        let rows = Relation { plan: computed.extend(input)?, scope: Scope::of(columns) };
        let Relation { plan, scope } = self.enforce_constraints(table, &[], rows, new)?;
        Ok(Relation::project(plan, scope.columns.to_vec(), &self.ids)?.plan)
    }
}

pub(super) fn is_chosen(chosen: &Expr, number: i32) -> Typed {
    Typed::new(chosen.clone().eq(lit(number)), hql_parser::HiveType::Boolean)
}

fn check_transactional(table: &Table) -> Result<()> {
    let name = &table.name;
    let refusal =
        |why| Error::semantic(format!("Attempt to do update or delete on table {name} that is {why}"));
    let property = table.properties.get("transactional_properties");
    if table.view().is_some() {
        Err(refusal("a view"))
    } else if !table.flag("transactional") {
        let help = match table.kind {
            hql_catalog::TableKind::External => {
                "an external table cannot be: use INSERT OVERWRITE".to_owned()
            }
            _ => format!("run ALTER TABLE {name} SET TBLPROPERTIES ('transactional'='true')"),
        };
        Err(refusal("not transactional").with_help(help))
    } else if property.is_some_and(|property| property.eq_ignore_ascii_case("insert_only")) {
        let help = format!("run ALTER TABLE {name} SET TBLPROPERTIES ('transactional_properties'='default')");
        Err(refusal("insert-only transactional").with_help(help))
    } else {
        Ok(())
    }
}

/// The column that each assignment sets, and its position.
fn assigned_columns<'t>(
    table: &'t Table,
    assignments: &[ast::Assignment],
) -> Result<Vec<(usize, &'t Column)>> {
    let mut assigned: Vec<(usize, &Column)> = Vec::new();
    for ast::Assignment { column: name, .. } in assignments {
        let Some(found) = table.all_columns().enumerate().find(|(_, column)| column.name == name.name) else {
            let error = Error::semantic(format!(
                "Target column {name} of set clause is not found in table {}",
                table.name
            ));
            return Err(error
                .suggest(&name.name, table.all_columns().map(|column| &column.name))
                .at(name.span));
        };
        if assigned.iter().any(|(position, _)| *position == found.0) {
            return Err(Error::semantic(format!("Column {name} is set twice")).at(name.span));
        }
        assigned.push(found);
    }
    Ok(assigned)
}
