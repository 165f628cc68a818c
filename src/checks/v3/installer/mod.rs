//! What openshift-ansible would refuse. It stops at the first fault, and these report them all.

mod ansible_version;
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

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("ansible-version-unsupported", &ansible_version::AnsibleVersionUnsupported),
    ("cloud-provider-incomplete", &rules::Rules::CloudProvider),
    ("htpasswd-path-outside-master-dir", &htpasswd::HtpasswdPathOutside),
    ("infra-selector-unmatched", &infra_selector::InfraSelectorUnmatched),
    ("inventory-setting-refused", &rules::Rules::Settings),
    ("master-config-path-unmounted", &config_paths::ConfigPathUnmounted),
    ("master-not-in-nodes", &master_not_in_nodes::MasterNotInNodes),
    ("network-provider-conflict", &rules::Rules::Network),
    ("node-groups-invalid", &node_groups::NodeGroupsInvalid),
    ("preflight-image-unavailable", &rules::Rules::Images),
    ("release-playbook-mismatch", &rules::Rules::Versions),
    ("removed-inventory-variable", &removed::RemovedVariable),
    ("session-secrets-invalid", &rules::Rules::SessionSecrets),
    ("unsupported-configuration", &rules::Rules::Unsupported),
];
