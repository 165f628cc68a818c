//! A part of a JSON document, named by the paths of its fields.

use std::{borrow::Cow, collections::BTreeMap};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

/// In a path, every item of a list or every value of a map.
pub const EACH: &str = "*";
/// In a path, every item of a list, and nothing of a map.
pub const ITEMS: &str = "[]";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Fields {
    All,
    /// With no children, only whether the field is there.
    Some(BTreeMap<String, Fields>),
}

impl Default for Fields {
    fn default() -> Self {
        Self::PRESENCE
    }
}

impl Fields {
    pub const PRESENCE: Self = Self::Some(BTreeMap::new());

    pub fn add(&mut self, path: &[impl AsRef<str>], fields: &Self) {
        let Self::Some(children) = self else { return };
        match (path.split_first(), fields) {
            (Some((key, rest)), _) => {
                children.entry(key.as_ref().to_owned()).or_default().add(rest, fields);
            }
            (None, Self::All) => *self = Self::All,
            (None, Self::Some(others)) => others.iter().for_each(|(key, it)| self.add(&[key], it)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.add(&[""; 0], other);
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::All => Some(self),
            Self::Some(children) => children.get(key),
        }
    }

    /// The fields below this one that have a name.
    pub fn named(&self) -> impl Iterator<Item = (&str, &Self)> {
        let children = if let Self::Some(children) = self { Some(children) } else { None };
        let children = children.into_iter().flatten().map(|(key, it)| (key.as_str(), it));
        children.filter(|(key, _)| ![EACH, ITEMS].contains(key))
    }

    /// Whether a document that was cut down to these fields still has `others`.
    pub fn covers(&self, others: &Self) -> bool {
        match others {
            Self::All => *self == Self::All,
            Self::Some(children) => {
                children.iter().all(|(key, other)| self.get(key).is_some_and(|it| it.covers(other)))
            }
        }
    }

    /// The document without its other fields, and without nulls. The rest is never parsed.
    ///
    /// The error is the path of a field that should have fields of its own, and is no map.
    pub fn keep(&self, json: &RawValue) -> Result<Value, String> {
        let text = json.get();
        match (self, text.as_bytes().first()) {
            (Self::Some(_), Some(b'{')) => self.keep_entries(parse(text)?),
            (Self::Some(_), Some(b'[')) if self.has_items() || self.named().next().is_none() => {
                let Some(fields) = self.of_either(ITEMS) else { return Ok(Value::Array(vec![])) };
                let items: Vec<&RawValue> = parse(text)?;
                items.into_iter().map(|item| fields.keep(item)).collect()
            }
            _ if *self == Self::PRESENCE => Ok("".into()),
            _ if self.named().next().is_some() => Err(String::new()),
            _ => Ok(without_nulls(parse(text)?)),
        }
    }

    fn keep_entries(&self, entries: IndexMap<Cow<str>, &RawValue>) -> Result<Value, String> {
        let kept =
            entries.into_iter().filter(|(_, it)| it.get() != "null").filter_map(|(key, it)| {
                // What a `value` is called shows whether it is a secret.
                let is_label = matches!(&*key, "name" | "key") && self.get("value").is_some();
                let fields = if is_label { Cow::Owned(Self::All) } else { self.of_either(&key)? };
                Some(match fields.keep(it) {
                    Ok(value) => Ok((key.into_owned(), value)),
                    Err(below) => Err(format!("{key}.{below}").trim_end_matches('.').to_owned()),
                })
            });
        kept.collect()
    }

    fn has_items(&self) -> bool {
        self.get(ITEMS).or(self.get(EACH)).is_some()
    }

    /// What this key asks for, together with what [`EACH`] does.
    fn of_either(&self, key: &str) -> Option<Cow<'_, Self>> {
        match (self.get(key), self.get(EACH)) {
            (Some(own), Some(each)) => {
                let mut both = own.clone();
                both.merge(each);
                Some(Cow::Owned(both))
            }
            (own, each) => own.or(each).map(Cow::Borrowed),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|_| String::new())
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(entries) => {
            let entries = entries.into_iter().filter(|(_, value)| !value.is_null());
            entries.map(|(key, value)| (key, without_nulls(value))).collect()
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{json, value::to_raw_value};

    use super::*;

    fn fields(paths: &[&str]) -> Fields {
        let mut fields = Fields::default();
        for path in paths {
            let leaf = if path.ends_with('?') { Fields::PRESENCE } else { Fields::All };
            fields.add(&Vec::from_iter(path.trim_end_matches('?').split('.')), &leaf);
        }
        fields
    }

    #[test]
    fn only_the_named_fields_are_kept() {
        let document = json!({
            "a": { "b": 1, "c": null, "d": "x" },
            "list": [{ "name": "n", "value": "v", "other": 2 }],
        });
        let keep = |paths: &[&str]| fields(paths).keep(&to_raw_value(&document).unwrap());
        assert_eq!(keep(&["a.b", "a.c", "gone.x"]), Ok(json!({ "a": { "b": 1 } })));
        assert_eq!(keep(&["a"]), Ok(json!({ "a": { "b": 1, "d": "x" } })));
        assert_eq!(keep(&["a.d?", "list?"]), Ok(json!({ "a": { "d": "" }, "list": [] })));
        assert_eq!(keep(&["list.*.value"]), Ok(json!({ "list": [{ "name": "n", "value": "v" }] })));
        assert_eq!(keep(&["a.d.e"]), Err("a.d".to_owned()));
        assert_eq!(keep(&["list.name"]), Err("list".to_owned()));
    }

    #[test]
    fn more_fields_cover_fewer() {
        assert!(fields(&["a", "b.c"]).covers(&fields(&["a.x.y", "b.c?", "b?"])));
        assert!(!fields(&["a.x"]).covers(&fields(&["a"])));
        assert!(!fields(&["a?"]).covers(&fields(&["a.x?"])));
    }
}
