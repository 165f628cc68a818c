use jiff::SignedDuration;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, Cx, Daemon, Host, Lookup, Need, Unknown, Workload},
};

/// As long as the installer waits for it.
const TIME_TO_START: SignedDuration = SignedDuration::from_mins(10);
const CATALOG: Daemon = Daemon::ServiceCatalog;
/// As `aggregated-api-unavailable` names it, so that its finding is shown under this one.
const API_SERVICE: &str = "apiservice/v1beta1.servicecatalog.k8s.io";

pub struct ServiceCatalogUnhealthy;

impl Check for ServiceCatalogUnhealthy {
    fn needs(&self) -> &'static [Need] {
        &[Need::Daemon(CATALOG)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::EtcdReach, Need::System(Aspect::EtcdLookups)]
    }

    fn judges(&self, _cx: Cx, _host: &Host) -> bool {
        false
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(Vec::from_iter(cx.daemon(CATALOG)?.and_then(|catalog| finding(cx, &catalog))))
    }
}

fn finding(cx: Cx, Workload { pods, .. }: &Workload) -> Option<Finding> {
    let is_starting =
        !pods.is_empty() && pods.values().all(|pod| cx.age_of(pod.created_at) < TIME_TO_START);
    if is_starting || pods.values().any(|pod| pod.is_ready()) {
        return None;
    }
    let states = pods.iter().map(|(node, pod)| format!("{} on {node} {}", pod.name, pod.state));
    let states = states.chain(pods.is_empty().then(|| "no pod on any node".to_owned()));
    let wrong: Vec<_> = cx.masters().flat_map(wrong_answers).collect();
    let (cause, advice) = if wrong.is_empty() {
        ("", "Read its log: oc -n kube-service-catalog logs daemonset/apiserver")
    } else {
        (
            ", and DNS does not give pods etcd's address",
            "Put etcd's names in DNS, and take any wildcard domain off the masters' search list.",
        )
    };
    let summary = format!("none of the service catalog's API servers is ready{cause}");
    let states = states.map(|state| Evidence::new(CATALOG.object(), state));
    Some(Finding::new(API_SERVICE, summary).with(states.chain(wrong)).advising(advice))
}

/// The names of etcd that a pod on this master would resolve differently from the master itself.
fn wrong_answers(master: &Host) -> impl Iterator<Item = Evidence> {
    let is_etcd = |address| {
        let mut members = master.etcd_members.known().into_iter().flatten();
        members.any(|member| member.addresses.contains(address))
    };
    let lookups = master.system.etcd_lookups.known().into_iter().flatten();
    lookups.filter_map(move |Lookup { name, answer }| {
        let text = match answer {
            Some((_, address)) if is_etcd(address) => return None,
            Some((asked, address)) => format!("a pod gets {address} for {name}, as {asked}"),
            None => format!("DNS does not know {name}"),
        };
        Some(Evidence::new(master.subject(), text))
    })
}
