//! The table of all functions, and the ways to call one by name.

use std::collections::HashMap;
use std::sync::LazyLock;

use hql_parser::likely_meant;

use crate::aggregates::{hypothetical, with_recipe};
use crate::frame::{Body, Call, Function, Kind, TableCall, fold};
use crate::{Aggregate, AggregateOptions, Context, Error, Recipe, Result, Typed, Window};

/// Each family's title in the reference, and its rows. A title may have several lists.
static FAMILIES: &[(&str, &[Function])] = &[
    ("Operators", crate::operators::arithmetic::FUNCTIONS),
    ("Operators", crate::operators::bits::FUNCTIONS),
    ("Operators", crate::operators::comparison::FUNCTIONS),
    ("Operators", crate::operators::like::FUNCTIONS),
    ("Operators", crate::operators::logic::FUNCTIONS),
    ("Operators", crate::operators::access::FUNCTIONS),
    ("Conditions", crate::operators::conditional::FUNCTIONS),
    ("Conversions", crate::casts::FUNCTIONS),
    ("Mathematics", crate::maths::FUNCTIONS),
    ("Strings", crate::strings::build::FUNCTIONS),
    ("Strings", crate::strings::cut::FUNCTIONS),
    ("Strings", crate::strings::search::FUNCTIONS),
    ("Strings", crate::strings::words::FUNCTIONS),
    ("Strings", crate::formatting::FUNCTIONS),
    ("Regular expressions", crate::patterns::FUNCTIONS),
    ("Dates and times", crate::dates::parts::FUNCTIONS),
    ("Dates and times", crate::dates::calendar::FUNCTIONS),
    ("Dates and times", crate::dates::zones::FUNCTIONS),
    ("Collections", crate::collections::construct::FUNCTIONS),
    ("Collections", crate::collections::maps::FUNCTIONS),
    ("Collections", crate::collections::arrays::FUNCTIONS),
    ("Collections", crate::collections::sort::FUNCTIONS),
    ("JSON", crate::json::FUNCTIONS),
    ("XML", crate::xpath::FUNCTIONS),
    ("URLs", crate::urls::FUNCTIONS),
    ("Hashes, encodings and encryption", crate::bytes::hashes::FUNCTIONS),
    ("Hashes, encodings and encryption", crate::bytes::encodings::FUNCTIONS),
    ("Hashes, encodings and encryption", crate::bytes::cipher::FUNCTIONS),
    ("Masking", crate::masks::FUNCTIONS),
    ("Session", crate::session::FUNCTIONS),
    ("Aggregates", crate::aggregates::FUNCTIONS),
    ("Window functions", crate::windows::FUNCTIONS),
    ("Table functions", crate::tables::FUNCTIONS),
];

static BY_NAME: LazyLock<HashMap<&str, &Function>> =
    LazyLock::new(|| functions().flat_map(|row| row.names().map(move |name| (name, row))).collect());

/// Every operator and function, family by family.
pub fn functions() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().flat_map(|(_, rows)| *rows)
}

/// The function with this name or alias, in any letter case.
pub fn function(name: &str) -> Option<&'static Function> {
    BY_NAME.get(name).or_else(|| BY_NAME.get(name.to_ascii_lowercase().as_str())).copied()
}

/// What kind of function has this name, if any does.
pub fn kind(name: &str) -> Option<Kind> {
    function(name).map(Function::kind)
}

impl Function {
    /// The title of the family that the function belongs to, such as "Strings".
    pub fn family(&self) -> &'static str {
        let holds = |rows: &[Function]| rows.iter().any(|row| row.name == self.name);
        FAMILIES.iter().find(|(_, rows)| holds(rows)).map_or("", |(title, _)| title)
    }
}

/// Binds a scalar function or an operator. A deterministic call on constants becomes a constant.
pub fn call(name: &str, args: Vec<Typed>, cx: &Context) -> Result<Typed> {
    let mut call = begin(name, args, cx)?;
    let row = call.function;
    let constant = !row.volatile && call.args.iter().all(|arg| arg.as_literal().is_some());
    let bound = match row.body {
        Body::Simple { params, result, kernel } => {
            call.convert_all(params)?;
            call.kernel(result.data_type(), kernel)
        }
        Body::Custom(bind) => bind(call)?,
        _ => return Err(misplaced(row)),
    };
    Ok(if constant { fold(bound) } else { bound })
}

/// Binds an aggregate, for `GROUP BY` or for any window frame. `count(*)` has no arguments.
pub fn aggregate(name: &str, args: Vec<Typed>, options: AggregateOptions, cx: &Context) -> Result<Aggregate> {
    let recipe = Recipe::new(name, &args, &options, cx);
    let call = begin(name, args, cx)?;
    let bound = match call.function.body {
        Body::Aggregate(bind) if options.within_group.is_empty() || call.function.ordered => {
            bind(call, options)
        }
        _ if !options.within_group.is_empty() => match hypothetical::NAMES.contains(&call.function.name) {
            true => hypothetical::bind(call, options),
            false => Err(call.wrong("WITHIN GROUP is not supported")),
        },
        _ => Err(misplaced(call.function)),
    };
    Ok(with_recipe(bound?, recipe))
}

/// Binds a function that exists only with `OVER`, such as `rank` or `lead`.
pub fn window(name: &str, args: Vec<Typed>, cx: &Context) -> Result<Window> {
    let call = begin(name, args, cx)?;
    match call.function.body {
        Body::Window(bind) => bind(call),
        _ => Err(misplaced(call.function)),
    }
}

/// Binds a table function, such as `explode`.
pub fn table(name: &str, args: Vec<Typed>, cx: &Context) -> Result<TableCall> {
    let call = begin(name, args, cx)?;
    match call.function.body {
        Body::Table(bind) => bind(call),
        _ => Err(Error::Misplaced { function: call.function.name, reason: "Not a table function (UDTF)" }),
    }
}

fn begin<'a>(name: &str, args: Vec<Typed>, cx: &'a Context) -> Result<Call<'a>> {
    let function = function(name).ok_or_else(|| Error::UnknownFunction {
        name: name.to_owned(),
        nearest: likely_meant(name, BY_NAME.keys()).map(ToString::to_string),
    })?;
    let call = Call { function, args, cx };
    if function.arity().contains(&call.args.len()) { Ok(call) } else { Err(call.wrong_count()) }
}

fn misplaced(row: &Function) -> Error {
    let reason = match row.kind() {
        Kind::Scalar => "Not an aggregate or window function",
        Kind::Aggregate => "Not yet supported place for UDAF",
        Kind::Window => "Missing over clause for function",
        Kind::Table => "UDTF's are not supported outside the SELECT clause, nor nested in expressions",
    };
    Error::Misplaced { function: row.name, reason }
}
