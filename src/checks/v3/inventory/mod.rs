//! What is wrong in the Ansible inventory itself.

mod editing;
mod group_definitions;
mod node_group_missing;
mod syntax;
mod uppercase_hostname;

pub use self::{
    editing::{
        change_everywhere, define_groups, edit_steps, redefine, set_cluster_variable,
        set_host_variable,
    },
    group_definitions::{
        GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, USE_CRIO, crio_arguments,
        default_groups, flag, group_name, labels_in, node_members,
    },
    node_group_missing::{OLD_LABELS, group_for, roles_of},
};

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("inventory-syntax", &syntax::InventorySyntax),
    ("node-group-missing", &node_group_missing::NodeGroupMissing),
    ("uppercase-hostname", &uppercase_hostname::UppercaseHostname),
];
