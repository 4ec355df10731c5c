//! The type and the values that one column's texts become.

use hql_exec::HiveType;
use hql_exec::import::{DateOrder, DecimalMark, ImportOptions};

use super::{Site, options};

/// A file of a row number and the texts, which stand between bars.
fn file(texts: &str) -> String {
    texts.split('|').enumerate().fold("n;v\n".to_owned(), |file, (row, text)| format!("{file}{row};{text}\n"))
}

#[track_caller]
fn column_with(site: &mut Site, texts: &str, options: &ImportOptions) -> String {
    let table = site.read_with(file(texts), options);
    let data_type = table.lines().next().unwrap().trim_start_matches("n bigint, v ");
    format!("{data_type}: {}", site.rows("SELECT v FROM t").replace('\n', "|"))
}

#[test]
fn types_fit_every_value() {
    let cases = [
        ("1|-2|+3|", "bigint: 1|-2|3|NULL"),
        ("9223372036854775807|-9223372036854775808", "bigint: 9223372036854775807|-9223372036854775808"),
        ("9223372036854775808", "decimal(38,0): 9223372036854775808"),
        ("1|2.5|.25|1.5E+02", "decimal(18,2): 1.00|2.50|0.25|150.00"),
        ("1.234,5|-0,25|1 234,5|1\u{a0}234", "decimal(18,2): 1234.50|-0.25|1234.50|1234.00"),
        (
            "1,234.5|12,34,567.0|1'000.5|\u{2212}1.5|(1.5)|1.5-",
            "decimal(18,1): 1234.5|1234567.0|1000.5|-1.5|-1.5|-1.5",
        ),
        ("1.234.567|2.000", "bigint: 1234567|2000"),
        ("0.30000000000000004|1e-20|NaN|-inf", "double: 0.30000000000000004|1.0E-20|NaN|-Infinity"),
        ("1.123456789012345678", "decimal(38,18): 1.123456789012345678"),
        ("1|NA|n/a|null|NaN|#N/A|-", "bigint: 1|NULL|NULL|NULL|NULL|NULL|NULL"),
        ("TRUE|false|", "boolean: true|false|NULL"),
        (
            "2026-01-31|2026/2/1|3 Feb 2026|Feb 4, 2026|05-FEB-2026",
            "date: 2026-01-31|2026-02-01|2026-02-03|2026-02-04|2026-02-05",
        ),
        ("01.02.2026|0000-00-00", "date: 2026-02-01|NULL"),
        ("01/02/2026|13/02/2026", "date: 2026-02-01|2026-02-13"),
        ("1/2/26|1/31/69", "date: 2026-01-02|1969-01-31"),
        (
            "2026-01-31|2026-01-31T01:02:03.000000004",
            "timestamp: 2026-01-31 00:00:00|2026-01-31 01:02:03.000000004",
        ),
        ("1/31/2026 12:05 AM|1/31/2026 2:05:06 pm", "timestamp: 2026-01-31 00:05:00|2026-01-31 14:05:06"),
        ("2026-01-01T00:30:00+01:00|2026-01-01 00:30Z", "timestamp: 2025-12-31 23:30:00|2026-01-01 00:30:00"),
        ("|", "string: NULL|NULL"),
    ];
    let mut site = Site::new();
    for (texts, expected) in cases {
        assert_eq!(column_with(&mut site, texts, &ImportOptions::default()), expected);
    }
}

#[test]
fn what_a_type_would_change_stays_text() {
    let cases = [
        "01234|5",
        "+4930123456|+4930123457",
        "1.5|2,5",
        "1.2.10|1.3.11",
        "192.168.100.200",
        "12E34|13E35",
        "(1)|(2)",
        "$5|10%",
        "NA|DE",
        "NA|NA",
        "yes|no",
        "2026-02-30|2026-01-01",
        "31/01/2026|01/31/2026",
        "2026-01-01 10:00 CST|2026-01-01 11:00 CST",
        "2026-01-01T10:00Z|2026-01-01T10:00",
        "123456789012345678901234567890123456789",
    ];
    let mut site = Site::new();
    for texts in cases {
        assert_eq!(column_with(&mut site, texts, &ImportOptions::default()), format!("string: {texts}"));
    }
    site.read(file("1|2|about 3"));
    site.check_said("v is a string, since \"about 3\" (");
    site.check_said("line 4) stands among its numbers");
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let mut site = Site::new();
    site.refuses(
        file("01/02/2026|03/04/2026"),
        &["line 2", "\"01/02/2026\"", "--date-order dmy or --date-order mdy"],
    );
    site.refuses(file("31/01/26"), &["--date-order dmy or --date-order ymd"]);
    site.refuses(file("1.234|5"), &["line 2", "\"1.234\"", "--decimal-mark"]);
    site.refuses("n,v\n1,\"1,234\"\n", &["--decimal-mark"]);
    for (order, date) in
        [(DateOrder::DayFirst, "date: 2026-02-01"), (DateOrder::MonthFirst, "date: 2026-01-02")]
    {
        assert_eq!(
            column_with(&mut site, "01/02/2026", &options(|options| options.date_order = Some(order))),
            date
        );
    }
    for (mark, number) in [(DecimalMark::Point, "decimal(18,3): 1.234"), (DecimalMark::Comma, "bigint: 1234")]
    {
        assert_eq!(
            column_with(&mut site, "1.234", &options(|options| options.decimal_mark = Some(mark))),
            number
        );
    }
}

#[test]
fn other_columns_settle_what_one_leaves_open() {
    let mut site = Site::new();
    assert!(
        site.read("a;b;c;d\n01/02/2026;01/31/2026;1.234;0,5\n").ends_with("2026-01-02|2026-01-31|1234|0.5")
    );
    assert!(site.read("a,b\n1.234,x\n").ends_with("1.234|x"));
    site.check_said("--decimal-mark comma reads that as thousands");
    assert!(site.read("a,b\n\"1,2\",x\n").ends_with("1.2|x"));
    site.check_said("--type a=string keeps it as text");
}

#[test]
fn a_given_type_takes_more_spellings_and_loses_nothing() {
    let typed =
        |name: &str| options(|options| options.types = vec![("V".into(), name.parse::<HiveType>().unwrap())]);
    let mut site = Site::new();
    for (name, texts, values) in [
        ("int", "007|2,0", "7|2"),
        ("string", "1|NA", "1|NA"),
        ("boolean", "yes|0", "true|false"),
        ("date", "20260131|2026-02-01 00:00:00", "2026-01-31|2026-02-01"),
        ("decimal(3,1)", "1.50|99", "1.5|99.0"),
    ] {
        assert_eq!(column_with(&mut site, texts, &typed(name)), format!("{name}: {values}"));
    }
    site.run("DROP TABLE t");
    for (name, text) in [
        ("tinyint", "128"),
        ("int", "1.5"),
        ("decimal(3,1)", "1.25"),
        ("decimal(3,1)", "100"),
        ("float", "1e60"),
        ("varchar(2)", "abc"),
        ("date", "2026-01-01 10:00"),
    ] {
        site.write("file", file(text));
        site.fails("file", &typed(name), &["line 2", name, text]);
    }
}
