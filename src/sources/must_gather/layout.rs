//! Where `oc adm inspect` puts things, and which of them any check reads.

use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::model::COPY_NAMESPACE;

/// A resource that some collector asks for. No other file is ever opened.
pub struct Kind {
    pub group: &'static str,
    pub resource: &'static str,
    pub is_namespaced: bool,
    /// The only namespaces in which it matters, if there are such.
    pub only_in: &'static [&'static str],
    /// There are many, and a file without this text is not worth parsing.
    pub telltale: Option<&'static str>,
    pub coverage: Coverage,
}

/// How much of a resource `oc adm must-gather` writes. The text is a subject in `not_checked`.
#[derive(Clone, Copy)]
pub enum Coverage {
    /// All of it, and every cluster has some.
    Whole,
    /// All of it, which leaves no trace where there is none.
    Optional(&'static str),
    /// Only what is in the namespaces that it looks into.
    Partial(&'static str),
}

impl Kind {
    const fn of_cluster(group: &'static str, resource: &'static str) -> Self {
        Self {
            group,
            resource,
            is_namespaced: false,
            only_in: &[],
            telltale: None,
            coverage: Coverage::Whole,
        }
    }

    const fn namespaced(group: &'static str, resource: &'static str) -> Self {
        Self { is_namespaced: true, ..Self::of_cluster(group, resource) }
    }

    const fn only_in(self, only_in: &'static [&'static str]) -> Self {
        Self { only_in, ..self }
    }

    const fn telltale(self, text: &'static str) -> Self {
        Self { telltale: Some(text), ..self }
    }

    const fn optional(self, subject: &'static str) -> Self {
        Self { coverage: Coverage::Optional(subject), ..self }
    }

    const fn partial(self, subject: &'static str) -> Self {
        Self { coverage: Coverage::Partial(subject), ..self }
    }

    pub fn has_nothing_in(&self, text: &str) -> bool {
        let is_in = |telltale: &str| memmem::find(text.as_bytes(), telltale.as_bytes()).is_some();
        self.telltale.is_some_and(|telltale| !is_in(telltale))
    }

    pub fn find(group: &str, resource: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.group == group && kind.resource == resource)
    }
}

const ADMISSION: &str = "admissionregistration.k8s.io";

static KINDS: &[Kind] = &[
    Kind::of_cluster("core", "nodes"),
    // Only the copies that fixes keep are asked for as a list.
    Kind::namespaced("core", "configmaps")
        .only_in(&[COPY_NAMESPACE, "openshift-config", "openshift-config-managed"])
        .optional("saved copies"),
    Kind::namespaced("core", "endpoints"),
    Kind::namespaced("core", "pods"),
    Kind::namespaced("core", "services"),
    Kind::of_cluster(ADMISSION, "mutatingwebhookconfigurations").optional("webhooks"),
    Kind::of_cluster(ADMISSION, "validatingwebhookconfigurations").optional("webhooks"),
    Kind::of_cluster("apiregistration.k8s.io", "apiservices"),
    Kind::of_cluster("apiserver.openshift.io", "apirequestcounts").telltale("removedInRelease"),
    Kind::of_cluster("certificates.k8s.io", "certificatesigningrequests")
        .optional("signing requests"),
    Kind::of_cluster("config.openshift.io", "clusteroperators"),
    Kind::of_cluster("config.openshift.io", "clusterversions"),
    Kind::of_cluster("machineconfiguration.openshift.io", "machineconfigpools"),
    Kind::of_cluster("machineconfiguration.openshift.io", "machineconfigs"),
    Kind::namespaced("operators.coreos.com", "clusterserviceversions")
        .telltale("olm.maxOpenShiftVersion")
        .optional("installed operators"),
    Kind::namespaced("policy", "poddisruptionbudgets").partial("disruption budgets"),
];

/// What a file holds: one object or, with no name, a list.
pub struct Slot {
    pub kind: &'static Kind,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

pub enum Role {
    Objects(Slot),
    Timestamp,
}

/// The folder that a file belongs to, which `oc` names after an image, and what the file is to it.
pub fn recognise(path: &Path) -> Option<(PathBuf, Role)> {
    let parts: Vec<&str> = path.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    let root = |length: usize| parts[..length].iter().filter(|part| **part != ".").collect();
    match parts.last()? {
        &"timestamp" => return Some((root(parts.len() - 1), Role::Timestamp)),
        // Archives made on macOS have one of these beside each file.
        name if name.starts_with("._") => return None,
        _ => {}
    }
    (0..parts.len()).find_map(|start| Some((root(start), Role::Objects(slot(&parts[start..])?))))
}

fn slot(parts: &[&str]) -> Option<Slot> {
    let (namespace, group, rest) = match parts {
        ["cluster-scoped-resources", group, rest @ ..] => (None, group, rest),
        ["namespaces", namespace, group, rest @ ..] => (Some(*namespace), group, rest),
        _ => return None,
    };
    let (resource, name) = match rest {
        [list] => (list.strip_suffix(".yaml")?, None),
        [resource, object] => (*resource, Some(object.strip_suffix(".yaml")?)),
        _ => return None,
    };
    let kind = Kind::find(group, resource)?;
    let matters = kind.is_namespaced == namespace.is_some()
        && namespace.is_none_or(|it| kind.only_in.is_empty() || kind.only_in.contains(&it));
    matters.then(|| Slot {
        kind,
        namespace: namespace.map(str::to_owned),
        name: name.map(str::to_owned),
    })
}
