mod admission;
mod reissue;

use self::{admission::Admission, reissue::Reissue};
use crate::{
    engine::{Check, Choice, Evidence, Finding, PlanOptions},
    model::{Cx, Host, Kind, NODE_CONFIG, NODE_USER_PREFIX, Need, Node, Unknown},
    plan::{Condition, Plan, StageKind, Task},
};

pub struct UppercaseNodeCn;

impl Check for UppercaseNodeCn {
    fn needs(&self) -> &'static [Need] {
        &[Need::NodeCredentials]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Node::NEED,
            Need::MasterConfigs,
            Need::Signers,
            Need::Variable(reissue::VALIDITY_VARIABLE),
        ]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        // The host shows the fault. Its Node only adds whether it is Ready.
        Ok(affected(cx).filter_map(|host| finding(cx.optional(), host)).collect())
    }

    fn choices(&self, cx: Cx, _findings: &[&Finding]) -> Vec<Choice> {
        vec![Admission::choice(cx)]
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let hosts: Vec<_> =
            findings.iter().filter_map(|finding| cx.host(&finding.subject)).collect();
        let names = || hosts.iter().map(|host| host.subject().to_owned()).collect::<Vec<_>>();
        let mut plan = Plan::new(
            "Under NodeRestriction, these nodes are locked out again and their pods are evicted.",
        );
        plan.subjects.extend(names());
        plan.require(cx, Node::NEED);

        let admission = Admission::chosen(options);
        admission.add_stages(&mut plan, cx, &hosts, options);
        if admission != Admission::Relief {
            let reissue = Reissue::new(cx, options);
            let tasks =
                hosts.iter().filter_map(|host| plan.unless_hindered(reissue.task(host))).collect();
            plan.repair("Give each node a lower-case certificate", StageKind::Batches, tasks);
        }
        if plan.loosens() || plan.only_relieves {
            plan.add(
                "See that the nodes work",
                StageKind::Prove,
                [Task::new("nodes", [Condition::Heartbeats(names())])],
            );
        }
        plan
    }
}

fn affected(cx: Cx<'_>) -> impl Iterator<Item = &Host> {
    cx.node_hosts()
        .filter(|host| host.certified_name().is_some_and(|name| host.is_miscased_as(name)))
}

fn finding(cx: Cx, host: &Host) -> Option<Finding> {
    let setting = &host.node_config.known()?.master_kubeconfig;
    let (name, certified) = (host.subject(), host.certified_name()?);
    let mut summary = situation(cx, host).to_owned();
    let mut evidence = vec![
        Evidence::in_file(host, NODE_CONFIG, format!("masterKubeConfig: {}", setting.value))
            .at(setting.line),
        Evidence::in_file(
            host,
            &host.credential.known()?.path,
            format!("CN={NODE_USER_PREFIX}{certified}, but the node is {name}"),
        ),
    ];
    if let Some(spare) = reissue::lower_case_spares(host).next() {
        summary
            .push_str("; a lower-case kubeconfig is there, but the config still names the old one");
        evidence.push(Evidence::in_file(
            host,
            &spare.path,
            format!("CN={NODE_USER_PREFIX}{name}, not in use"),
        ));
    }
    if let Some(node) = cx.seen_node(name) {
        evidence
            .push(Evidence::new(Node::named(name), if node.ready { "Ready" } else { "NotReady" }));
    }
    Some(Finding::new(name, summary).with(evidence))
}

fn situation(cx: Cx, host: &Host) -> &'static str {
    if !cx.has_node_restriction() {
        return "works now, but will be locked out by the NodeRestriction plugin of 3.7";
    }
    let is_plugin_off = cx.masters().any(|master| !cx.restricts_nodes(master));
    match cx.node_of(host) {
        Ok(Some(node)) if node.ready && is_plugin_off => {
            "Ready only because NodeRestriction is off"
        }
        Ok(Some(node)) if node.ready => "still Ready, but NodeRestriction rejects its reports",
        Ok(Some(_)) => "NotReady: NodeRestriction rejects its reports",
        Ok(None) => "not registered: NodeRestriction rejects it",
        Err(_) => "locked out whenever NodeRestriction is on",
    }
}
