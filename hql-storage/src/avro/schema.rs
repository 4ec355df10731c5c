//! Parses an Avro schema, as leniently as Hive does, into a tree without references.

use std::collections::HashMap;

use serde_json::Value;

/// A type that holds itself ends here too: no Hive type can stand for it.
const DEEPEST: usize = 100;
/// A few names that each use the last twice make a tree of any size.
const MOST_TYPES: usize = 1 << 20;

/// A type, with the union around it that makes it nullable.
#[derive(Clone)]
pub(super) struct Schema {
    pub kind: Kind,
    /// Whether each value starts with the number of a branch.
    pub is_union: bool,
    pub null_branch: Option<i64>,
}

#[derive(Clone)]
pub(super) enum Kind {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    /// With a size, it is `fixed`.
    Bytes {
        size: Option<usize>,
    },
    Decimal {
        size: Option<usize>,
        precision: u8,
        scale: u8,
    },
    String,
    Char(u32),
    Varchar(u32),
    Enum(Vec<String>),
    Date,
    Timestamp {
        nanos_per_unit: i128,
        is_instant: bool,
    },
    Array(Box<Schema>),
    Map(Box<Schema>),
    Record(Vec<Field>),
    /// Two or more branches besides any `null`.
    Union(Vec<Schema>),
}

#[derive(Clone)]
pub(super) struct Field {
    /// In lower case, as are the aliases.
    pub name: String,
    pub aliases: Vec<String>,
    pub schema: Schema,
    pub default: Option<Value>,
    pub doc: Option<String>,
}

impl Schema {
    /// The schema of a file or a table, which is a record. The error is a reason.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let json: Value = serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?;
        let schema = Parser { named: HashMap::new(), types: 0 }.parse(&json, "", 0)?;
        match schema.kind {
            Kind::Record(_) => Ok(schema),
            _ => Err("Schema for table must be of type RECORD".into()),
        }
    }

    pub(super) fn plain(kind: Kind) -> Self {
        Self { kind, is_union: false, null_branch: None }
    }

    /// The fields of a record.
    pub(super) fn fields(&self) -> &[Field] {
        if let Kind::Record(fields) = &self.kind { fields } else { &[] }
    }

    /// The branch of the `choice`th type that is not `null`.
    pub(super) fn branch_of(&self, choice: usize) -> i64 {
        choice as i64 + i64::from(self.null_branch.is_some_and(|null| null <= choice as i64))
    }
}

struct Parser<'a> {
    /// By full name: each definition, and the namespace around it.
    named: HashMap<String, (&'a Value, String)>,
    types: usize,
}

impl<'a> Parser<'a> {
    fn parse(&mut self, json: &'a Value, namespace: &str, depth: usize) -> Result<Schema, String> {
        self.types += 1;
        if depth > DEEPEST || self.types > MOST_TYPES {
            return Err("a type is recursive, or nests too deeply".into());
        }
        let name = match json {
            Value::Array(branches) => return self.union(branches, namespace, depth),
            Value::String(name) => name,
            _ => match member(json, "type")? {
                Value::String(name) => name,
                wrapped => return self.parse(wrapped, namespace, depth + 1),
            },
        };
        let mut part = |key| self.parse(member(json, key)?, namespace, depth + 1).map(Box::new);
        Ok(Schema::plain(match name.as_str() {
            "array" => Kind::Array(part("items")?),
            "map" => Kind::Map(part("values")?),
            "record" | "error" if json.is_object() => {
                let namespace = self.define(json, namespace)?;
                let fields = list(json, "fields")?.iter().map(|field| self.field(field, &namespace, depth));
                Kind::Record(fields.collect::<Result<_, _>>()?)
            }
            "enum" if json.is_object() => {
                self.define(json, namespace)?;
                let symbols = list(json, "symbols")?.iter().map(|symbol| Some(symbol.as_str()?.to_owned()));
                Kind::Enum(symbols.collect::<Option<_>>().ok_or("a symbol is not a string")?)
            }
            "fixed" if json.is_object() => {
                self.define(json, namespace)?;
                bytes(json, Some(number(json, "size").ok_or("a fixed type has no size")? as usize))
            }
            _ => match primitive(name, json) {
                Some(kind) => kind,
                None => {
                    let found = self.named.get(&format!("{namespace}.{name}")).or(self.named.get(name));
                    let (definition, around) =
                        found.ok_or_else(|| format!("the type {name} is not defined"))?.clone();
                    return self.parse(definition, &around, depth + 1);
                }
            },
        }))
    }

