//! The secrets that the service signer makes for the platform's services.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::its_end;
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::pki::Profile,
    model::{CertificateSecret, Duty, Facts, Need, ObjectRef, SecretUsers},
    plan::{Action, Condition, DeletePod, Deletion, ObjectField, Plan, StageKind, Task},
};

pub struct ServingCertStale;

impl Check for ServingCertStale {
    fn needs(&self) -> &'static [Need] {
        &[Need::CertificateSecrets, Need::MasterConfigs]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let generated = facts.certificate_secrets().iter().filter(|it| it.generated_for.is_some());
        generated.filter_map(|secret| finding(facts, secret)).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Pods that start from then on get the stale certificate again.");
        let subjects = subjects(findings);
        let tasks = facts.certificate_secrets().iter().filter_map(|secret| {
            let subject = subjects.get(secret.object.to_string().as_str())?;
            plan.unless_declined(subject, task(facts, secret))
        });
        let tasks = tasks.collect();
        plan.repair("Have each secret made again", StageKind::OneAtATime, tasks);
        plan
    }
}

fn signers(facts: &Facts) -> impl Iterator<Item = &Profile> {
    let signers = facts.masters_certificates().filter(|held| held.duty == Duty::ServiceSigner);
    signers.map(|held| &held.certificate).unique_by(|signer| &signer.key_id)
}

fn finding(facts: &Facts, secret: &CertificateSecret) -> Option<Finding> {
    let leaf = secret.certificates.first()?;
    let has_signed = |signer: &Profile| match &secret.anchor {
        Some(anchor) => *anchor == signer.key_id,
        None => leaf.issuer == signer.subject,
    };
    let (summary, remark) = if leaf.not_after < facts.collected_at {
        ("its certificate has expired", its_end(leaf, facts.collected_at))
    } else {
        let current = signers(facts).next().filter(|_| !signers(facts).any(has_signed))?;
        let remark = format!("issued by {}, and the signer is {}", leaf.issuer, current.subject);
        ("its certificate is from an earlier service signer", remark)
    };
    let evidence = Evidence::new(&secret.object, format!("{}: {remark}", leaf.subject));
    Some(Finding::new(&secret.object, summary).with([evidence]))
}

fn task(facts: &Facts, secret: &CertificateSecret) -> Result<Task> {
    let SecretUsers { labels, pods } = secret.users.as_ref().context(
        "ocp-fix restarts only the consoles, brokers and catalog, and only while their service asks \
         for the secret. Delete this secret and then its pods when they can be spared.",
    )?;
    ensure!(
        signers(facts).all(|signer| signer.not_after > facts.collected_at),
        "The service signer has expired, so a new secret would be no better. Replace that first."
    );
    let (object, namespace) = (&secret.object, secret.object.namespace.as_deref());
    let deletion =
        Deletion { comes_back: true, ..Deletion::of(object.clone(), facts.collected_at) };
    let is_back = Condition::Reported(ObjectField::new(object.clone(), ["data", "tls.crt"]));
    let restarts = pods.iter().map(|(pod, node)| {
        let pod = ObjectRef::new("v1", "pod", namespace, pod);
        Action::DeletePod(DeletePod { pod, node: node.clone() })
    });
    let are_back = Condition::PodsReplaced {
        namespace: namespace.unwrap_or_default().to_owned(),
        labels: labels.clone(),
        old: pods.iter().map(|(pod, _)| pod.clone()).collect(),
    };
    let steps = [Action::Delete(deletion), is_back.into()].into_iter().chain(restarts);
    // A stale certificate is better than none, so a secret that does not come back is restored.
    Ok(Task::new(&object.to_string(), steps.chain([are_back.into()])))
}
