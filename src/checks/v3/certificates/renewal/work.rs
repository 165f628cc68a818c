//! What one host needs: which files change, and which services have to load them.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;

use super::{MASTER_DAYS, NODE_DAYS};
use crate::{
    checks::v3::{
        certificates::{
            authorities::{Authorities, Ca, no_shorter},
            days_from,
            expired::{still_served, to_renew},
            expiring::is_due_on_host,
        },
        on_hosts,
    },
    engine::PlanOptions,
    model::{
        Certificates, Component, Cx, Duty, Held, Host, HostService, LEAF_DAYS, NODE_UNITS,
        NODE_USER_PREFIX, Role, key_beside,
    },
    plan::{Action, Holder, NewKey, Renewal},
};

const ETCD_DAYS: u32 = 1825;
const ROTATED_DAYS: u32 = 365;

pub struct Work<'a> {
    pub host: &'a Host,
    pub etcd: Part,
    /// The controllers are restarted with it.
    pub api: Part,
    kubelet: Part,
    /// Also true once [`Self::take_kubelet`] has taken that restart.
    pub restarts_kubelet: bool,
    /// The CAs that its steps sign with or hand out.
    pub authorities: Vec<&'a Ca<'a>>,
    has_etcd_leaf: bool,
}

/// The changes that one service reads.
#[derive(Default)]
pub struct Part {
    pub steps: Vec<Action>,
    pub restarts: bool,
}

impl<'a> Work<'a> {
    pub fn of(
        cx: Cx<'a>,
        host: &'a Host,
        authorities: &'a Authorities<'a>,
        options: &PlanOptions,
    ) -> Result<Self> {
        let all = host.certificates.known().context("Its certificates were not read.")?;
        // A renewal has no effect until the services that load the files are restarted.
        cx.fact(host, &host.units)?;
        let mut work = Self::of_restarts(cx, host);
        work.kubelet.restarts |=
            host.service(Component::Kubelet).is_some_and(HostService::is_outdated);

        // The installer made them within minutes of each other, so the rest expire soon too.
        let due = all.in_use().filter(|held| !all.is_custom(held) && is_due_on_host(cx, held));
        let (cas, mut leaves): (Vec<_>, Vec<_>) = due.partition(|held| held.duty.is_authority());
        if options.new_keys {
            let keys: HashSet<_> = leaves.iter().filter_map(|it| it.key_path.as_ref()).collect();
            let shares_key =
                |it: &&Held| it.key_path.as_ref().is_some_and(|key| keys.contains(key));
            leaves.extend(all.in_use().filter(shares_key));
        }
        let expired = to_renew(cx, host, all);
        // What has expired must not wait for what only expires soon.
        let may_wait = |held: &Held| {
            let is_expired = expired.iter().any(|it| std::ptr::eq(*it, held));
            held.duty == Duty::Bootstrap || !(expired.is_empty() || is_expired)
        };
        let mut seen = HashSet::new();
        for held in cas.into_iter().unique_by(|it| &it.certificate.key_id).chain(leaves) {
            let added = match held.duty.is_authority() {
                true => work.update_copies(all, held, authorities),
                false => work.renew(cx, all, held, authorities, options, &mut seen),
            };
            if let Some(reason) = added.err().filter(|_| !may_wait(held)) {
                return Err(anyhow!("{} cannot be renewed: {reason}.", held.path));
            }
        }
        work.with_kubelet_for_static_pods().unless_a_key_is_wrong()
    }

    /// A service that still works would not start again with such a key.
    fn unless_a_key_is_wrong(self) -> Result<Self> {
        let is_restarted = |component| match component {
            Component::Etcd => self.etcd.restarts,
            Component::Api | Component::Controllers => self.api.restarts,
            Component::Kubelet | Component::Runtime => self.kubelet.restarts,
        };
        let held = self.host.certificates.known().into_iter().flat_map(|all| &all.held);
        let mut loaded =
            held.filter(|it| it.duty.is_presented() && it.loaded_by().is_some_and(is_restarted));
        match loaded.find(|it| it.key_fits == Some(false)) {
            Some(held) => Err(anyhow!(
                "{} does not fit its key, and a restart would load both. Repair that first.",
                held.path
            )),
            None => Ok(self),
        }
    }

