use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::network_manager::manages_dns;
use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        Aspect, CLUSTER_DOMAIN, Cx, DNSMASQ_UNIT, Host, Located, NETWORK_MANAGER_UNIT, Need,
        RESOLV_CONF, Resolver, Unknown,
    },
    plan::{Condition, Plan, StageKind, Task},
};

const DNS_PORT: u16 = 53;

pub struct ClusterDnsSearchMissing;

impl Check for ClusterDnsSearchMissing {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Dns)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.node_hosts().filter_map(|host| finding(cx, host)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Only restarts were made, so there is nothing to undo.");
        let tasks = on_hosts::tasks(&mut plan, cx, findings, |host| restart_dns(cx, host));
        plan.repair("Restore the node's own DNS", StageKind::OneAtATime, tasks);
        plan
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    DnsmasqIsDown,
    Bypassed,
    NoSearchDomain,
}

impl Fault {
    fn explanation(self) -> &'static str {
        match self {
            Self::DnsmasqIsDown => "dnsmasq does not run",
            Self::Bypassed => "resolv.conf does not point at the node's dnsmasq",
            Self::NoSearchDomain => "resolv.conf does not search cluster.local",
        }
    }

    fn evidence(self, host: &Host, resolver: &Resolver) -> Evidence {
        let entry = |keyword, entry: &Option<Located<String>>| match entry {
            Some(it) => {
                Evidence::in_file(host, RESOLV_CONF, format!("{keyword} {}", it.value)).at(it.line)
            }
            None => Evidence::in_file(host, RESOLV_CONF, format!("no {keyword} line")),
        };
        match self {
            Self::DnsmasqIsDown => Evidence::new(host.subject(), "dnsmasq is not active"),
            Self::Bypassed => entry("nameserver", &resolver.nameserver),
            Self::NoSearchDomain => entry("search", &resolver.search),
        }
    }
}

/// `None` for a host that the installer has not given its own DNS.
fn examine<'a>(cx: Cx<'a>, host: &'a Host) -> Option<(&'a Resolver, Vec<Fault>)> {
    let resolver = host.system.dns.known()?.resolver.as_ref()?;
    let mut domains = resolver.search.iter().flat_map(|search| search.value.split_whitespace());
    let are_units_read = cx.fact(host, &host.units).is_ok();
    let faults = [
        (Fault::DnsmasqIsDown, are_units_read && !host.has_active(&[DNSMASQ_UNIT])),
        (Fault::Bypassed, resolver.is_upstream || resolver.nameserver.is_none()),
        (Fault::NoSearchDomain, !domains.any(|it| it.trim_end_matches('.') == CLUSTER_DOMAIN)),
    ];
    Some((
        resolver,
        faults.into_iter().filter_map(|(fault, holds)| holds.then_some(fault)).collect(),
    ))
}

fn finding(cx: Cx, host: &Host) -> Option<Finding> {
    let (resolver, faults) = examine(cx, host).filter(|(_, faults)| !faults.is_empty())?;
    let causes = faults.iter().map(|fault| fault.explanation()).join(", and ");
    let finding =
        Finding::new(host.subject(), format!("cannot resolve a Service's name: {causes}"));
    Some(finding.with(faults.iter().map(|fault| fault.evidence(host, resolver))))
}

fn restart_dns(cx: Cx, host: &Host) -> Result<Task> {
    cx.fact(host, &host.units)?;
    let (resolver, faults) = examine(cx, host).context("its DNS settings were not read")?;
    let mut steps = Vec::new();
    if faults.contains(&Fault::DnsmasqIsDown) {
        ensure!(
            host.unit_among(&[DNSMASQ_UNIT]).is_some(),
            "dnsmasq is masked or not installed; run the installer again."
        );
        steps.push(on_hosts::restart(host, DNSMASQ_UNIT));
    }
    if faults.iter().any(|fault| *fault != Fault::DnsmasqIsDown) {
        ensure!(
            host.system.dns.known().is_some_and(|dns| manages_dns(host, dns)),
            "Only NetworkManager can rewrite {RESOLV_CONF} permanently; let it manage the interface first."
        );
        // The script writes the whole file at once, so either line shows that it has run.
        let awaited = match resolver.nameserver {
            _ if faults.contains(&Fault::NoSearchDomain) => CLUSTER_DOMAIN,
            Some(_) => "99-origin-dns.sh",
            None => "nameserver ",
        };
        steps.push(on_hosts::restart(host, NETWORK_MANAGER_UNIT));
        steps.push(on_hosts::file_has(host, RESOLV_CONF, awaited));
    } else if let Some(nameserver) = &resolver.nameserver {
        let address = nameserver.value.clone();
        steps.push(Condition::Connects { host: host.name.clone(), address, port: DNS_PORT }.into());
    }
    Ok(Task::new(host.subject(), steps).broken_before(true))
}
