//! Installs the certificate that `certs --replace` names. No scan runs this.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{
    evidence, expiry_text,
    pods::{Users, stale_finding},
};
use crate::{
    checks::v3::control_plane::ControlPlane,
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::pki::{Profile, covers_name},
    model::{
        CA_BUNDLE, CertificateSecret, Certificates, Component, Cx, Duty, Held, Host,
        InstalledSecret, Kind, Need, Node, Replacement, Unknown,
    },
    plan::{
        Action, Deletion, Destination, FileRef, Impact, Installation, Plan, StageKind, Step, Task,
    },
};

pub struct CustomCertReplacement;

impl Check for CustomCertReplacement {
    fn needs(&self) -> &'static [Need] {
        &[]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Certificates,
            Need::MasterConfigs,
            Need::Services,
            CertificateSecret::NEED,
            Node::NEED,
        ]
    }

    fn is_asked_for(&self, cx: Cx) -> bool {
        cx.requested().replacement.is_some()
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(new) = &cx.requested().replacement else { return Ok(Vec::new()) };
        let finding =
            Finding::new(&new.target, format!("{} is to replace it", new.certificate_file));
        let remark = |old: &Profile| expiry_text(old, cx.now());
        if new.is_for_masters() {
            let masters = masters_to_change(cx, new);
            let lines =
                masters.iter().map(|(host, _, old)| evidence(host, old, &remark(&old.certificate)));
            return Ok(Vec::from_iter((!masters.is_empty()).then(|| finding.with(lines))));
        }
        let secret = secret_of(cx, new)?;
        Ok(Vec::from_iter(secret.and_then(|secret| match secret.certificates.first()? {
            old if new.is(old) => stale_finding(cx, secret),
            old => Some(finding.with([Evidence::new(
                &secret.object,
                format!("{}: {}", old.subject, remark(old)),
            )])),
        })))
    }

    fn plan(&self, cx: Cx, _: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The old certificate is served again, even if it has expired.");
        let Some(new) = &cx.requested().replacement else { return plan };
        let tasks = match new.is_for_masters() {
            true => on_masters(cx, new, &ControlPlane::of(cx, options, &mut plan)),
            false => in_secret(cx, new).map(|task| vec![task]),
        };
        if let Some(tasks) = plan.unless_declined(&new.target, tasks) {
            plan.subjects.insert(new.target.clone());
            plan.add("Install the new certificate", StageKind::OneAtATime, tasks);
        }
        plan
    }
}

/// Those that have another certificate, or have not loaded this one.
fn masters_to_change<'a>(
    cx: Cx<'a>,
    new: &Replacement,
) -> Vec<(&'a Host, &'a Certificates, &'a Held)> {
    let masters = cx.masters().filter_map(|master| {
        // A master that cannot be read is a gap, and the others are still judged.
        let all = cx.certificates_of(master).ok()??;
        let held = all.held.iter().find(|it| it.path == new.target && all.is_custom(it))?;
        let mut services = cx.fact(master, &master.services).ok()??.iter();
        let is_loaded = !services.any(|it| it.component == Component::Api && it.is_outdated());
        let is_installed = new.is(&held.certificate) && held.key_fits != Some(false);
        (!(is_installed && is_loaded)).then_some((master, all, held))
    });
    masters.collect()
}

fn secret_of<'a>(cx: Cx<'a>, new: &Replacement) -> Result<Option<&'a CertificateSecret>, Unknown> {
    let mut objects = InstalledSecret::all().map(InstalledSecret::object);
    objects.find(|it| it.to_string() == new.target).map_or(Ok(None), |it| cx.find(&it))
}

