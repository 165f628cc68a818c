use super::{DEPLOYMENT_TYPES, USES_CRIO, is_enterprise};
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, Facts, Host, Need, Selinux},
};

pub struct SelinuxNotEnforcing;

impl Check for SelinuxNotEnforcing {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Selinux)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Variable(DEPLOYMENT_TYPES[0]),
            Need::Variable(DEPLOYMENT_TYPES[1]),
            Need::Variable(USES_CRIO),
        ]
    }

    fn can_judge(&self, facts: &Facts) -> bool {
        facts.hosts_concerned_by(Aspect::Selinux).next().is_some()
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let hosts = facts.hosts_concerned_by(Aspect::Selinux).filter(|host| {
            is_enterprise(facts, host) == Some(true) && !facts.is_set_for(host, USES_CRIO)
        });
        hosts.filter_map(finding).collect()
    }
}

fn finding(host: &Host) -> Option<Finding> {
    let Selinux { mode, policy } = host.system.selinux.known()?;
    (mode != "enforcing" || policy != "targeted").then(|| {
        Finding::new(
            host.subject(),
            "SELinux does not enforce the targeted policy, so the installer refuses the node",
        )
        .with([Evidence::new(
            host.subject(),
            format!("SELinux is {mode}, with the policy {policy}"),
        )])
    })
}
