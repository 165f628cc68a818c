//! What openshift-ansible would refuse. It stops at the first fault, and these report them all.

mod ansible_version;
mod condition;
mod config_paths;
mod htpasswd;
mod infra_selector;
mod master_not_in_nodes;
mod node_groups;
mod node_labels;
mod refusal;
mod removed;
mod rule;
mod rules;
mod schedulable;
#[cfg(test)]
mod tests;
mod whitelist;

pub use self::{
    ansible_version::AnsibleVersionUnsupported, config_paths::ConfigPathUnmounted,
    htpasswd::HtpasswdPathOutside, infra_selector::InfraSelectorUnmatched,
    master_not_in_nodes::MasterNotInNodes, node_groups::NodeGroupsInvalid,
    removed::RemovedVariable, rules::Rules,
};
