//! Numbers and strings, with Hive's types and escapes.

use super::Node;
use crate::Result;
use crate::ast::Literal;
use crate::grammar::Rule;
use crate::lexical::{Kind, tokens};

pub(super) const MAX_PRECISION: usize = 38;

pub(super) fn literal(node: Node) -> Result<Literal> {
    Ok(match node.rule() {
        Rule::NULL => Literal::Null,
        Rule::TRUE => Literal::Boolean(true),
        Rule::FALSE => Literal::Boolean(false),
        Rule::number => number(&node)?,
        Rule::string => Literal::String(string(node)?),
        Rule::charset_string => Literal::String(charset_string(&node)?),
        Rule::typed_string if node.has(Rule::DATE) => Literal::Date(node.string()?),
        Rule::typed_string if node.has(Rule::TIMESTAMP) => Literal::Timestamp(node.string()?),
        Rule::typed_string => Literal::TimestampLocalTz(node.string()?),
        _ => return Err(node.unexpected()),
    })
}

/// A number's digits and the letters that give its type.
pub(super) fn split_suffix(number: &str) -> (&str, &str) {
    number.split_at(number.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len())
}

fn number(node: &Node) -> Result<Literal> {
    let (digits, suffix) = split_suffix(node.text());
    let double = || digits.parse().ok().map(Literal::Double);
    let (literal, type_name) = match suffix.to_ascii_uppercase().as_str() {
        "Y" => (digits.parse().ok().map(Literal::TinyInt), "TINYINT"),
        "S" => (digits.parse().ok().map(Literal::SmallInt), "SMALLINT"),
        "L" => (digits.parse().ok().map(Literal::BigInt), "BIGINT"),
        "F" => (digits.parse().ok().map(Literal::Float), "FLOAT"),
        "BD" => (decimal(digits), "DECIMAL"),
        "" if !digits.contains(['e', 'E']) => {
            let whole = digits.parse().map(Literal::Int).or_else(|_| digits.parse().map(Literal::BigInt));
            (whole.ok().or_else(|| decimal(digits)).or_else(double), "DOUBLE")
        }
        _ => (double(), "DOUBLE"),
    };
    literal.ok_or_else(|| node.invalid(format!("Invalid numerical constant: it does not fit a {type_name}")))
}

/// Hive rounds a decimal to 38 digits and drops its trailing zeros: `1.50` is a `decimal(2,1)`.
fn decimal(text: &str) -> Option<Literal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{whole}{fraction}");
    let digits = all_digits.trim_start_matches('0').as_bytes();
    // The value is 0.digits * 10^point.
    let point = digits.len() as i64 - fraction.len() as i64 + i64::from(exponent.parse::<i32>().ok()?);
    let point = if digits.is_empty() { 0 } else { point };
    let mut scale = u8::try_from(MAX_PRECISION as i64 - point.max(0)).ok()?;
    let digit = |index: i64| {
        usize::try_from(index).ok().and_then(|i| digits.get(i)).map_or(0, |d| i128::from(d - b'0'))
    };
    let kept = point + i64::from(scale);
    let mut unscaled =
        (0..kept).fold(0, |value, index| value * 10 + digit(index)) + i128::from(digit(kept) >= 5);
    while scale > 0 && unscaled % 10 == 0 {
        unscaled /= 10;
        scale -= 1;
    }
    let precision = (unscaled.checked_ilog10().unwrap_or(0) as u8 + 1).max(scale);
    (usize::from(precision) <= MAX_PRECISION).then_some(Literal::Decimal { unscaled, precision, scale })
}

impl Node<'_> {
    /// The first string among the node's parts.
    pub(super) fn string(&self) -> Result<String> {
        string(self.get(Rule::string)?)
    }

    /// The string in an optional clause such as `COMMENT 'text'`.
    pub(super) fn clause_string(&self, clause: Rule) -> Result<Option<String>> {
        self.optional(clause, |clause| clause.string())
    }

    pub(super) fn string_after(&self, keyword: Rule) -> Result<Option<String>> {
        self.after(keyword).map(string).transpose()
    }
}

pub(super) fn string(node: Node) -> Result<String> {
    let mut value = String::new();
    for token in tokens(node.text(), 0).filter(|token| token.kind == Kind::String) {
        unescape(token.text.get(1..token.text.len() - 1).ok_or_else(|| node.unexpected())?, &mut value);
    }
    Ok(value)
}

fn unescape(mut text: &str, value: &mut String) {
    while let Some((plain, escaped)) = text.split_once('\\') {
        value.push_str(plain);
        let Some((character, length)) = numeric_escape(escaped).or_else(|| letter_escape(escaped)) else {
            return;
        };
        // These two keep their backslash, for LIKE.
        if escaped.starts_with(['%', '_']) {
            value.push('\\');
        }
        value.push(character);
        text = &escaped[length..];
    }
    value.push_str(text);
}

/// The character of `\u00e9` or `\001`, and the escape's length after the backslash.
fn numeric_escape(escaped: &str) -> Option<(char, usize)> {
    let code =
        |digits: &str, radix| digits.chars().try_fold(0, |code, c| Some(code * radix + c.to_digit(radix)?));
    if escaped.starts_with(['0', '1']) {
        return Some((char::from_u32(code(escaped.get(..3)?, 8)?)?, 3));
    }
    let unit = |text: &str| Some(code(text.strip_prefix('u')?.get(..4)?, 16)? as u16);
    let first = unit(escaped)?;
    let second = escaped[5..].strip_prefix('\\').and_then(unit);
    Some(match char::decode_utf16(std::iter::once(first).chain(second)).next()? {
        Ok(character) => (character, character.len_utf16() * 6 - 1),
        // Java writes half a surrogate pair as a question mark.
        Err(_) => ('?', 5),
    })
}

fn letter_escape(escaped: &str) -> Option<(char, usize)> {
    let letter = escaped.chars().next()?;
    let character = match letter {
        '0' => '\0',
        'b' => '\u{8}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'Z' => '\u{1a}',
        other => other,
    };
    Some((character, letter.len_utf8()))
}

/// `_UTF-8 0xC3A9`, or `_UTF-8 'text'`.
fn charset_string(node: &Node) -> Result<String> {
    let charset = node.get(Rule::charset)?;
    let is_utf8 = match charset.text().to_ascii_lowercase().replace(['_', '-'], "").as_str() {
        "utf8" => true,
        "iso88591" | "latin1" | "ascii" | "usascii" => false,
        _ => {
            return Err(charset.invalid("a literal's character set must be _UTF-8, _ISO-8859-1 or _US-ASCII"));
        }
    };
    let Some(hex) = node.find(Rule::hex) else {
        return node.string();
    };
    let digits = &hex.text()[2..];
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let bytes: Option<Vec<u8>> = (0..digits.len()).step_by(2).map(byte).collect();
    let bytes = bytes.ok_or_else(|| hex.invalid("each byte needs two hexadecimal digits"))?;
    Ok(if is_utf8 {
        String::from_utf8_lossy(&bytes).into_owned()
    } else {
        bytes.into_iter().map(char::from).collect()
    })
}
