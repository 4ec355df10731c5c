//! Precedence, and the syntaxes that stand for calls.

use hql_parser::ast::{Expr, ExprKind};
use hql_parser::parse_expr;

use crate::{check_holds, check_same};

#[track_caller]
fn check(expr: &str, plainer: &str) {
    check_same(&format!("select {expr}"), &format!("select {plainer}"));
}

#[test]
fn operators_bind_as_in_hive() {
    check("a or b and not c", "a or (b and (not c))");
    check("a - b - c * d", "(a - b) - (c * d)");
    check("a * b ^ c", "a * (b ^ c)");
    check("-a ^ b", "(-a) ^ b");
    check("-a.b[0]", "-((a.b)[0])");
    check("a | b & c || d + e", "a | (b & (c || (d + e)))");
    check("a = b < c", "a = (b < c)");
    check("a = b in (1)", "a = (b in (1))");
    check("not a = b", "not (a = b)");
    check("not a + b is null", "not ((a + b) is null)");
    check("a = b is not true", "(a = b) is not true");
    check("a between b + 1 and c and d", "(a between (b + 1) and c) and d");
    check("a div b % c", "(a div b) % c");
    check("1 - -1", "1 - (-1)");
}

#[test]
fn operators_have_several_spellings() {
    check("a == b, a != b, !a", "a = b, a <> b, not a");
    check("a regexp b", "a rlike b");
    check("a not like b, a ! rlike b", "not a like b, not a rlike b");
    check("a is not distinct from b", "a <=> b");
    check("a is distinct from b", "not a <=> b");
    check("a is unknown", "a is null");
    check("a > some (select 1)", "a > any (select 1)");
    check("a not like all ('x', 'y')", "not a like all ('x', 'y')");
}

#[test]
fn special_syntaxes_are_calls() {
    check("a || b || c", "concat(a, b, c)");
    check("current_date, current_timestamp", "current_date(), current_timestamp()");
    check(
        "extract(year from d), extract(week from d), extract(dow from d)",
        "year(d), weekofyear(d), dayofweek(d)",
    );
    check("floor(d to hours)", "floor_hour(d)");
    check(
        "trim(leading 'x' from s), trim(trailing from s), trim('x' from s)",
        "ltrim(s, 'x'), rtrim(s), trim(s, 'x')",
    );
    check("substring(s from 2 for 3)", "substring(s, 2, 3)");
    check("first_value(a ignore nulls) over w", "first_value(a) ignore nulls over w");
    check("count(all a)", "count(a)");
}

#[test]
fn intervals_need_no_keyword() {
    check(
        "d + 1 day, d + (2) years, d + '1-2' year to month",
        "d + interval 1 days, d + interval 2 year, d + interval '1-2' years to months",
    );
    check_holds("select interval (n + 1) minutes", &["unit: Minute"]);
    check("(a + b) day", "a + b as day");
}

#[test]
fn brackets_hold_values_rows_or_queries() {
    check_holds("select ((select 1) + 1)", &["Binary { op: Add, left: Subquery"]);
    check_holds("select ((select 1) union (select 2))", &["Subquery(Query { with: [], body: SetOperations"]);
    check_holds("select (a, b) in ((1, 2))", &["operand: Row", "items: [Row"]);
    check_holds("select a in ((select 1), 2)", &["items: [Subquery"]);
    check("a in ((select 1))", "a in (select 1)");
}

#[test]
fn windows() {
    check(
        "sum(a) over (distribute by b sort by c rows 2 preceding)",
        "sum(a) over (partition by b order by c rows between 2 preceding and current row)",
    );
    check(
        "rank() over (partition by (a, b) order by (c desc, d))",
        "rank() over (partition by a, b order by c desc, d)",
    );
    check_holds(
        "select count(*) over (w range between unbounded preceding and 3 following)",
        &["star: true", "base: Some", "Range", "Following(3)"],
    );
}

#[test]
fn default_is_a_keyword_only_alone_and_unquoted() {
    let kind = |text| parse_expr(text).unwrap().kind;
    assert_eq!(kind("DEFAULT"), ExprKind::Default);
    assert!(matches!(kind("`default`"), ExprKind::Name(_)));
    assert!(matches!(kind("default.t.c"), ExprKind::Field { .. }));
}

#[test]
fn spans_cover_exactly_the_expression() {
    fn texts<'a>(expr: &Expr, text: &'a str) -> Vec<&'a str> {
        std::iter::once(&text[expr.span.range()])
            .chain(expr.children().into_iter().flat_map(|child| texts(child, text)))
            .collect()
    }
    let text = " f('é') /* note */ * (b + 1)  -- end";
    let expected = ["f('é') /* note */ * (b + 1)", "f('é')", "'é'", "(b + 1)", "b", "1"];
    assert_eq!(texts(&parse_expr(text).unwrap(), text), expected);
}
