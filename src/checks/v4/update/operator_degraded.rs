use itertools::Itertools;
use jiff::SignedDuration;

use super::{OPERATOR_DEGRADED, quote};
use crate::{
    checks::v4::machine_config::holders,
    engine::{Check, Evidence, Finding, Severity},
    model::{ClusterOperator, Facts, Need, Part, Platform},
};

/// While things restart, the cluster version operator bears with a degraded operator this long.
const SHORT_SPELL: SignedDuration = SignedDuration::from_mins(40);

/// Operators that cannot work without others, the likeliest cause first. None names a later one.
const RELIES_ON: [(&str, &[&str]); 7] = [
    ("kube-apiserver", &["etcd"]),
    ("dns", &["network"]),
    ("openshift-apiserver", &["etcd", "network"]),
    ("ingress", &["network"]),
    ("authentication", &["ingress", "dns", "network", "etcd"]),
    ("console", &["ingress", "authentication", "dns", "network"]),
    ("monitoring", &["dns", "network"]),
];

pub struct OperatorDegraded;

impl Check for OperatorDegraded {
    fn needs(&self) -> &'static [Need] {
        &[Need::Platform(Part::Operators)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Platform(Part::Pools)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(platform) = facts.platform() else {
            return Vec::new();
        };
        let is_rolling = platform.is_updating()
            || platform.all_pools().any(|pool| pool.conditions.if_true("Updating").is_some());
        let is_ailing = |operator: &&ClusterOperator| {
            operator.complaints().any(|it| !is_rolling || facts.age_of(it.since) >= SHORT_SPELL)
        };
        let ailing = platform.all_operators().filter(is_ailing);
        ailing
            .sorted_by_key(|operator| RELIES_ON.iter().position(|(name, _)| *name == operator.name))
            .map(|operator| finding(facts, platform, operator))
            .collect()
    }
}

fn finding(facts: &Facts, platform: &Platform, operator: &ClusterOperator) -> Finding {
    let object = ClusterOperator::object(&operator.name);
    let finding = match operator.conditions.if_false("Available") {
        Some(_) => Finding::new(&object, "is not available"),
        None => Finding::new(&object, "is degraded").at_most(Severity::Warning),
    };
    let related = (!operator.namespaces.is_empty()).then(|| {
        Evidence::new(&object, format!("related namespaces: {}", operator.namespaces.join(", ")))
    });
    let relied_on = RELIES_ON.iter().filter(|(name, _)| *name == operator.name).flat_map(|it| it.1);
    let pools = platform.all_pools().filter(|_| operator.name == "machine-config");
    finding
        .with(quote(&object, operator.complaints()))
        .with(related)
        .following(relied_on.map(|name| (OPERATOR_DEGRADED, ClusterOperator::object(name))))
        .following(pools.flat_map(|pool| holders(facts, pool)))
}
