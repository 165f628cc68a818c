use itertools::Itertools;
use serde_json::json;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{Backend, Facts, Need, REMINDER, Webhook, WebhookSet},
    plan::{Action, Impact, ObjectField, Plan, Segment, StageKind, Task},
};

/// A rollout of its pods takes less.
const GRACE_MINUTES: i64 = 5;

pub struct DeadAdmissionWebhook;

fn dead(facts: &Facts) -> impl Iterator<Item = (&WebhookSet, Vec<&Webhook>)> {
    let is_dead = |hook: &&Webhook| match hook.backend {
        Backend::Serving | Backend::Unseen => false,
        Backend::Unready { since } => facts.has_lasted(since, GRACE_MINUTES),
        Backend::Gone => true,
    };
    let sets = facts.cluster.webhooks.items().iter();
    sets.map(move |set| (set, set.strict_hooks.iter().filter(is_dead).collect_vec()))
        .filter(|(_, hooks)| !hooks.is_empty())
}

impl Check for DeadAdmissionWebhook {
    fn needs(&self) -> &'static [Need] {
        &[Need::Webhooks]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let findings = dead(facts).map(|(set, hooks)| {
            let evidence = hooks.iter().map(|Webhook { name, service, backend }| {
                let text =
                    format!("{name} has failurePolicy Fail, and {service} {}", backend.describe());
                Evidence::new(&set.object, text)
            });
            Finding::new(
                &set.object,
                "nothing answers its webhook, so every request that it matches is refused",
            )
            .with(evidence)
        });
        findings.collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let chosen = subjects(findings);
        let tasks = dead(facts).filter_map(|(WebhookSet { object, reminder, .. }, hooks)| {
            let subject = chosen.get(object.to_string().as_str())?;
            let notes = hooks
                .iter()
                .map(|hook| format!("{} has failurePolicy Ignore instead of Fail", hook.name));
            let mark = Action::annotate(
                object.clone(),
                REMINDER,
                &reminder.iter().cloned().chain(notes).join("; "),
            );
            let loosenings = hooks.iter().map(|Webhook { name, .. }| {
                let path = [
                    "webhooks".into(),
                    Segment::Item { name: name.clone() },
                    "failurePolicy".into(),
                ];
                let field = ObjectField::new(object.clone(), path);
                let impact = format!(
                    "Until `undo`, requests pass unchecked whenever {name} does not answer."
                );
                Action::set(field, json!("Ignore")).with([Impact::WeakensPolicy(impact)])
            });
            Some(Task::new(subject, std::iter::once(mark.into()).chain(loosenings)))
        });
        let mut plan =
            Plan::new("Unless the webhook has been repaired, its requests are refused again.");
        plan.repair(
            "Set each dead webhook aside until `undo`",
            StageKind::OneAtATime,
            tasks.collect(),
        );
        plan
    }
}
