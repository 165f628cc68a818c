//! Questions about variables across the whole inventory, answered once for hosts that are alike.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::Value;

use super::{InventoryFacts, InventoryHost, Variable, value};

const CHECKED_GROUPS: [&str; 8] =
    ["masters", "nodes", "etcd", "lb", "nfs", "new_masters", "new_nodes", "new_etcd"];

impl InventoryFacts {
    /// The hosts whose variables the installer checks: one for each set of values of those that matter.
    pub fn checked_hosts(&self, matters: impl Fn(&str) -> bool) -> Vec<&InventoryHost> {
        let is_checked = |host: &&InventoryHost| CHECKED_GROUPS.iter().any(|it| host.is_in(it));
        InventoryHost::distinct(self.hosts().filter(is_checked), matters)
    }

    /// False for a snapshot that was written before any check needed this variable.
    pub fn has_value_of(&self, name: &str) -> bool {
        self.wanted.iter().any(|wanted| wanted == name)
    }

    pub fn has_outline_of(&self, name: &str) -> bool {
        self.outlined.iter().any(|outlined| outlined == name)
    }

    /// The definitions that win for some host or group. Some may come more than once.
    pub fn definitions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Variable> {
        let of_groups = self.groups.values().map(|group| &group.variables);
        let of_hosts = self.hosts.values().map(|host| &host.variables);
        of_groups.chain(of_hosts).filter_map(move |variables| variables.get(name))
    }

    /// Whether it is among the [`Self::doubts`], which are reported separately.
    pub fn is_in_doubt(&self, name: &str, variable: &Variable) -> bool {
        self.doubts.iter().any(|doubt| doubt.at == variable.at && doubt.message.contains(name))
    }

    /// Whether the template of some value mentions the variable.
    pub fn refers_to(&self, name: &str) -> bool {
        self.referenced.contains(name)
    }
}

impl InventoryHost {
    /// One host from each set of `hosts` that have the same definitions of the variables that
    /// matter.
    pub fn distinct<'a>(
        hosts: impl Iterator<Item = &'a Self>,
        matters: impl Fn(&str) -> bool,
    ) -> Vec<&'a Self> {
        let viewpoint = |host: &&'a Self| {
            let own = host.variables.iter().filter(|(name, _)| matters(name));
            let own = own.map(|(name, it)| (name, &it.at.file, it.at.line, &it.value, &it.outline));
            (host.profile, own.collect_vec(), &host.vars_files)
        };
        hosts.unique_by(viewpoint).collect()
    }

    /// Each collected variable, with the definition that wins for this host.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Variable)> {
        let shared = self.shared.variables.iter();
        let shared = shared.filter(|(name, _)| !self.variables.contains_key(*name));
        shared.chain(&self.variables).map(|(name, variable)| (name.as_str(), variable))
    }
}

impl Variable {
    /// See [`value::structured`].
    pub fn structured(&self) -> Option<Cow<'_, Value>> {
        self.value.as_ref().map(value::structured)
    }

    /// See [`value::as_text`].
    pub fn as_text(&self) -> Option<Cow<'_, str>> {
        self.value.as_ref().map(value::as_text)
    }

    /// Whether it is written with Jinja, so that setting its value would lose something.
    pub fn is_template(&self) -> bool {
        super::template::is_template(&self.text)
    }
}
