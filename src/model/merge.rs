//! Adds up two readings of one cluster. What was read wins over what was not, and then the newer.

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::{Alerts, Cluster, Fact, Facts, Host, Node, Source, SourceState};

impl Facts {
    /// Remembers where each object is from, so that evidence can still say it after a merge.
    pub fn note_origins(&mut self) {
        let name = self.sources.snapshot.clone().unwrap_or_default();
        for object in self.cluster.objects.object_names() {
            self.cluster.origins.entry(object.to_string()).or_insert_with(|| name.clone());
        }
    }

    pub fn merge(mut self, mut newer: Self) -> Result<Self> {
        let [older_name, newer_name] =
            [&self, &newer].map(|it| it.sources.snapshot.clone().unwrap_or_default());
        if let Some(difference) = self.difference_from(&newer) {
            bail!(
                "{older_name} and {newer_name} are of different clusters: {difference}; scan each by itself"
            );
        }
        if [&self, &newer].iter().all(|it| it.source_gap(Source::Api).is_none()) {
            ensure!(
                !(self.cluster.is_from_format_1 || newer.cluster.is_from_format_1),
                "{older_name} and {newer_name} cannot be added up, because one is a snapshot of format 1; scan each by itself"
            );
            let times = [
                Some(self.collected_at),
                self.cluster.oldest_source_at,
                newer.cluster.oldest_source_at,
            ];
            self.cluster.oldest_source_at = times.into_iter().flatten().min();
        } else if self.source_gap(Source::Api).is_some() {
            self.cluster.is_from_format_1 = newer.cluster.is_from_format_1;
        }
        let hosts =
            merge_hosts(std::mem::take(self.hosts_mut()), std::mem::take(newer.hosts_mut()));
        *self.hosts_mut() = hosts;
        self.cluster.merge(newer.cluster);
        self.collected_at = newer.collected_at;
        self.stated_release = newer.stated_release.or(self.stated_release);
        self.ansible_version = newer.ansible_version.or(self.ansible_version.take());
        self.add_logs(newer.logs);
        self.inputs.extend(newer.inputs);
        self.has_only_config_files |= newer.has_only_config_files;
        self.sources.api.merge(newer.sources.api);
        self.sources.hosts.merge(newer.sources.hosts);
        self.sources.snapshot = Some(format!("{older_name}, {newer_name}"));
        if !newer.sources.inventory.is_left_out() {
            self.sources.inventory = newer.sources.inventory;
            (self.inventory, self.inventory_error) = (newer.inventory, newer.inventory_error);
        }
        Ok(self)
    }

    fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let major = |facts: &Self| facts.releases_at_stake().map(|it| it.first.major() > 3);
        if major(self).zip(major(other)).is_some_and(|(own, other)| own != other) {
            return Some("one is OpenShift 3, and the other OpenShift 4");
        }
        let [own_identity, other_identity] =
            [self, other].map(|it| it.identity().unwrap_or_default());
        if !own_identity.is_empty() && !other_identity.is_empty() {
            return self
                .is_another_cluster_than(&other_identity)
                .then_some("their cluster ids or CAs differ");
        }
        // Without ids, a whole list of nodes has to have one of the other source's nodes.
        let lacks_all_nodes_of = |whole: &Self, part: &Self| {
            let mut nodes = part.cx().seen::<Node>().peekable();
            nodes.peek().is_some()
                && nodes.all(|node| matches!(whole.cx().get::<Node>(&node.name), Ok(None)))
        };
        (lacks_all_nodes_of(self, other) || lacks_all_nodes_of(other, self))
            .then_some("they have no node in common")
    }
}

impl Cluster {
    fn merge(&mut self, newer: Self) {
        fn keep_known<T>(older: &mut Fact<T>, newer: Fact<T>) {
            if newer.known().is_some() || older.is_not_collected() {
                *older = newer;
            }
        }
        self.is_foreign &= newer.is_foreign;
        self.is_openshift_4 |= newer.is_openshift_4;
        keep_known(&mut self.openshift_release, newer.openshift_release);
        keep_known(&mut self.kubernetes_version, newer.kubernetes_version);
        self.objects.merge(newer.objects);
        self.origins.extend(newer.origins);
        let is_read = |alerts: &Alerts| matches!(alerts.state, SourceState::Read(_));
        if is_read(&newer.alerts)
            || (self.alerts.state.is_left_out() && !newer.alerts.state.is_left_out())
        {
            self.alerts = newer.alerts;
        }
        if !newer.etcd_members.is_empty() {
            self.etcd_members = newer.etcd_members;
        }
    }
}

impl SourceState {
    fn merge(&mut self, newer: Self) {
        match (self, newer) {
            (Self::Read(older), Self::Read(newer)) => *older = format!("{older}; {newer}"),
            (Self::Read(_), _) | (Self::Failed(_), Self::LeftOut(_)) => {}
            (older, newer) => *older = newer,
        }
    }
}

fn merge_hosts(older: Vec<Host>, newer: Vec<Host>) -> Vec<Host> {
    let mut hosts: IndexMap<_, _> =
        older.into_iter().map(|it| (it.subject().to_owned(), it)).collect();
    for host in newer {
        if host.was_read() || !hosts.get(host.subject()).is_some_and(Host::was_read) {
            hosts.insert(host.subject().to_owned(), host);
        }
    }
    hosts.into_values().collect()
}
