//! Runs queries and inserts.

use hql_parser::ast;

use crate::binder::Binder;
use crate::{Output, Result, Rows, Session};

impl Session {
    pub(crate) fn run_query(&self, query: &ast::Query) -> Result<Rows> {
        let bound = Binder::new(self).bind_query(query)?;
        Ok(Rows::new(bound.columns, self.run_plan(bound.plan)?))
    }

    pub(crate) fn run_insert(&self, insert: &ast::Insert) -> Result<Output> {
        self.run_writes(Binder::new(self).bind_insert(insert)?)?;
        Ok(Output::Done)
    }
}
