//! JSON objects as rows.

use hql_exec::import::Action;

use super::{Site, options};

const LINES: &str = r#"
{"Zip Code": "01234", "n": 1, "at": "2026-01-31T10:00:00Z", "tags": ["a", "\u00e9"], "to": {"Lat": 1.5}}
{"n": 2.5, "to": {"lon": "5"}, "tags": [], "ok": true, "Zip Code": null}
"#;
const COLUMNS: &str = "zip_code string, n decimal(18,1), at timestamp, tags array<string>, \
    to struct<lat:decimal(18,1),lon:string>, ok boolean";
const ROWS: &str = r#"01234|1.0|2026-01-31 10:00:00|["a","é"]|{"lat":1.5,"lon":null}|NULL
NULL|2.5|NULL|[]|{"lat":null,"lon":"5"}|true"#;

#[test]
fn lines_arrays_and_indented_objects_give_the_same_table() {
    let mut site = Site::new();
    let array = format!("[{}]", LINES.trim().replace('\n', ","));
    let indented = |text: &str| text.replace('{', "{\r\n  ").replace(", ", ",\r\n  ");
    for file in [LINES.into(), format!("\u{feff}\n{LINES}\n \n"), indented(LINES), indented(&array), array] {
        assert_eq!(site.read(&file), format!("{COLUMNS}\n{ROWS}"), "{file}");
    }
}

#[test]
fn values_of_different_kinds_stay_text() {
    let mut site = Site::new();
    let file = "{\"a\": 1, \"b\": [1], \"c\": 1, \"d\": {}}\n{\"a\": \"2\", \"b\": {\"x\": 1}, \"c\": NaN, \"d\": {}}";
    assert_eq!(
        site.read(file),
        "a string, b string, c bigint, d map<string,string>\n1|[1]|1|{}\n2|{\"x\": 1}|NULL|{}"
    );
    site.check_said("b is a string of JSON");
}

#[test]
fn an_object_of_very_many_keys_is_a_map() {
    let mut site = Site::new();
    let file: String = (0..600).map(|key| format!("{{\"by\": {{\"K{key}\": {key}}}}}\n")).collect();
    assert!(site.read(file).starts_with("by map<string,bigint>\n{\"K0\":0}\n{\"K1\":1}\n"));
}

#[test]
fn damage_is_refused_with_its_line() {
    let mut site = Site::new();
    site.refuses("{\"a\": 1}\n{\"a\": 1,}\n", &["line 2", "not valid JSON"]);
    site.refuses("{\"a\": 1}\n{\"a\": [1 2]}\n", &["line 2", "not valid JSON"]);
    site.refuses("{\"a\": 1}\n{\"a\": 1\n{\"a\": 2}\n", &["line 2", "never closed"]);
    site.refuses("[{\"a\": 1},\n{\"a\": 2}", &["line 2", "never closed"]);
    site.refuses("{\"a\": 1}\n5\n", &["line 2", "must be a JSON object"]);
    site.refuses("{\"a\": 1, \"a\": 2}\n", &["line 1", "the key \"a\" twice"]);
    site.refuses("{}\n", &["no object with a key"]);
    site.refuses(format!("{{\"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)), &["limit of 50"]);
    site.fails("file", &options(|options| options.skip_lines = Some(1)), &["--skip-lines does not apply"]);
}

#[test]
fn a_table_gives_nested_values_their_types() {
    let (mut site, append) = (Site::new(), options(|options| options.action = Action::Append));
    site.run("CREATE TABLE t (user_id int, m map<string,double>, s struct<a:int,b:date>) STORED AS ORC");
    site.write("a.json", r#"{"userId": "7", "m": {"x": 1, "y": 2.5}, "s": {"B": "31.01.2026"}}"#);
    assert!(site.imported("a.json", &append).ends_with(r#"7|{"x":1.0,"y":2.5}|{"a":null,"b":"2026-01-31"}"#));
    site.write("a.json", r#"{"s": {"c": 1}}"#);
    site.fails("a.json", &append, &["line 1", "the key \"c\""]);
}
