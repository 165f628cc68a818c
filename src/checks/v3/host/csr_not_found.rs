use std::collections::HashSet;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{
        Aspect, BOOTSTRAP_KUBECONFIG_PATH, Facts, Host, Joining, NODE_UNITS, Need, ObjectRef,
        Reach, SigningRequest,
    },
};

pub struct NodeCsrNotFound;

impl Check for NodeCsrNotFound {
    fn needs(&self) -> &'static [Need] {
        &[Need::Nodes, Need::SigningRequests, Need::System(Aspect::Joining)]
    }

    fn judges(&self, facts: &Facts, host: &Host) -> bool {
        facts.covers(Need::Nodes, host)
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(requests) = facts.cluster.signing_requests.known() else {
            return Vec::new();
        };
        let asking: HashSet<_> = requests.all.iter().filter_map(SigningRequest::node).collect();
        let unregistered = facts.hosts_concerned_by(Aspect::Joining);
        unregistered.filter(|host| !asking.contains(host.subject())).filter_map(finding).collect()
    }
}

fn finding(host: &Host) -> Option<Finding> {
    let Joining { server, port, reach } = host.system.joining.known()?;
    let is_active = host.has_active(&NODE_UNITS);
    let (cause, advice) = match reach {
        Reach::Unresolved => ("the API's name does not resolve there", "Add the name to DNS."),
        Reach::Refused => ("the API's port refuses it", "Check the API and its load balancer."),
        Reach::Filtered => (
            "the API's port is filtered",
            "Open the port to the nodes in the security group and the masters' firewall.",
        ),
        Reach::Open if !is_active => {
            ("its node service does not stay up", "Read that service's journal, then restart it.")
        }
        Reach::Open => (
            "it runs and reaches the API, so its name or its login may be wrong",
            "Compare the name in its journal with the one that the installer waits for.",
        ),
    };
    let summary = format!("has neither joined nor asked for a certificate: {cause}");
    let finding = Finding::new(host.subject(), summary).advising(advice).with([
        Evidence::new(ObjectRef::node(host.subject()), "no such node, and no request from it"),
        Evidence::in_file(host, BOOTSTRAP_KUBECONFIG_PATH, format!("server: {server}:{port}")),
    ]);
    Some(if *reach == Reach::Open && is_active { finding.suspected() } else { finding })
}
