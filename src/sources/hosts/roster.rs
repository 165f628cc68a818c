//! Which hosts there are, and which of them is which node.

use indexmap::IndexMap;

use crate::{
    formats::inventory::{Connection, InventoryFacts},
    model::{Duty, Facts, Host, NODE_USER_PREFIX, NameIndex, Node, Role, SourceState},
    sources::site::{Sources, route_to},
};

const ROLE_GROUPS: [(&str, Role); 6] = [
    ("masters", Role::Master),
    ("new_masters", Role::Master),
    ("nodes", Role::Node),
    ("new_nodes", Role::Node),
    ("etcd", Role::Etcd),
    ("new_etcd", Role::Etcd),
];

/// The inventory variables that give a host another name.
pub const NAME_VARIABLES: [&str; 4] = [
    "openshift_kubelet_name_override",
    "openshift_hostname",
    "openshift_public_hostname",
    "openshift_ip",
];

/// A host that has not been read yet.
pub struct Listed {
    pub host: Host,
    pub route: Connection,
}

impl Listed {
    pub fn new(name: &str, route: Connection) -> Self {
        let aliases = [route.address.to_lowercase()]
            .into_iter()
            .filter(|address| !address.eq_ignore_ascii_case(name))
            .collect();
        Self { host: Host { name: name.to_lowercase(), aliases, ..Host::default() }, route }
    }

    pub fn with_role(mut self, role: Role) -> Self {
        self.host.roles.insert(role);
        self
    }
}

/// The hosts that the user named, the first master first.
pub fn named_hosts(
    sources: &Sources,
    inventory: Option<&InventoryFacts>,
    routes: Vec<(String, Connection)>,
) -> Vec<Listed> {
    let mut routes: IndexMap<_, _> = routes.into_iter().collect();
    let mut hosts: IndexMap<String, Listed> = IndexMap::new();
    for (group, role) in ROLE_GROUPS {
        for member in inventory.iter().flat_map(|inventory| inventory.members(group)) {
            let listed = hosts.entry(member.name.to_lowercase()).or_insert_with(|| {
                Listed::new(
                    &member.name,
                    routes.swap_remove(&member.name).unwrap_or_else(|| route_to(&member.name)),
                )
            });
            listed.host.roles.insert(role);
            if role == Role::Node || listed.host.inventory_name.is_none() {
                listed.host.inventory_name = Some(member.name.clone());
            }
            let names = NAME_VARIABLES.iter().filter_map(|name| member.variable(name)?.as_str());
            listed
                .host
                .aliases
                .extend(names.map(str::to_lowercase).filter(|alias| *alias != listed.host.name));
        }
    }
    let index = NameIndex::new(hosts.values().map(|listed| listed.host.names()));
    for name in sources.masters.iter().filter(|name| index.find(name).is_none()) {
        let (user, address) = name
            .rsplit_once('@')
            .map_or((None, name.as_str()), |(user, address)| (Some(user.to_owned()), address));
        hosts.insert(
            address.to_lowercase(),
            Listed::new(address, Connection { user, ..route_to(address) }).with_role(Role::Master),
        );
    }
    if let Some(name) = &sources.local_master {
        hosts.insert(
            name.to_lowercase(),
            Listed::new(name, Connection { local: true, ..route_to(name) }).with_role(Role::Master),
        );
    }
    hosts.into_values().collect()
}

/// Gives each host its node's name, and returns the nodes that are no known host.
pub fn match_nodes(facts: &mut Facts) -> Vec<Listed> {
    let nodes: Vec<&Node> = facts.cx().seen().collect();
    let index = NameIndex::new(nodes.iter().map(|node| node.names()));
    let names: Vec<_> = facts
        .hosts()
        .iter()
        .map(|host| node_name(host, |name| Some(nodes[index.find(name)?])))
        .collect();
    let taken: std::collections::HashSet<_> = names.iter().flatten().collect();
    let unlisted = nodes
        .iter()
        .filter(|node| !taken.contains(&node.name))
        .map(|node| unlisted_host(node))
        .collect();
    let addresses: Vec<_> = names
        .iter()
        .map(|name| Some(facts.cx().seen_node(name.as_ref()?)?.addresses.clone()))
        .collect();
    for ((host, name), addresses) in facts.hosts_mut().iter_mut().zip(names).zip(addresses) {
        host.aliases.extend(
            addresses.into_iter().flatten().filter(|address| Some(address) != name.as_ref()),
        );
        host.node_name = name;
    }
    unlisted
}

/// Makes a host of each node, so that findings and `--limit` can name it.
pub fn list_nodes_without_reading(facts: &mut Facts) {
    let reason = match facts.cluster.is_openshift_4 {
        true => "OpenShift 4 is read through its API alone",
        false => "the output of oc says nothing of them",
    };
    let state = SourceState::LeftOut(reason.to_owned());
    let nodes = match_nodes(facts).into_iter().map(|it| Host { state: state.clone(), ..it.host });
    facts.hosts_mut().extend(nodes);
    facts.sources.hosts = state;
}

fn node_name<'a>(host: &Host, registered: impl Fn(&str) -> Option<&'a Node>) -> Option<String> {
    if let Some(name) = host.node_config.known().and_then(|config| config.node_name.clone()) {
        return Some(name);
    }
    let of_provider = name_from_cloud_provider(host);
    let own_names = [of_provider, host.hostname.as_deref(), host.certified_name()];
    match own_names.into_iter().flatten().chain(host.names()).find_map(registered) {
        Some(node) => Some(node.name.clone()),
        None => {
            let name = of_provider.or(host.hostname.as_deref());
            host.node_config.known().and(name).map(str::to_lowercase)
        }
    }
}

/// Only the kubelet's certificate records it. A master's kubeconfig may be the administrator's.
fn name_from_cloud_provider(host: &Host) -> Option<&str> {
    host.node_config.known().filter(|config| config.has_cloud_provider)?;
    let rotated = || {
        let held = host.certificates.known()?.of(Duty::RotatedClient).next()?;
        Some(held.certificate.subject.rsplit_once(NODE_USER_PREFIX)?.1)
    };
    host.certified_name().or_else(rotated)
}

fn unlisted_host(node: &Node) -> Listed {
    let mut listed = Listed::new(&node.name, route_to(&node.name)).with_role(Role::Node);
    listed.host.node_name = Some(node.name.clone());
    listed
        .host
        .aliases
        .extend(node.addresses.iter().filter(|address| **address != node.name).cloned());
    listed.host.state =
        SourceState::LeftOut("it is a registered node that the inventory does not list".to_owned());
    if node.is_master() { listed.with_role(Role::Master) } else { listed }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        formats::pki::Profile,
        model::{Certificates, Fact, Held, NodeConfig},
    };

    #[test]
    fn with_no_api_only_a_cloud_providers_node_is_named_by_its_certificate() {
        let name = |has_cloud_provider| {
            let subject = "O=system:nodes, CN=system:node:ip-10-0-0-7.ec2.internal".to_owned();
            let certificate = Profile { subject, ..Profile::default() };
            let held = vec![Held { duty: Duty::RotatedClient, certificate, ..Held::default() }];
            let host = Host {
                hostname: Some("App1.example.com".into()),
                node_config: Fact::Known(NodeConfig {
                    has_cloud_provider,
                    ..NodeConfig::default()
                }),
                certificates: Fact::Known(Certificates { held, ..Certificates::default() }),
                ..Host::default()
            };
            node_name(&host, |_| None).unwrap()
        };
        assert_eq!([name(true), name(false)], ["ip-10-0-0-7.ec2.internal", "app1.example.com"]);
    }
}
