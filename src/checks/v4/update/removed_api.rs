use itertools::Itertools;

use super::MinorUpdate;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Caller, DeprecatedApi, Facts, Need, Part, Release},
};

/// These watch whatever the server offers, and stop when it is gone.
const WATCHERS_OF_EVERYTHING: [&str; 5] = [
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:resourcequota-controller",
    "system:apiserver",
];
const MOST_CALLERS: usize = 10;

pub struct RemovedApiInUse;

impl Check for RemovedApiInUse {
    fn needs(&self) -> &'static [Need] {
        &[Need::Platform(Part::DeprecatedApis)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let apis = facts.platform().and_then(|platform| platform.deprecated_apis.known());
        let Some((apis, update)) = apis.zip(MinorUpdate::ahead(facts)) else {
            return Vec::new();
        };
        apis.iter().filter_map(|api| finding(api, &update)).collect()
    }
}

fn finding(api: &DeprecatedApi, update: &MinorUpdate) -> Option<Finding> {
    let gone_in = Release::four_on_kubernetes(&api.removed_in).filter(|it| *it <= update.target)?;
    let subject = format!("apirequestcount/{}", api.name);
    let finding = Finding::new(&subject, format!("is still called, and {gone_in} removes it"))
        .at_most(update.severity);
    if api.callers.is_empty() {
        let count = format!("{} requests in 24 hours, by callers not recorded", api.requests);
        return (api.requests > 0)
            .then(|| finding.with([Evidence::new(&subject, count)]).suspected());
    }
    let must_move =
        |it: &&Caller| it.requests > 0 && !WATCHERS_OF_EVERYTHING.contains(&it.user.as_str());
    let callers = api.callers.iter().filter(must_move).collect_vec();
    let named = callers.iter().take(MOST_CALLERS).map(|Caller { user, agent, requests }| {
        format!("{user} with {agent}: {requests} requests in 24 hours")
    });
    let unnamed = callers.len().saturating_sub(MOST_CALLERS);
    let lines = named.chain((unnamed > 0).then(|| format!("and {unnamed} more")));
    (!callers.is_empty()).then(|| finding.with(lines.map(|line| Evidence::new(&subject, line))))
}
