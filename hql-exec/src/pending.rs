//! Signatures whose modules are about to land. Delete each as its real one arrives.

use std::sync::Arc;

use hql_catalog::{Table, TableName};
use hql_parser::{Column, ast};

use crate::write::Target;
use crate::{Error, Result, Session};

impl Session {
    pub(crate) fn directory_target(
        &self,
        _local: bool,
        _path: &str,
        _: Option<&ast::RowFormat>,
        _: Option<&ast::StoredAs>,
        _: Vec<Column>,
    ) -> Result<Target> {
        Err(Error::unsupported("Writing a directory"))
    }
}
