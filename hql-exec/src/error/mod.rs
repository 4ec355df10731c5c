//! Why a statement failed, and where.

mod convert;

use std::io;
use std::path::PathBuf;

use datafusion::error::DataFusionError;
use hql_parser::Span;

/// The result of anything a [`Session`](crate::Session) does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its message keeps the words that programs written for Hive match on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another error, with the bytes of the statement that caused it.
    #[error("{error}")]
    At { error: Box<Error>, span: Span },
    /// Another error, with advice on what to do about it.
    #[error("{error}")]
    Advised { error: Box<Error>, help: String },

    #[error("ParseException {0}")]
    Parse(Box<hql_parser::Error>),
    #[error("SemanticException Undefined variable ${{{name}}}")]
    UndefinedVariable { name: String },
    /// The statement is well formed but means nothing.
    #[error("SemanticException {0}")]
    Semantic(String),
    #[error("SemanticException Table not found {name}")]
    TableNotFound { name: String },
    #[error("SemanticException Partition not found {name} in table {table}")]
    PartitionNotFound { name: String, table: String },
    #[error("SemanticException Database does not exist: {name}")]
    DatabaseNotFound { name: String },
    #[error("SemanticException Invalid table alias or column reference '{name}'")]
    UnknownColumn { name: String },
    #[error("{stage} {0}", stage = function_stage(.0))]
    Function(Box<hql_functions::Error>),
    #[error("{stage} {0}", stage = catalog_stage(.0))]
    Catalog(Box<hql_catalog::Error>),
    #[error("Invalid value '{value}' for {name}: expected {expected}")]
    InvalidSetting { name: String, value: String, expected: String },
    /// Valid HiveQL that hql does not carry out.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The session's [`Confinement`](crate::Confinement) forbids it.
    #[error("Permission denied: {0}")]
    Denied(String),

    /// The statement made sense, but could not be carried out.
    #[error("Execution Error: {0}")]
    Execution(String),
    #[error("Execution Error: {0}")]
    Storage(Box<hql_storage::Error>),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(
        "Locks on the underlying objects cannot be acquired: waited {waited:?} for {scopes}, behind {holder}"
    )]
    LockTimeout { scopes: String, holder: String, waited: std::time::Duration },
    /// The answer to `dfs -test` is no.
    #[error("Execution Error: dfs -test {flag} is false of {path}")]
    PathTestFailed { flag: String, path: String },
    #[error("SemanticException Invalid path '{path}': No files matching path {location}")]
    NoFilesMatch { path: String, location: String },
    #[error("SemanticException Wrong file format in {file}: {reason}")]
    WrongFileFormat { file: String, reason: String },
    #[error("Out of memory: {0}")]
    OutOfMemory(String),
    #[error("The statement was cancelled")]
    Cancelled,
    #[error("Execution Error: {}", .0.message())]
    Engine(Box<DataFusionError>),

    /// A worker's failure, in its own words.
    #[error("{0}")]
    OnWorker(String),
    /// A worker went away with rows that the statement needs.
    #[error("Execution Error: A worker was lost: {0}")]
    WorkerLost(String),

    /// A fault in hql itself.
    #[error("Internal error: {0}")]
    Internal(String),
}

impl Error {
    /// A statement that is well formed but means nothing.
    pub fn semantic(message: impl Into<String>) -> Self {
        Self::Semantic(message.into())
    }

    /// A feature, named by `what`, that hql does not have.
    pub fn unsupported(what: impl Into<String>) -> Self {
        Self::Unsupported(what.into())
    }

    /// A statement that made sense, but could not be carried out.
    pub fn execution(message: impl Into<String>) -> Self {
        Self::Execution(message.into())
    }

    /// A fault in hql itself.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::Internal(message.into())
    }

    /// A failed operation on a local file.
    pub fn io(path: impl Into<PathBuf>, source: io::Error) -> Self {
        Self::Io { path: path.into(), source }
    }

    /// The failure of a command, from the error that reading its [`Output::Text`](crate::Output::Text) gave.
    pub fn from_text_output(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::Execution(error.to_string()))
    }

    /// Places the error in the statement, unless it has a more exact place already.
    pub fn at(self, span: Span) -> Self {
        if self.span().is_some() { self } else { Self::At { error: Box::new(self), span } }
    }

    /// Forgets the place, for an error in text other than the statement's, such as a view's.
    pub fn without_span(self) -> Self {
        match self {
            Self::At { error, .. } => error.without_span(),
            Self::Advised { error, help } => error.without_span().with_help(help),
            error => error,
        }
    }

    /// Adds advice on what to do.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self::Advised { error: Box::new(self), help: help.into() }
    }

    /// Suggests the candidate that `name` is most likely a slip for, if any is close.
    pub fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match hql_parser::likely_meant(name, candidates) {
            Some(meant) => self.with_help(format!("did you mean {}?", meant.as_ref())),
            None => self,
        }
    }

    /// The bytes of the statement that caused the error.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::At { span, .. } => Some(*span),
            Self::Advised { error, .. } => error.span(),
            _ => None,
        }
    }

    /// Advice on what to do.
    pub fn help(&self) -> Option<&str> {
        match self {
            Self::At { error, .. } => error.help(),
            Self::Advised { help, .. } => Some(help),
            Self::OutOfMemory(_) => Some("raise the limit, as in SET hql.memory.limit=8g"),
            Self::Internal(_) => Some("this is a fault in hql; please report it with the statement"),
            _ => None,
        }
    }

    /// The error without its place and advice, to `match` on.
    pub fn kind(&self) -> &Self {
        match self {
            Self::At { error, .. } | Self::Advised { error, .. } => error.kind(),
            error => error,
        }
    }
}

fn function_stage(error: &hql_functions::Error) -> &'static str {
    if matches!(error, hql_functions::Error::Failed { .. }) {
        "Execution Error:"
    } else {
        "SemanticException"
    }
}

fn catalog_stage(error: &hql_catalog::Error) -> &'static str {
    use hql_catalog::Error::{Backend, Corrupt, NewerSchema, Server};
    if matches!(error, Backend { .. } | Server { .. } | Corrupt(_) | NewerSchema { .. }) {
        "Execution Error:"
    } else {
        "SemanticException"
    }
}
