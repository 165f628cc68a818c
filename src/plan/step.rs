use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Approval, ClientCertificate, Condition, ConfigMapCopy, Deletion, Edit, FileRef, KubeconfigCopy,
    ObjectField, Opening, Renewal, Risk, Safeguard, Service,
};
use crate::model::{NODE_UNITS, ObjectRef};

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
    Renew(Renewal),
    CopyKubeconfig(KubeconfigCopy),
    /// Within one folder, so that it is atomic.
    Rename {
        file: FileRef,
        to: String,
    },
    /// On one host. The copy is private to root, and never replaces another file.
    CopyFile {
        from: FileRef,
        to: FileRef,
    },
    SetMetadata {
        entry: MetadataEntry,
        value: String,
    },
    CopyConfigMap(ConfigMapCopy),
    SetField {
        field: ObjectField,
        value: Value,
    },
    Delete(Deletion),
    Approve(Approval),
    Open(Opening),
    Restart {
        host: String,
        service: Service,
    },
    /// The unit reads its settings again, and keeps running.
    Reload {
        host: String,
        unit: String,
    },
    Await {
        condition: Condition,
    },
    /// Looks at the cluster afresh, and fails if the safeguard objects.
    Require {
        safeguard: Safeguard,
    },
}

/// A label or an annotation of an API object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MetadataEntry {
    pub object: ObjectRef,
    pub kind: MetadataKind,
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MetadataKind {
    Label,
    Annotation,
}

impl MetadataEntry {
    pub fn field(&self) -> ObjectField {
        let section = format!("{}s", self.kind.name());
        ObjectField::new(self.object.clone(), ["metadata", &section, &self.key])
    }
}

impl MetadataKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Annotation => "annotation",
        }
    }
}

/// What follows from a step, beyond what it does itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    WeakensPolicy(String),
    /// What the playbooks of the running release can no longer do, as a sentence.
    BreaksPlaybooks(String),
    /// What `undo` cannot take back, as a sentence.
    Irreversible(String),
    RestartsLater {
        host: String,
        service: String,
    },
    /// An operator drains and reboots these hosts, so many at a time.
    RebootsInTurn {
        hosts: Vec<String>,
        at_once: usize,
    },
    /// A statement in the administrator's name. It must be asked for by id, and is shown first.
    Attests(String),
}

impl Action {
    pub fn label(object: ObjectRef, key: &str, value: &str) -> Self {
        Self::SetMetadata {
            entry: MetadataEntry { object, kind: MetadataKind::Label, key: key.to_owned() },
            value: value.to_owned(),
        }
    }

    pub fn annotate(object: ObjectRef, key: &str, value: &str) -> Self {
        Self::SetMetadata {
            entry: MetadataEntry { object, kind: MetadataKind::Annotation, key: key.to_owned() },
            value: value.to_owned(),
        }
    }

    pub fn set_field(object: ObjectRef, path: &[&str], value: impl Into<Value>) -> Self {
        Self::SetField {
            field: ObjectField::new(object, path.iter().copied()),
            value: value.into(),
        }
    }

    pub fn with(self, impacts: impl IntoIterator<Item = Impact>) -> Step {
        Step { action: self, impacts: impacts.into_iter().collect() }
    }
}

impl Impact {
    pub fn restarts_kubelet(host: &str) -> Self {
        Self::RestartsLater {
            host: host.to_owned(),
            service: "the kubelet (indirectly)".to_owned(),
        }
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        action.with([])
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
        let is_final = |impact: &Impact| matches!(impact, Impact::Irreversible(_));
        match self.action {
            Action::Approve(_) | Action::Renew(_) => Risk::Irreversible,
            _ if self.impacts.iter().any(is_final) => Risk::Irreversible,
            Action::Restart { .. } | Action::Delete(_) => Risk::Disruptive,
            _ if self.impacts.is_empty() => Risk::Safe,
            _ => Risk::Disruptive,
        }
    }

    /// The hosts on which something restarts because of this step, and what.
    pub fn restarts(&self) -> Vec<(&str, String)> {
        let now = if let Action::Restart { host, service } = &self.action {
            Some((host.as_str(), service.to_string()))
        } else {
            None
        };
        let later = self.impacts.iter().flat_map(|impact| match impact {
            Impact::RestartsLater { host, service } => vec![(host.as_str(), service.clone())],
            Impact::RebootsInTurn { hosts, at_once } => {
                let what = format!("the machine (a drain and a reboot, {at_once} at a time)");
                hosts.iter().map(|host| (host.as_str(), what.clone())).collect()
            }
            Impact::WeakensPolicy(_)
            | Impact::BreaksPlaybooks(_)
            | Impact::Irreversible(_)
            | Impact::Attests(_) => Vec::new(),
        });
        now.into_iter().chain(later).collect()
    }

    /// How many of the hosts in [`Self::restarts`] can be down together, if not all.
    pub fn restarts_at_once(&self) -> Option<usize> {
        self.impacts.iter().find_map(|impact| match impact {
            Impact::RebootsInTurn { at_once, .. } => Some(*at_once),
            _ => None,
        })
    }

    pub fn attestations(&self) -> impl Iterator<Item = &str> {
        self.impacts.iter().filter_map(|impact| match impact {
            Impact::Attests(statement) => Some(statement.as_str()),
            _ => None,
        })
    }

    /// What it weakens or breaks, in words.
    pub fn weakenings(&self) -> impl Iterator<Item = &str> {
        self.impacts.iter().filter_map(|impact| match impact {
            Impact::WeakensPolicy(how) | Impact::BreaksPlaybooks(how) => Some(how.as_str()),
            _ => None,
        })
    }

