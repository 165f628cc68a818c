use anyhow::{Error, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, group_name, node_members};
use crate::{
    formats::inventory::{
        InventoryEdit, InventoryFacts, InventoryHost, Scope, Variable, VariableChange, VariableEdit,
    },
    model::Cx,
    plan::{Action, Edit, FileRef},
};

/// A step for each file that the edit must go into, or the reason that it must be made by hand.
pub fn edit_steps(inventory: &InventoryFacts, edit: InventoryEdit) -> Result<Vec<Action>> {
    let files = inventory.files_for(&edit).map_err(Error::msg)?;
    Ok(files
        .iter()
        .map(|path| Action::edit_file(FileRef::own(path), Edit::Inventory(edit.clone())))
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

pub fn set_cluster_variable(
    inventory: &InventoryFacts,
    name: &str,
    value: impl Into<Value>,
) -> Result<Vec<Action>> {
    let (group, name) = ("OSEv3".to_owned(), name.to_owned());
    edit_steps(inventory, InventoryEdit::SetGroupVariable { group, name, value: value.into() })
}

/// Changes the value of a variable in the place where it is defined.
pub fn redefine(
    inventory: &InventoryFacts,
    name: &str,
    definition: &Variable,
    value: impl Into<Value>,
) -> Result<Vec<Action>> {
    ensure!(!definition.is_template(), "{name} is a template; correct what it refers to");
    let (name, value) = (name.to_owned(), value.into());
    let edit = match definition.scope.clone() {
        Scope::Host(host) => InventoryEdit::SetHostVariable { host, name, value },
        Scope::Group(group) => InventoryEdit::SetGroupVariable { group, name, value },
    };
    edit_steps(inventory, edit)
}

/// A step for each file that defines the variable.
pub fn change_everywhere(
    inventory: &InventoryFacts,
    name: &str,
    change: VariableChange,
) -> Result<Vec<Action>> {
    let edit = VariableEdit { name: name.to_owned(), change };
    let files = inventory.files_defining(&edit).map_err(Error::msg)?;
    let step = |path: &String| {
        Action::edit_file(FileRef::own(path), Edit::InventoryVariable(edit.clone()))
    };
    Ok(files.iter().map(step).collect())
}

/// Adds node groups to the inventory's own, or to the defaults that it uses.
pub fn define_groups<'g>(
    cx: Cx,
    definitions: Option<&GroupDefinitions>,
    new: impl Iterator<Item = &'g GroupDefinition>,
) -> Result<Vec<Action>> {
    let new = new.collect_vec();
    let Some((inventory, definitions)) =
        cx.inventory().ok().zip(definitions).filter(|_| !new.is_empty())
    else {
        return Ok(Vec::new());
    };
    let Some(variable) = definitions.variable else {
        let all = defaults_in_use(inventory, definitions).chain(new).unique_by(|group| &group.name);
        return set_cluster_variable(
            inventory,
            GROUPS_VARIABLE,
            all.map(GroupDefinition::to_json).collect_vec(),
        );
    };
    let Scope::Group(owner) = &variable.scope else {
        bail!("{GROUPS_VARIABLE} is set for single hosts; add the new group by hand")
    };
    let (group, name) = (owner.clone(), GROUPS_VARIABLE.to_owned());
    let setting = InventoryEdit::SetGroupVariable { group, name, value: json!([]) };
    let files = inventory.files_for(&setting).map_err(Error::msg)?;
    let append = |(path, group): (&String, &GroupDefinition)| {
        Action::edit_file(
            FileRef::own(path),
            Edit::AppendToInventoryList {
                group: owner.clone(),
                name: GROUPS_VARIABLE.to_owned(),
                item: group.to_json(),
            },
        )
    };
    Ok(files.iter().cartesian_product(new).map(append).collect())
}

/// Defining the variable replaces the defaults, and the installer requires a master and an infra group.
fn defaults_in_use<'d>(
    inventory: &InventoryFacts,
    definitions: &'d GroupDefinitions,
) -> impl Iterator<Item = &'d GroupDefinition> + use<'d> {
    let mut names: Vec<_> =
        node_members(inventory).filter_map(|host| group_name(inventory, host)).unique().collect();
    names.extend(["node-config-master".to_owned(), "node-config-infra".to_owned()]);
    definitions.groups.iter().filter(move |group| names.contains(&group.name))
}
