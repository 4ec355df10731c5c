//! Thrift's values as a tree, which spares a generated type for each of HiveServer2's messages.

use std::io::Write;

use thrift::protocol::{
    TBinaryOutputProtocol, TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier,
    TOutputProtocol, TType,
};
use thrift::{ProtocolErrorKind, new_protocol_error};

use crate::{Error, Result};

/// A value takes more room here than on the wire, so their number has a limit of its own.
const MOST_VALUES: usize = 100_000;

/// No request nests half as deep.
const DEEPEST: usize = 16;

pub(super) type Encoder = TBinaryOutputProtocol<Vec<u8>>;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    Double(f64),
    Bytes(Vec<u8>),
    Struct(Fields),
    List(TType, Vec<Value>),
    /// The keys' type, the values' type, and the entries.
    Map(TType, TType, Vec<(Value, Value)>),
    /// A list that is encoded already, since a column's values are too many for a tree.
    EncodedList(Vec<u8>),
}

/// A struct's fields, by id.
#[derive(Clone, Debug, Default)]
pub(super) struct Fields(Vec<(i16, Value)>);

impl Fields {
    pub const NONE: &Self = &Self(Vec::new());

    /// A struct of one field, as a union is.
    pub fn of(id: i16, value: impl Into<Value>) -> Self {
        Self::default().with(id, value)
    }

    pub fn with(mut self, id: i16, value: impl Into<Value>) -> Self {
        self.0.push((id, value.into()));
        self
    }

    pub fn and(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }

    fn get(&self, id: i16) -> Option<&Value> {
        self.0.iter().find(|(found, _)| *found == id).map(|(_, value)| value)
    }

    /// A struct; one that is missing has no fields.
    pub fn fields(&self, id: i16) -> &Self {
        if let Some(Value::Struct(fields)) = self.get(id) { fields } else { Self::NONE }
    }

    pub fn flag(&self, id: i16) -> bool {
        matches!(self.get(id), Some(Value::Bool(true)))
    }

    /// An integer of any width; 0 if it is missing.
    pub fn number(&self, id: i16) -> i64 {
        match self.get(id) {
            Some(Value::I16(number)) => (*number).into(),
            Some(Value::I32(number)) => (*number).into(),
            Some(Value::I64(number)) => *number,
            _ => 0,
        }
    }

    pub fn bytes(&self, id: i16) -> &[u8] {
        if let Some(Value::Bytes(bytes)) = self.get(id) { bytes } else { &[] }
    }

    /// A string; empty if it is missing.
    pub fn text(&self, id: i16) -> Result<String> {
        self.get(id).map_or(Ok(String::new()), Value::text)
    }

    pub fn texts(&self, id: i16) -> Result<Vec<String>> {
        let Some(Value::List(_, items)) = self.get(id) else { return Ok(Vec::new()) };
        items.iter().map(Value::text).collect()
    }

    pub fn text_map(&self, id: i16) -> Result<Vec<(String, String)>> {
        let Some(Value::Map(_, _, entries)) = self.get(id) else { return Ok(Vec::new()) };
        entries.iter().map(|(key, value)| Ok((key.text()?, value.text()?))).collect()
    }

    pub fn read(input: &mut dyn TInputProtocol) -> thrift::Result<Self> {
        Decoder { input, values: 0 }.fields(0)
    }

    pub fn write(&self, output: &mut Encoder) -> thrift::Result<()> {
        for (id, value) in &self.0 {
            output.write_field_begin(&TFieldIdentifier {
                name: None,
                field_type: value.kind(),
                id: Some(*id),
            })?;
            value.write(output)?;
        }
        output.write_field_stop()
    }
}

impl Value {
    pub fn structs(items: impl IntoIterator<Item = Fields>) -> Self {
        Self::List(TType::Struct, items.into_iter().map(Self::Struct).collect())
    }

    fn text(&self) -> Result<String> {
        let text = if let Self::Bytes(bytes) = self { str::from_utf8(bytes).ok() } else { None };
        text.map(str::to_owned)
            .ok_or_else(|| Error::BadRequest("The request has text that is not UTF-8".into()))
    }

