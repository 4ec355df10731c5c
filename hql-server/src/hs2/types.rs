//! Hive's types as Thrift and JDBC number and measure them.

use hql_exec::{Column, HiveType};
use thrift::protocol::TType;

use super::wire::{Fields, Value};

pub(super) struct TypeInfo {
    pub name: &'static str,
    /// A `TTypeId`.
    thrift: i32,
    /// One of `java.sql.Types`.
    pub jdbc: i32,
    /// The digits of a number, or the characters of anything else.
    pub size: Option<i32>,
    /// The digits after the point.
    pub scale: Option<i32>,
}

impl TypeInfo {
    pub fn of(data_type: &HiveType) -> Self {
        let length = |length: &u32| i32::try_from(*length).ok();
        let (name, thrift, jdbc, size, scale) = match data_type {
            HiveType::Void => ("VOID", 16, 0, None, None),
            HiveType::Boolean => ("BOOLEAN", 0, 16, None, Some(0)),
            HiveType::TinyInt => ("TINYINT", 1, -6, Some(3), Some(0)),
            HiveType::SmallInt => ("SMALLINT", 2, 5, Some(5), Some(0)),
            HiveType::Int => ("INT", 3, 4, Some(10), Some(0)),
            HiveType::BigInt => ("BIGINT", 4, -5, Some(19), Some(0)),
            HiveType::Float => ("FLOAT", 5, 6, Some(7), Some(7)),
            HiveType::Double => ("DOUBLE", 6, 8, Some(15), Some(15)),
            HiveType::Decimal { precision, scale } => {
                ("DECIMAL", 15, 3, Some((*precision).into()), Some((*scale).into()))
            }
            HiveType::String => ("STRING", 7, 12, Some(i32::MAX), None),
            HiveType::Varchar(most) => ("VARCHAR", 18, 12, length(most), None),
            HiveType::Char(most) => ("CHAR", 19, 1, length(most), None),
            HiveType::Binary => ("BINARY", 9, -2, Some(i32::MAX), None),
            HiveType::Date => ("DATE", 17, 91, Some(10), None),
            HiveType::Timestamp => ("TIMESTAMP", 8, 93, Some(29), Some(9)),
            // It travels as a string: its own id is newer than PyHive and Hive 2's driver, which fail on it.
            HiveType::TimestampLocalTz => ("TIMESTAMP WITH LOCAL TIME ZONE", 7, 1111, None, None),
            HiveType::IntervalYearMonth => ("INTERVAL_YEAR_MONTH", 20, 1111, None, None),
            HiveType::IntervalDayTime => ("INTERVAL_DAY_TIME", 21, 1111, None, None),
            HiveType::Array(_) => ("ARRAY", 10, 2003, None, None),
            HiveType::Map(..) => ("MAP", 11, 2000, None, None),
            HiveType::Struct(_) => ("STRUCT", 12, 2002, None, None),
            HiveType::Union(_) => ("UNIONTYPE", 13, 1111, None, None),
        };
        Self { name, thrift, jdbc, size, scale }
    }
}

/// One of each type, at its largest.
pub(super) fn all() -> Vec<HiveType> {
    use HiveType::*;
    let numbers = [TinyInt, SmallInt, Int, BigInt, Float, Double, Decimal { precision: 38, scale: 38 }];
    let plain = [Void, Boolean, String, Varchar(65535), Char(255), Binary];
    let times = [Date, Timestamp, TimestampLocalTz, IntervalYearMonth, IntervalDayTime];
    let nested = [Array(Void.into()), Map(Void.into(), Void.into()), Struct(Vec::new()), Union(Vec::new())];
    [&numbers[..], &plain, &times, &nested].concat()
}

/// A `TTableSchema`.
pub(super) fn schema(columns: &[Column]) -> Fields {
    let describe = |(column, position): (&Column, i32)| {
        let entries = Value::structs([Fields::of(1, primitive_entry(&column.data_type))]);
        Fields::of(1, column.name.as_str()).with(2, Fields::of(1, entries)).with(3, position)
    };
    Fields::of(1, Value::structs(columns.iter().zip(1..).map(describe)))
}

/// A `TPrimitiveTypeEntry`, which is how Hive describes nested types too.
fn primitive_entry(data_type: &HiveType) -> Fields {
    let TypeInfo { thrift, size, scale, .. } = TypeInfo::of(data_type);
    let qualifiers = match data_type {
        HiveType::Decimal { .. } => vec![("precision", size), ("scale", scale)],
        HiveType::Varchar(_) | HiveType::Char(_) => vec![("characterMaximumLength", size)],
        _ => return Fields::of(1, thrift),
    };
    let entry = |(name, value): (&str, Option<i32>)| (name.into(), Fields::of(1, value.unwrap_or(0)).into());
    let qualifiers = Value::Map(TType::String, TType::Struct, qualifiers.into_iter().map(entry).collect());
    Fields::of(1, thrift).with(2, Fields::of(1, qualifiers))
}
