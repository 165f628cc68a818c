use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions, Severity},
    formats::firewall::{FIREWALLD_FILE, IPTABLES_FILE},
    model::{Aspect, Cx, Firewall, Host, NODE_CONFIG, Need, Overlay, Unknown},
    plan::{Action, Edit, Impact, Plan, StageKind, Step, Task},
};

const VXLAN_HEADER: u32 = 50;

pub struct SdnVxlanOrMtu;

impl Check for SdnVxlanOrMtu {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Overlay)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        // A single node has no tunnel to send anything through.
        if cx.node_hosts().count() < 2 {
            return Ok(Vec::new());
        }
        let usual = usual_mtu(cx);
        let finding = |host: &Host| finding(host, host.system.overlay.known()?, usual);
        Ok(cx.node_hosts().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The firewall blocks the tunnel again.");
        let usual = usual_mtu(cx);
        let tasks = on_hosts::tasks(&mut plan, cx, findings, |host| open_port(host, usual));
        plan.repair("Open the tunnel's port", StageKind::Batches, tasks);
        plan
    }
}

fn usual_mtu(cx: Cx) -> Option<u32> {
    let counts = cx.node_hosts().filter_map(|it| it.system.overlay.known()?.tun0_mtu).counts();
    counts.into_iter().max_by_key(|(mtu, count)| (*count, Reverse(*mtu))).map(|(mtu, _)| mtu)
}

/// The firewall is not restarted, since that would remove the rules of Docker and the SDN.
fn open_port(host: &Host, usual_mtu: Option<u32>) -> Result<Task> {
    let overlay = host.system.overlay.known().context("Its tunnel was not read.")?;
    ensure!(
        mtu_too_large(host, overlay).or(unusual_mtu(host, overlay, usual_mtu)).is_none(),
        "Correct networkConfig.mtu, then drain and reboot the node."
    );
    let effect =
        format!("UDP {} is allowed from any address, as the installer does.", overlay.port);
    let step = Action::open_port(&host.name, overlay.port);
    let port = overlay.port;
    let for_reboot = overlay.barred_at_boot_by.map(|firewall| match firewall {
        Firewall::Iptables => {
            on_hosts::edit(host, IPTABLES_FILE, Edit::AcceptPortInIptables { port })
        }
        Firewall::Firewalld => {
            on_hosts::edit(host, FIREWALLD_FILE, Edit::AcceptPortInFirewalld { port })
        }
    });
    // The file comes first: once the port is open, no scan would report that it is not saved.
    let steps = for_reboot.map(Step::from).into_iter();
    Ok(Task::new(host.subject(), steps.chain([step.with([Impact::WeakensPolicy(effect)])])))
}

struct Fault {
    summary: String,
    severity: Severity,
    evidence: Vec<Evidence>,
}

fn finding(host: &Host, overlay: &Overlay, usual_mtu: Option<u32>) -> Option<Finding> {
    let faults = [
        blocked_port(host, overlay),
        mtu_too_large(host, overlay),
        unusual_mtu(host, overlay, usual_mtu),
    ];
    let faults = faults.into_iter().flatten().collect_vec();
    let severity = faults.iter().map(|fault| fault.severity).max()?;
    let summary = faults.iter().map(|fault| &fault.summary).join("; ");
    let evidence = faults.into_iter().flat_map(|fault| fault.evidence);
    Some(Finding::new(host.subject(), summary).with(evidence).at_most(severity))
}

fn blocked_port(host: &Host, overlay: &Overlay) -> Option<Fault> {
    // The SDN opens the port itself when it starts, which is also when it makes tun0.
    let rule = overlay.barred_by.as_ref().filter(|_| overlay.tun0_mtu.is_some())?;
    Some(Fault {
        summary: format!(
            "its firewall blocks UDP {}, so other nodes' pods cannot reach its own",
            overlay.port
        ),
        severity: Severity::Critical,
        evidence: vec![Evidence::new(host.subject(), format!("iptables {rule}"))],
    })
}

fn mtu_too_large(host: &Host, overlay: &Overlay) -> Option<Fault> {
    let (mtu, (link, link_mtu)) = overlay.mtu.as_ref().zip(overlay.widest_link.as_ref())?;
    let largest = link_mtu.saturating_sub(VXLAN_HEADER);
    (mtu.value > largest).then(|| Fault {
        summary: format!("its pods' MTU is over the {largest} that its link can carry"),
        severity: Severity::Critical,
        evidence: vec![
            Evidence::in_file(host, NODE_CONFIG, format!("mtu: {}", mtu.value)).at(mtu.line),
            link_evidence(host, link, *link_mtu),
        ],
    })
}

fn unusual_mtu(host: &Host, overlay: &Overlay, usual: Option<u32>) -> Option<Fault> {
    let (own, usual) = overlay.tun0_mtu.zip(usual).filter(|(own, usual)| own != usual)?;
    Some(Fault {
        summary: format!("its tun0 has an MTU of {own}, and other nodes have {usual}"),
        severity: Severity::Warning,
        evidence: vec![link_evidence(host, "tun0", own)],
    })
}

fn link_evidence(host: &Host, link: &str, mtu: u32) -> Evidence {
    Evidence::in_file(host, &format!("/sys/class/net/{link}/mtu"), mtu.to_string())
}
