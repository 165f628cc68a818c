//! Writes values as YAML that both PyYAML and Go read back unchanged.

use itertools::Itertools;
use serde_json::Value;

use super::{Style, scalar};

/// Whether block style writes the value on separate lines.
pub fn is_nested(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => false,
    }
}

/// The lines of a value in block style, not indented.
pub fn block(value: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    match value {
        _ if !is_nested(value) => lines.push(inline(value, Style::Plain)),
        Value::Object(entries) => {
            for (key, value) in entries {
                let key = string(key, Style::Plain);
                if value.is_null() {
                    lines.push(format!("{key}:"));
                } else if is_nested(value) {
                    let indent = if value.is_array() { "" } else { "  " };
                    lines.push(format!("{key}:"));
                    lines.extend(block(value).iter().map(|line| format!("{indent}{line}")));
                } else {
                    lines.push(format!("{key}: {}", inline(value, Style::Plain)));
                }
            }
        }
        _ => {
            for item in value.as_array().into_iter().flatten() {
                for (index, line) in block(item).iter().enumerate() {
                    lines.push(format!("{} {line}", if index == 0 { '-' } else { ' ' }));
                }
            }
        }
    }
    lines
}

/// A value on one line. With [`Style::DoubleQuoted`] it is also JSON.
pub fn inline(value: &Value, style: Style) -> String {
    let inner = if style == Style::Plain { Style::Flow } else { style };
    match value {
        Value::String(text) => string(text, style),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, inner)).join(", "))
        }
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                format!("{}: {}", string(key, inner), inline(value, inner))
            };
            format!("{{{}}}", entries.iter().map(entry).join(", "))
        }
        _ => value.to_string(),
    }
}

/// A string in the given style, or in double quotes where that style cannot hold it.
pub fn string(text: &str, style: Style) -> String {
    match style {
        Style::Plain if is_plain(text) => text.to_owned(),
        Style::Flow if is_plain(text) && !text.contains([',', ':', '[', ']']) => text.to_owned(),
        Style::SingleQuoted if !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        _ => Value::from(text).to_string(),
    }
}

fn is_plain(text: &str) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "/_.-:=@+,[]".contains(c);
    // Go also reads `y`, `n` and `1e3` as other types, and PyYAML reads dates.
    let is_typed_elsewhere = matches!(text, "y" | "Y" | "n" | "N")
        || text.parse::<f64>().is_ok()
        || text.starts_with(|c: char| c.is_ascii_digit()) && text.get(4..5) == Some("-");
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/' || c == '_')
        && text.chars().all(is_safe)
        && !text.ends_with(':')
        && !is_typed_elsewhere
        && scalar::resolve(text).is_string()
}
