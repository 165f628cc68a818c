use itertools::Itertools;
use jiff::SignedDuration;

use super::{OPERATOR_DEGRADED, quote};
use crate::{
    checks::v4::machine_config::causes_of_delay,
    engine::{Check, Evidence, Finding, Severity},
    model::{ClusterOperator, Cx, Kind, Need, Pool, Unknown},
};

/// During an update, the cluster version operator tolerates a degraded operator this long.
const UPDATE_GRACE: SignedDuration = SignedDuration::from_mins(40);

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
        &[ClusterOperator::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Pool::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        // Not knowing of an update only makes the check stricter.
        let context = cx.optional();
        let is_rolling = context.is_updating().unwrap_or(false)
            || context.pools().any(|pool| pool.conditions.if_true("Updating").is_some());
        let is_failing = |operator: &&ClusterOperator| {
            operator.problems().any(|it| !is_rolling || cx.age_of(it.since) >= UPDATE_GRACE)
        };
        let failing = cx.seen::<ClusterOperator>().filter(is_failing);
        let causes_first = failing.sorted_by_key(|operator| {
            RELIES_ON.iter().position(|(name, _)| *name == operator.name)
        });
        Ok(causes_first.map(|operator| finding(context, operator)).collect())
    }
}

fn finding(cx: Cx, operator: &ClusterOperator) -> Finding {
    let object = ClusterOperator::named(&operator.name);
    let finding = match operator.conditions.if_false("Available") {
        Some(_) => Finding::new(&object, "is not available"),
        None => Finding::new(&object, "is degraded").at_most(Severity::Warning),
    };
    let related = (!operator.namespaces.is_empty()).then(|| {
        Evidence::new(&object, format!("related namespaces: {}", operator.namespaces.join(", ")))
    });
    let relied_on = RELIES_ON.iter().filter(|(name, _)| *name == operator.name).flat_map(|it| it.1);
    let pools = cx.pools().filter(|_| operator.name == "machine-config");
    finding
        .with(quote(&object, operator.problems()))
        .with(related)
        .following(relied_on.map(|name| (OPERATOR_DEGRADED, ClusterOperator::named(name))))
        .following(pools.flat_map(|pool| causes_of_delay(cx, pool)))
}