    /// Records a named type, and returns the namespace of what is inside it.
    fn define(&mut self, json: &'a Value, around: &str) -> Result<String, String> {
        let name = member(json, "name")?.as_str().ok_or("a name is not a string")?;
        let (namespace, name) =
            name.rsplit_once('.').unwrap_or((json["namespace"].as_str().unwrap_or(around), name));
        let full_name = if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") };
        self.named.entry(full_name).or_insert((json, around.to_owned()));
        Ok(namespace.to_owned())
    }

    fn field(&mut self, json: &'a Value, namespace: &str, depth: usize) -> Result<Field, String> {
        let aliases = json["aliases"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ok(Field {
            name: member(json, "name")?.as_str().ok_or("a name is not a string")?.to_lowercase(),
            aliases: aliases.map(str::to_lowercase).collect(),
            schema: self.parse(member(json, "type")?, namespace, depth + 1)?,
            default: json.get("default").cloned(),
            doc: json["doc"].as_str().map(String::from),
        })
    }

    fn union(&mut self, branches: &'a [Value], namespace: &str, depth: usize) -> Result<Schema, String> {
        let (mut choices, mut null_branch) = (Vec::new(), None);
        for (number, branch) in (0..).zip(branches) {
            match self.parse(branch, namespace, depth + 1)? {
                Schema { is_union: true, .. } => return Err("a union holds a union".into()),
                Schema { kind: Kind::Null, .. } if null_branch.is_none() => null_branch = Some(number),
                choice => choices.push(choice),
            }
        }
        let kind = match choices.len() {
            0 => Kind::Null,
            1 => choices.remove(0).kind,
            2..=127 => Kind::Union(choices),
            _ => return Err("a union has over 127 types".into()),
        };
        Ok(Schema { kind, is_union: true, null_branch })
    }
}

/// A logical type that is unknown or invalid is the type under it.
fn primitive(name: &str, json: &Value) -> Option<Kind> {
    let logical = json["logicalType"].as_str().unwrap_or_default();
    let time =
        |nanos_per_unit| Kind::Timestamp { nanos_per_unit, is_instant: !logical.starts_with("local-") };
    Some(match (name, logical.trim_start_matches("local-"), number(json, "maxLength")) {
        ("null", ..) => Kind::Null,
        ("boolean", ..) => Kind::Boolean,
        ("int", "date", _) => Kind::Date,
        ("int", ..) => Kind::Int,
        ("long", "timestamp-millis", _) => time(1_000_000),
        ("long", "timestamp-micros", _) => time(1000),
        ("long", "timestamp-nanos", _) => time(1),
        ("long", ..) => Kind::Long,
        ("float", ..) => Kind::Float,
        ("double", ..) => Kind::Double,
        ("bytes", ..) => bytes(json, None),
        ("string", "char", Some(length @ 1..=255)) => Kind::Char(length),
        ("string", "varchar", Some(length @ 1..=65_535)) => Kind::Varchar(length),
        ("string", ..) => Kind::String,
        _ => return None,
    })
}

fn bytes(json: &Value, size: Option<usize>) -> Kind {
    match (json["logicalType"].as_str(), number(json, "precision"), number(json, "scale").unwrap_or(0)) {
        (Some("decimal"), Some(precision @ 1..=38), scale) if scale <= precision => {
            Kind::Decimal { size, precision: precision as u8, scale: scale as u8 }
        }
        _ => Kind::Bytes { size },
    }
}

/// Old versions of Hive put numbers in quotes.
fn number(json: &Value, key: &str) -> Option<u32> {
    match &json[key] {
        Value::String(text) => text.parse().ok(),
        other => other.as_u64()?.try_into().ok(),
    }
}

fn member<'a>(json: &'a Value, key: &str) -> Result<&'a Value, String> {
    json.get(key).ok_or_else(|| format!("\"{key}\" is missing"))
}

fn list<'a>(json: &'a Value, key: &str) -> Result<&'a Vec<Value>, String> {
    member(json, key)?.as_array().ok_or_else(|| format!("\"{key}\" is not a list"))
}
