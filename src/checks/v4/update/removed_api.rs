use itertools::Itertools;

use super::MinorUpdate;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Caller, ClusterVersion, Cx, DeprecatedApi, Kind, Need, Release, Unknown},
};

/// These watch whatever the server offers, and stop when it is gone.
const WATCHERS_OF_EVERYTHING: [&str; 6] = [
    "system:apiserver",
    "system:cluster-policy-controller",
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:resourcequota-controller",
];
/// During the installation the same programs run on the bootstrap machine as this user.
const BOOTSTRAP_USER: &str = "system:admin";
const WATCHING_PROGRAMS: [&str; 2] = ["cluster-policy-controller/", "kube-controller-manager/"];
const MOST_CALLERS: usize = 10;

pub struct RemovedApiInUse;

impl Check for RemovedApiInUse {
    fn needs(&self) -> &'static [Need] {
        &[DeprecatedApi::NEED, ClusterVersion::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(update) = MinorUpdate::ahead(cx) else {
            return Ok(Vec::new());
        };
        Ok(cx
            .seen::<DeprecatedApi>()
            .filter_map(|api| finding(api, cx.release()?, &update))
            .collect())
    }
}

fn watches_everything(Caller { user, agent, .. }: &Caller) -> bool {
    WATCHERS_OF_EVERYTHING.contains(&user.as_str())
        || (user == BOOTSTRAP_USER && WATCHING_PROGRAMS.iter().any(|it| agent.starts_with(it)))
}

fn finding(api: &DeprecatedApi, running: Release, update: &MinorUpdate) -> Option<Finding> {
    // The count of an API outlives the update that removed it.
    let gone_in = Release::four_on_kubernetes(&api.removed_in).filter(|release| {
        running.rank() < release.rank() && release.rank() <= update.target.rank()
    })?;
    let subject = DeprecatedApi::named(&api.name);
    let finding = Finding::new(&subject, format!("is still called, and {gone_in} removes it"))
        .at_most(update.severity);
    if api.callers.is_empty() {
        let count = format!("{} requests in 24 hours, by callers not recorded", api.requests);
        return (api.requests > 0)
            .then(|| finding.with([Evidence::new(&subject, count)]).suspected());
    }
    let callers =
        api.callers.iter().filter(|it| it.requests > 0 && !watches_everything(it)).collect_vec();
    let named = callers.iter().take(MOST_CALLERS).map(|Caller { user, agent, requests }| {
        format!("{user} with {agent}: {requests} requests in 24 hours")
    });
    let unnamed = callers.len().saturating_sub(MOST_CALLERS);
    let lines = named.chain((unnamed > 0).then(|| format!("and {unnamed} more")));
    (!callers.is_empty()).then(|| finding.with(lines.map(|line| Evidence::new(&subject, line))))
}
