//! The errors of the layers below, as this crate's.

use arrow::error::ArrowError;
use datafusion::error::DataFusionError;

use super::{Error, Result};

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

impl From<hql_parser::Error> for Error {
    fn from(mut error: hql_parser::Error) -> Self {
        let (span, help) = (error.span, error.help.take());
        let error = Self::Parse(Box::new(error)).at(span);
        help.into_iter().fold(error, Self::with_help)
    }
}

impl From<hql_catalog::Error> for Error {
    fn from(error: hql_catalog::Error) -> Self {
        Self::Catalog(Box::new(error))
    }
}

impl From<hql_storage::Error> for Error {
    fn from(error: hql_storage::Error) -> Self {
        match error {
            hql_storage::Error::Arrow(error) => error.into(),
            error => Self::Storage(Box::new(error)),
        }
    }
}

impl From<hql_functions::Error> for Error {
    fn from(error: hql_functions::Error) -> Self {
        match error {
            hql_functions::Error::Arrow(error) => error.into(),
            hql_functions::Error::DataFusion(error) => error.into(),
            hql_functions::Error::Internal(message) => Self::Internal(message),
            error => Self::Function(Box::new(error)),
        }
    }
}

impl From<DataFusionError> for Error {
    /// Takes hql's own errors back out of the layers that DataFusion wrapped them in.
    fn from(error: DataFusionError) -> Self {
        match error {
            DataFusionError::External(error) => Self::from_boxed(error),
            DataFusionError::ArrowError(error, _) => (*error).into(),
            DataFusionError::Context(_, error) | DataFusionError::Diagnostic(_, error) => (*error).into(),
            DataFusionError::Shared(error) => match std::sync::Arc::try_unwrap(error) {
                Ok(error) => error.into(),
                Err(shared) => Self::from_shared(shared.find_root()),
            },
            DataFusionError::ResourcesExhausted(message) => Self::OutOfMemory(message),
            DataFusionError::NotImplemented(what) => Self::Unsupported(format!("This query ({what})")),
            DataFusionError::Internal(message) => Self::Internal(message),
            error => Self::Engine(Box::new(error)),
        }
    }
}

impl Error {
    pub(crate) fn from_boxed(error: BoxedError) -> Self {
        fn take<E: std::error::Error + Into<Error> + 'static>(
            error: BoxedError,
        ) -> Result<Error, BoxedError> {
            error.downcast::<E>().map(|error| (*error).into())
        }
        take::<Self>(error)
            .or_else(take::<DataFusionError>)
            .or_else(take::<hql_storage::Error>)
            .or_else(take::<hql_functions::Error>)
            .unwrap_or_else(|error| Self::Execution(error.to_string()))
    }

    /// An error that several operators hold cannot be moved out, only described.
    fn from_shared(root: &DataFusionError) -> Self {
        match root {
            DataFusionError::ResourcesExhausted(message) => Self::OutOfMemory(message.clone()),
            DataFusionError::External(error) => match error.downcast_ref::<Self>().map(Self::kind) {
                Some(Self::Cancelled) => Self::Cancelled,
                Some(Self::Execution(message)) => Self::Execution(message.clone()),
                _ => Self::Execution(error.to_string()),
            },
            error => Self::Execution(error.message().into_owned()),
        }
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        match error {
            ArrowError::ExternalError(error) => Self::from_boxed(error),
            error => Self::Execution(error.to_string()),
        }
    }
}

impl From<Error> for DataFusionError {
    fn from(error: Error) -> Self {
        Self::External(Box::new(error))
    }
}