    /// The restarts that an earlier run has left on a host with nothing to renew.
    pub fn pending(cx: Cx<'a>, host: &'a Host) -> Option<Self> {
        let work = Self::of_restarts(cx, host);
        let work = (work.etcd.restarts || work.api.restarts).then_some(work)?;
        work.with_kubelet_for_static_pods().unless_a_key_is_wrong().ok()
    }

    pub(super) fn of_restarts(cx: Cx<'a>, host: &'a Host) -> Self {
        let unloaded = unloaded_certificates(cx, host);
        let part = |wanted: &[Component]| Part {
            steps: Vec::new(),
            restarts: unloaded.iter().any(|(service, _)| wanted.contains(&service.component)),
        };
        let mut api = part(&[Component::Api, Component::Controllers]);
        api.restarts |= still_served(cx, host).is_some();
        Self {
            host,
            etcd: part(&[Component::Etcd]),
            api,
            kubelet: part(&[Component::Kubelet]),
            restarts_kubelet: false,
            authorities: Vec::new(),
            has_etcd_leaf: false,
        }
    }

    fn with_kubelet_for_static_pods(mut self) -> Self {
        let host = self.host;
        let has_pods = [Component::Api, Component::Etcd].iter().any(|it| has_static_pod(host, *it));
        // A pod that keeps crashing waits up to five minutes for its next start, until its kubelet restarts.
        let mut services = host.services.known().into_iter().flatten();
        let etcd = host.certificates.known().and_then(|all| all.etcd.as_ref()?.is_healthy);
        let may_crash = services.any(|it| it.unit.is_none() && !it.works())
            || (has_static_pod(host, Component::Etcd) && etcd == Some(false));
        self.kubelet.restarts |= has_pods && (may_crash || !host.has_active(&NODE_UNITS));
        self.kubelet.restarts &= host.unit_among(&NODE_UNITS).is_some();
        self.restarts_kubelet = self.kubelet.restarts;
        self
    }

    pub fn changes_etcd(&self) -> bool {
        self.etcd.restarts || self.has_etcd_leaf
    }

    /// The kubelet's changes and its restart. A second call gives none.
    pub fn take_kubelet(&mut self) -> Result<Vec<Action>> {
        let Part { mut steps, restarts } = std::mem::take(&mut self.kubelet);
        steps.extend(restarts.then(|| on_hosts::restart_node(self.host)).transpose()?);
        Ok(steps)
    }

