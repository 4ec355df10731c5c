//! Compares what a statement printed with what its test expects.

use std::collections::HashMap;

use super::transcript::Transcript;

const FAILED: &str = "FAILED:";
const WARNING: &str = "Warning:";

/// The most lines of each sign that are shown for a statement.
const MOST_SHOWN: usize = 40;

/// The lines that are missing (`-`) and unexpected (`+`); none if the statement did as expected.
pub(super) fn difference(expected: Vec<String>, transcript: &Transcript) -> Vec<String> {
    let (messages, rows): (Vec<_>, Vec<_>) =
        expected.into_iter().partition(|line| line.starts_with(FAILED) || line.starts_with(WARNING));
    let failures = transcript.failures.iter().map(|failure| match failure.error.help() {
        Some(help) => format!("{FAILED} {} (help: {help})", failure.error),
        None => format!("{FAILED} {}", failure.error),
    });
    let warnings = transcript.warnings().into_iter().map(|warning| format!("{WARNING} {warning}"));

    let mut difference = row_difference(&rows, transcript);
    difference.extend(message_difference(messages, warnings.chain(failures).collect()));
    difference
}

fn row_difference(expected: &[String], transcript: &Transcript) -> Vec<String> {
    // Editors strip the ends of lines, so those never count.
    let tidy = |line: &String| match transcript.is_padded {
        true => line.split('\t').map(str::trim).collect::<Vec<_>>().join("\t").trim_end().to_owned(),
        false => line.trim_end().to_owned(),
    };
    let expected: Vec<_> = expected.iter().map(tidy).collect();
    let printed: Vec<_> = transcript.lines.iter().map(tidy).collect();

    let (missing, extra) = (surplus(&expected, &printed), surplus(&printed, &expected));
    if !missing.is_empty() || !extra.is_empty() || !transcript.is_ordered || expected == printed {
        return [signed('-', &missing), signed('+', &extra)].concat();
    }
    let same = std::iter::zip(&expected, &printed).take_while(|(a, b)| a == b).count();
    let heading = format!("the rows are in another order from row {} on:", same + 1);
    [vec![heading], signed('-', &expected[same..]), signed('+', &printed[same..])].concat()
}

/// The lines of `these` that `those` has no line for.
fn surplus(these: &[String], those: &[String]) -> Vec<String> {
    let mut counts: HashMap<&str, isize> = HashMap::new();
    those.iter().for_each(|line| *counts.entry(line).or_default() += 1);
    let is_unmatched = |line: &&String| {
        counts.get_mut(line.as_str()).is_none_or(|count| {
            *count -= 1;
            *count < 0
        })
    };
    these.iter().filter(is_unmatched).cloned().collect()
}

fn message_difference(mut expected: Vec<String>, mut raised: Vec<String>) -> Vec<String> {
    expected.retain(|words| {
        let found = raised.iter().position(|message| holds_words(message, words));
        found.map(|index| raised.remove(index)).is_none()
    });
    [signed('-', &expected), signed('+', &raised)].concat()
}

fn holds_words(message: &str, words: &str) -> bool {
    let kind = if words.starts_with(FAILED) { FAILED } else { WARNING };
    message.starts_with(kind) && words[kind.len()..].split_whitespace().all(|word| message.contains(word))
}

fn signed(sign: char, lines: &[String]) -> Vec<String> {
    let more = lines.len().checked_sub(MOST_SHOWN + 1).map(|more| format!("{sign} and {} more", more + 1));
    lines.iter().take(MOST_SHOWN).map(|line| format!("{sign} {line}")).chain(more).collect()
}
