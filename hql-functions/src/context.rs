//! What a function may know of the session that calls it.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The session's state and the settings that change a function's result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Context {
    /// `hive.local.time.zone`.
    pub zone: TimeZone,
    /// When the statement began.
    pub now: Timestamp,
    /// The current database.
    pub database: String,
    /// The user's name.
    pub user: String,
    /// `hive.int.timestamp.conversion.in.seconds`: an integer cast to a timestamp counts seconds rather
    /// than milliseconds.
    pub integer_timestamps_in_seconds: bool,
    /// `hive.strict.timestamp.conversion`: casts between numbers and dates or timestamps are refused.
    pub strict_timestamp_conversion: bool,
}

impl Context {
    /// For kernels that read nothing of the session.
    pub(crate) const TIMELESS: Self = Self {
        zone: TimeZone::UTC,
        now: Timestamp::UNIX_EPOCH,
        database: String::new(),
        user: String::new(),
        integer_timestamps_in_seconds: false,
        strict_timestamp_conversion: false,
    };
}

impl Default for Context {
    fn default() -> Self {
        Self { now: Timestamp::now(), database: "default".to_owned(), ..Self::TIMELESS }
    }
}
