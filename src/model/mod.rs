//! What is known about a cluster at one moment: typed, serialisable and free of secrets.

mod alert;
mod amount;
mod ansible;
mod certificates;
mod cluster;
mod config_paths;
mod cx;
mod etcd_report;
mod excerpt;
mod fact;
mod gap;
mod goal;
mod host;
mod identity;
mod input;
mod kinds;
mod lockout;
mod log;
mod master;
mod merge;
mod metadata;
mod names;
mod need;
mod offer;
mod platform;
mod possible_releases;
mod release;
mod requested;
mod service;
mod signing;
mod sosreport;
mod source;
mod store;
mod system;
mod target;
mod update;
mod workload;

use std::sync::OnceLock;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    alert::{Alert, Alerts},
    amount::Amount,
    ansible::AnsibleVersion,
    config_paths::*,
    etcd_report::ReportedMember,
    goal::{GaveUp, Goal},
    input::{Input, InputKind},
    offer::Offer,
    possible_releases::{PossibleReleases, release_list, release_signs},
    release::{Release, Releases},
    requested::{Replacement, Requested},
    target::Target,
};
pub use self::{
    certificates::*, cluster::*, cx::Cx, excerpt::Excerpt, fact::Fact, gap::*, host::*, kinds::*,
    lockout::*, log::*, master::*, metadata::*, names::*, need::*, platform::*, service::*,
    signing::*, source::*, store::*, system::*, workload::*,
};
use crate::formats::inventory::{InventoryFacts, SyntaxError};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub collected_at: Timestamp,
    pub sources: SourceStates,
    /// From `--release`.
    pub stated_release: Option<Release>,
    /// From `--upgrade-to`: a question about the cluster, so a snapshot does not keep it.
    #[serde(skip)]
    pub upgrade_to: Option<Release>,
    /// The release within that minor, if one was named.
    #[serde(skip)]
    pub exact_target: Option<semver::Version>,
    /// From `certs --renew` or `certs --replace`.
    #[serde(skip)]
    pub requested: Requested,
    pub cluster: Cluster,
    hosts: Vec<Host>,
    pub inventory: Fact<InventoryFacts>,
    /// Why Ansible would reject the inventory, if it would.
    pub inventory_error: Option<SyntaxError>,
    /// Of the control host. It is looked up only where playbooks are about to be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ansible_version: Option<AnsibleVersion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<LogFacts>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Input>,
    /// No host was reached, and the config files of some were given.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_only_config_files: bool,
    #[serde(skip)]
    host_index: OnceLock<NameIndex>,
    /// Checks ask about the masters once for each faulty node.
    #[serde(skip)]
    master_positions: OnceLock<Vec<usize>>,
}

impl Facts {
    pub fn hosts(&self) -> &[Host] {
        &self.hosts
    }

    pub fn hosts_mut(&mut self) -> &mut Vec<Host> {
        self.host_index.take();
        self.master_positions.take();
        &mut self.hosts
    }

    /// The host that goes by this alias, address or node name, in any letter case.
    pub fn host(&self, name: &str) -> Option<&Host> {
        let index =
            self.host_index.get_or_init(|| NameIndex::new(self.hosts.iter().map(Host::names)));
        index.find(name).map(|position| &self.hosts[position])
    }

    /// How findings name the machine that goes by `name`.
    pub fn subject_for(&self, name: &str) -> String {
        self.host(name).map_or_else(|| name.to_lowercase(), |host| host.subject().to_owned())
    }

    /// Whether a person who writes `name` means this subject of a finding.
    pub fn is_name_of(&self, name: &str, subject: &str) -> bool {
        name == subject || self.subject_for(name) == subject
    }

    /// The host that is this subject of a finding, unlike one that merely has it as a short name.
    pub fn host_called(&self, subject: &str) -> Option<&Host> {
        self.host(subject).filter(|host| host.subject() == subject)
    }

    pub fn masters(&self) -> impl Iterator<Item = &Host> {
        let find = || self.hosts.iter().positions(|host| host.is(Role::Master));
        let positions = self.master_positions.get_or_init(|| find().collect());
        positions.iter().map(|&position| &self.hosts[position])
    }

    pub fn node_hosts(&self) -> impl Iterator<Item = &Host> {
        self.hosts.iter().filter(|host| host.is(Role::Node))
    }

    /// What may be shown of a host's file or, with no host, of an inventory file.
    pub fn excerpt(&self, host: Option<&str>, path: &str) -> Option<Excerpt> {
        match host {
            Some(host) => self.host(host)?.excerpts.get(path).cloned(),
            None => self.inventory.known()?.excerpt(path).map(Excerpt),
        }
    }

    /// The running release, from the most direct source that has it.
    pub fn release(&self) -> Option<Release> {
        let of_host = |host: &Host| host.release.known().copied();
        if self.cluster.is_openshift_4 {
            let own = self.cx().cluster_version().ok().flatten().and_then(|it| it.release);
            let kubernetes = self.cluster.kubernetes_version.known();
            return self
                .stated_release
                .or(own)
                .or_else(|| Release::four_on_kubernetes(kubernetes?));
        }
        self.stated_release
            .or_else(|| self.cluster.openshift_release.known().copied())
            .or_else(|| self.masters().filter_map(of_host).max())
            .or_else(|| Release::under_kubernetes(self.cluster.kubernetes_version.known()?))
            .or_else(|| self.hosts.iter().filter_map(of_host).max())
            .or_else(|| self.inventory_release())
    }

    /// The running release and those that the intended upgrade passes through.
    pub fn releases_at_stake(&self) -> Option<Releases> {
        self.releases_up_to(self.upgrade_to)
    }

    fn releases_up_to(&self, target: Option<Release>) -> Option<Releases> {
        let Some(first) = self.release().or(target) else {
            if self.cluster.is_openshift_4 {
                return Some(Releases::FOUR);
            }
            return self.uses_node_groups().then_some(RELEASES_WITH_NODE_GROUPS);
        };
        let target = target.filter(|target| (target.major() > 3) == (first.major() > 3));
        Some(Releases { first, last: target.unwrap_or(first).max(first) })
    }

    /// The releases that the intended upgrade stops at. `None` if there is no way, or no known start.
    pub fn upgrade_path(&self) -> Option<Vec<Release>> {
        let target = self.upgrade_to?;
        self.release()?.path_to(target)
    }

    fn uses_node_groups(&self) -> bool {
        let mut hosts = self.inventory.known().into_iter().flat_map(InventoryFacts::hosts);
        hosts.any(|host| host.variable(NODE_GROUP_VARIABLE).is_some())
    }

    fn inventory_release(&self) -> Option<Release> {
        RELEASE_VARIABLES.iter().find_map(|name| self.cx().cluster_definition(name)?.as_release())
    }
}

pub const RELEASE_VARIABLES: [&str; 3] =
    ["openshift_release", "openshift_image_tag", "openshift_pkg_version"];
pub const NODE_GROUP_VARIABLE: &str = "openshift_node_group_name";
pub const RELEASES_WITH_NODE_GROUPS: Releases =
    Releases { first: Release::new(3, 10), last: Release::new(3, 11) };
