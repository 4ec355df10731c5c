//! Runs HiveQL on Hive's tables.

mod binder;
mod commands;
mod commit;
mod dfs;
mod engine;
mod error;
mod guards;
mod load;
mod memory;
mod modify;
mod operators;
mod optimizer;
mod output;
mod paths;
mod plan;
mod query;
mod scan;
mod script;
mod session;
mod settings;
pub mod testing;
mod write;

pub use error::{Error, Result};
pub use hql_parser::{Column, HiveType};
pub use output::{Output, Rows};
pub use paths::{Mount, PathKind};
pub use script::{Ending, Failure, Listener, Outcome, Place, Script};
pub use session::{Cancellation, Options, Progress, Session, Warnings};
pub use settings::Settings;
