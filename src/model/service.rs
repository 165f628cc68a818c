//! The services that run on a host, and how they differ from their files.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Cx, Gap, Host, Role};
use crate::formats::{mask, pki::Profile};

const MAX_LOG_LINES: usize = 40;
const MAX_LINE_LENGTH: usize = 400;

/// A part of OpenShift 3 that runs directly on a host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Component {
    Api,
    /// The controller manager and the scheduler.
    Controllers,
    Etcd,
    #[default]
    Kubelet,
    Runtime,
}

impl Component {
    /// Its name for `master-restart` and `master-logs`.
    pub fn static_pod(self) -> Option<&'static str> {
        match self {
            Self::Api => Some("api"),
            Self::Controllers => Some("controllers"),
            Self::Etcd => Some("etcd"),
            Self::Kubelet | Self::Runtime => None,
        }
    }

    pub fn of_static_pod(name: &str) -> Option<Self> {
        let all = [Self::Api, Self::Controllers, Self::Etcd];
        all.into_iter().find(|component| component.static_pod() == Some(name))
    }
}

/// One component that a host is set up to run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HostService {
    pub component: Component,
    /// `None` for a static pod.
    pub unit: Option<String>,
    pub state: RunState,
    pub started_at: Option<Timestamp>,
    /// Why its health check fails, although it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health_failure: Option<String>,
    /// The files that it reads only as it starts, and that were modified since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<ChangedFile>,
    /// The certificate that it serves, if that is not the one in its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub served: Option<Profile>,
    /// Its last lines, if it does not work.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    /// It is in the middle of a restart, so a look a moment later may show another state.
    #[serde(skip)]
    pub is_settling: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    #[default]
    Running,
    /// It has not finished starting, or systemd starts it again and again.
    Starting,
    Stopped,
    /// Its unit is masked, or not installed.
    Missing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFile {
    pub path: String,
    pub modified_at: Timestamp,
}

impl HostService {
    pub fn works(&self) -> bool {
        self.state == RunState::Running && self.health_failure.is_none()
    }

    /// Whether it runs on something other than its files.
    pub fn is_outdated(&self) -> bool {
        !self.changed_files.is_empty() || self.served.is_some()
    }
}

impl fmt::Display for HostService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.unit {
            Some(unit) => f.write_str(unit),
            None => write!(f, "the {} static pod", self.component.static_pod().unwrap_or_default()),
        }
    }
}

impl Host {
    pub fn service(&self, component: Component) -> Option<&HostService> {
        self.services.known()?.iter().find(|service| service.component == component)
    }

    pub fn is_settling(&self) -> bool {
        self.services.known().into_iter().flatten().any(|service| service.is_settling)
    }
}

impl<'a> Cx<'a> {
    /// Each host that is known to be set up for the component.
    pub fn services(
        self,
        component: Component,
    ) -> impl Iterator<Item = (&'a Host, &'a HostService)> {
        self.hosts().iter().filter_map(move |host| Some((host, host.service(component)?)))
    }

    pub(super) fn service_gaps(self) -> Vec<Gap> {
        let roles = [Role::Master, Role::Node, Role::Etcd].into_iter();
        roles.flat_map(|role| self.host_gaps(role, |host| &host.services)).collect()
    }
}

/// The end of a log, cut to a limited size and with its secrets masked.
pub fn log_tail(text: &str) -> Vec<String> {
    // Masking comes first: a secret may span lines, and a cut could separate it from its name.
    let text = mask::line(text);
    let lines = text.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let shown = |line: &str| line.chars().take(MAX_LINE_LENGTH).collect();
    let mut tail: Vec<_> = lines.take(MAX_LOG_LINES).map(shown).collect();
    tail.reverse();
    tail
}
