//! Splitting scripts, and replacing variables.

use hql_parser::{ErrorKind, is_complete, is_reserved, keywords, split_script, substitute};

#[track_caller]
fn check_split(script: &str, expected: &[&str]) {
    let pieces: Vec<_> = split_script(script).collect();
    assert_eq!(pieces.iter().map(|piece| piece.text).collect::<Vec<_>>(), expected);
    assert!(pieces.iter().all(|piece| script[piece.offset..].starts_with(piece.text)));
}

#[test]
fn a_semicolon_in_quotes_or_a_comment_ends_nothing() {
    check_split(r#"a ';\';' ";" `;``;`; b"#, &[r#"a ';\';' ";" `;``;`"#, "b"]);
    check_split("\u{feff}-- it's;\na -- x;\n b /* ; */;; /* c */ ;\n-- d", &["a -- x;\n b /* ; */"]);
    check_split(r"a \; b; c", &[r"a \; b", "c"]);
    check_split("a 'b; c", &["a 'b; c"]);
}

#[test]
fn a_command_holds_globs_flags_and_apostrophes() {
    check_split("dfs -ls /x/*; dfs -ls /*/y;", &["dfs -ls /x/*", "dfs -ls /*/y"]);
    check_split("!ls --all; set a=1 -- b;\n; c", &["!ls --all", "set a=1 -- b;", "c"]);
    check_split("set a=it's;\nselect 'b';", &["set a=it's", "select 'b'"]);
    check_split("set a=';'; b", &["set a=';'", "b"]);
}

#[test]
fn input_is_complete_at_a_semicolon() {
    assert!(["", "a;", "a; -- b", "-- b"].into_iter().all(is_complete));
    assert!(!["a", "a; b", "a ';", "a -- ;", "/* ;"].into_iter().any(is_complete));
}

#[test]
fn variables_nest_in_values_and_in_names() {
    let values = [
        ("a", "${b}+1"),
        ("b", "2"),
        ("x:2", "deep"),
        ("loop", "${loop}"),
        ("bomb", "${bomb}${bomb}0123456789"),
    ];
    let lookup = |name: &str| values.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
    let done = substitute("${a} '${x:${b}}' ${no} ${no} $b ${}", lookup).unwrap();
    assert_eq!(done.text, "2+1 'deep' ${no} ${no} $b ${}");
    assert_eq!(done.undefined, ["no"]);
    assert!(matches!(substitute("${loop}", lookup).unwrap_err().kind, ErrorKind::TooDeep { .. }));
    assert!(substitute("${bomb}", lookup).unwrap_err().to_string().contains("MB"));
}

#[test]
fn keywords_come_from_the_grammar() {
    let words: Vec<_> = keywords().collect();
    assert!(["SELECT", "DROP", "TBLPROPERTIES", "PARQUET"].iter().all(|word| words.contains(word)));
    assert!(words.windows(2).all(|pair| pair[0] < pair[1]));
    assert!(is_reserved("Inner") && is_reserved("in") && !is_reserved("inn") && !is_reserved("in x"));
}
