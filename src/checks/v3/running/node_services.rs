use super::finding_about;
use crate::{
    engine::{Check, Finding},
    model::{Component, Cx, Host, Need, Role, RunState, Unknown},
};

pub const KUBELET: NodeServiceDown = NodeServiceDown(Component::Kubelet);
pub const RUNTIME: NodeServiceDown = NodeServiceDown(Component::Runtime);

pub struct NodeServiceDown(Component);

impl Check for NodeServiceDown {
    fn needs(&self) -> &'static [Need] {
        &[Need::Services]
    }

    fn judges(&self, _: Cx, host: &Host) -> bool {
        host.service(self.0).is_some() || (host.is(Role::Node) && host.services.known().is_none())
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let is_api_down =
            cx.services(Component::Api).map(|(_, api)| api.works()).max() == Some(false);
        let findings = cx.services(self.0).filter_map(|(host, service)| {
            let finding = finding_about(host, &[service])?;
            // A kubelet that has no certificate yet cannot finish starting without the API.
            let waits = is_api_down && service.state == RunState::Starting;
            let causes =
                cx.masters().filter(|_| waits).map(|it| ("control-plane-down", it.subject()));
            Some(finding.following(causes))
        });
        Ok(findings.collect())
    }
}
