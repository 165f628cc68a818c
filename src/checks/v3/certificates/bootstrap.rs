//! The login with which a kubelet asks for a certificate when it has no valid one.

use anyhow::{Context, Result, ensure};

use super::{
    evidence,
    expired::expired_in_use,
    expiry_text,
    wrong_ca::{self, Trust},
};
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{
        ADMIN_KUBECONFIG, BOOTSTRAP_ACCOUNT, BOOTSTRAP_NAMESPACE, BootstrapToken, Certificates, Cx,
        Duty, Held, Host, Kind, NODE_UNITS, Need, Node, ObjectRef, Purpose, Role, SigningRequest,
        Unknown,
    },
    plan::{
        AccountToken, Action, Approval, Condition, FileRef, KubeconfigCopy, Plan, Service,
        StageKind, Task,
    },
};

pub struct BootstrapExpired;

pub enum Fault<'a> {
    Expired(&'a Held),
    WrongCa(&'a Held),
    /// The secret with this name was deleted.
    Revoked(&'a str),
}

impl Check for BootstrapExpired {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates, BootstrapToken::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Node::NEED, SigningRequest::NEED]
    }

    fn judges(&self, _cx: Cx, host: &Host) -> bool {
        host.is(Role::Node) && host.certificates.known().is_none_or(|all| all.bootstrap.is_some())
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.certificate_holders().filter_map(|(host, all)| finding(cx, host, all)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "These nodes get their broken bootstrap login back. They keep working with the \
             certificates that they have by then.",
        );
        let hosts = findings.iter().filter_map(|finding| cx.host_called(&finding.subject));
        let tasks =
            hosts.filter_map(|host| plan.unless_declined(host.subject(), task(cx, host))).collect();

        plan.repair("Give each node a working bootstrap login", StageKind::OneAtATime, tasks);
        plan
    }
}

pub fn fault<'a>(cx: Cx, all: &'a Certificates) -> Option<Fault<'a>> {
    let login = all.bootstrap.as_ref()?;
    let trust = Trust::of(cx);
    let is_in_login = |held: &&Held| held.path == login.path || held.duty == Duty::Bootstrap;
    let is_gone = |secret: &&String| {
        cx.all::<BootstrapToken>().is_ok_and(|mut tokens| tokens.all(|it| it.name != **secret))
    };
    (all.of(Duty::Bootstrap).find(|held| cx.has_expired(all, held)).map(Fault::Expired))
        .or_else(|| {
            all.held
                .iter()
                .filter(is_in_login)
                .find(|it| trust.rejects(all, it))
                .map(Fault::WrongCa)
        })
        .or_else(|| login.token_secret.as_ref().filter(is_gone).map(|it| Fault::Revoked(it)))
}

/// Without a valid client certificate, the kubelet depends on its bootstrap login.
fn needs_bootstrapping(cx: Cx, all: &Certificates) -> bool {
    let is_client = |held: &Held| matches!(held.duty, Duty::NodeClient | Duty::RotatedClient);
    !all.held.iter().any(is_client) || expired_in_use(cx, all).any(is_client)
}

fn finding(cx: Cx, host: &Host, all: &Certificates) -> Option<Finding> {
    let end = |held: &Held| evidence(host, held, &expiry_text(&held.certificate, cx.now()));
    let (state, cause) = match fault(cx, all)? {
        Fault::Expired(held) => ("has expired", end(held)),
        Fault::WrongCa(held) => {
            ("is from another CA", evidence(host, held, &wrong_ca::remark(held)))
        }
        Fault::Revoked(secret) => {
            let text =
                format!("its token is from {}, which no longer exists", token_secret(secret));
            ("has been revoked", Evidence::in_file(host, &all.bootstrap.as_ref()?.path, text))
        }
    };
    let (effect, severity) = match needs_bootstrapping(cx, all) {
        true => ("so its kubelet cannot ask for a certificate", Severity::Critical),
        false => ("which its kubelet needs if it ever misses a rotation", Severity::Warning),
    };
    let expired = expired_in_use(cx, all).filter(|held| held.duty.is_kubelets());
    let finding = Finding::new(host.subject(), format!("its bootstrap login {state}, {effect}"));
    Some(finding.with([cause]).with(expired.map(end)).at_most(severity))
}

