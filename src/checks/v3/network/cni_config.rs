use jiff::SignedDuration;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, CNI_DIR, Daemon, Facts, Need, Node, ObjectRef},
};

/// After a reboot or a join, the network's pod needs a while to write the file.
const TIME_TO_START: SignedDuration = SignedDuration::from_mins(5);

pub struct CniConfigMissing;

impl Check for CniConfigMissing {
    fn needs(&self) -> &'static [Need] {
        &[Need::Nodes]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Daemon(Daemon::Sdn), Need::Daemon(Daemon::Calico), Need::System(Aspect::CniFiles)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        facts.cluster.all_nodes().filter_map(|node| finding(facts, node)).collect()
    }
}

fn finding(facts: &Facts, node: &Node) -> Option<Finding> {
    let since = node.without_cni_since?;
    if facts.collected_at.duration_since(since) < TIME_TO_START {
        return None;
    }
    let condition = format!("NotReady since {since}: the network plugin is not configured");
    let folder = facts.host(&node.name).and_then(|host| {
        let files = host.system.cni_files.known()?;
        let content = if files.is_empty() { "empty".to_owned() } else { files.join(", ") };
        Some(Evidence::in_file(host, CNI_DIR, content))
    });
    let providers = [Daemon::Sdn, Daemon::Calico].into_iter();
    let providers: Vec<_> = providers.filter_map(|it| Some((it, facts.daemon(it)?))).collect();
    let pods = providers.iter().map(|(daemon, set)| {
        let state = set.pods.get(&node.name).map(|pod| format!("{} {}", pod.name, pod.state));
        Evidence::new(daemon.object(), state.unwrap_or_else(|| "no pod on this node".to_owned()))
    });
    let advice = if providers.is_empty() {
        "Check that exactly one network provider is installed, and read its log."
    } else {
        "Repair what stops the network's pod there. Do not write the file by hand."
    };
    let finding = Finding::new(&node.name, "NotReady: its kubelet has no CNI configuration");
    let condition = Evidence::new(ObjectRef::node(&node.name), condition);
    Some(finding.with([condition]).with(folder).with(pods).advising(advice))
}
