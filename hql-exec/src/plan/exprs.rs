//! Takes expressions apart and puts them together.

use std::cell::Cell;
use std::collections::HashMap;

use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::common::{Column, DFSchema, Result};
use datafusion::logical_expr::utils::split_conjunction_owned;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator, binary_expr};

/// Hands out the column ids of one statement.
#[derive(Default)]
pub(crate) struct Ids(Cell<usize>);

impl Ids {
    pub fn number(&self) -> usize {
        self.0.replace(self.0.get() + 1)
    }

    /// A new id. `hint` only makes plans readable.
    pub fn fresh(&self, hint: &str) -> Column {
        let stem = hint.split('#').next().unwrap_or_default();
        Column::new_unqualified(format!("{stem}#{}", self.number()))
    }
}

/// `expr` as the column `id`.
pub(crate) fn named(expr: Expr, id: &Column) -> Expr {
    match expr {
        Expr::Column(ref column) if column == id => expr,
        _ => expr.alias_qualified(id.relation.clone(), &id.name),
    }
}

pub(crate) fn col(id: &Column) -> Expr {
    Expr::Column(id.clone())
}

pub(crate) fn conjuncts(predicate: Option<Expr>) -> Vec<Expr> {
    predicate.map(split_conjunction_owned).unwrap_or_default()
}

/// Joins terms with `AND` or `OR` as a balanced tree, so that a thousand of them recurse ten deep.
pub(crate) fn combine(op: Operator, mut terms: Vec<Expr>) -> Option<Expr> {
    if terms.len() < 2 {
        return terms.pop();
    }
    let right = terms.split_off(terms.len() / 2);
    Some(binary_expr(combine(op, terms)?, op, combine(op, right)?))
}

pub(crate) fn all_of(terms: Vec<Expr>) -> Option<Expr> {
    combine(Operator::And, terms)
}

/// `left <=> right`.
pub(crate) fn same(left: Expr, right: Expr) -> Expr {
    binary_expr(left, Operator::IsNotDistinctFrom, right)
}

/// One side of an equality, the other, and whether NULL equals NULL.
pub(crate) struct Equality<'a> {
    pub left: &'a Expr,
    pub right: &'a Expr,
    pub null_safe: bool,
}

impl<'a> Equality<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        match expr {
            Expr::BinaryExpr(BinaryExpr {
                left,
                op: op @ (Operator::Eq | Operator::IsNotDistinctFrom),
                right,
            }) => Some(Self { left, right, null_safe: *op != Operator::Eq }),
            _ => None,
        }
    }

    /// The equality turned so that its sides pass the two tests, if either way round does.
    pub fn oriented(self, left: impl Fn(&Expr) -> bool, right: impl Fn(&Expr) -> bool) -> Option<Self> {
        if left(self.left) && right(self.right) {
            Some(self)
        } else if left(self.right) && right(self.left) {
            Some(Self { left: self.right, right: self.left, null_safe: self.null_safe })
        } else {
            None
        }
    }

    pub fn between(&self, left: Expr, right: Expr) -> Expr {
        if self.null_safe { same(left, right) } else { left.eq(right) }
    }
}

/// Whether every column that `expr` reads is in `schema`.
pub(crate) fn reads_only(expr: &Expr, schema: &DFSchema) -> bool {
    expr.column_refs().into_iter().all(|column| has_column(schema, column))
}

/// Unlike [`DFSchema::has_column`], never takes an unqualified id for a qualified one.
pub(crate) fn has_column(schema: &DFSchema, column: &Column) -> bool {
    schema.iter().any(|(table, field)| field.name() == &column.name && table == column.relation.as_ref())
}

/// `expr` with some of its columns replaced.
pub(crate) fn substitute(expr: Expr, values: &HashMap<Column, Expr>) -> Result<Expr> {
    expr.transform_up(|expr| {
        Ok(match expr.try_as_col().and_then(|column| values.get(column)) {
            Some(value) => Transformed::yes(value.clone()),
            None => Transformed::no(expr),
        })
    })
    .data()
}
