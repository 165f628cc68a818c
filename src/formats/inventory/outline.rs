//! What is collected about a variable whose value must not be stored.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::template::is_constant;

pub const PASSWORD_FILE_PROVIDER: &str = "HTPasswdPasswordIdentityProvider";
/// The installer reads any of these keys as the path of an htpasswd provider's file.
pub const PASSWORD_FILE_KEYS: [&str; 4] = ["file", "fileName", "file_name", "filename"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outline {
    Null,
    Text { is_json: bool },
    List(Vec<Item>),
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    /// The item's length, if it is plain text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    /// The path that an htpasswd identity provider names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password_file: Option<String>,
}

impl Outline {
    /// A list has an outline even if some of its items cannot be resolved.
    pub(super) fn of(written: &Value, resolved: Option<&Value>) -> Option<Self> {
        Some(match resolved.or(written.is_array().then_some(written))? {
            Value::Null => Self::Null,
            Value::Array(items) => Self::List(items.iter().map(Item::of).collect()),
            // Whether a template's output stays text differs between versions of Ansible.
            Value::String(_) if !is_constant(written) => return None,
            Value::String(text) => {
                Self::Text { is_json: serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() }
            }
            _ => Self::Other,
        })
    }

    pub fn items(&self) -> Option<&[Item]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn password_files(&self) -> impl Iterator<Item = &str> {
        self.items().into_iter().flatten().filter_map(|item| item.password_file.as_deref())
    }
}

impl Item {
    fn of(item: &Value) -> Self {
        let text = item.as_str().filter(|_| is_constant(item));
        let path = PASSWORD_FILE_KEYS.iter().find_map(|key| item.get(key));
        let path = path.filter(|_| item["kind"] == PASSWORD_FILE_PROVIDER);
        Self {
            length: text.map(|text| text.chars().count()),
            password_file: path.map(|path| path.as_str().unwrap_or_default().to_owned()),
        }
    }
}
