//! The certificate check with which the upgrade playbooks of 3.11 begin.

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::{WARNING_DAYS, days_from, finding_about, its_end};
use crate::{
    checks::v3::inventory::{redefine, set_cluster_variable},
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::{inventory::Variable, pki::Profile},
    model::{Certificates, Duty, Facts, Held, Host, Need, Release},
    plan::{Impact, Plan, StageKind, Task},
};

const WINDOW: &str = "openshift_certificate_expiry_warning_days";
const SWITCH: &str = "openshift_certificate_expiry_fail_on_warn";
const DEFAULT_WINDOW: u32 = 183;
const GATED_RELEASE: Release = Release::new(3, 11);
/// The installer looks at these by name, whether or not anything uses them.
const LEFTOVERS: [&str; 3] = [
    "/etc/origin/master/openshift-node.kubeconfig",
    "/etc/origin/master/openshift-registry.kubeconfig",
    "/etc/origin/master/openshift-router.kubeconfig",
];

pub struct ExpiryGate;

impl Check for ExpiryGate {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::CertificateSecrets, Need::Variable(WINDOW), Need::Variable(SWITCH)]
    }

    fn judges(&self, facts: &Facts, _host: &Host) -> bool {
        facts.upgrade_to == Some(GATED_RELEASE)
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let switch = facts.cluster_definition(SWITCH).filter(|it| it.as_str() != Some(""));
        let is_off = switch.and_then(Variable::as_bool) == Some(false);
        if is_off || facts.upgrade_to != Some(GATED_RELEASE) {
            return Vec::new();
        }
        let window = days_from(facts, WINDOW).unwrap_or(DEFAULT_WINDOW);
        let setting = facts.cluster_definition(WINDOW).map(Evidence::from);
        let findings = tripping(facts, window).into_iter().map(|finding| {
            let finding = finding.with(setting.clone()).advising(format!(
                "Redeploy them or, if they will outlast the upgrade, set {WINDOW} below their days left."
            ));
            // The inventory may have turned the gate off.
            if facts.inventory.known().is_some() { finding } else { finding.suspected() }
        });
        findings.collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The upgrade stops at its certificate check again.");
        plan.require(facts, Need::Certificates);
        let subjects = findings.iter().map(|finding| finding.subject.clone());
        match narrowing(facts) {
            Ok(task) => {
                plan.subjects.extend(subjects);
                plan.add("Narrow the installer's window", StageKind::OneAtATime, [task]);
            }
            Err(reason) => plan.declined.extend(subjects.map(|it| (it, reason.to_string()))),
        }
        plan
    }
}

fn tripping(facts: &Facts, window: u32) -> Vec<Finding> {
    let now = facts.collected_at;
    let trips = |certificate: &Profile| certificate.days_left(now) < window.into();
    let summary = format!("the upgrade stops at certificates with under {window} days left");
    let hosts = facts.certificate_holders().filter_map(|(host, all)| {
        let tripping = inspected(all).filter(|held| trips(&held.certificate));
        finding_about(host, &summary, tripping, |held| its_end(&held.certificate, now))
    });
    let secrets = facts.certificate_secrets().iter().filter(|it| it.is_hosted());
    let secrets = secrets.filter_map(|secret| {
        let leaf = secret.certificates.first().filter(|leaf| trips(leaf))?;
        let evidence = Evidence::new(&secret.object, its_end(leaf, now));
        Some(Finding::new(&secret.object, &summary).with([evidence]))
    });
    hosts.chain(secrets).collect()
}

/// Back to the window of earlier releases, and never below it.
fn narrowing(facts: &Facts) -> Result<Task> {
    let days = WARNING_DAYS.unsigned_abs();
    let inventory = facts.inventory.known();
    let inventory =
        inventory.with_context(|| format!("Pass the inventory, to see or set {WINDOW}."))?;
    if let Some(urgent) = tripping(facts, days).first() {
        bail!("Redeploy the certificates first: {} has under {days} days left.", urgent.subject);
    }
    let edits = match facts.cluster_definition(WINDOW) {
        Some(definition) => redefine(inventory, WINDOW, definition, days)?,
        None => set_cluster_variable(inventory, WINDOW, days)?,
    };
    let effect =
        format!("The playbooks no longer stop for a certificate with over {days} days left.");
    let steps = edits.into_iter().map(|edit| edit.with([Impact::WeakensPolicy(effect.clone())]));
    Ok(Task::new(WINDOW, steps))
}

/// The installer reads only the first certificate of a file, and not every file.
fn inspected(all: &Certificates) -> impl Iterator<Item = &Held> {
    all.held.iter().unique_by(|held| &held.path).filter(|held| match held.duty {
        Duty::Bootstrap | Duty::RotatedServing | Duty::Trusted | Duty::Chain => false,
        Duty::Spare => LEFTOVERS.contains(&held.path.as_str()),
        _ => true,
    })
}
