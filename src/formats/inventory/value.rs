//! How Ansible and the installer read the value of a variable.

use std::borrow::Cow;

use serde_json::Value;

use super::literal;

const TRUE: [&str; 12] =
    ["True", "true", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON", "1"];

pub fn as_bool(value: &Value) -> bool {
    match value {
        Value::String(text) => TRUE.contains(&text.as_str()),
        other => *other == true || *other == 1,
    }
}

/// Text as it is, and a number as Python prints it.
pub fn as_text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| literal::write(value).into(), Cow::Borrowed)
}

/// The value, or, if it is text that holds a JSON or Python literal, that literal.
pub fn structured(value: &Value) -> Cow<'_, Value> {
    let parse = |text| serde_json::from_str(text).ok().or_else(|| literal::parse(text));
    value.as_str().and_then(parse).map_or(Cow::Borrowed(value), Cow::Owned)
}
