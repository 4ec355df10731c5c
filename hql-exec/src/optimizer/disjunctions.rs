//! Draws out of an `OR` what holds whichever branch is true, so that it can be a join's key or a scan's filter.

use datafusion::common::tree_node::Transformed;
use datafusion::common::{Result, TableReference};
use datafusion::logical_expr::utils::{split_binary_owned, split_conjunction_owned};
use datafusion::logical_expr::{BinaryExpr, Expr, Filter, LogicalPlan, Operator};

use crate::plan;

pub(super) fn factor(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Filter(filter) = node else { return Ok(Transformed::no(node)) };
    let mut terms = Vec::new();
    for term in split_conjunction_owned(filter.predicate) {
        match term {
            Expr::BinaryExpr(BinaryExpr { op: Operator::Or, .. }) if !term.is_volatile() => {
                terms.extend(implied(term))
            }
            term => terms.push(term),
        }
    }
    let predicate = plan::all_of(terms).unwrap_or(datafusion::logical_expr::lit(true));
    Ok(Transformed::yes(LogicalPlan::Filter(Filter::new(predicate, filter.input))))
}

/// Terms that together mean the same as `any`.
fn implied(any: Expr) -> Vec<Expr> {
    let mut branches: Vec<_> =
        split_binary_owned(any, Operator::Or).into_iter().map(split_conjunction_owned).collect();
    let in_all = |term: &&Expr| branches.iter().all(|branch| branch.contains(term));
    let mut terms: Vec<_> = branches[0].iter().filter(in_all).cloned().collect();
    branches.iter_mut().for_each(|branch| branch.retain(|term| !terms.contains(term)));

    let mut tables: Vec<_> = branches[0].iter().filter_map(table_of).collect();
    tables.sort();
    tables.dedup();
    for table in tables {
        let is_own = |term: &&Expr| table_of(term) == Some(table);
        if !branches.iter().flatten().all(|term| is_own(&term)) {
            terms.extend(any_of(
                branches.iter().map(|branch| branch.iter().filter(is_own).cloned().collect()),
            ));
        }
    }
    terms.extend(any_of(branches.into_iter()));
    terms
}

/// `None` if a branch has no terms, and so is always true.
pub(super) fn any_of(branches: impl Iterator<Item = Vec<Expr>>) -> Option<Expr> {
    plan::combine(Operator::Or, branches.map(plan::all_of).collect::<Option<_>>()?)
}

/// The one scan whose columns a term reads.
fn table_of(term: &Expr) -> Option<&TableReference> {
    let mut tables = term.column_refs().into_iter().map(|column| column.relation.as_ref());
    let first = tables.next()?;
    tables.all(|table| table == first).then_some(first)?
}
