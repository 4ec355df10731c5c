//! One CSV file, saved in each way that people save it: it is read rightly, or a message says why not.

use super::{Site, run, try_run};

const CSV: &str = "1,Zoë,2024-01-31,1234.5\n2,Ada,2024-02-01,7.25\n3,Grace,2024-03-15,0.5\n";
const ROWS: [&str; 3] = ["1 Zoë 2024-01-31 1234.5", "2 Ada 2024-02-01 7.25", "3 Grace 2024-03-15 0.5"];

/// The rows, and every error and warning.
fn load_and_select(contents: &[u8]) -> (Vec<String>, String) {
    let site = Site::new();
    site.write("people.csv", contents);
    let mut session = site.session();
    let table = "create table t (id int, name string, joined date, balance double)";
    run(&mut session, &format!("{table} row format delimited fields terminated by ','"));
    if let Err(error) = try_run(&mut session, "load data inpath '${here}/people.csv' into table t") {
        assert!(site.path("people.csv").exists());
        return (Vec::new(), error.to_string());
    }
    let mut messages = session.warnings().take();
    let rows = run(&mut session, "select * from t");
    messages.extend(session.warnings().take());
    (rows, messages.join("\n"))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn these_are_read_rightly() {
    let marked = format!("\u{feff}{CSV}");
    let forms = [
        ("plain", CSV.into()),
        ("no last line end", CSV.trim_end().into()),
        ("CRLF", CSV.replace('\n', "\r\n").into()),
        ("CR", CSV.replace('\n', "\r").into()),
        ("a comma at each end", CSV.replace('\n', ",\n").into()),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16LE", utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("a header", format!("id,name,joined,balance\n{CSV}").into()),
        (
            "a quoted header after a mark",
            format!("\u{feff}\"ID\",\"Name\",\"Joined\",\"Balance\"\r\n{CSV}").into(),
        ),
    ];
    for (form, contents) in forms {
        assert_eq!(load_and_select(&contents).0, ROWS, "{form}");
    }
}

#[test]
fn these_get_a_message_that_names_the_cause() {
    let quoted = String::from_iter(CSV.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))));
    let tabs = format!("\u{feff}{}", CSV.replace(',', "\t"));
    let forms: [(&str, Vec<u8>, &str); _] = [
        ("tabs", CSV.replace(',', "\t").into(), r"separated by '\t'"),
        ("bars", CSV.replace(',', "|").into(), "separated by '|'"),
        ("spaces", CSV.replace(',', " ").into(), "separated by ' '"),
        ("semicolons and decimal commas", CSV.replace(',', ";").replace('.', ",").into(), "separated by ';'"),
        (
            "a line that names the separator",
            format!("sep=;\n{}", CSV.replace(',', ";")).into(),
            "separated by ';'",
        ),
        ("a spreadsheet's Unicode text", utf16(&tabs, u16::to_le_bytes), r"separated by '\t'"),
        ("UTF-16 with no mark", utf16(CSV, u16::to_le_bytes), "UTF-16"),
        (
            "UTF-32",
            format!("\u{feff}{CSV}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
            "UTF-32",
        ),
        ("Latin-1", CSV.chars().map(|c| c as u8).collect(), "UTF-8"),
        ("a spreadsheet", b"PK\x03\x04\x14\x00\x06\x00".into(), "spreadsheet"),
        ("gzip under another name", b"\x1f\x8b\x08\x00\x00\x00\x00\x00".into(), "gzip"),
        ("JSON", b"{\"id\":1,\"name\":\"Ada\",\"joined\":null,\"balance\":0}\n".into(), "JSON"),
        ("every field quoted", quoted.into(), "OpenCSVSerde"),
        (
            "every name quoted",
            ["Zoë", "Ada", "Grace"]
                .iter()
                .fold(CSV.to_owned(), |csv, name| csv.replace(name, &format!("\"{name}\"")))
                .into(),
            "OpenCSVSerde",
        ),
        ("a quoted comma", CSV.replace("Ada", "\"Lovelace, Ada\"").into(), "OpenCSVSerde"),
        ("a quoted line end", CSV.replace("Ada", "\"Ada\nLovelace\"").into(), "OpenCSVSerde"),
        ("a title", format!("Members in March\n{CSV}").into(), "Members in March"),
        ("a header in other words", format!("no,who,when,owed\n{CSV}").into(), "line 1"),
        ("a total at the end", format!("{CSV}Total,,,1242.25\n").into(), "Total"),
        ("empty rows", format!("{CSV}\n\n").into(), "empty"),
        ("rows of commas", format!("{CSV},,,\n,,,\n").into(), "empty"),
        ("a space after each comma", CSV.replace(',', ", ").into(), "space"),
        ("other dates", CSV.replace("2024-01-31", "31/01/2024").into(), "31/01/2024"),
        ("thousands", CSV.replace("1234.5", "1,234.5").into(), "more fields"),
        ("currency", CSV.replace("7.25", "$7.25").into(), "$7.25"),
    ];
    let silent = forms.iter().filter_map(|(form, contents, cause)| {
        let (rows, messages) = load_and_select(contents);
        (!messages.contains(cause)).then(|| format!("{form}: {rows:?} {messages}"))
    });
    assert_eq!(Vec::from_iter(silent), [""; 0]);
}
