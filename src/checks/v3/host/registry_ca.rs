use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{Aspect, Cx, Host, Need, REGISTRY_CA, REGISTRY_CA_LINK, Unknown},
    plan::{Action, FileRef, Plan, StageKind, Task},
};

pub struct RedHatRegistryCaMissing;

impl Check for RedHatRegistryCaMissing {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::RegistryCa)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let dangles = |host: &&Host| host.system.registry_ca_dangles.known() == Some(&true);
        Ok(cx.node_hosts().filter(dangles).map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Pulls from registry.access.redhat.com fail again.");
        let tasks = on_hosts::tasks(&mut plan, cx, findings, |host| {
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
        Evidence::in_file(host, REGISTRY_CA_LINK, "a broken symbolic link"),
        Evidence::in_file(host, REGISTRY_CA, "no such file"),
    ])
}
