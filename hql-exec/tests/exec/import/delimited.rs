//! The ways in which one table is saved as delimited text, and what is refused.

use std::io::Write;

use flate2::write::GzEncoder;

use super::{Site, options};

const CSV: &str = "Zip Code,City,Day,Amount\n01234,Köln,2026-01-31,1234.50\n99501,Oslo,2026-02-01,-0.25\n";
const TABLE: &str = "zip_code string, city string, day date, amount decimal(18,2)\n\
    01234|Köln|2026-01-31|1234.50\n99501|Oslo|2026-02-01|-0.25";

fn each_line(change: impl Fn(&str) -> String) -> String {
    CSV.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let quoted = |quote: &str| {
        each_line(|line| format!("{quote}{}{quote}", line.replace(',', &format!("{quote},{quote}"))))
    };
    let texts = [
        CSV.to_owned(),
        CSV.replace(',', ";"),
        CSV.replace(',', "\t"),
        CSV.replace(',', "|"),
        CSV.replace(',', "\x01"),
        CSV.replace(',', ", "),
        CSV.replace("Zip Code", "zip_code").replace(',', " "),
        CSV.replace('\n', "\r\n"),
        CSV.replace('\n', "\r"),
        CSV.trim_end().to_owned(),
        quoted("\""),
        quoted("\"").replace(',', ", "),
        quoted("'"),
        each_line(|line| format!("{line},")),
        CSV.replace("Amount", "Amount,"),
        format!("\u{feff}{CSV}"),
        format!("sep=;\n{}", CSV.replace(',', ";")),
        format!("Sales report\n{CSV}"),
        format!("Sales report,,,\n,,,\n{CSV}"),
        format!("# Exported: 2026-02-02\n# By: a, b\n\n{CSV}"),
        format!("Exported,2026-02-02,,\nPlace,,Sale,\n{CSV}"),
        format!("{}\n   \n,,,\n\n", CSV.replace("\n9", "\n\n9")),
        CSV.replace("\n9", "\nZip Code,City,Day,Amount\n9"),
        "Zip Code;City;Day;Amount\r\n01234;Köln;31.01.2026;1.234,50\r\n99501;Oslo;01.02.2026;-0,25\r\n"
            .into(),
        "ZIP CODE ,City,Day,Amount\n01234, Köln ,1/31/2026,\"1,234.50\"\n99501,Oslo,2/1/2026,(0.25)\n".into(),
    ];
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CSV}").encode_utf16().flat_map(bytes).collect();
    let mut gzip = GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(CSV.as_bytes()).unwrap();
    let encoded = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), gzip.finish().unwrap()];
    let mut site = Site::new();
    for file in texts.map(String::into_bytes).into_iter().chain(encoded) {
        println!("{}", String::from_utf8_lossy(&file));
        assert_eq!(site.read(&file), TABLE);
    }
}

#[test]
fn quotes_hold_anything() {
    let mut site = Site::new();
    let file = "n,text\n1,\"a,b\"\n2,\"two\r\nlines\"\n3,\"say \"\"hi\"\"\"\n4,\" kept \"\n\
        5,5\" nail\n6,\"Heat\" (1995)\n\
        7,\"C:\\\"\n8,\\N\n9,NA\n";
    let rows =
        "1|a,b\n2|two\r\nlines\n3|say \"hi\"\n4| kept \n5|5\" nail\n6|\"Heat\" (1995)\n7|C:\\\n8|NULL\n9|NA";
    assert_eq!(site.read(file), format!("n bigint, text string\n{rows}"));
    assert_eq!(
        site.read("n,text\n1,\"say \\\"hi\\\", \\\\ok\"\n"),
        "n bigint, text string\n1|say \"hi\", \\ok"
    );
    assert_eq!(
        site.read("n,era\n1,'90s\n2,'80s'\n3,it's\n"),
        "n bigint, era string\n1|'90s\n2|'80s'\n3|it's"
    );
    site.refuses("n,text\n1,a\n2,\"b\n3,c\n", &["line 3", "never closed", "--quote none"]);
    site.refuses("n,text\n1,\"a\n2,\"b\"\n", &["line 2", "text follows the quote"]);
    site.fails("file", &options(|options| options.delimiter = "\"".parse().ok()), &["must differ"]);
    let unquoted = options(|options| options.quote = "none".parse().ok());
    assert_eq!(site.read_with("n,text\n1,\"a\n", &unquoted), "n bigint, text string\n1|\"a");
}

#[test]
fn a_lone_column_is_not_split() {
    let mut site = Site::new();
    assert_eq!(
        site.read("Full Name\nAda Lovelace\nAlan Turing\n"),
        "full_name string\nAda Lovelace\nAlan Turing"
    );
    assert_eq!(site.read("Net weight\n5 kg\n6 kg\n"), "net_weight string\n5 kg\n6 kg");
    assert_eq!(site.read("amount\n1,5\n2,25\n"), "amount decimal(18,2)\n1.50\n2.25");
    assert_eq!(site.read("31/01/2026\n01/02/2026\n"), "col1 date\n2026-01-31\n2026-02-01");
    site.refuses("name\nLovelace, Ada\nTuring, Alan\n", &["line 2", "--delimiter"]);
}

