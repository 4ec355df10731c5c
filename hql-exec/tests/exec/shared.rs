//! A warehouse on a real S3 server, with its catalog in a real PostgreSQL.

use hql_exec::{Options, Settings};
use hql_fixtures::{postgres, s3};

/// What opens a new one.
pub fn options() -> Options {
    let mut settings = Settings::default();
    s3::settings().iter().for_each(|(name, value)| settings.set(name, value).unwrap());
    // A failure that is made up leaves no request under way.
    settings.set("hql.recovery.delay", "0").unwrap();
    let (catalog, warehouse) = (postgres::catalog().parse().unwrap(), format!("{}/warehouse", s3::folder()));
    Options { catalog: Some(catalog), warehouse: Some(warehouse), settings, ..Options::default() }
}
