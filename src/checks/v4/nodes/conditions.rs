//! The faults that a kubelet reports on its Node.

use crate::{
    checks::{shared::is_expected_back, v4::simple::Simple},
    engine::{Evidence, Finding},
    model::{ClusterOperator, Cx, Kind, Node, Unknown, says_no_cni},
};

pub const NO_POD_NETWORK: Simple =
    Simple::new(&[Node::NEED, ClusterOperator::NEED], no_pod_network);

fn no_pod_network(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |name: &str, is_master: bool, evidence| {
        let role = if is_master { "master" } else { "node" };
        Finding::new(name, format!("this {role} has no pod network, so it is not Ready"))
            .with([evidence])
            .advising("Read the log of its pod in openshift-ovn-kubernetes or openshift-sdn, and in openshift-multus.")
    };
    let nodes =
        cx.seen::<Node>().filter(|it| it.without_cni_since.is_some() && !is_expected_back(cx, it));
    let read = nodes.map(|node| {
        let message = node.not_ready_message.clone().unwrap_or_default();
        finding(&node.name, node.is_master(), Evidence::new(Node::named(&node.name), message))
    });
    let named = cx.masters_named_unready().into_iter().filter(|it| says_no_cni(it.message));
    let named = named.map(|it| {
        finding(
            it.name,
            true,
            Evidence::new(it.operator.object(), format!("not ready {}", it.message)),
        )
    });
    // On most clouds every new node has this condition until its routes are made.
    let unrouted =
        cx.seen::<Node>().filter(|it| it.without_cni_since.is_none() && !is_expected_back(cx, it));
    let unrouted = unrouted.filter_map(|node| {
        let evidence = format!("NetworkUnavailable=True: {}", node.network_failure.as_ref()?);
        let finding =
            Finding::new(&node.name, "its network is not set up, so its pool does not update it");
        Some(finding.with([Evidence::new(Node::named(&node.name), evidence)]))
    });
    Ok(read.chain(named).chain(unrouted).collect())
}