#[test]
fn the_header_is_told_from_the_rows() {
    let mut site = Site::new();
    assert_eq!(site.read("1,a\n2,b\n"), "col1 bigint, col2 string\n1|a\n2|b");
    assert_eq!(site.read("Ada;1,5\nAlan;2,5\n"), "col1 string, col2 decimal(18,1)\nAda|1.5\nAlan|2.5");
    assert_eq!(site.read("ada,uk\nalan,uk\n"), "col1 string, col2 string\nada|uk\nalan|uk");
    assert_eq!(site.read("a,1,\nb,2,x\n"), "col1 string, col2 bigint, col3 string\na|1|NULL\nb|2|x");
    assert_eq!(
        site.read("name,,city\nada,x,london\n"),
        "name string, col2 string, city string\nada|x|london"
    );
    assert_eq!(
        site.read(",a,A,a_2,%\n0,1,2,3,4\n"),
        "col1 bigint, a bigint, a_3 bigint, a_2 bigint, pct bigint\n0|1|2|3|4"
    );
    assert_eq!(site.read("land,2025,2026\nx,1,2\n"), "land string, col_2025 bigint, col_2026 bigint\nx|1|2");
    assert_eq!(site.read("#id,n\n1,2\n"), "id bigint, n bigint\n1|2");
    assert_eq!(site.read("# By: a, b\nid,n\n1,2\n"), "id bigint, n bigint\n1|2");
    assert_eq!(site.read("People,\nname,city\nada,london\n"), "name string, city string\nada|london");
    site.refuses("2020,Ada,1950\n3000,Bob,5\n", &["--header or --no-header"]);
    assert_eq!(site.read("a,b\n"), "a string, b string\n");
    site.refuses("id,1\n5,2\n", &["line 1", "--header or --no-header"]);
    assert_eq!(
        site.read_with("id,1\n5,2\n", &options(|options| options.header = Some(true))),
        "id bigint, col_1 bigint\n5|2"
    );
}

#[test]
fn rows_that_are_no_rows_are_refused_until_an_option_settles_them() {
    let mut site = Site::new();
    site.refuses("a,b\n1,\"x\ny\"\n2,3,4\n5,6\n", &["line 4", "\"2,3,4\" has 3 fields, and the table 2"]);
    site.refuses("a,b\n1,2\n3\n", &["line 3", "--pad-rows"]);
    assert_eq!(
        site.read_with("a,b\n1,2\n3\n", &options(|options| options.pad_rows = true)),
        "a bigint, b bigint\n1|2\n3|NULL"
    );
    site.check_said("Filled 1 short row");
    let totals = "a,b\nx,1\ny,2\nTotal,3\n,\n";
    site.refuses(totals, &["line 4", "totals", "--skip-footer 1"]);
    assert!(site.read_with(totals, &options(|options| options.skip_footer = Some(1))).ends_with("y|2"));
    assert!(site.read_with(totals, &options(|options| options.skip_footer = Some(0))).ends_with("Total|3"));
}

#[test]
fn an_unknown_encoding_is_never_guessed() {
    let (mut site, file) = (Site::new(), b"n,city\n1,Oslo\n2,K\xf6ln und M\xfcnchen\n");
    site.refuses(file, &["line 3", "not UTF-8", "--encoding windows-1252"]);
    let encoded = |label: &str| options(|options| options.encoding = Some(label.into()));
    site.fails("file", &encoded("shift_jis"), &["line 3", "not Shift_JIS"]);
    site.fails("file", &encoded("morse"), &["Unknown encoding"]);
    assert!(site.read_with(file, &encoded("latin1")).ends_with("2|Köln und München"));
    let unmarked: Vec<_> = CSV.encode_utf16().flat_map(u16::to_le_bytes).collect();
    site.refuses(&unmarked, &["--encoding utf-16le"]);
    assert_eq!(site.read_with(&unmarked, &encoded("utf-16le")), TABLE);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let mut site = Site::new();
    site.refuses("", &["is empty"]);
    site.refuses("\u{feff}\r\n", &["is empty"]);
    site.refuses(b"PK\x03\x04rest", &["spreadsheet", "save it as CSV"]);
    site.refuses(b"\x1f\x8b\x08\x00cut short", &["Cannot read"]);
    site.refuses(format!("{}\n", "a,".repeat(10_001)), &["limit of 10000"]);
}

#[test]
fn no_row_is_taken_for_a_title_or_a_header() {
    let mut site = Site::new();
    let from_pandas = ",city,age\nAda,Rome,unknown\nCy,Bonn,3\nDi,Bern,4\n";
    assert!(site.read(from_pandas).starts_with("col1 string, city string, age string\nAda|Rome|unknown\n"));
    let no_header = options(|options| options.header = Some(false));
    assert!(
        site.read_with("Ada,\nBob,Rome\nCy,Oslo\n", &no_header).ends_with("\nAda|NULL\nBob|Rome\nCy|Oslo")
    );
}

#[test]
fn no_header_and_no_totals_are_taken_for_a_row() {
    let mut site = Site::new();
    assert_eq!(site.read("\u{feff}a,\"b \"\n1,2\n".repeat(2)), "a bigint, b bigint\n1|2\n1|2");
    site.refuses("item,n,share\nx,1,33%\ny,2,67%\nTotal,3,100%\n", &["line 4", "totals"]);
    site.refuses("item,unit,n\nx,EUR,1\ny,EUR,2\nTotal,EUR,3\n", &["line 4", "totals"]);
}

#[test]
fn a_column_of_lists_settles_no_decimal_mark() {
    Site::new().refuses("n,tags\n\"1,234\",\"1,2\"\n\"2,500\",\"3,4\"\n", &["column n", "--decimal-mark"]);
}
