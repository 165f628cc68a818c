use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{Aspect, Facts, Host, Need, REGISTRY_CA, REGISTRY_CA_LINK},
    plan::{Action, FileRef, Plan, StageKind, Task},
};

pub struct RedHatRegistryCaMissing;

impl Check for RedHatRegistryCaMissing {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::RegistryCa)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let dangles = |host: &&Host| host.system.registry_ca_dangles.known() == Some(&true);
        facts.node_hosts().filter(dangles).map(finding).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Pulls from registry.access.redhat.com fail again.");
        let tasks = on_hosts::tasks(&mut plan, facts, findings, |host| {
            let file = FileRef::on(host, REGISTRY_CA_LINK);
            let to = format!("{}.dangling", file.name());
            Ok(Task::new(host.subject(), [Action::rename(file, to)]))
        });
        plan.repair("Let Docker use the system's CAs for that registry", StageKind::Batches, tasks);
        plan
    }
}

fn finding(host: &Host) -> Finding {
    Finding::new(host.subject(), "Docker cannot pull from registry.access.redhat.com").with([
        Evidence::in_file(host, REGISTRY_CA_LINK, "a link that leads nowhere"),
        Evidence::in_file(host, REGISTRY_CA, "no such file"),
    ])
}
