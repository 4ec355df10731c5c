//! The layouts of `--outputformat`, and the settings that change printing.

use crate::sandbox::Sandbox;

const QUERY: &str =
    r#"select 1 as id, 'a,"b"' as name, array(1.5) as xs union all select 20, null, null order by id"#;

fn print(format: &str, statements: &str) -> String {
    Sandbox::new().run(&["-S", &format!("--outputformat={format}"), "-e", statements]).rows()
}

#[test]
fn plain_has_a_header_and_escapes_only_when_asked() {
    let query = r"select 'a\nb\r' as text";
    assert_eq!(print("plain", query), "a\nb\r\n");
    let settings = "set hive.cli.print.header=true; set hive.cli.print.escape.crlf=true";
    assert_eq!(
        print("plain", &format!("{settings}; {query}; {query} where false")),
        "text\na\\nb\\r\ntext\n"
    );
}

#[test]
fn csv2_and_tsv2_quote_what_needs_it() {
    assert_eq!(print("csv2", QUERY), "id,name,xs\n1,\"a,\"\"b\"\"\",[1.5]\n20,NULL,NULL\n");
    assert_eq!(print("tsv2", r"set hive.cli.print.header=false; select 'a,b', 'c\td'"), "a,b\t\"c\td\"\n");
}

#[test]
fn table_aligns_and_vertical_labels() {
    let table = r#"+----+-------+-------+
| id | name  | xs    |
+----+-------+-------+
|  1 | a,"b" | [1.5] |
| 20 | NULL  | NULL  |
+----+-------+-------+
"#;
    assert_eq!(print("table", QUERY), table);
    assert_eq!(
        print("vertical", QUERY),
        "id    1\nname  a,\"b\"\nxs    [1.5]\n\nid    20\nname  NULL\nxs    NULL\n\n"
    );
    assert!(print("table", r"select '\033[2J'").contains(r"\u{1b}[2J"));
}

#[test]
fn a_long_table_loses_no_row() {
    let printed = print("table", "select posexplode(split(space(2499), ' '))");
    assert_eq!(printed.lines().filter(|line| line.contains(char::is_numeric)).count(), 2500);
}

#[test]
fn json_is_valid() {
    let rows = [r#"{"id":1,"name":"a,\"b\"","xs":"[1.5]"}"#, r#"{"id":20,"name":null,"xs":null}"#];
    assert_eq!(print("json", QUERY), format!("{{\"resultset\":[{}]}}\n", rows.join(",")));
    assert_eq!(print("jsonfile", QUERY), rows.join("\n") + "\n");
    assert_eq!(print("json", "select 1 where false"), "{\"resultset\":[]}\n");
    assert_eq!(
        print("jsonfile", "select double('NaN') as x, 1e7 as y, true as z"),
        "{\"x\":\"NaN\",\"y\":1.0E7,\"z\":true}\n"
    );
}
