use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{Backend, Cx, Kind, Need, UnavailableApi, Unknown},
    plan::{Action, Deletion, Plan, StageKind, Task},
};

/// A rollout of its pods takes less.
const GRACE_MINUTES: i64 = 5;

pub struct AggregatedApiUnavailable;

/// Each with what is behind its Service, if that is known.
fn lasting(cx: Cx<'_>) -> impl Iterator<Item = (&UnavailableApi, Option<Backend>)> {
    let all =
        cx.seen::<UnavailableApi>().filter(move |api| cx.is_past_grace(api.since, GRACE_MINUTES));
    all.map(move |api| {
        // A must-gather may lack the Service's namespace, and the API server has looked itself.
        let reported = (api.reason == "ServiceNotFound").then_some(Backend::Gone);
        (api, cx.backend(&api.service).ok().or(reported))
    })
}

impl Check for AggregatedApiUnavailable {
    fn needs(&self) -> &'static [Need] {
        &[UnavailableApi::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let findings = lasting(cx).map(|(UnavailableApi { object, since, reason, service }, backend)| {
            let state = format!("Available=False ({reason}) since {}", since.strftime("%F %R UTC"));
            let behind = backend.map_or("could not be read", Backend::describe);
            let finding = Finding::new(object, format!("it is unavailable, and its Service {behind}"))
                .with([Evidence::new(object, state), Evidence::new(service, behind)]);
            match backend {
                Some(Backend::Gone) | None => finding,
                Some(Backend::Unready { .. }) => finding.advising("Repair the pods behind the Service."),
                Some(Backend::Serving) => finding.advising(
                    "The masters cannot reach its pods. Check the pod network and the serving certificate.",
                ),
            }
        });
        Ok(findings.collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let chosen = subjects(findings);
        let orphans = lasting(cx).filter(|(_, backend)| *backend == Some(Backend::Gone));
        let tasks = orphans.filter_map(|(api, _)| {
            let subject = chosen.get(api.object.to_string().as_str())?;
            let deletion = Deletion::of(api.object.clone(), cx.now());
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
