use jiff::SignedDuration;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, Daemon, Facts, Host, Lookup, Need, Pod},
};

/// As long as the installer waits for it.
const TIME_TO_START: SignedDuration = SignedDuration::from_mins(10);
const CATALOG: Daemon = Daemon::ServiceCatalog;
/// As `aggregated-api-unavailable` names it, so that its finding hangs under this one.
const API_SERVICE: &str = "apiservice/v1beta1.servicecatalog.k8s.io";

pub struct ServiceCatalogUnhealthy;

impl Check for ServiceCatalogUnhealthy {
    fn needs(&self) -> &'static [Need] {
        &[Need::Daemon(CATALOG)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::EtcdReach, Need::System(Aspect::EtcdLookups)]
    }

    fn judges(&self, _facts: &Facts, _host: &Host) -> bool {
        false
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        finding(facts).into_iter().collect()
    }
}

fn finding(facts: &Facts) -> Option<Finding> {
    let pods = &facts.daemon(CATALOG)?.pods;
    let is_young = |pod: &Pod| facts.collected_at.duration_since(pod.created_at) < TIME_TO_START;
    if pods.values().any(Pod::is_ready) || (!pods.is_empty() && pods.values().all(is_young)) {
        return None;
    }
    let states = pods.iter().map(|(node, pod)| format!("{} on {node} {}", pod.name, pod.state));
    let states = states.chain(pods.is_empty().then(|| "no pod on any node".to_owned()));
    let misleading: Vec<_> = facts.masters().flat_map(misleading_answers).collect();
    let (cause, advice) = if misleading.is_empty() {
        ("", "Read its log: oc -n kube-service-catalog logs daemonset/apiserver")
    } else {
        (
            ", and DNS does not lead a pod to etcd",
            "Put etcd's names in DNS, and take any wildcard domain off the masters' search list.",
        )
    };
    let summary = format!("none of the service catalog's API servers is ready{cause}");
    let states = states.map(|state| Evidence::new(CATALOG.object(), state));
    Some(Finding::new(API_SERVICE, summary).with(states.chain(misleading)).advising(advice))
}

/// Where a pod on this master would be told otherwise than the master itself is.
fn misleading_answers(master: &Host) -> impl Iterator<Item = Evidence> {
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
