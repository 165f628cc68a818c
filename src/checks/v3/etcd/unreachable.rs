use std::net::IpAddr;

use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    model::{Cx, EtcdMember, HOSTS_FILE, Host, MASTER_CONFIG, Need, Reach, Unknown},
    plan::{Action, Condition, Edit, Endpoint, FileRef, Plan, StageKind, Task},
};

pub struct EtcdUnreachable;

impl Check for EtcdUnreachable {
    fn needs(&self) -> &'static [Need] {
        &[Need::EtcdReach]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.masters().filter_map(|master| finding(cx, master)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("These masters lose etcd again when their API next connects.");
        let tasks = findings
            .iter()
            .filter_map(|finding| hosts_repair(cx.host(&finding.subject)?))
            .collect();
        plan.repair("Take etcd's name off the loopback address", StageKind::OneAtATime, tasks);
        plan
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Name,
    Loopback,
    Refused,
    Filtered,
}

impl Cause {
    fn of(member: &EtcdMember) -> Option<Self> {
        let is_misdirected = !member.loopback_entries.is_empty()
            && !member.name.starts_with("localhost")
            && member.addresses.iter().all(IpAddr::is_loopback);
        match member.reach {
            Reach::Open => None,
            Reach::Unresolved => Some(Self::Name),
            Reach::Refused | Reach::Filtered if is_misdirected => Some(Self::Loopback),
            Reach::Refused => Some(Self::Refused),
            Reach::Filtered => Some(Self::Filtered),
        }
    }

    fn explanation(self) -> &'static str {
        match self {
            Self::Name => "its name does not resolve",
            Self::Loopback => {
                "/etc/hosts points its name at the loopback address, where etcd does not listen"
            }
            Self::Refused => "the port is refused",
            Self::Filtered => "the port is filtered, or the host is down",
        }
    }

    fn advice(self) -> Option<&'static str> {
        match self {
            Self::Name => Some("Add the name to DNS."),
            Self::Loopback => None,
            Self::Refused => {
                Some("Check that etcd runs, and ETCD_LISTEN_CLIENT_URLS in /etc/etcd/etcd.conf.")
            }
            Self::Filtered => {
                Some("Open the port to the masters in the security group and the host's firewall.")
            }
        }
    }
}

fn failing(master: &Host) -> Vec<(&EtcdMember, Cause)> {
    master
        .etcd_members
        .known()
        .into_iter()
        .flatten()
        .filter_map(|member| Some((member, Cause::of(member)?)))
        .collect()
}

fn is_cut_off(master: &Host) -> bool {
    master.etcd_members.known().into_iter().flatten().all(|member| member.reach != Reach::Open)
}

fn finding(cx: Cx, master: &Host) -> Option<Finding> {
    let failing = Some(failing(master)).filter(|failing| !failing.is_empty())?;
    let summary = failing
        .iter()
        .map(|(member, cause)| {
            format!("cannot reach etcd at {}:{}: {}", member.name, member.port, cause.explanation())
        })
        .join("; ");
    let evidence = failing.iter().flat_map(|(member, _)| {
        let addresses = if member.addresses.is_empty() {
            "no address".to_owned()
        } else {
            member.addresses.iter().join(", ")
        };
        let url = Evidence::in_file(
            master,
            MASTER_CONFIG,
            format!("{}:{} ({addresses})", member.name, member.port),
        )
        .at(member.line);
        let entries = member
            .loopback_entries
            .iter()
            .map(|entry| Evidence::in_file(master, HOSTS_FILE, &entry.value).at(entry.line));
        std::iter::once(url).chain(entries)
    });
    let advice = failing.iter().filter_map(|(_, cause)| cause.advice()).unique().join(" ");
    let refusing = failing.iter().filter(|(_, cause)| *cause == Cause::Refused);
    let finding = Finding::new(master.subject(), summary)
        .with(evidence)
        .following(refusing.map(|(member, _)| ("etcd-unhealthy", cx.subject_for(&member.name))))
        .at_most(if is_cut_off(master) { Severity::Critical } else { Severity::Warning });
    Some(if advice.is_empty() { finding } else { finding.advising(advice) })
}

fn hosts_repair(master: &Host) -> Option<Task> {
    let failing = Some(failing(master))
        .filter(|failing| failing.iter().all(|(_, cause)| *cause == Cause::Loopback))?;
    let edits = failing.iter().map(|(member, _)| {
        Action::edit_file(
            FileRef::on(master, HOSTS_FILE),
            Edit::DropLoopbackName { name: member.name.clone() },
        )
    });
    let connections = failing.iter().map(|(member, _)| Condition::Connects {
        host: master.name.clone(),
        address: member.name.clone(),
        port: member.port,
    });
    let api = Condition::ApiHealthy(Endpoint {
        host: master.name.clone(),
        address: master.master_config.known()?.local_address.clone(),
    });
    Some(Task::new(master.subject(), edits.chain(connections.chain([api]).map(Action::from))))
}