fn on_masters(cx: Cx, new: &Replacement, control_plane: &ControlPlane) -> Result<Vec<Task>> {
    let task = |(master, all, old): (&Host, &Certificates, &Held)| {
        let listed = all.named.iter().filter(|it| it.path == old.path).flat_map(|it| &it.names);
        let names = match old.duty {
            Duty::Named => listed.map(|name| name.value.as_str()).collect_vec(),
            _ => old.certificate.names.iter().map(String::as_str).collect(),
        };
        ensure_covers(new, &names)?;
        let is_internal = |name: &&String| names.iter().any(|it| covers_name(it, name));
        let mut bundle = all.held.iter().filter(|it| it.path == CA_BUNDLE);
        if let Some(name) = all.internal_names.iter().find(is_internal) {
            ensure!(
                bundle.any(|ca| new.chain.iter().any(|it| it.issuer == ca.certificate.subject)),
                "The cluster itself calls the API as {name}, and would not trust the new certificate: its CA is not in {CA_BUNDLE}."
            );
        }
        let key = old.key_path.as_ref().context("master-config.yaml names no keyFile for it.")?;
        let needs_old_key = |it: &&Held| {
            it.key_path == old.key_path
                && it.path != old.path
                && Some(&it.certificate.key_id) != new.key_id()
        };
        if let Some(other) = all.held.iter().find(needs_old_key) {
            bail!("{} uses {key} too. Give it a key file of its own first.", other.path);
        }
        let [certificate, key] = [&old.path, key].map(|path| FileRef::on(master, path));
        let step = install(new, &old.certificate, Destination::Files { certificate, key })?;
        control_plane.reconfigure(master, [step])
    };
    masters_to_change(cx, new).into_iter().map(task).collect()
}

fn in_secret(cx: Cx, new: &Replacement) -> Result<Task> {
    let secret = secret_of(cx, new)?.context("It does not exist.")?;
    let (layout, old) = secret
        .installed()
        .zip(secret.certificates.first())
        .context("It is not the installer's.")?;
    let users =
        Users::of(cx, secret)?.context("The service signer makes it, and would make it again.")?;
    if new.is(old) {
        return Ok(Task::new(&new.target, users.restarts(|pod| users.is_stale(pod))));
    }
    // A router's certificate is for its wildcard. The installer's also has the bare domain.
    let (wildcards, others): (Vec<_>, Vec<_>) =
        old.names.iter().map(String::as_str).partition(|it| it.starts_with('*'));
    ensure_covers(new, if wildcards.is_empty() { &others } else { &wildcards })?;
    let to = Destination::Secret {
        old: Box::new(Deletion {
            comes_back: true,
            ..Deletion::of(secret.object.clone(), cx.now())
        }),
        certificate: layout.certificate.to_owned(),
        key: layout.key.to_owned(),
    };
    let restarts = users.restarts(|_| true).into_iter().map(Step::from);
    Ok(Task::new(&new.target, [install(new, old, to)?].into_iter().chain(restarts)))
}

fn ensure_covers(new: &Replacement, names: &[&str]) -> Result<()> {
    let own = new.chain.first().map_or(&[][..], |leaf| &leaf.names);
    let lacking =
        names.iter().filter(|name| !own.iter().any(|it| covers_name(it, name))).join(", ");
    ensure!(
        lacking.is_empty(),
        "The new certificate is not for {lacking}. Its subject alternative names are: {}.",
        if own.is_empty() { "none".to_owned() } else { own.join(", ") }
    );
    Ok(())
}

fn install(new: &Replacement, old: &Profile, to: Destination) -> Result<Step> {
    let leaf = new.chain.first().context("The new certificate is empty.")?;
    let installation = Installation {
        certificate: FileRef::own(&new.certificate_file),
        key: FileRef::own(&new.key_file),
        key_id: leaf.key_id.clone(),
        ends: leaf.not_after,
        to,
    };
    let other_issuer = (leaf.issuer != old.issuer).then(|| {
        Impact::Overrules(format!(
            "Clients now have to trust {}, and no longer {}.",
            leaf.issuer, old.issuer
        ))
    });
    Ok(Action::InstallCertificate(installation).with(other_issuer))
}
