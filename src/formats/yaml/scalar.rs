//! The types of unquoted scalars in YAML 1.1, as Ansible's PyYAML reads them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Number, Value};

static INTEGER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$")
        .expect("a valid pattern")
});

static FLOAT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$")
        .expect("a valid pattern")
});

/// Dates, and numbers that JSON cannot hold, stay strings.
pub fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        None
    } else if INTEGER.is_match(unsigned) {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        Number::from_i128(sign * magnitude(&unsigned.replace('_', ""))?)
    } else if FLOAT.is_match(unsigned) {
        Number::from_f64(text.replace('_', "").parse().ok()?)
    } else {
        None
    }
}

fn magnitude(digits: &str) -> Option<i128> {
    match digits.as_bytes() {
        [b'0', b'b', ..] => i128::from_str_radix(&digits[2..], 2).ok(),
        [b'0', b'x', ..] => i128::from_str_radix(&digits[2..], 16).ok(),
        [b'0', ..] => i128::from_str_radix(digits, 8).ok(),
        _ => digits
            .split(':')
            .try_fold(0_i128, |sum, part| sum.checked_mul(60)?.checked_add(part.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn follows_yaml_1_1() {
        let texts = "yes Off y ~ 0644 089 -0x1F 1_000 1:30 3.10 1e3 1.0e+3 3.11.0";
        assert_eq!(
            texts.split(' ').map(resolve).collect::<Value>(),
            json!([
                true, false, "y", null, 420, "089", -31, 1000, 90, 3.1, "1e3", 1000.0, "3.11.0"
            ])
        );
    }
}
