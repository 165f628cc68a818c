use crate::{
    engine::{Check, Evidence, Finding},
    model::{ClusterOperator, Cx, Host, Kind, NamedMaster, Need, Node, Unknown, says_no_cni},
};

/// A new node is NotReady until its network has started.
const MINUTES_TO_JOIN: i64 = 5;
/// For the reboot of a node that the machine config daemon updates.
const MINUTES_TO_REBOOT: i64 = 15;

pub struct NodeNotReady;

impl Check for NodeNotReady {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[ClusterOperator::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let is_at_fault = |node: &&Node| !node.ready && !is_expected_back(cx, node);
        // `node-no-pod-network` reports the others.
        let named = cx.masters_named_unready().into_iter().filter(|it| !says_no_cni(it.message));
        let named = named.map(|NamedMaster { name, message, operator }| {
            Finding::new(name, "NotReady, as the operators of the control plane report")
                .with([Evidence::new(operator.object(), format!("not ready {message}"))])
        });
        let unregistered = cx.node_hosts().filter_map(|host| unregistered(cx, host));
        Ok(cx
            .seen::<Node>()
            .filter(is_at_fault)
            .map(finding)
            .chain(named)
            .chain(unregistered)
            .collect())
    }
}

/// Never true when an upgrade is asked about.
pub fn is_expected_back(cx: Cx, node: &Node) -> bool {
    let is_joining = !node.silent && !cx.is_past_grace(node.created_at, MINUTES_TO_JOIN);
    let is_updating =
        node.rollout.as_ref().is_some_and(|it| it.current != it.desired && !it.has_failed());
    is_joining
        || (is_updating
            && node.changed_at.is_some_and(|it| !cx.is_past_grace(it, MINUTES_TO_REBOOT)))
}

fn finding(node: &Node) -> Finding {
    let (summary, advice) = match node.silent {
        true => (
            "NotReady: its kubelet has stopped reporting",
            "Check that the host is up, and read its kubelet's journal.",
        ),
        false => (
            "NotReady: its kubelet reports a fault",
            "`oc describe node` has its conditions and events.",
        ),
    };
    let since = node.changed_at.map(|time| format!(" since {time}")).unwrap_or_default();
    let message =
        node.not_ready_message.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
    let evidence = Evidence::new(Node::named(&node.name), format!("NotReady{since}{message}"));
    Finding::new(&node.name, summary).with([evidence]).with_message(message).advising(advice)
}

/// A host that is only listed in the inventory may be about to be installed.
fn unregistered(cx: Cx, host: &Host) -> Option<Finding> {
    host.node_config.known()?;
    let name = host.subject();
    cx.node_of(host).ok()?.is_none().then(|| {
        Finding::new(name, "it is installed as a node, and the API has no such Node")
            .with([Evidence::new(Node::named(name), "not found")])
            .advising("Read its kubelet's journal. If it was removed on purpose, take it out of the inventory.")
    })
}
