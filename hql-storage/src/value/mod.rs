//! Text to values and values to text, by Hive's rules: once, for scans, casts, partition names and output.

mod parse_array;
mod parse_number;
mod parse_time;

pub use parse_array::{parse_array, truncate_chars};
pub use parse_number::{parse_decimal, parse_double, parse_float, parse_integer};
pub use parse_time::{
    NANOS_PER_DAY, NANOS_PER_SECOND, days_from_civil, local_to_instant, parse_date, parse_interval_day_time,
    parse_interval_year_month, parse_timestamp, parse_timestamp_local_tz, parse_zone,
};
