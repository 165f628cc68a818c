//! The login with which a kubelet asks for a certificate when it has no valid one.

use anyhow::{Context, Result, ensure};

use super::{
    evidence,
    expired::expired_in_use,
    its_end,
    wrong_ca::{self, Trust},
};
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{
        ADMIN_KUBECONFIG, BOOTSTRAP_ACCOUNT, BOOTSTRAP_NAMESPACE, Certificates, Duty, Facts, Held,
        Host, NODE_UNITS, Need, ObjectRef, Purpose, Role,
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
    /// The secret of this name is gone.
    Revoked(&'a str),
}

impl Check for BootstrapExpired {
    fn needs(&self) -> &'static [Need] {
        &[Need::Certificates, Need::BootstrapTokens]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Nodes, Need::SigningRequests]
    }

    fn judges(&self, _facts: &Facts, host: &Host) -> bool {
        host.is(Role::Node) && host.certificates.known().is_none_or(|all| all.bootstrap.is_some())
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        facts.certificate_holders().filter_map(|(host, all)| finding(facts, host, all)).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "These nodes get their dead bootstrap login back. They work on with the certificates \
             that they have by then.",
        );
        let hosts = findings.iter().filter_map(|finding| facts.host_called(&finding.subject));
        let tasks: Vec<_> = hosts
            .filter_map(|host| plan.unless_declined(host.subject(), task(facts, host)))
            .collect();
        if tasks.iter().any(|task| task.steps.len() > 1) {
            plan.require(facts, Need::SigningRequests);
        }
        plan.repair("Give each node a working bootstrap login", StageKind::OneAtATime, tasks);
        plan
    }
}

pub fn fault<'a>(facts: &Facts, all: &'a Certificates) -> Option<Fault<'a>> {
    let login = all.bootstrap.as_ref()?;
    let trust = Trust::of(facts);
    let is_its = |held: &&Held| held.path == login.path || held.duty == Duty::Bootstrap;
    let is_gone = |secret: &&String| {
        facts.cluster.bootstrap_tokens.known().is_some_and(|tokens| !tokens.contains(secret))
    };
    (all.of(Duty::Bootstrap).find(|held| facts.has_expired(all, held)).map(Fault::Expired))
        .or_else(|| {
            all.held.iter().filter(is_its).find(|it| trust.rejects(all, it)).map(Fault::WrongCa)
        })
        .or_else(|| login.token_secret.as_ref().filter(is_gone).map(|it| Fault::Revoked(it)))
}

/// Without a valid client certificate, the kubelet depends on its bootstrap login.
fn needs_bootstrapping(facts: &Facts, all: &Certificates) -> bool {
    let is_client = |held: &Held| matches!(held.duty, Duty::NodeClient | Duty::RotatedClient);
    !all.held.iter().any(is_client) || expired_in_use(facts, all).any(is_client)
}

fn finding(facts: &Facts, host: &Host, all: &Certificates) -> Option<Finding> {
    let end = |held: &Held| evidence(host, held, &its_end(&held.certificate, facts.collected_at));
    let (state, cause) = match fault(facts, all)? {
        Fault::Expired(held) => ("has expired", end(held)),
        Fault::WrongCa(held) => {
            ("is from another CA", evidence(host, held, &wrong_ca::remark(held)))
        }
        Fault::Revoked(secret) => {
            let text = format!("its token is of {}, which is gone", token_secret(secret));
            ("has been revoked", Evidence::in_file(host, &all.bootstrap.as_ref()?.path, text))
        }
    };
    let (outlook, severity) = match needs_bootstrapping(facts, all) {
        true => ("so its kubelet cannot ask for a certificate", Severity::Critical),
        false => ("which its kubelet needs if it ever misses a rotation", Severity::Warning),
    };
    let expired = expired_in_use(facts, all).filter(|held| held.duty.is_kubelets());
    let finding = Finding::new(host.subject(), format!("its bootstrap login {state}, {outlook}"));
    Some(finding.with([cause]).with(expired.map(end)).at_most(severity))
}

/// A kubelet that finds its certificate expired asks for another, so nothing has to be moved aside.
fn task(facts: &Facts, host: &Host) -> Result<Task> {
    let name = host.subject();
    let all = host.certificates.known().context("Its certificates were not read.")?;
    ensure!(
        !facts.is_foreign(host),
        "It trusts another CA than the masters'. If it is this cluster's node, follow the runbook."
    );
    let mut steps = vec![Action::CopyKubeconfig(new_login(facts, host, all)?)];
    if needs_bootstrapping(facts, all) {
        let (unit, _) = host.unit_among(&NODE_UNITS).context("It has no node service.")?;
        let applicant = facts.applicant(name).context("It is not a known node.")?;
        let requests = facts.cluster.signing_requests.known().map_or(&[][..], |it| &it.all);
        let next = |purpose, is_optional| {
            Action::Approve(Approval::of_next(applicant.clone(), purpose, requests, is_optional))
        };
        let service = Service::Bootstrapping(unit.to_owned());
        steps.push(Action::restart(&host.name, service));
        steps.push(next(Purpose::Client, false));
        let mut serving = all.of(Duty::RotatedServing).chain(all.of(Duty::NodeServing));
        if serving.all(|held| facts.has_expired(all, held)) {
            steps.push(next(Purpose::Serving, true));
        }
        steps.push(Condition::Heartbeats(vec![name.to_owned()]).into());
    }
    Ok(Task::new(name, steps).broken_before(true))
}

/// As the installer does it: a master uses its administrator's login, and any other node a token.
fn new_login(facts: &Facts, host: &Host, all: &Certificates) -> Result<KubeconfigCopy> {
    let to = FileRef::on(host, &all.bootstrap.as_ref().context("It does not bootstrap.")?.path);
    if host.is(Role::Master) {
        let admin = all.of(Duty::MasterClient).find(|held| held.path == ADMIN_KUBECONFIG);
        ensure!(
            admin.is_some_and(|it| !facts.has_expired(all, it) && !Trust::of(facts).rejects(all, it)),
            "Its {ADMIN_KUBECONFIG} has no valid certificate either, and has to be renewed first."
        );
        return Ok(KubeconfigCopy { from: FileRef::on(host, ADMIN_KUBECONFIG), to, token: None });
    }
    let secret = facts.cluster.bootstrap_tokens.known().and_then(|tokens| tokens.first());
    let secret = secret.with_context(|| {
        format!("No token of {BOOTSTRAP_NAMESPACE}/{BOOTSTRAP_ACCOUNT} could be read from the API.")
    })?;
    let own = host.credential.known().map(|login| FileRef::on(host, &login.path));
    let masters =
        || facts.masters().find(|it| it.was_read()).map(|it| FileRef::on(it, ADMIN_KUBECONFIG));
    let from = own.or_else(masters).context("No master was read, so the API's CA is not known.")?;
    let token = AccountToken { account: BOOTSTRAP_ACCOUNT.into(), secret: token_secret(secret) };
    Ok(KubeconfigCopy { from, to, token: Some(token) })
}

fn token_secret(name: &str) -> ObjectRef {
    ObjectRef::secret(BOOTSTRAP_NAMESPACE, name)
}