    fn kind(&self) -> TType {
        match self {
            Self::Bool(_) => TType::Bool,
            Self::I8(_) => TType::I08,
            Self::I16(_) => TType::I16,
            Self::I32(_) => TType::I32,
            Self::I64(_) => TType::I64,
            Self::Double(_) => TType::Double,
            Self::Bytes(_) => TType::String,
            Self::Struct(_) => TType::Struct,
            Self::List(..) | Self::EncodedList(_) => TType::List,
            Self::Map(..) => TType::Map,
        }
    }

    fn write(&self, output: &mut Encoder) -> thrift::Result<()> {
        match self {
            Self::Bool(value) => output.write_bool(*value),
            Self::I8(value) => output.write_i8(*value),
            Self::I16(value) => output.write_i16(*value),
            Self::I32(value) => output.write_i32(*value),
            Self::I64(value) => output.write_i64(*value),
            Self::Double(value) => output.write_double(*value),
            Self::Bytes(bytes) => output.write_bytes(bytes),
            Self::Struct(fields) => fields.write(output),
            Self::List(kind, items) => {
                output.write_list_begin(&TListIdentifier::new(*kind, size(items.len())?))?;
                items.iter().try_for_each(|item| item.write(output))
            }
            Self::Map(keys, values, entries) => {
                output.write_map_begin(&TMapIdentifier::new(*keys, *values, size(entries.len())?))?;
                entries
                    .iter()
                    .try_for_each(|(key, value)| key.write(output).and_then(|()| value.write(output)))
            }
            Self::EncodedList(bytes) => Ok(output.transport.write_all(bytes)?),
        }
    }
}

/// A list's or a map's size, as Thrift writes it.
pub(super) fn size(length: usize) -> thrift::Result<i32> {
    i32::try_from(length).map_err(|error| new_protocol_error(ProtocolErrorKind::SizeLimit, error.to_string()))
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::I32(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Bytes(text.into())
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Self::Struct(fields)
    }
}

struct Decoder<'a> {
    input: &'a mut dyn TInputProtocol,
    values: usize,
}

impl Decoder<'_> {
    fn fields(&mut self, depth: usize) -> thrift::Result<Fields> {
        let mut fields = Fields::default();
        loop {
            match self.input.read_field_begin()? {
                TFieldIdentifier { field_type: TType::Stop, .. } => return Ok(fields),
                field => fields.0.push((field.id.unwrap_or(0), self.value(field.field_type, depth + 1)?)),
            }
        }
    }

    fn value(&mut self, kind: TType, depth: usize) -> thrift::Result<Value> {
        let refuse = |reason| Err(new_protocol_error(ProtocolErrorKind::InvalidData, reason));
        self.values += 1;
        if self.values > MOST_VALUES || depth > DEEPEST {
            return refuse(format!(
                "it has more than {MOST_VALUES} values, or nests more than {DEEPEST} deep"
            ));
        }
        Ok(match kind {
            TType::Bool => Value::Bool(self.input.read_bool()?),
            TType::I08 => Value::I8(self.input.read_i8()?),
            TType::I16 => Value::I16(self.input.read_i16()?),
            TType::I32 => Value::I32(self.input.read_i32()?),
            TType::I64 => Value::I64(self.input.read_i64()?),
            TType::Double => Value::Double(self.input.read_double()?),
            TType::String => Value::Bytes(self.input.read_bytes()?),
            TType::Struct => Value::Struct(self.fields(depth)?),
            // The binary protocol writes a set as it does a list.
            TType::List | TType::Set => {
                let TListIdentifier { element_type, size } = self.input.read_list_begin()?;
                let items = (0..size).map(|_| self.value(element_type, depth + 1));
                Value::List(element_type, items.collect::<thrift::Result<_>>()?)
            }
            TType::Map => {
                let map = self.input.read_map_begin()?;
                let (keys, values) =
                    (map.key_type.unwrap_or(TType::Void), map.value_type.unwrap_or(TType::Void));
                let entries =
                    (0..map.size).map(|_| Ok((self.value(keys, depth + 1)?, self.value(values, depth + 1)?)));
                Value::Map(keys, values, entries.collect::<thrift::Result<_>>()?)
            }
            other => return refuse(format!("it has a value of type {other}")),
        })
    }
}
