use itertools::Itertools;
use serde_json::json;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{
        Backend, Cx, Kind, MutatingWebhooks, Need, REMINDER, Unknown, ValidatingWebhooks, Webhook,
        WebhookSet,
    },
    plan::{Action, Impact, ObjectField, Plan, Segment, StageKind, Task},
};

/// A rollout of its pods takes less.
const GRACE_MINUTES: i64 = 5;

pub struct DeadAdmissionWebhook;

/// Each configuration with its dead webhooks, and what is behind their Services.
fn dead(cx: Cx<'_>) -> impl Iterator<Item = (&WebhookSet, Vec<(&Webhook, Backend)>)> {
    let is_dead = move |backend: &Backend| match *backend {
        Backend::Serving => false,
        Backend::Unready { since } => cx.is_past_grace(since, GRACE_MINUTES),
        Backend::Gone => true,
    };
    cx.webhook_sets().filter_map(move |set| {
        let hooks = set.strict_hooks.iter();
        let dead = hooks
            .filter_map(|hook| Some((hook, cx.backend(&hook.service).ok().filter(is_dead)?)))
            .collect_vec();
        (!dead.is_empty()).then_some((set, dead))
    })
}

impl Check for DeadAdmissionWebhook {
    fn needs(&self) -> &'static [Need] {
        &[MutatingWebhooks::NEED, ValidatingWebhooks::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let findings = dead(cx).map(|(set, hooks)| {
            let evidence = hooks.iter().map(|(Webhook { name, service }, backend)| {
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
        Ok(findings.collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let chosen = subjects(findings);
        let tasks = dead(cx).filter_map(|(WebhookSet { object, reminder, .. }, hooks)| {
            let subject = chosen.get(object.to_string().as_str())?;
            let notes = hooks
                .iter()
                .map(|(hook, _)| format!("{} has failurePolicy Ignore instead of Fail", hook.name));
            let mark = Action::annotate(
                object.clone(),
                REMINDER,
                &reminder.iter().cloned().chain(notes).join("; "),
            );
            let relaxations = hooks.iter().map(|(Webhook { name, .. }, _)| {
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
            Some(Task::new(subject, std::iter::once(mark.into()).chain(relaxations)))
        });
        let mut plan =
            Plan::new("Unless the webhook has been repaired, its requests are refused again.");
        plan.repair(
            "Set failurePolicy of each dead webhook to Ignore until `undo`",
            StageKind::OneAtATime,
            tasks.collect(),
        );
        plan
    }
}
