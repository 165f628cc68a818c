use indexmap::IndexMap;

use super::finding_about;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Component, Cx, Host, MemberHealth, Need, Role, Unknown},
};

pub struct EtcdUnhealthy;

impl Check for EtcdUnhealthy {
    fn needs(&self) -> &'static [Need] {
        &[Need::Services, Need::EtcdReach]
    }

    fn judges(&self, _: Cx, host: &Host) -> bool {
        host.is(Role::Etcd) || host.service(Component::Etcd).is_some()
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let members = members(cx);
        let down =
            cx.services(Component::Etcd).filter_map(|(host, etcd)| finding_about(host, &[etcd]));
        let down: Vec<_> = down.collect();
        let unhealthy = members.iter().filter_map(|(name, health)| {
            let summary = match (*health)? {
                MemberHealth::Healthy => return None,
                MemberHealth::Unhealthy => {
                    "etcd reports that it is not healthy, so it is not in a quorum"
                }
                MemberHealth::Silent => {
                    "etcd accepts connections, and does not answer its health check"
                }
            };
            // A member loses the quorum when others are down.
            let causes = down.iter().map(|it| ("etcd-unhealthy", it.subject.clone()));
            let advice = "Read etcd's log there, and run `etcdctl2 cluster-health`.";
            Some(Finding::new(cx.subject_for(name), summary).following(causes).advising(advice))
        });
        let unhealthy: Vec<_> = unhealthy.collect();
        let quorum = quorum(&members);
        let with_quorum = |finding: Finding| finding.with(quorum.clone());
        Ok(down.into_iter().chain(unhealthy).map(with_quorum).collect())
    }
}

/// False if the master is known to have no healthy member to talk to.
pub fn serves(master: &Host) -> bool {
    let members = master.etcd_members.known();
    members.is_none_or(|all| all.iter().any(|it| it.health == Some(MemberHealth::Healthy)))
}

/// Each member with the best answer that any master got. `None` if no master reached it.
fn members(cx: Cx<'_>) -> IndexMap<&str, Option<MemberHealth>> {
    let mut members = IndexMap::new();
    for member in cx.masters().filter_map(|master| master.etcd_members.known()).flatten() {
        let best: &mut Option<_> = members.entry(member.name.as_str()).or_default();
        *best = member.health.max(*best);
    }
    members
}

fn quorum(members: &IndexMap<&str, Option<MemberHealth>>) -> Option<Evidence> {
    let healthy = members.values().filter(|it| **it == Some(MemberHealth::Healthy)).count();
    let needed = members.len() / 2 + 1;
    let consequence = match healthy.checked_sub(needed) {
        None => "the quorum is lost",
        Some(0) => "one more failure loses the quorum",
        Some(_) => "the quorum holds",
    };
    let text = format!("{healthy} of {} members are healthy: {consequence}", members.len());
    (!members.is_empty()).then(|| Evidence::new("etcdClientInfo.urls", text))
}
