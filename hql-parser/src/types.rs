//! Hive's data types.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The type of a column or an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HiveType {
    /// The type of a bare `NULL`.
    Void,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    String,
    Varchar(u32),
    Char(u32),
    Binary,
    Date,
    Timestamp,
    /// `TIMESTAMP WITH LOCAL TIME ZONE`: an instant, shown in the session's zone.
    TimestampLocalTz,
    IntervalYearMonth,
    IntervalDayTime,
    Array(Box<HiveType>),
    Map(Box<HiveType>, Box<HiveType>),
    Struct(Vec<Column>),
    Union(Vec<HiveType>),
}

/// A named, typed value: a column of a table or a result, or a field of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub data_type: HiveType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl Column {
    pub fn new(name: impl Into<String>, data_type: HiveType) -> Self {
        Self { name: name.into(), data_type, comment: None }
    }
}

impl HiveType {
    /// `DECIMAL` with nothing in brackets.
    pub const DEFAULT_DECIMAL: HiveType = HiveType::Decimal { precision: 10, scale: 0 };

    /// `TINYINT`, `SMALLINT`, `INT` or `BIGINT`.
    pub fn is_integral(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    /// An integer, `FLOAT`, `DOUBLE` or a decimal.
    pub fn is_numeric(&self) -> bool {
        self.is_integral() || matches!(self, Self::Float | Self::Double | Self::Decimal { .. })
    }

    /// `STRING`, `VARCHAR` or `CHAR`.
    pub fn is_string(&self) -> bool {
        matches!(self, Self::String | Self::Varchar(_) | Self::Char(_))
    }

    /// Anything but an array, a map, a struct or a union.
    pub fn is_primitive(&self) -> bool {
        !matches!(self, Self::Array(_) | Self::Map(..) | Self::Struct(_) | Self::Union(_))
    }
}

/// Prints the type as `DESCRIBE` does: `map<string,decimal(10,2)>`.
impl fmt::Display for HiveType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Void => "void",
            Self::Boolean => "boolean",
            Self::TinyInt => "tinyint",
            Self::SmallInt => "smallint",
            Self::Int => "int",
            Self::BigInt => "bigint",
            Self::Float => "float",
            Self::Double => "double",
            Self::String => "string",
            Self::Binary => "binary",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::TimestampLocalTz => "timestamp with local time zone",
            Self::IntervalYearMonth => "interval_year_month",
            Self::IntervalDayTime => "interval_day_time",
            Self::Decimal { precision, scale } => &format!("decimal({precision},{scale})"),
            Self::Varchar(length) => &format!("varchar({length})"),
            Self::Char(length) => &format!("char({length})"),
            Self::Array(item) => &format!("array<{item}>"),
            Self::Map(key, value) => &format!("map<{key},{value}>"),
            Self::Struct(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|field| format!("{}:{}", field.name, field.data_type)).collect();
                &format!("struct<{}>", fields.join(","))
            }
            Self::Union(members) => {
                let members: Vec<_> = members.iter().map(Self::to_string).collect();
                &format!("uniontype<{}>", members.join(","))
            }
        };
        f.pad(name)
    }
}

impl FromStr for HiveType {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        crate::parse::parse_type(text)
    }
}
