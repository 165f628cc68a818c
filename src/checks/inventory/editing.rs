use anyhow::{Error, Result};
use serde_json::Value;

use crate::{
    inventory::{InventoryEdit, InventoryFacts, InventoryHost},
    plan::{Action, Edit, FileRef},
};

/// A step for each file that the edit must go into, or the reason that it must be made by hand.
pub fn edit_steps(inventory: &InventoryFacts, edit: InventoryEdit) -> Result<Vec<Action>> {
    let files = inventory.files_for(&edit).map_err(Error::msg)?;
    Ok(files
        .iter()
        .map(|path| Action::EditFile {
            file: FileRef::own(path),
            edit: Edit::Inventory(edit.clone()),
        })
        .collect())
}

pub fn set_host_variable(
    inventory: &InventoryFacts,
    host: &InventoryHost,
    name: &str,
    value: impl Into<Value>,
) -> Result<Vec<Action>> {
    edit_steps(
        inventory,
        InventoryEdit::SetHostVariable {
            host: host.name.clone(),
            name: name.to_owned(),
            value: value.into(),
        },
    )
}
