use super::{DEPLOYMENT_TYPES, USES_CRIO, is_enterprise};
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, Cx, Host, Need, Selinux, Unknown},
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

    fn can_judge(&self, cx: Cx) -> bool {
        cx.hosts_concerned_by(Aspect::Selinux).next().is_some()
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let hosts = cx.hosts_concerned_by(Aspect::Selinux).filter(|host| {
            is_enterprise(cx, host) == Some(true) && !cx.is_set_for(host, USES_CRIO)
        });
        Ok(hosts.filter_map(finding).collect())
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
