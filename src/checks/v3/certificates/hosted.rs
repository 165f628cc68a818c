//! The Secrets that the installer makes for the router, the registry, the service catalog and Calico.

use anyhow::{Context, Result, ensure};

use super::{
    WARNING_DAYS,
    authorities::{Authorities, no_shorter},
    custom, expiry_text, is_due,
    pods::{Users, stale_finding},
    renewal::may_sign_on,
};
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity, subjects},
    formats::{pki::Profile, program::Program},
    model::{
        CertificateSecret, Cx, Duty, InstalledSecret, Kind, LEAF_DAYS, Need, Node, Release,
        UnavailableApi, Unknown,
    },
    plan::{Action, Holder, NewKey, ObjectField, Plan, Renewal, StageKind, Task},
};

pub struct HostedCertExpiry;

impl Check for HostedCertExpiry {
    fn needs(&self) -> &'static [Need] {
        &[CertificateSecret::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Certificates, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |(secret, _)| due_finding(cx, secret).or_else(|| stale_finding(cx, secret));
        Ok(installed(cx).filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Nothing: an expired certificate is never restored.");
        let (subjects, authorities) = (subjects(findings), Authorities::of(cx));
        let tasks = installed(cx).filter_map(|(secret, layout)| {
            let subject = subjects.get(secret.object.to_string().as_str())?;
            let steps =
                plan.unless_declined(subject, steps(cx, secret, layout, &authorities, options))?;
            Some(Task::new(subject, steps).broken_before(true))
        });
        let tasks = tasks.collect();
        plan.repair("Renew each Secret, and restart its pods", StageKind::OneAtATime, tasks);
        plan
    }
}

fn installed(cx: Cx<'_>) -> impl Iterator<Item = (&CertificateSecret, &InstalledSecret)> {
    let own = cx.seen::<CertificateSecret>().filter(|it| it.generated_for.is_none());
    InstalledSecret::all().filter_map(move |layout| {
        Some((own.clone().find(|it| it.object == layout.object())?, layout))
    })
}

/// The Secret's copy of the CA that signed it.
fn own_ca(secret: &CertificateSecret) -> Option<&Profile> {
    secret.certificates.iter().skip(1).find(|it| secret.anchor.as_ref() == Some(&it.key_id))
}

fn due_finding(cx: Cx, secret: &CertificateSecret) -> Option<Finding> {
    let both = [("its certificate", secret.certificates.first()), ("its CA", own_ca(secret))];
    let due =
        both.into_iter().filter_map(|(name, it)| Some((name, it.filter(|it| is_due(cx, it))?)));
    let (name, first) = due.clone().min_by_key(|(_, it)| it.days_left(cx.now()) >= 0)?;
    let (summary, severity) = match first.days_left(cx.now()) {
        ..0 => (format!("{name} has expired"), Severity::Critical),
        days if days < WARNING_DAYS.into() => {
            (format!("{name} expires within {WARNING_DAYS} days"), Severity::Warning)
        }
        _ => (format!("the renewal of {name} was asked for"), Severity::Warning),
    };
    let line = |it: &Profile| format!("{}: {}", it.subject, expiry_text(it, cx.now()));
    let evidence = due.map(|(_, it)| Evidence::new(&secret.object, line(it)));
    Some(Finding::new(&secret.object, summary).with(evidence).at_most(severity))
}

fn steps<'a>(
    cx: Cx<'a>,
    secret: &'a CertificateSecret,
    layout: &InstalledSecret,
    authorities: &Authorities<'a>,
    options: &PlanOptions,
) -> Result<Vec<Action>> {
    let users = || Users::of(cx, secret)?.context("Its pods are not known.");
    if due_finding(cx, secret).is_none() {
        let users = users()?;
        return Ok(users.restarts(|pod| users.is_stale(pod)));
    }
    let (object, leaf) = (&secret.object, secret.certificates.first().context("It is empty.")?);
    ensure!(
        cx.masters().any(|master| master.certificates.known().is_some()),
        "No master was read, so nothing can sign it. Name the masters with -i or --master."
    );
    let is_clusters = |ca: &Profile| ca.subject == leaf.issuer;
    ensure!(
        cx.masters_certificates().any(|it| it.duty.is_authority() && is_clusters(&it.certificate)),
        "It is from {}, which is not a CA of the cluster. {}",
        leaf.issuer,
        custom::advice(&object.to_string())
    );
    ensure!(secret.key_fits != Some(false), "Its key does not fit, so a renewal would not help.");
    let ca = authorities.issuer_of(leaf, secret.anchor.as_ref()).context("It cannot be renewed")?;
    may_sign_on(cx, ca.host)?;

    // What is due changes last, so that a new run still finds all that a killed one has left.
    let mut steps = Vec::new();
    if ca.held.duty == Duty::CatalogSigner {
        steps.extend(ca.extension(cx));
        let version = if cx.release() == Some(Release::new(3, 6)) { "v1alpha1" } else { "v1beta1" };
        let api = UnavailableApi::named(&format!("{version}.servicecatalog.k8s.io"))
            .in_version("apiregistration.k8s.io/v1beta1");
        let update =
            ca.update_of(Holder::Field { field: ObjectField::new(api, ["spec", "caBundle"]) });
        steps.extend(own_ca(secret).is_none_or(|it| ca.outlasts(it)).then_some(update));
    } else {
        ensure!(
            !ca.is_due,
            "Its CA has to be extended first: run `{Program} apply` with no --only."
        );
    }
    if own_ca(secret).is_some_and(|copy| ca.outlasts(copy)) {
        steps.push(
            ca.update_of(Holder::entry(object, layout.authority.unwrap_or(layout.certificate))),
        );
    }
    if is_due(cx, leaf) {
        steps.push(Action::Renew(Renewal {
            holder: Holder::entry(object, layout.certificate),
            key_id: leaf.key_id.clone(),
            ends: leaf.not_after,
            days: no_shorter(cx, LEAF_DAYS, leaf),
            issuer: ca.file(),
            new_key: options
                .new_keys
                .then(|| NewKey { holder: Some(Holder::entry(object, layout.key)) }),
        }));
    }
    steps.extend(users()?.restarts(|_| true));
    Ok(steps)
}