/// A kubelet that finds its certificate expired asks for another, so no file has to be removed.
fn task(cx: Cx, host: &Host) -> Result<Task> {
    let name = host.subject();
    let all = host.certificates.known().context("Its certificates were not read.")?;
    ensure_same_cluster(cx, host, all)?;
    let mut steps = vec![Action::CopyKubeconfig(new_login(cx, host, all)?)];
    if needs_bootstrapping(cx, all) {
        let (unit, _) = host.unit_among(&NODE_UNITS).context("It has no node service.")?;
        let applicant = cx.applicant(name)?.context("It is not a known node.")?;
        let requests: Vec<_> = cx.all::<SigningRequest>()?.collect();
        let next = |purpose, is_optional| {
            Action::Approve(Approval::of_next(applicant.clone(), purpose, &requests, is_optional))
        };
        let service = Service::WaitingUnit(unit.to_owned());
        steps.push(Action::restart(&host.name, service));
        steps.push(next(Purpose::Client, false));
        let mut serving = all.of(Duty::RotatedServing).chain(all.of(Duty::NodeServing));
        if serving.all(|held| cx.has_expired(all, held)) {
            steps.push(next(Purpose::Serving, true));
        }
        steps.push(Condition::Heartbeats(vec![name.to_owned()]).into());
    }
    Ok(Task::new(name, steps).broken_before(true))
}

/// A host of another cluster must not get this cluster's token.
fn ensure_same_cluster(cx: Cx, host: &Host, all: &Certificates) -> Result<()> {
    ensure!(!cx.authorities().is_empty(), "No master was read, so the cluster's CA is not known.");
    // The kubeconfig cannot be read if its certificate was deleted. Then the kubelet's CA decides.
    let is_on_masters = |ca: &Held| {
        cx.masters_certificates().any(|it| it.certificate.key_id == ca.certificate.key_id)
    };
    let is_ca_known =
        host.gap(&host.credential).is_none() || all.of(Duty::KubeletClientCa).any(is_on_masters);
    ensure!(
        is_ca_known && !cx.is_foreign(host),
        "It does not trust the masters' CA. If it is this cluster's node, follow the runbook."
    );
    Ok(())
}

/// As the installer does it: a master uses its administrator's login, and any other node a token.
fn new_login(cx: Cx, host: &Host, all: &Certificates) -> Result<KubeconfigCopy> {
    let to = FileRef::on(host, &all.bootstrap.as_ref().context("It does not bootstrap.")?.path);
    if host.is(Role::Master) {
        let admin = all.of(Duty::MasterClient).find(|held| held.path == ADMIN_KUBECONFIG);
        ensure!(
            admin.is_some_and(|it| !cx.has_expired(all, it) && !Trust::of(cx).rejects(all, it)),
            "Its {ADMIN_KUBECONFIG} has no valid certificate either, and has to be renewed first."
        );
        return Ok(KubeconfigCopy { from: FileRef::on(host, ADMIN_KUBECONFIG), to, token: None });
    }
    // Without a token only this node is declined. A master's login is fixed with the API down.
    let secret = cx.optional().seen::<BootstrapToken>().next().map(|token| &token.name);
    let secret = secret.with_context(|| {
        format!("No token of {BOOTSTRAP_NAMESPACE}/{BOOTSTRAP_ACCOUNT} could be read from the API.")
    })?;
    let own = host.credential.known().map(|login| FileRef::on(host, &login.path));
    let masters =
        || cx.masters().find(|it| it.was_read()).map(|it| FileRef::on(it, ADMIN_KUBECONFIG));
    let from = own.or_else(masters).context("No master was read, so the API's CA is not known.")?;
    let token = AccountToken { account: BOOTSTRAP_ACCOUNT.into(), secret: token_secret(secret) };
    Ok(KubeconfigCopy { from, to, token: Some(token) })
}

fn token_secret(name: &str) -> ObjectRef {
    BootstrapToken::named_in(BOOTSTRAP_NAMESPACE, name)
}
