use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{Backend, Facts, Need, UnavailableApi},
    plan::{Action, Deletion, Plan, StageKind, Task},
};

/// A rollout of its pods takes less.
const GRACE_MINUTES: i64 = 5;

pub struct AggregatedApiUnavailable;

fn lasting(facts: &Facts) -> impl Iterator<Item = &UnavailableApi> {
    let all = facts.cluster.unavailable_apis.items().iter();
    all.filter(|api| facts.has_lasted(api.since, GRACE_MINUTES))
}

impl Check for AggregatedApiUnavailable {
    fn needs(&self) -> &'static [Need] {
        &[Need::AggregatedApis]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let findings = lasting(facts).map(|UnavailableApi { object, since, reason, service, backend }| {
            let state = format!("Available=False ({reason}) since {}", since.strftime("%F %R UTC"));
            let finding =
                Finding::new(object, format!("it is unavailable, and its Service {}", backend.describe()))
                    .with([Evidence::new(object, state), Evidence::new(service, backend.describe())]);
            match backend {
                Backend::Gone | Backend::Unseen => finding,
                Backend::Unready { .. } => finding.advising("Repair the pods behind the Service."),
                Backend::Serving => finding.advising(
                    "The masters cannot reach its pods. Check the pod network and the serving certificate.",
                ),
            }
        });
        findings.collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let chosen = subjects(findings);
        let orphans = lasting(facts).filter(|api| api.backend == Backend::Gone);
        let tasks = orphans.filter_map(|api| {
            let subject = chosen.get(api.object.to_string().as_str())?;
            let deletion = Deletion::of(api.object.clone(), facts.collected_at);
            Some(Task::new(subject, [Action::Delete(deletion)]))
        });
        let mut plan = Plan::new("Discovery fails again, and deleted namespaces stay Terminating.");
        plan.repair(
            "Delete each APIService whose Service is gone",
            StageKind::OneAtATime,
            tasks.collect(),
        );
        plan
    }
}
