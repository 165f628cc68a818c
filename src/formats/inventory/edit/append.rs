use serde_json::Value;

use super::{EditError, InventoryEdit, meaning::Meaning};
use crate::formats::{inventory::vars_files, yaml};

/// Adds to a group's list as the file has it, so that templates and secrets in the other items stay.
pub fn append_to_group_variable(
    path: &str,
    text: &str,
    group: &str,
    name: &str,
    item: &Value,
) -> Result<String, EditError> {
    let list = match vars_files::owner(path) {
        Some(_) => yaml::parse(text)?.at(&[name]).map(yaml::Node::to_json),
        None => {
            Meaning::of(path, text)?.group_variables.remove(&(group.to_owned(), name.to_owned()))
        }
    };
    let Some(Value::Array(mut items)) = list else {
        return Err(EditError::NotAList(name.to_owned()));
    };
    if items.contains(item) {
        return Ok(text.to_owned());
    }
    if text.contains("!unsafe")
        || items.iter().any(|item| item.to_string().contains(yaml::VAULT_KEY))
    {
        return Err(EditError::Immovable(name.to_owned()));
    }
    items.push(item.clone());
    InventoryEdit::SetGroupVariable {
        group: group.to_owned(),
        name: name.to_owned(),
        value: Value::Array(items),
    }
    .apply(path, text)
}
