//! The two calendars of Parquet's days. hql's is Gregorian all the way back; that of Java's old classes
//! is Julian before 15 October 1582. A day keeps its name from one to the other, not its number.

use crate::value::{civil_from_days, days_from_civil};

/// The Julian day number of 1970-01-01, from which `INT96` counts.
pub(super) const EPOCH_JULIAN_DAY: i32 = 2_440_588;

/// Footer keys, as Hive writes them.
pub(super) const PROLEPTIC_KEY: &str = "writer.date.proleptic";
pub(super) const ZONE_KEY: &str = "writer.time.zone";
pub(super) const LEGACY_ZONES_KEY: &str = "writer.zone.conversion.legacy";

/// 1582-10-15, from which the calendars agree.
const SWITCH: i32 = -141_427;
/// 1 March of the year 0 in the Julian calendar.
const JULIAN_ORIGIN: i64 = -719_470;

/// The proleptic day of the same name as a day of the old calendar.
#[inline]
pub(super) fn from_julian(days: i32) -> i32 {
    if days >= SWITCH {
        return days;
    }
    let since = i64::from(days) - JULIAN_ORIGIN;
    let year = (4 * since + 3).div_euclid(1461);
    let day_of_year = since - (1461 * year).div_euclid(4);
    // Counting from 1 March makes a leap day that only the Julian calendar has into the next 1 March.
    days_from_civil(year as i32, 3, 1).map_or(days, |march| march + day_of_year as i32)
}

/// The day of the old calendar with the same name. The ten days that it lacks become ten days later.
#[inline]
pub(super) fn to_julian(days: i32) -> i32 {
    if days >= SWITCH {
        return days;
    }
    let (year, month, _) = civil_from_days(days);
    let year = year - i32::from(month < 3);
    let march = JULIAN_ORIGIN + (1461 * i64::from(year)).div_euclid(4);
    days_from_civil(year, 3, 1).map_or(days, |proleptic| march as i32 + days - proleptic)
}
