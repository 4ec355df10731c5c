//! What the binder tells a check, at the places where it knows both the text and the types. A real run skips it.

use datafusion::logical_expr::LogicalPlan;
use hql_catalog::Table;
use hql_functions::Typed;
use hql_parser::ast::{self, QueryBody};
use hql_parser::{Column, Span};

use super::Binder;
use super::expr::is_lossy;
use super::scope::Relation;
use crate::check::traps::{self, Trap};

impl Binder<'_> {
    /// The traps of a view or a macro were told where it was defined, and its spans are not the statement's.
    pub(super) fn remark(&self, span: Span, trap: impl FnOnce() -> Option<Trap>) {
        if let Some(rehearsal) = self.session.rehearsal.as_ref().filter(|_| !self.surroundings.is_stored)
            && let Some(trap) = trap()
        {
            rehearsal.warn(Some(span), trap);
        }
    }

    /// Notes that the statement is about to read what it calls `name`.
    pub(super) fn remark_name(&mut self, name: &ast::ObjectName) {
        if !self.surroundings.is_stored {
            self.latest_name = Some(name.span());
        }
    }

    pub(super) fn remark_scan(&self, rows: &Relation) {
        if let (Some(rehearsal), LogicalPlan::TableScan(scan)) = (&self.session.rehearsal, &rows.plan) {
            rehearsal.place_scan(scan.table_name.clone(), self.latest_name);
        }
    }

    pub(super) fn remark_comparison(&self, span: Span, value: &Typed, others: &[Typed]) {
        self.remark(span, || {
            let pairs = others.iter().flat_map(|other| [(value, other), (other, value)]);
            let mut lossy = pairs.filter(|(exact, other)| is_lossy(&exact.data_type, &other.data_type));
            lossy.find_map(|(exact, other)| traps::lossy_comparison(exact, other))
        });
    }

    /// `stored` is a column, and the value over `rows` that it gets.
    pub(super) fn remark_store(
        &self,
        span: Span,
        table: &Table,
        stored: (&Column, &Typed),
        rows: &LogicalPlan,
    ) {
        self.remark(span, || Some(traps::lossy_stores(table, [stored], rows, &self.functions).pop()?.1));
    }

    /// `rows` are those of `query`, with a column for each of `filled`.
    pub(super) fn remark_insert(
        &self,
        query: &ast::Query,
        rows: &Relation,
        table: &Table,
        filled: &[&Column],
    ) {
        if self.session.rehearsal.is_none() {
            return;
        }
        let span = |position: usize| match &query.body {
            QueryBody::Select(select) if select.items.len() == filled.len() => {
                select.items[position].expr.span
            }
            _ => query.span,
        };
        let names: Vec<_> = rows.columns().iter().map(|column| column.name.as_str()).collect();
        if let Some((position, trap)) = traps::swapped_columns(table, filled, &names) {
            self.remark(span(position), || Some(trap));
        }
        let values = filled.iter().copied().zip(rows.columns().iter().map(|given| &given.value));
        for (position, trap) in traps::lossy_stores(table, values, &rows.plan, &self.functions) {
            self.remark(span(position), || Some(trap));
        }
    }

    /// For the `VALUES` of a `MERGE`.
    pub(super) fn remark_merged(&self, values: &[ast::Expr], table: &Table, filled: &[&Column]) {
        let name = |value| {
            super::names::path(value).and_then(|mut parts| parts.pop()).map_or("", |last| &*last.name)
        };
        if let Some((position, trap)) =
            traps::swapped_columns(table, filled, &Vec::from_iter(values.iter().map(name)))
        {
            self.remark(values[position].span, || Some(trap));
        }
    }
}
