use itertools::Itertools;

use super::finding_about;
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Aspect, Component, Cx, Host, MASTER_CONFIG, Need, Role, Unknown},
};

pub struct ControlPlaneDown;

impl Check for ControlPlaneDown {
    fn needs(&self) -> &'static [Need] {
        &[Need::Services]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::System(Aspect::ApiUrl)]
    }

    fn judges(&self, _: Cx, host: &Host) -> bool {
        host.is(Role::Master)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let masters = cx.masters().filter_map(|master| {
            let services = [Component::Api, Component::Controllers].into_iter();
            let finding =
                finding_about(master, &services.filter_map(|it| master.service(it)).collect_vec())?;
            // An API that runs reports etcd's failure as its own.
            let has_lost_etcd =
                !master.service(Component::Api)?.works() && !super::etcd::serves(master);
            let members =
                master.etcd_members.known().into_iter().flatten().filter(|_| has_lost_etcd);
            let causes = members.map(|member| ("etcd-unhealthy", cx.subject_for(&member.name)));
            let own = has_lost_etcd
                .then(|| ("control-plane-etcd-unreachable", master.subject().to_owned()));
            Some(finding.following(own.into_iter().chain(causes)))
        });
        Ok(masters.chain(load_balancer(cx)).collect())
    }
}

/// The masters are asked only if ocp-fix has not read the API itself. Some load balancers never
/// answer their own members.
fn load_balancer(cx: Cx) -> Option<Finding> {
    let asked = cx.masters().filter_map(|it| Some((it, it.system.api_url.known()?))).collect_vec();
    let (master, url) = asked.first().filter(|_| asked.iter().all(|(_, url)| !url.answers))?;
    let address = format!("{}:{}", url.name, url.port);
    let evidence = Evidence::in_file(master, MASTER_CONFIG, format!("masterURL: {address}"));
    let finding = Finding::new(
        &address,
        "no master reaches the API at this address, although its own API is healthy",
    )
    .with([evidence.at(url.line)])
    .advising("Check the load balancer, such as `systemctl status haproxy`, and the name in DNS.");
    Some(if cx.api_gap()?.failed { finding } else { finding.suspected() })
}
