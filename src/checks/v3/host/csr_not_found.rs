use std::collections::HashSet;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{
        Aspect, BOOTSTRAP_KUBECONFIG_PATH, Cx, Host, Joining, Kind, NODE_UNITS, Need, Node, Reach,
        SigningRequest, Unknown,
    },
};

pub struct NodeCsrNotFound;

impl Check for NodeCsrNotFound {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED, SigningRequest::NEED, Need::System(Aspect::Joining)]
    }

    fn judges(&self, cx: Cx, host: &Host) -> bool {
        cx.covers(Node::NEED, host)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let asking: HashSet<_> =
            cx.all::<SigningRequest>()?.filter_map(SigningRequest::node).collect();
        let unregistered = cx.hosts_concerned_by(Aspect::Joining);
        let without_request = unregistered.filter(|host| !asking.contains(host.subject()));
        Ok(without_request.filter_map(|host| finding(cx, host)).collect())
    }
}

fn finding(cx: Cx, host: &Host) -> Option<Finding> {
    let Joining { server, port, reach } = host.system.joining.known()?;
    let is_down = cx.fact(host, &host.units).is_ok() && !host.has_active(&NODE_UNITS);
    let (cause, advice) = match reach {
        Reach::Unresolved => ("the API's name does not resolve there", "Add the name to DNS."),
        Reach::Refused => ("the API's port refuses it", "Check the API and its load balancer."),
        Reach::Filtered => (
            "the API's port is filtered",
            "Open the port to the nodes in the security group and the masters' firewall.",
        ),
        Reach::Open if is_down => {
            ("its node service does not stay up", "Read that service's journal, then restart it.")
        }
        Reach::Open => (
            "it reaches the API, so its name or its login may be wrong",
            "Compare the name in its journal with the one that the installer waits for.",
        ),
    };
    let summary = format!("has neither joined nor asked for a certificate: {cause}");
    let finding = Finding::new(host.subject(), summary).advising(advice).with([
        Evidence::new(Node::named(host.subject()), "no such node, and no request from it"),
        Evidence::in_file(host, BOOTSTRAP_KUBECONFIG_PATH, format!("server: {server}:{port}")),
    ]);
    Some(if *reach == Reach::Open && !is_down { finding.suspected() } else { finding })
}
