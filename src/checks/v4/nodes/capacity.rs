//! Whether the other nodes have room for the pods of one that is drained.

use std::collections::HashMap;

use itertools::Itertools;

use crate::{
    checks::v4::simple::Simple,
    engine::{Evidence, Finding},
    model::{Amount, Cx, Kind, Node, Pool, Reservation, Unknown},
};

pub const NO_ROOM: Simple = Simple::new(&[Reservation::NEED, Node::NEED, Pool::NEED], detect);

/// It compares sums, so it misses a large pod that fits on no single node.
fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    if cx.upgrade_to().is_none() || cx.is_single_node() {
        return Ok(Vec::new());
    }
    let by_node: HashMap<_, _> = cx.seen::<Reservation>().into_group_map_by(|it| it.node.as_str());
    let pods_on = |node: &Node| by_node.get(node.name.as_str()).into_iter().flatten();
    let free = |node: &Node| node.allocatable.less(pods_on(node).map(|it| it.amount).sum());
    // A tainted node has pods of its own kind, and which nodes would take those is not known.
    let is_open =
        |it: &Node| it.ready && !it.unschedulable && it.blocking_taints().next().is_none();
    let open = cx.all::<Node>()?.filter(|it| is_open(it));
    let all_free: Amount = open.clone().map(free).sum();
    // By node, the roomiest of the peers that its pool may drain at the same time.
    let mut drained_too = HashMap::new();
    for pool in cx.pools() {
        let members = pool.members(cx);
        let at_once = pool.at_once(members.len());
        let roomiest = members.iter().filter(|it| is_open(it)).map(|it| (&it.name, free(it)));
        let roomiest = roomiest.k_largest_by_key(at_once, |(_, it)| it.mebibytes).collect_vec();
        for node in members {
            let peers = roomiest.iter().filter(|(name, _)| **name != node.name).take(at_once - 1);
            drained_too.insert(&node.name, peers.map(|(_, free)| *free).sum::<Amount>());
        }
    }
    let findings = open.filter(|node| !node.allocatable.is_zero()).filter_map(|node| {
        let moving: Amount = pods_on(node).filter(|it| it.moves).map(|it| it.amount).sum();
        let room = all_free
            .less(free(node))
            .less(drained_too.get(&node.name).copied().unwrap_or_default());
        let evidence = format!("its pods request {moving}; the other nodes have {room} free");
        (!moving.fits_in(room)).then(|| {
            Finding::new(
                &node.name,
                "the other nodes have no room for its pods while it is drained",
            )
            .with([Evidence::new(Node::named(&node.name), evidence)])
        })
    });
    Ok(findings.collect())
}
