//! How a Parquet file counts days, and says which calendar and zone they are in.

/// The Julian day number of 1970-01-01, from which `INT96` counts.
pub(super) const EPOCH_JULIAN_DAY: i32 = 2_440_588;

/// Footer keys, as Hive writes them.
pub(super) const PROLEPTIC_KEY: &str = "writer.date.proleptic";
pub(super) const ZONE_KEY: &str = "writer.time.zone";
pub(super) const LEGACY_ZONES_KEY: &str = "writer.zone.conversion.legacy";
