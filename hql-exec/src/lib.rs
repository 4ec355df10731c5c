//! Runs HiveQL on Hive's tables.

mod engine;
mod error;
mod memory;
mod output;
mod paths;
mod session;
mod settings;

pub use error::{Error, Result};
pub use hql_parser::{Column, HiveType};
pub use output::{Output, Rows};
pub use paths::{Mount, PathKind};
pub use session::{Cancellation, Options, Progress, Session, Warnings};
pub use settings::Settings;
