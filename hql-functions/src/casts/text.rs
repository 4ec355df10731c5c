//! Casts from and to strings, in the spellings that `hql_storage::value` defines.

use arrow::array::{ArrayRef, AsArray};
use hql_parser::HiveType;
use hql_storage::value::{Formatter, Style, parse_array};

use crate::Result;
use crate::frame::{Args, RowIndex};

pub(super) fn parse(args: &Args) -> Result<ArrayRef> {
    parse_strings(args, args.raw(0))
}

pub(super) fn spell(args: &Args) -> Result<ArrayRef> {
    let strings = if args.types[0] == HiveType::Boolean {
        args.map(|value: bool| if value { "TRUE" } else { "FALSE" })?
    } else {
        let formatter = Formatter::with_style(args.raw(0), &args.types[0], &args.cx.zone, Style::Cast);
        let mut bytes = Vec::new();
        args.text(|RowIndex(row): RowIndex, out: &mut String| {
            (!formatter.is_null(row)).then(|| {
                bytes.clear();
                formatter.write(row, &mut bytes);
                out.push_str(&String::from_utf8_lossy(&bytes));
            })
        })?
    };
    parse_strings(args, &strings)
}

fn parse_strings(args: &Args, strings: &ArrayRef) -> Result<ArrayRef> {
    parse_array(strings.as_string_view(), args.result, &args.cx.zone).map_err(|error| args.fail(error))
}
