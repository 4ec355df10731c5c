//! The logical operators that hql adds to DataFusion's.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use datafusion::common::{DFSchemaRef, Result};
use datafusion::logical_expr::{Expr, Extension, LogicalPlan, SortExpr, UserDefinedLogicalNodeCore};

/// Sorted rows whose order reaches whatever reads them: `collect_list`, a file or the user.
/// DataFusion drops a plain sort that no operator above it asks for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub(crate) struct Ordered {
    pub input: LogicalPlan,
    pub keys: Vec<SortExpr>,
}

impl Ordered {
    pub fn plan(input: LogicalPlan, keys: Vec<SortExpr>) -> LogicalPlan {
        if keys.is_empty() {
            return input;
        }
        LogicalPlan::Extension(Extension { node: Arc::new(Self { input, keys }) })
    }
}

impl UserDefinedLogicalNodeCore for Ordered {
    fn name(&self) -> &str {
        "Ordered"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        self.input.schema()
    }

    fn expressions(&self) -> Vec<Expr> {
        self.keys.iter().map(|key| key.expr.clone()).collect()
    }

    fn prevent_predicate_push_down_columns(&self) -> HashSet<String> {
        HashSet::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Ordered")
    }

    fn with_exprs_and_inputs(&self, exprs: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        let keys = self.keys.iter().zip(exprs).map(|(key, expr)| key.with_expr(expr)).collect();
        Ok(Self { input: inputs.swap_remove(0), keys })
    }

    fn necessary_children_exprs(&self, output_columns: &[usize]) -> Option<Vec<Vec<usize>>> {
        Some(vec![output_columns.to_vec()])
    }
}

/// Rows that a statement may read in several places: a CTE, a view or a multi-insert's source.
/// Every copy with the same `id` has the same input, and the optimiser may compute it once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub(crate) struct Shared {
    pub id: usize,
    pub input: LogicalPlan,
}

impl Shared {
    pub fn plan(id: usize, input: LogicalPlan) -> LogicalPlan {
        LogicalPlan::Extension(Extension { node: Arc::new(Self { id, input }) })
    }
}

impl UserDefinedLogicalNodeCore for Shared {
    fn name(&self) -> &str {
        "Shared"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        self.input.schema()
    }

    fn expressions(&self) -> Vec<Expr> {
        vec![]
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Shared #{}", self.id)
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        Ok(Self { id: self.id, input: inputs.swap_remove(0) })
    }
}