    /// The hosts on which the step changes something.
    pub fn hosts(&self) -> Vec<&str> {
        match &self.action {
            Action::EditFile { file, .. } | Action::Rename { file, .. } => {
                file.host.as_deref().into_iter().collect()
            }
            Action::CopyFile { to, .. } => to.host.as_deref().into_iter().collect(),
            Action::IssueCertificate(certificate) => certificate
                .model
                .host
                .iter()
                .chain([&certificate.signer])
                .map(String::as_str)
                .collect(),
            Action::Renew(Renewal { file, .. })
            | Action::CopyKubeconfig(KubeconfigCopy { to: file, .. }) => {
                file.host.as_deref().into_iter().collect()
            }
            Action::Restart { host, .. }
            | Action::Reload { host, .. }
            | Action::Open(Opening { host, .. }) => vec![host],
            Action::SetMetadata { .. }
            | Action::CopyConfigMap(_)
            | Action::SetField { .. }
            | Action::Delete(_)
            | Action::Approve(_)
            | Action::Await { .. }
            | Action::Require { .. } => Vec::new(),
        }
    }

    /// Whether all that it changes is a file on ocp-fix's own machine.
    pub fn is_local(&self) -> bool {
        matches!(&self.action, Action::EditFile { file, .. } | Action::Rename { file, .. } if file.host.is_none())
    }

    /// How a step that changes something is taken back.
    pub fn reverse(&self) -> Option<String> {
        match &self.action {
            Action::EditFile { file, .. } => Some(format!("restore {} byte for byte", file.path)),
            Action::IssueCertificate(certificate) => {
                Some(format!("remove {}.{{crt,key,kubeconfig}}", certificate.user))
            }
            Action::Rename { file, to } => Some(format!("rename {to} back to {}", file.name())),
            Action::CopyFile { to, .. } => Some(format!("remove {}", to.path)),
            Action::SetMetadata { entry, .. } => Some(format!("restore {entry}")),
            Action::CopyConfigMap(copy) => Some(format!("delete {}", copy.to)),
            Action::Open(opening) => Some(format!("delete {opening}")),
            Action::SetField { field, .. } => Some(format!("restore {field}")),
            Action::Delete(deletion) => Some(format!("restore {} from its copy", deletion.object)),
            Action::CopyKubeconfig(copy) => Some(format!("restore {} byte for byte", copy.to.path)),
            Action::Approve(_)
            | Action::Renew(_)
            | Action::Restart { .. }
            | Action::Reload { .. }
            | Action::Await { .. }
            | Action::Require { .. } => None,
        }
    }

    /// Whether it makes a service take up the changes before it.
    pub fn loads_changes(&self) -> bool {
        matches!(self.action, Action::Restart { .. } | Action::Reload { .. })
    }

    pub fn file_edit(&self) -> Option<(&FileRef, &Edit)> {
        let Action::EditFile { file, edit } = &self.action else { return None };
        Some((file, edit))
    }

    pub fn starts_kubelet(&self) -> bool {
        matches!(&self.action, Action::Restart { service: Service::Unit(unit), .. } if NODE_UNITS.contains(&unit.as_str()))
    }

    pub fn is_repeated_on_the_way_back(&self) -> bool {
        self.loads_changes()
            || matches!(&self.action, Action::Await { condition } if condition.held_before())
    }

    /// What stays as it is when the step is undone.
    pub fn lasting_effect(&self) -> Option<&str> {
        match self.action {
            Action::IssueCertificate(_) => Some(
                "The CA's serial number does not go back, and OpenShift cannot revoke a certificate.",
            ),
            Action::Renew(_) => Some(
                "Renewed certificates stay: an expired one is never put back. The old files are kept \
                 under /var/lib/ocp-fix.",
            ),
            Action::Approve(_) => {
                Some("An approval cannot be taken back, and OpenShift cannot revoke a certificate.")
            }
            _ => self.impacts.iter().find_map(|impact| match impact {
                Impact::Irreversible(effect) => Some(effect.as_str()),
                _ => None,
            }),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::EditFile { file, edit } => write!(f, "{edit} in {}", file.path),
            Action::IssueCertificate(certificate) => write!(f, "{certificate}"),
            Action::Open(opening) => write!(f, "insert {opening}"),
            Action::Renew(renewal) => write!(f, "{renewal}"),
            Action::CopyKubeconfig(copy) => write!(f, "{copy}"),
            Action::Rename { file, to } => write!(f, "rename {file} to {to}"),
            Action::CopyFile { from, to } => write!(f, "copy {} to {}", from.path, to.path),
            Action::SetMetadata { entry, value } => write!(f, "set {entry} to {value:?}"),
            Action::CopyConfigMap(copy) => write!(f, "{copy}"),
            Action::SetField { field, value } => write!(f, "set {field} to {value}"),
            Action::Delete(deletion) => write!(f, "{deletion}"),
            Action::Approve(approval) => write!(f, "{approval}"),
            Action::Restart { service, .. } => write!(f, "restart {service}"),
            Action::Reload { unit, .. } => write!(f, "reload {unit}"),
            Action::Await { condition } => write!(f, "wait until {condition}"),
            Action::Require { safeguard } => write!(f, "confirm that {safeguard}"),
        }
    }
}

impl fmt::Display for MetadataEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {} of {}", self.kind.name(), self.key, self.object)
    }
}
