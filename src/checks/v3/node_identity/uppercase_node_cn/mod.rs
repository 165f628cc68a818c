mod admission;
mod reissue;

use self::{admission::Admission, reissue::Reissue};
use crate::{
    engine::{Check, Choice, Evidence, Finding, PlanOptions},
    model::{Fact, Facts, Host, NODE_CONFIG, NODE_USER_PREFIX, Need, ObjectRef},
    plan::{Condition, Plan, StageKind, Task},
};

pub struct UppercaseNodeCn;

impl Check for UppercaseNodeCn {
    fn needs(&self) -> &'static [Need] {
        &[Need::NodeCredentials]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Nodes,
            Need::MasterConfigs,
            Need::Signers,
            Need::Variable(reissue::VALIDITY_VARIABLE),
        ]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        affected(facts).filter_map(|host| finding(facts, host)).collect()
    }

    fn choices(&self, facts: &Facts, _findings: &[&Finding]) -> Vec<Choice> {
        vec![Admission::choice(facts)]
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let hosts: Vec<_> =
            findings.iter().filter_map(|finding| facts.host(&finding.subject)).collect();
        let names = || hosts.iter().map(|host| host.subject().to_owned()).collect::<Vec<_>>();
        let mut plan = Plan::new(
            "Under NodeRestriction, these nodes are locked out again and their pods are evicted.",
        );
        plan.subjects.extend(names());
        plan.require(facts, Need::Nodes);

        let admission = Admission::chosen(options);
        admission.add_stages(&mut plan, facts, &hosts, options);
        if admission != Admission::Relief {
            let reissue = Reissue::new(facts, options);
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

fn affected(facts: &Facts) -> impl Iterator<Item = &Host> {
    facts
        .node_hosts()
        .filter(|host| host.certified_name().is_some_and(|name| host.is_miscased_as(name)))
}

fn finding(facts: &Facts, host: &Host) -> Option<Finding> {
    let setting = &host.node_config.known()?.master_kubeconfig;
    let (name, certified) = (host.subject(), host.certified_name()?);
    let mut summary = situation(facts, host).to_owned();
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
    if let Some(node) = facts.node_of(host).known() {
        evidence.push(Evidence::new(
            ObjectRef::node(name),
            if node.ready { "Ready" } else { "NotReady" },
        ));
    }
    Some(Finding::new(name, summary).with(evidence))
}

fn situation(facts: &Facts, host: &Host) -> &'static str {
    if !facts.has_node_restriction() {
        return "works now, but will be locked out by the NodeRestriction plugin of 3.7";
    }
    let is_relieved = facts.masters().any(|master| !facts.restricts_nodes(master));
    match facts.node_of(host) {
        Fact::Known(node) if node.ready && is_relieved => {
            "Ready only because NodeRestriction is off"
        }
        Fact::Known(node) if node.ready => "still Ready, but NodeRestriction rejects its reports",
        Fact::Known(_) => "NotReady: NodeRestriction rejects its reports",
        Fact::Absent => "not registered: NodeRestriction turns it away",
        Fact::Unknown(_) | Fact::NotCollected => "locked out whenever NodeRestriction is on",
    }
}
