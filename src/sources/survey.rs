//! One reading of all the live sources.

use std::{
    collections::BTreeSet,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use super::{
    Site,
    api::{match_node_groups, read_cluster},
    hosts::{
        read::read_host,
        roster::{Listed, NAME_VARIABLES, list_nodes_without_reading, match_nodes, named_hosts},
    },
    progress::Progress,
    read_in_batches,
    site::route_to,
};
use crate::{
    access::{ApiLogin, login_command},
    formats::inventory::{self, Connection, Inventory, InventoryFacts, LoadError},
    model::{
        Cluster, Fact, Facts, Host, NODE_GROUP_VARIABLE, Need, RELEASE_VARIABLES, Role,
        SourceState, release_signs,
    },
};

/// How long a host is read again and again while one of its services is in the middle of a restart.
const TIME_TO_SETTLE: Duration = Duration::from_secs(30);
const SETTLING_PAUSE: Duration = Duration::from_secs(1);

impl Site {
    /// Fails only on bad usage. A source that cannot be read is recorded as such in the facts.
    pub fn survey(&self, needs: &BTreeSet<Need>) -> Result<Facts> {
        let mut facts = Facts::default();
        facts.stated_release = self.sources.release;
        facts.requested = self.sources.requested.clone();
        facts.aim_at(self.sources.upgrade_to.as_ref());

        let routes = self.read_inventory(needs, &mut facts)?;
        let named = named_hosts(&self.sources, facts.inventory.known(), routes);
        self.read_hosts(named, needs, &mut facts);
        self.read_api(needs, &mut facts);
        facts.aim_at(self.sources.upgrade_to.as_ref());

        if facts.cluster.is_openshift_4 {
            list_nodes_without_reading(&mut facts);
            facts.collected_at = Timestamp::now();
            return Ok(facts);
        }
        let unlisted = match_nodes(&mut facts);
        if facts.inventory.known().is_some() && self.sources.without_hosts.is_none() {
            facts.hosts_mut().extend(unlisted.into_iter().map(|listed| listed.host));
        } else {
            let discovered = self.with_those_seen_before(unlisted, &facts);
            self.read_hosts(discovered, needs, &mut facts);
            match_nodes(&mut facts);
        }
        self.look_closer(needs, &mut facts);
        facts.sources.hosts = self.state_of_hosts(&facts);
        facts.collected_at = Timestamp::now();
        Ok(facts)
    }

    fn read_inventory(
        &self,
        needs: &BTreeSet<Need>,
        facts: &mut Facts,
    ) -> Result<Vec<(String, Connection)>> {
        let paths = &self.sources.inventories;
        if paths.is_empty() {
            facts.sources.inventory = SourceState::LeftOut("none was given (-i)".to_owned());
            return Ok(Vec::new());
        }
        let names = paths.iter().map(|path| path.display()).join(", ");
        record_inventory(facts, names, needs, inventory::load(paths), Inventory::connections)
    }

    fn with_those_seen_before(&self, mut hosts: Vec<Listed>, facts: &Facts) -> Vec<Listed> {
        let mut earlier = self.sources().discovered;
        for listed in &hosts {
            earlier.remove(&listed.host.name);
            self.remember(&listed.host.name);
        }
        let unseen = earlier.iter().filter(|name| facts.host(name).is_none());
        hosts.extend(unseen.map(|name| Listed::new(name, route_to(name)).with_role(Role::Node)));
        hosts
    }

    fn read_hosts(&self, hosts: Vec<Listed>, needs: &BTreeSet<Need>, facts: &mut Facts) {
        if let Some(reason) = &self.sources.without_hosts {
            let state = SourceState::LeftOut(reason.clone());
            facts.hosts_mut().extend(
                hosts.into_iter().map(|listed| Host { state: state.clone(), ..listed.host }),
            );
            return;
        }
        facts.hosts_mut().extend(Progress::during(hosts.len(), |progress| {
            self.in_parallel(hosts, |listed| {
                progress.awaiting(&listed.host.name.clone(), || self.read_one_host(listed, needs))
            })
        }));
    }

    fn read_one_host(&self, Listed { mut host, route }: Listed, needs: &BTreeSet<Need>) -> Host {
        let route = self.with_defaults(route);
        host.login = login_command(&route);
        let machine = self.open(&host.name, &route);
        let started = Instant::now();
        let read = loop {
            match read_in_batches(&*machine, |reader| read_host(&host, needs, reader)) {
                Ok(host) if host.is_settling() && started.elapsed() < TIME_TO_SETTLE => {
                    thread::sleep(SETTLING_PAUSE);
                }
                read => break read,
            }
        };
        let host = match read {
            Ok(host) => Host { state: SourceState::Read(route.address), ..host },
            Err(error) => Host { state: SourceState::Failed(format!("{error:#}")), ..host },
        };
        // Masters are asked again soon. Thousands of idle ssh processes would only use memory.
        if !host.is(Role::Master) {
            machine.disconnect();
        }
        host
    }

    fn state_of_hosts(&self, facts: &Facts) -> SourceState {
        let read = facts.hosts().iter().filter(|host| host.was_read()).count();
        match (&self.sources.without_hosts, facts.hosts().len()) {
            (Some(reason), _) => SourceState::LeftOut(reason.clone()),
            (None, 0) => {
                SourceState::LeftOut("no host is known; name some with -i or --master".to_owned())
            }
            (None, all) => SourceState::Read(format!("{read} of {all} read")),
        }
    }

    fn read_api(&self, needs: &BTreeSet<Need>, facts: &mut Facts) {
        if let Some(reason) = &self.sources.without_api {
            facts.sources.api = SourceState::LeftOut(reason.clone());
            return;
        }
        let api = self.open_api(|| self.api_login(facts)).or_else(|failure| {
            self.open_api(|| self.renewed_login(&failure, facts).map(Some).ok_or(failure))
        });
        let read = api.and_then(|api| {
            api.map(|(api, description)| {
                let mut cluster = read_cluster(&*api, &self.served, needs)?;
                let is_wanted = cluster.is_openshift_4 && needs.contains(&Need::Alerts);
                // They count as failed already if the API has stopped answering.
                if is_wanted && cluster.alerts.state.is_left_out() {
                    cluster.alerts = self.read_alerts(&*api, &cluster);
                }
                Ok((cluster, description))
            })
            .transpose()
        });
        facts.sources.api = match read {
            Ok(Some((cluster, description))) => {
                facts.cluster = cluster;
                // `Cx` answers nothing of an API that is not marked as read.
                facts.sources.api = SourceState::Read(String::new());
                match facts.api_disagreement() {
                    None => {
                        match_node_groups(facts);
                        self.read_pod_logs(facts);
                        SourceState::Read(description)
                    }
                    Some(difference) => {
                        facts.cluster = Cluster { is_foreign: true, ..Cluster::default() };
                        SourceState::Failed(format!(
                            "{description} is another cluster: {difference}; pass this cluster's --kubeconfig or --context"
                        ))
                    }
                }
            }
            Ok(None) => SourceState::LeftOut(
                "there is no kubeconfig, and no master to read one from".to_owned(),
            ),
            Err(error) => SourceState::Failed(format!("{error:#}")),
        };
    }

    fn api_login(&self, facts: &Facts) -> Result<Option<ApiLogin>> {
        if let Some(files) = &self.sources.kubeconfig {
            return Ok(Some(ApiLogin::Files(files.clone())));
        }
        let Some(master) =
            facts.masters().find(|master| master.was_read() && !master.master_config.is_absent())
        else {
            return Ok(None);
        };
        self.admin_login(&master.name).map(Some)
    }
}

/// Puts an inventory, or the reason why there is none, into the facts. Returns how its hosts are reached.
pub(super) fn record_inventory(
    facts: &mut Facts,
    mut names: String,
    needs: &BTreeSet<Need>,
    loaded: Result<Inventory, LoadError>,
    routes_of: impl Fn(&Inventory) -> Result<Vec<(String, Connection)>, LoadError>,
) -> Result<Vec<(String, Connection)>> {
    match loaded.and_then(|inventory| {
        names.extend(inventory.programs().map(|it| format!(" ({it} was run as a program)")));
        Ok((inventory_facts(&inventory, needs), routes_of(&inventory)?))
    }) {
        Ok((inventory, _)) if inventory.hosts().next().is_none() => {
            let reason = format!("{names} holds no hosts; check the path given to -i");
            facts.sources.inventory = SourceState::Failed(reason.clone());
            facts.inventory = Fact::Unknown(reason);
            Ok(Vec::new())
        }
        Ok((inventory, routes)) => {
            facts.sources.inventory = SourceState::Read(names);
            facts.inventory = Fact::Known(inventory);
            Ok(routes)
        }
        Err(error @ LoadError::Missing(_)) => Err(error.into()),
        Err(error) => {
            facts.sources.inventory = SourceState::Failed(error.to_string());
            facts.inventory = Fact::Unknown(error.to_string());
            if let LoadError::Syntax(error) = error {
                facts.inventory_error = Some(error);
            }
            Ok(Vec::new())
        }
    }
}

pub fn inventory_facts(inventory: &Inventory, needs: &BTreeSet<Need>) -> InventoryFacts {
    let outlined = needs
        .iter()
        .filter_map(|need| if let Need::Outline(name) = need { Some(*name) } else { None });
    inventory.facts_with_outlines(&wanted_variables(needs), &outlined.collect_vec())
}

/// The allow-list for an inventory: what checks ask for, and what tells the release and the hosts' names.
fn wanted_variables(needs: &BTreeSet<Need>) -> Vec<&'static str> {
    let needed = needs
        .iter()
        .filter_map(|need| if let Need::Variable(name) = need { Some(*name) } else { None });
    needed
        .chain(RELEASE_VARIABLES)
        .chain(release_signs())
        .chain(NAME_VARIABLES)
        .chain([NODE_GROUP_VARIABLE])
        .unique()
        .collect()
}
