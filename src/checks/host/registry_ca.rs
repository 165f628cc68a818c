use crate::{
    checks::{Check, Evidence, Finding},
    facts::{Aspect, Facts, Host, Need, REGISTRY_CA, REGISTRY_CA_LINK},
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
}

fn finding(host: &Host) -> Finding {
    Finding::new(host.subject(), "Docker cannot pull from registry.access.redhat.com")
        .with([
            Evidence::in_file(host, REGISTRY_CA_LINK, "a link that leads nowhere"),
            Evidence::in_file(host, REGISTRY_CA, "no such file"),
        ])
        .advising(format!("Install the package that `yum provides {REGISTRY_CA}` names."))
}
