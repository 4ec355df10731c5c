//! The Parquet schema of Hive's types, in the forms that every version of Hive reads.

use std::sync::Arc;

use hql_parser::{Column, HiveType};
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::schema::types::{Type, TypePtr};

use crate::{Error, ParquetTimestamps, Result};

pub(super) fn message(columns: &[Column], timestamps: ParquetTimestamps) -> Result<TypePtr> {
    let fields = columns.iter().map(|column| {
        field(&column.name, &column.data_type, Repetition::OPTIONAL, timestamps).map_err(|_| {
            Error::unsupported(format!("Writing {} (column {}) to Parquet", column.data_type, column.name))
        })
    });
    let message = Type::group_type_builder("hive_schema").with_fields(fields.collect::<Result<_>>()?).build();
    message.map(Arc::new).map_err(|error| Error::unsupported(format!("This Parquet schema ({error})")))
}

fn field(
    name: &str,
    data_type: &HiveType,
    repetition: Repetition,
    timestamps: ParquetTimestamps,
) -> Result<TypePtr, ParquetError> {
    let optional = |name, data_type| field(name, data_type, Repetition::OPTIONAL, timestamps);
    let group = |name, repetition, logical, fields| {
        let group = Type::group_type_builder(name).with_repetition(repetition).with_logical_type(logical);
        group.with_fields(fields).build().map(Arc::new)
    };
    let leaf = |physical, logical| {
        Type::primitive_type_builder(name, physical).with_repetition(repetition).with_logical_type(logical)
    };
    let int64_timestamp = |unit| {
        leaf(Physical::INT64, Some(LogicalType::timestamp(*data_type == HiveType::TimestampLocalTz, unit)))
    };
    let leaf = match data_type {
        HiveType::Array(item) => {
            let items = group("list", Repetition::REPEATED, None, vec![optional("element", item)?])?;
            return group(name, repetition, Some(LogicalType::List), vec![items]);
        }
        HiveType::Map(key, value) => {
            let entry = vec![field("key", key, Repetition::REQUIRED, timestamps)?, optional("value", value)?];
            let entries = group("key_value", Repetition::REPEATED, None, entry)?;
            return group(name, repetition, Some(LogicalType::Map), vec![entries]);
        }
        HiveType::Struct(fields) if !fields.is_empty() => {
            let fields = fields.iter().map(|field| optional(&field.name, &field.data_type));
            return group(name, repetition, None, fields.collect::<Result<_, _>>()?);
        }
        HiveType::Boolean => leaf(Physical::BOOLEAN, None),
        HiveType::TinyInt => leaf(Physical::INT32, Some(LogicalType::integer(8, true))),
        HiveType::SmallInt => leaf(Physical::INT32, Some(LogicalType::integer(16, true))),
        HiveType::Int => leaf(Physical::INT32, None),
        HiveType::BigInt => leaf(Physical::INT64, None),
        HiveType::Float => leaf(Physical::FLOAT, None),
        HiveType::Double => leaf(Physical::DOUBLE, None),
        &HiveType::Decimal { precision, scale } => {
            leaf(Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::decimal(scale.into(), precision.into())))
                .with_length(decimal_width(precision) as i32)
                .with_precision(precision.into())
                .with_scale(scale.into())
        }
        HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) => {
            leaf(Physical::BYTE_ARRAY, Some(LogicalType::String))
        }
        HiveType::Binary => leaf(Physical::BYTE_ARRAY, None),
        HiveType::Date => leaf(Physical::INT32, Some(LogicalType::Date)),
        HiveType::Timestamp | HiveType::TimestampLocalTz => match timestamps {
            ParquetTimestamps::Int96 => leaf(Physical::INT96, None),
            ParquetTimestamps::Millis => int64_timestamp(TimeUnit::MILLIS),
            ParquetTimestamps::Micros => int64_timestamp(TimeUnit::MICROS),
            ParquetTimestamps::Nanos => int64_timestamp(TimeUnit::NANOS),
        },
        _ => return Err(ParquetError::NYI(data_type.to_string())),
    };
    leaf.build().map(Arc::new)
}

/// The fewest bytes that hold a signed number of this many digits.
pub(super) fn decimal_width(precision: u8) -> usize {
    (10u128.saturating_pow(precision.into()).ilog2() as usize + 2).div_ceil(8)
}
