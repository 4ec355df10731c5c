//! The types of numbers and the escapes of strings.

use hql_parser::ast::{ExprKind, Literal};
use hql_parser::parse_expr;

#[track_caller]
fn check(text: &str, expected: Literal) {
    assert_eq!(parse_expr(text).unwrap().kind, ExprKind::Literal(expected), "{text}");
}

fn decimal(unscaled: i128, precision: u8, scale: u8) -> Literal {
    Literal::Decimal { unscaled, precision, scale }
}

#[test]
fn a_whole_number_takes_the_smallest_of_int_bigint_and_decimal() {
    check("2147483647", Literal::Int(i32::MAX));
    check("2147483648", Literal::BigInt(1 << 31));
    check("9223372036854775808", decimal(1 << 63, 19, 0));
    check(&format!("1{}", "0".repeat(38)), Literal::Double(1e38));
}

#[test]
fn a_suffix_or_an_exponent_gives_the_type() {
    check("1Y", Literal::TinyInt(1));
    check("1s", Literal::SmallInt(1));
    check("1L", Literal::BigInt(1));
    check("1.5F", Literal::Float(1.5));
    check("1D", Literal::Double(1.0));
    check("1e3", Literal::Double(1000.0));
    check("1e3BD", decimal(1000, 4, 0));
    check("15E-3bd", decimal(15, 3, 3));
}

#[test]
fn decimals_lose_trailing_zeros_and_digits_past_38() {
    check("1.50", decimal(15, 2, 1));
    check("100.0", decimal(100, 3, 0));
    check("0.00", decimal(0, 1, 0));
    check(".05", decimal(5, 2, 2));
    check("7.", decimal(7, 1, 0));
    check(&format!("0.{}", "9".repeat(39)), decimal(1, 1, 0));
    check(&format!("1.{}", "5".repeat(40)), decimal(15555555555555555555555555555555555556, 38, 37));
    check("1e-2000000000BD", decimal(0, 1, 0));
}

#[test]
fn a_name_may_start_with_digits() {
    assert!(
        matches!(parse_expr("2020_sales").unwrap().kind, ExprKind::Name(name) if name.name == "2020_sales")
    );
}

#[test]
fn strings_are_unescaped_as_hive_does() {
    for (text, value) in [
        (r"'a\'b\\c\n\t\Z'", "a'b\\c\n\t\u{1a}"),
        (r"'\001\177\0\200'", "\u{1}\u{7f}\u{0}200"),
        (r"'\u00e9\uD83D\uDE00\uD83D\u12'", "é😀?u12"),
        (r"'\%\_\d\;\é'", r"\%\_d;é"),
        ("'a' /* b */ \"c\"\n'-- d'", "ac-- d"),
        ("'it''s'", "its"),
        ("_UTF-8 0xC3A9", "é"),
        ("_ISO-8859-1 0xE9", "é"),
    ] {
        check(text, Literal::String(value.into()));
    }
    check("date '2020-01-31'", Literal::Date("2020-01-31".into()));
}