    /// Each file on the host that has this CA, in use or not.
    fn update_copies(
        &mut self,
        all: &'a Certificates,
        due: &'a Held,
        authorities: &'a Authorities<'a>,
    ) -> Result<()> {
        let ca = authorities.successor_of(&due.certificate)?;
        let is_copy = |it: &&'a Held| {
            authorities.find(&it.certificate).is_some_and(|other| std::ptr::eq(other, ca))
                && ca.outlasts(&it.certificate)
        };
        for copy in all.held.iter().filter(is_copy).unique_by(|it| &it.path) {
            let is_source = ca.host.name == self.host.name && ca.held.path == copy.path;
            let step = (!is_source).then(|| ca.update_of(Holder::of(self.host, copy)));
            // A chain is loaded with the certificate before it.
            let mut in_file = all.held.iter().filter(|it| it.path == copy.path);
            self.add(in_file.find_map(Held::loaded_by), step);
        }
        self.authorities.push(ca);
        Ok(())
    }

    /// The certificate, and the spare files that hold the same one. `seen` has the files so far.
    fn renew(
        &mut self,
        cx: Cx,
        all: &'a Certificates,
        leaf: &'a Held,
        authorities: &'a Authorities<'a>,
        options: &PlanOptions,
        seen: &mut HashSet<&'a str>,
    ) -> Result<()> {
        let (host, certificate) = (self.host, &leaf.certificate);
        ensure!(leaf.key_fits != Some(false), "its key does not fit");
        ensure!(
            !options.new_keys || leaf.key_fits.is_some(),
            "its key was not read, so it cannot be replaced"
        );
        ensure!(
            host.is(Role::Master) || leaf.duty == Duty::EtcdMember || is_nodes_own(host, leaf),
            "it is not this node's own"
        );
        let ca = authorities.issuer_of(certificate, leaf.anchor.as_ref())?;
        ensure!(
            leaf.duty != Duty::EtcdMember
                || ca.held.duty == Duty::EtcdSigner
                || host.is(Role::Master),
            "it is not from etcd's CA"
        );
        let copies = all.of(Duty::Spare).filter(|spare| {
            let copy = &spare.certificate;
            (&copy.key_id, &copy.subject, copy.not_after)
                == (&certificate.key_id, &certificate.subject, certificate.not_after)
        });
        // The one in use goes last: while it is due, a new run finds its copies too.
        for held in copies.chain([leaf]).filter(|it| seen.insert(&it.path)) {
            let beside =
                (held.duty == Duty::Spare && !held.embedded).then(|| key_beside(&held.path));
            let key = held.key_path.clone().or(beside).filter(|key| *key != held.path);
            let renewal = Renewal {
                holder: Holder::of(host, held),
                key_id: certificate.key_id.clone(),
                ends: certificate.not_after,
                days: no_shorter(cx, usual_days(cx, leaf.duty), certificate),
                issuer: ca.file(),
                new_key: options
                    .new_keys
                    .then(|| NewKey { holder: key.map(|it| Holder::pem_file(host, &it)) }),
            };
            self.add(leaf.loaded_by(), Some(Action::Renew(renewal)));
        }
        self.has_etcd_leaf |= leaf.duty == Duty::EtcdMember;
        self.authorities.push(ca);
        Ok(())
    }

    fn add(&mut self, reader: Option<Component>, step: Option<Action>) {
        let runs_etcd = self.host.service(Component::Etcd).is_some();
        // A master has etcd's files for its client, also where etcd runs elsewhere.
        let reader = reader.filter(|it| *it != Component::Etcd || runs_etcd);
        let part = match reader {
            Some(Component::Etcd) => &mut self.etcd,
            Some(Component::Kubelet | Component::Runtime) => &mut self.kubelet,
            _ if self.host.is(Role::Master) => &mut self.api,
            _ if runs_etcd => &mut self.etcd,
            _ => &mut self.kubelet,
        };
        part.steps.extend(step);
        part.restarts |= reader.is_some();
    }
}

pub fn has_static_pod(host: &Host, component: Component) -> bool {
    let is_master_of_pods = host.master_config.known().is_some_and(|it| it.runs_as_static_pod);
    (component == Component::Api && is_master_of_pods)
        || host.service(component).is_some_and(|service| service.unit.is_none())
}

/// Each service, with a file of certificates that has changed since it started.
pub fn unloaded_certificates<'a>(cx: Cx<'a>, host: &'a Host) -> Vec<(&'a HostService, &'a str)> {
    // A snapshot of an older ocp-fix has no services. Only a read that failed is a gap.
    let is_collected = host.was_read() && !host.services.is_not_collected();
    let services = is_collected.then(|| cx.fact(host, &host.services).ok()?).flatten();
    let has_certificate = |path: &&str| {
        host.certificates.known().is_some_and(|all| all.held.iter().any(|it| it.path == *path))
    };
    let unloaded = services.into_iter().flatten().filter_map(|service| {
        let mut paths = service.changed_files.iter().map(|file| file.path.as_str());
        Some((service, paths.find(has_certificate)?))
    });
    unloaded.collect()
}

fn usual_days(cx: Cx, duty: Duty) -> u32 {
    match duty {
        _ if duty.is_rotated() => ROTATED_DAYS,
        _ if duty.is_etcds() => ETCD_DAYS,
        // Without the inventory, the installer's default is good enough.
        _ => days_from(cx.optional(), if duty.is_kubelets() { NODE_DAYS } else { MASTER_DAYS })
            .filter(|days| *days > 0)
            .unwrap_or(LEAF_DAYS),
    }
}

/// An expired administrator's certificate that was left on a node must not be renewed.
fn is_nodes_own(host: &Host, held: &Held) -> bool {
    let subject = held.certificate.subject.to_lowercase();
    let is_serving = matches!(held.duty, Duty::NodeServing | Duty::RotatedServing);
    subject.ends_with(&format!("cn={NODE_USER_PREFIX}{}", host.subject()))
        || (is_serving && !subject.contains("system:"))
}
