use jiff::SignedDuration;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, CNI_DIR, Cx, Daemon, Kind, Need, Node, Unknown, Workload},
};

/// After a reboot or a join, the network's pod needs a while to write the file.
const TIME_TO_START: SignedDuration = SignedDuration::from_mins(5);

pub struct CniConfigMissing;

impl Check for CniConfigMissing {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Daemon(Daemon::Sdn), Need::Daemon(Daemon::Calico), Need::System(Aspect::CniFiles)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        // Optional: the network's pods only add evidence to a finding.
        let provider = |daemon| Some((daemon, cx.optional().daemon(daemon).ok()??));
        let providers: Vec<_> =
            [Daemon::Sdn, Daemon::Calico].into_iter().filter_map(provider).collect();
        Ok(cx.seen::<Node>().filter_map(|node| finding(cx, node, &providers)).collect())
    }
}

fn finding(cx: Cx, node: &Node, providers: &[(Daemon, Workload)]) -> Option<Finding> {
    let since = node.without_cni_since?;
    if cx.age_of(since) < TIME_TO_START {
        return None;
    }
    let condition = format!("NotReady since {since}: the network plugin is not configured");
    let folder = cx.host(&node.name).and_then(|host| {
        let files = host.system.cni_files.known()?;
        let content = if files.is_empty() { "empty".to_owned() } else { files.join(", ") };
        Some(Evidence::in_file(host, CNI_DIR, content))
    });
    let pods = providers.iter().map(|(daemon, workload)| {
        let state =
            workload.pods.get(node.name.as_str()).map(|pod| format!("{} {}", pod.name, pod.state));
        Evidence::new(daemon.object(), state.unwrap_or_else(|| "no pod on this node".to_owned()))
    });
    let advice = if providers.is_empty() {
        "Check that exactly one network provider is installed, and read its log."
    } else {
        "Repair what stops the network's pod there. Do not write the file by hand."
    };
    let finding = Finding::new(&node.name, "NotReady: its kubelet has no CNI configuration");
    let condition = Evidence::new(Node::named(&node.name), condition);
    Some(finding.with([condition]).with(folder).with(pods).advising(advice))
}
