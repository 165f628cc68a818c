//! The facts that `diff` compares, in words. A change of wording here shows as a change of the cluster.

use std::fmt::Display;

use itertools::Itertools;

use super::certificates::Listing;
use crate::{
    engine::change::{Area, State},
    formats::mask,
    model::{
        ClusterOperator, Cx, Facts, Host, Kind, Need, Node, NodeRestriction, Pool, Source, quotable,
    },
};

/// `has_all_variables` is false where only some checks were selected.
pub fn of(facts: &Facts, has_all_variables: bool) -> State {
    let cx = facts.cx();
    let is_whole = |need| cx.gaps(need).is_empty();
    let has_hosts = facts.source_gap(Source::Hosts).is_none() && !facts.cluster.is_openshift_4;
    let has_inventory =
        has_all_variables && is_whole(Need::InventoryText) && facts.inventory.known().is_some();
    let certificates = Listing::of(facts, None);
    let certificates = certificates.in_use().unique_by(|it| (it.host, &it.place)).map(|it| {
        (
            it.host.into_iter().chain([&*it.place]).join(":"),
            format!("expires {}", it.not_after.strftime("%F")),
        )
    });
    let areas = [
        ("versions", area(false, versions(facts))),
        ("hosts", area(has_hosts, facts.hosts().iter().filter(|_| cx.major() == 3).map(host))),
        ("nodes", area(is_whole(Node::NEED), cx.seen::<Node>().map(node))),
        (
            "operators",
            area(is_whole(ClusterOperator::NEED), cx.seen::<ClusterOperator>().map(operator)),
        ),
        ("pools", area(is_whole(Pool::NEED), cx.pools().map(pool))),
        ("config", area(false, facts.hosts().iter().flat_map(settings))),
        ("inventory", area(has_inventory, variables(cx))),
        ("certificates", area(false, certificates)),
    ];
    areas.into_iter().map(|(name, area)| (name.to_owned(), area)).collect()
}

type Pair = (String, String);

fn area(complete: bool, values: impl IntoIterator<Item = Pair>) -> Area {
    Area { complete, values: values.into_iter().collect() }
}

fn pair(name: impl Display, value: Option<impl Display>) -> Option<Pair> {
    Some((name.to_string(), value?.to_string()))
}

fn words<const N: usize>(name: &str, words: [Option<String>; N]) -> Pair {
    (name.to_owned(), words.into_iter().flatten().join(", "))
}

fn versions(facts: &Facts) -> impl Iterator<Item = Pair> {
    let version = facts.cx().cluster_version().ok().flatten();
    let of_cluster = [
        pair("OpenShift", facts.release()),
        pair("Kubernetes", facts.cluster.kubernetes_version.known()),
        pair(
            "channel",
            version
                .and_then(|it| it.graph.as_ref())
                .map(|it| it.channel.as_deref().unwrap_or("none")),
        ),
    ];
    let of_hosts = facts.hosts().iter().map(|host| pair(host.subject(), host.release.known()));
    of_cluster.into_iter().chain(of_hosts).flatten()
}

fn host(host: &Host) -> Pair {
    (
        host.subject().to_owned(),
        host.roles.iter().map(|it| format!("{it:?}").to_lowercase()).join(", "),
    )
}

fn node(node: &Node) -> Pair {
    words(
        &node.name,
        [
            Some(if node.ready { "Ready" } else { "NotReady" }.to_owned()),
            node.unschedulable.then(|| "cordoned".to_owned()),
            node.kubelet_release.or(node.running_release).map(|it| format!("kubelet of {it}")),
            node.runtime.map(|it| it.to_string()),
            node.rollout.as_ref().map(|it| it.current.clone()),
        ],
    )
}

fn operator(operator: &ClusterOperator) -> Pair {
    let conditions = &operator.conditions;
    let unusual = operator
        .problems()
        .chain(conditions.if_true("Progressing"))
        .chain(conditions.if_false("Upgradeable"));
    let unusual = unusual.map(|it| format!("{}={}", it.kind, it.status)).join(", ");
    let usual = if operator.is_healthy() { "healthy" } else { "not reporting" };
    words(
        &operator.name,
        [
            operator.version.clone(),
            Some(if unusual.is_empty() { usual.to_owned() } else { unusual }),
        ],
    )
}

fn pool(pool: &Pool) -> Pair {
    let at_once =
        pool.max_unavailable.as_ref().map(|it| format!("maxUnavailable {}", serde_json::json!(it)));
    words(
        &pool.name,
        [Some(pool.wanted_config.clone()), pool.paused.then(|| "paused".to_owned()), at_once],
    )
}

fn settings(host: &Host) -> impl Iterator<Item = Pair> {
    let (master, name) = (host.master_config.known(), |what| format!("{} {what}", host.subject()));
    let restriction = master.map(|it| match it.node_restriction {
        NodeRestriction::Enabled => "on",
        NodeRestriction::ConfiguredElsewhere => "set in another file",
        NodeRestriction::Disabled { .. } | NodeRestriction::LeftOutOfOrder { .. } => "off",
    });
    let all = [
        pair(name("node group"), host.bootstrap_group()),
        pair(name("runtime"), host.node_config.known().map(|it| it.runtime)),
        pair(name("NodeRestriction"), restriction),
        pair(
            name("defaultNodeSelector"),
            master.map(|it| format!("{:?}", it.default_node_selector)),
        ),
    ];
    all.into_iter().flatten()
}

/// As the first master has them.
fn variables(cx: Cx) -> Vec<Pair> {
    let first = cx.inventory().ok().and_then(|it| it.members("masters").chain(it.hosts()).next());
    let variables = first.into_iter().flat_map(|host| host.variables());
    let shown = variables.map(|(name, variable)| {
        let value = variable.value.as_ref().map(|it| mask::value(name, it).to_string());
        (name.to_owned(), value.map_or_else(|| "set".to_owned(), |it| quotable(&it)))
    });
    shown.collect()
}
