//! The secrets that the service signer makes for the platform's services.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{
    expiry_text,
    pods::{Users, stale_finding},
};
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::pki::Profile,
    model::{CertificateSecret, Cx, Duty, Host, Kind, Need, Node, Unknown},
    plan::{Action, Condition, Deletion, ObjectField, Plan, StageKind, Task},
};

pub struct ServingCertStale;

impl Check for ServingCertStale {
    fn needs(&self) -> &'static [Need] {
        &[CertificateSecret::NEED, Need::MasterConfigs]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Certificates, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let generated = cx.seen::<CertificateSecret>().filter(|it| it.generated_for.is_some());
        Ok(generated.filter_map(|it| finding(cx, it).or_else(|| stale_finding(cx, it))).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Pods that start from then on get the stale certificate again.");
        let subjects = subjects(findings);
        let tasks = cx.seen::<CertificateSecret>().filter_map(|secret| {
            let subject = subjects.get(secret.object.to_string().as_str())?;
            plan.unless_declined(subject, task(cx, secret))
        });
        let tasks = tasks.collect();
        plan.repair("Have each secret made again", StageKind::OneAtATime, tasks);
        plan
    }
}

fn signers(cx: Cx<'_>) -> impl Iterator<Item = &Profile> {
    let masters =
        cx.masters().filter_map(move |master| cx.fact(master, &master.certificates).ok()?);
    let signers = masters.flat_map(|all| all.of(Duty::ServiceSigner));
    signers.map(|held| &held.certificate).unique_by(|signer| &signer.key_id)
}

fn finding(cx: Cx, secret: &CertificateSecret) -> Option<Finding> {
    let leaf = secret.certificates.first()?;
    let has_signed = |signer: &Profile| match &secret.anchor {
        Some(anchor) => *anchor == signer.key_id,
        None => leaf.issuer == signer.subject,
    };
    let (summary, remark) = if leaf.not_after < cx.now() {
        ("its certificate has expired", expiry_text(leaf, cx.now()))
    } else {
        let current = signers(cx).next().filter(|_| !signers(cx).any(has_signed))?;
        let remark = format!("issued by {}, and the signer is {}", leaf.issuer, current.subject);
        ("its certificate is from an earlier service signer", remark)
    };
    let evidence = Evidence::new(&secret.object, format!("{}: {remark}", leaf.subject));
    Some(Finding::new(&secret.object, summary).with([evidence]))
}

fn task(cx: Cx, secret: &CertificateSecret) -> Result<Task> {
    let users = Users::of(cx, secret)?.context(
        "ocp-fix restarts only the router, the registry, the consoles, brokers and catalog, and only while \
         their service asks for the secret. Delete this secret and then its pods when a short outage is \
         acceptable.",
    )?;
    let object = &secret.object;
    if finding(cx, secret).is_none() {
        return Ok(Task::new(&object.to_string(), users.restarts(|pod| users.is_stale(pod))));
    }
    let is_fully_read =
        |master: &Host| master.certificates.known().is_some_and(|all| all.unreadable.is_empty());
    ensure!(
        signers(cx).next().is_some() || cx.masters().any(is_fully_read),
        "No master's service signer was read, so it may have expired. \
         Name the masters with -i or --master."
    );
    ensure!(
        signers(cx).all(|signer| signer.not_after > cx.now()),
        "The service signer has expired, so a new secret would be no better. The fix for cluster-certs-expired extends it."
    );
    let deletion = Deletion { comes_back: true, ..Deletion::of(object.clone(), cx.now()) };
    let is_back = Condition::Reported(ObjectField::new(object.clone(), ["data", "tls.crt"]));
    let steps = [Action::Delete(deletion), is_back.into()].into_iter();
    // A stale certificate is better than none, so a secret that does not come back is restored.
    Ok(Task::new(&object.to_string(), steps.chain(users.restarts(|_| true))))
}
