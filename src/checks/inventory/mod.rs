//! What is wrong in the Ansible inventory itself.

mod editing;
mod group_definitions;
mod node_group_missing;
mod syntax;
mod uppercase_hostname;

pub use self::{
    editing::{edit_steps, set_host_variable},
    group_definitions::{
        GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, USE_CRIO, crio_arguments, flag,
        group_name, node_members,
    },
    node_group_missing::NodeGroupMissing,
    syntax::InventorySyntax,
    uppercase_hostname::UppercaseHostname,
};
