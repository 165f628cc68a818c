//! The certificate check with which the upgrade playbooks of 3.11 begin.

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::{WARNING_DAYS, days_from, expiry_text, finding_about};
use crate::{
    checks::v3::inventory::{redefine, set_cluster_variable},
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::{inventory::Variable, pki::Profile},
    model::{CertificateSecret, Certificates, Cx, Duty, Held, Host, Kind, Need, Release, Unknown},
    plan::{Impact, Plan, StageKind, Task},
};

const WINDOW: &str = "openshift_certificate_expiry_warning_days";
const SWITCH: &str = "openshift_certificate_expiry_fail_on_warn";
const DEFAULT_WINDOW: u32 = 183;
const GATED_RELEASE: Release = Release::new(3, 11);
/// The installer looks at these by name, whether or not anything uses them.
const UNUSED_KUBECONFIGS: [&str; 3] = [
    "/etc/origin/master/openshift-node.kubeconfig",
    "/etc/origin/master/openshift-registry.kubeconfig",
    "/etc/origin/master/openshift-router.kubeconfig",
];

pub struct ExpiryGate;

impl Check for ExpiryGate {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates, CertificateSecret::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Variable(WINDOW), Need::Variable(SWITCH)]
    }

    fn judges(&self, cx: Cx, _host: &Host) -> bool {
        cx.upgrade_to() == Some(GATED_RELEASE)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let switch = cx.cluster_definition(SWITCH).filter(|it| it.as_str() != Some(""));
        let is_off = switch.and_then(Variable::as_bool) == Some(false);
        if is_off || cx.upgrade_to() != Some(GATED_RELEASE) {
            return Ok(Vec::new());
        }
        let window = days_from(cx, WINDOW).unwrap_or(DEFAULT_WINDOW);
        let setting = cx.cluster_definition(WINDOW).map(Evidence::from);
        let findings = expiring_within(cx, window).into_iter().map(|finding| {
            let finding = finding.with(setting.clone()).advising(format!(
                "Redeploy them or, if they stay valid until the upgrade ends, set {WINDOW} below their days left."
            ));
            // The inventory may have turned the check off.
            if cx.inventory().is_ok() { finding } else { finding.suspected() }
        });
        Ok(findings.collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The upgrade stops at its certificate check again.");
        plan.require(cx, Need::Certificates);
        plan.require(cx, CertificateSecret::NEED);
        let subjects = findings.iter().map(|finding| finding.subject.clone());
        match shorten_window(cx) {
            Ok(task) => {
                plan.subjects.extend(subjects);
                plan.add("Narrow the installer's window", StageKind::OneAtATime, [task]);
            }
            Err(reason) => plan.declined.extend(subjects.map(|it| (it, reason.to_string()))),
        }
        plan
    }
}

fn expiring_within(cx: Cx, window: u32) -> Vec<Finding> {
    let now = cx.now();
    let expires_too_soon = |certificate: &Profile| certificate.days_left(now) < window.into();
    let summary = format!("the upgrade stops at certificates with under {window} days left");
    let hosts = cx.certificate_holders().filter_map(|(host, all)| {
        let expiring = inspected(all).filter(|held| expires_too_soon(&held.certificate));
        finding_about(host, &summary, expiring, |held| expiry_text(&held.certificate, now))
    });
    let secrets = cx.seen::<CertificateSecret>().filter(|it| it.is_routers_or_registrys());
    let secrets = secrets.filter_map(|secret| {
        let leaf = secret.certificates.first().filter(|leaf| expires_too_soon(leaf))?;
        let evidence = Evidence::new(&secret.object, expiry_text(leaf, now));
        Some(Finding::new(&secret.object, &summary).with([evidence]))
    });
    hosts.chain(secrets).collect()
}

/// Sets the warning period to that of earlier releases, and never to less.
fn shorten_window(cx: Cx) -> Result<Task> {
    let days = WARNING_DAYS.unsigned_abs();
    let inventory = cx.inventory().ok();
    let inventory =
        inventory.with_context(|| format!("Pass the inventory, to see or set {WINDOW}."))?;
    if let Some(urgent) = expiring_within(cx, days).first() {
        bail!("Redeploy the certificates first: {} has under {days} days left.", urgent.subject);
    }
    let edits = match cx.cluster_definition(WINDOW) {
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
        Duty::Spare => UNUSED_KUBECONFIGS.contains(&held.path.as_str()),
        _ => true,
    })
}
