use anyhow::{Context, Result, ensure};

use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{Aspect, Cx, Dns, Host, NETWORK_MANAGER_UNIT, Need, RESOLV_CONF, Unknown},
    plan::{Edit, Plan, StageKind, Task},
};

pub struct NetworkManagerDnsNotManaged;

impl Check for NetworkManagerDnsNotManaged {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Dns)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.node_hosts().filter_map(|host| finding(cx, host)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("NetworkManager stops managing the interface, which may cut SSH.");
        let tasks = on_hosts::tasks(&mut plan, cx, findings, manage_interface);
        let title = "Let NetworkManager manage the interface; its restart may cut SSH for a moment";
        plan.repair(title, StageKind::OneAtATime, tasks);
        plan
    }
}

/// Whether the installer's dispatcher script would run when NetworkManager starts.
pub fn manages_dns(host: &Host, dns: &Dns) -> bool {
    host.has_active(&[NETWORK_MANAGER_UNIT]) && dns.opt_outs.is_empty()
}

fn finding(cx: Cx, host: &Host) -> Option<Finding> {
    let dns = host.system.dns.known()?;
    let units = cx.fact(host, &host.units).ok()??;
    let is_stopped = !units.get(NETWORK_MANAGER_UNIT).is_some_and(|it| it.active);
    let awaits_installer = host.system.is_new || cx.upgrade_to().is_some();
    let is_relied_on = awaits_installer || dns.resolver.is_some();

    let (summary, severity) = match &dns.unusable_upstream {
        Some(upstream) => (
            format!(
                "{} has no upstream server, so the node cannot serve cluster DNS",
                upstream.path
            ),
            Severity::Critical,
        ),
        None if !is_relied_on || manages_dns(host, dns) => return None,
        None if is_stopped && awaits_installer => (
            "NetworkManager is not active, and the installer refuses such a node".to_owned(),
            Severity::Critical,
        ),
        None if host.system.is_new => (
            "NetworkManager may not manage the default route's interface and DNS".to_owned(),
            Severity::Critical,
        ),
        None => (
            "NetworkManager does not manage DNS, so a reboot or a new lease can break it"
                .to_owned(),
            Severity::Warning,
        ),
    };
    let upstream = dns.unusable_upstream.iter().map(|upstream| {
        let state =
            if upstream.exists { "empty, or a copy of the host's own" } else { "no such file" };
        Evidence::in_file(host, &upstream.path, state)
    });
    let unit = is_stopped.then(|| Evidence::new(host.subject(), "NetworkManager is not active"));
    let opt_outs = (dns.opt_outs.iter())
        .map(|it| Evidence::in_file(host, &it.path, format!("{}=no", it.variable)).at(it.line));
    Some(
        Finding::new(host.subject(), summary)
            .with(upstream.chain(unit).chain(opt_outs))
            .at_most(severity),
    )
}

fn manage_interface(host: &Host) -> Result<Task> {
    let dns = host.system.dns.known().context("its DNS settings were not read")?;
    ensure!(
        host.has_active(&[NETWORK_MANAGER_UNIT]),
        "Starting NetworkManager takes over every interface that it may manage, so have access to \
        the console first: systemctl enable NetworkManager; systemctl start NetworkManager"
    );
    if let Some(upstream) = &dns.unusable_upstream {
        ensure!(
            dns.resolver.is_some(),
            "The installer's script 99-origin-dns.sh is missing; run the installer again."
        );
        ensure!(
            !upstream.is_beyond_dispatcher,
            "99-origin-dns.sh writes {} only once. Put the upstream name servers, and never the \
            node's own address, in that file; {RESOLV_CONF} no longer has them.",
            upstream.path
        );
    }
    let edits = dns.opt_outs.iter().map(|it| {
        let edit = Edit::SetVariable { name: it.variable.clone(), value: "yes".to_owned() };
        on_hosts::edit(host, &it.path, edit)
    });
    let restart = on_hosts::restart(host, NETWORK_MANAGER_UNIT);
    let proof =
        dns.unusable_upstream.iter().map(|it| on_hosts::file_has(host, &it.path, "nameserver"));
    Ok(Task::new(host.subject(), edits.chain([restart]).chain(proof)))
}
