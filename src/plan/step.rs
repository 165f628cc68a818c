use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ClientCertificate, Condition, Edit, FileRef, Risk, Safeguard, Service};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub impacts: Vec<Impact>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Action {
    EditFile {
        file: FileRef,
        edit: Edit,
    },
    IssueCertificate(ClientCertificate),
    /// Within one folder, so that it is atomic.
    Rename {
        file: FileRef,
        to: String,
    },
    Restart {
        host: String,
        service: Service,
    },
    Await {
        condition: Condition,
    },
    /// Looks at the cluster afresh, and fails if the safeguard objects.
    Require {
        safeguard: Safeguard,
    },
}

/// What follows from a step, beyond what it does itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    WeakensPolicy(String),
}

impl Action {
    pub fn with(self, impact: Impact) -> Step {
        Step {
            action: self,
            impacts: vec![impact],
        }
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self {
            action,
            impacts: Vec::new(),
        }
    }
}

impl From<Condition> for Action {
    fn from(condition: Condition) -> Self {
        Self::Await { condition }
    }
}

impl From<Condition> for Step {
    fn from(condition: Condition) -> Self {
        Action::from(condition).into()
    }
}

impl Step {
    pub fn risk(&self) -> Risk {
        if self.impacts.is_empty() && self.restarts().is_empty() {
            Risk::Safe
        } else {
            Risk::Disruptive
        }
    }

    /// The hosts on which something restarts because of this step, and what.
    pub fn restarts(&self) -> Vec<(&str, String)> {
        match &self.action {
            Action::Restart { host, service } => vec![(host, service.to_string())],
            _ => Vec::new(),
        }
    }

    /// The hosts on which the step changes something.
    pub fn hosts(&self) -> Vec<&str> {
        match &self.action {
            Action::EditFile { file, .. } | Action::Rename { file, .. } => {
                file.host.as_deref().into_iter().collect()
            }
            Action::IssueCertificate(certificate) => certificate
                .model
                .host
                .iter()
                .chain([&certificate.signer])
                .map(String::as_str)
                .collect(),
            Action::Restart { host, .. } => vec![host],
            Action::Await { .. } | Action::Require { .. } => Vec::new(),
        }
    }

    /// The file that it changes on ocp-fix's own machine, if that is all it does.
    pub fn own_file(&self) -> Option<&FileRef> {
        match &self.action {
            Action::EditFile { file, .. } | Action::Rename { file, .. } => {
                Some(file).filter(|file| file.host.is_none())
            }
            _ => None,
        }
    }

    /// How a step that changes something is taken back.
    pub fn reverse(&self) -> Option<String> {
        match &self.action {
            Action::EditFile { file, .. } => Some(format!("restore {} byte for byte", file.path)),
            Action::IssueCertificate(certificate) => Some(format!(
                "remove {}.{{crt,key,kubeconfig}}",
                certificate.user
            )),
            Action::Rename { file, to } => Some(format!("rename {to} back to {}", file.name())),
            Action::Restart { .. } | Action::Await { .. } | Action::Require { .. } => None,
        }
    }

    pub fn is_repeated_on_the_way_back(&self) -> bool {
        match &self.action {
            Action::Restart { .. } => true,
            Action::Await { condition } => condition.held_before(),
            _ => false,
        }
    }

    /// What stays as it is when the step is undone.
    pub fn lasting_effect(&self) -> Option<&'static str> {
        matches!(self.action, Action::IssueCertificate(_)).then_some(
            "The CA's serial number does not go back, and OpenShift cannot revoke a certificate.",
        )
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::EditFile { file, edit } => write!(f, "{edit} in {}", file.path),
            Action::IssueCertificate(certificate) => write!(f, "{certificate}"),
            Action::Rename { file, to } => write!(f, "rename {file} to {to}"),
            Action::Restart { service, .. } => write!(f, "restart {service}"),
            Action::Await { condition } => write!(f, "wait until {condition}"),
            Action::Require { safeguard } => write!(f, "confirm that {safeguard}"),
        }
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WeakensPolicy(how) => write!(f, "{how}"),
        }
    }
}
