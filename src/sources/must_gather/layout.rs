//! Where `oc adm inspect` writes objects, and which of its files a declared kind can be in.

use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::model::{Declaration, KINDS, Resource, Scope};

/// What a file holds: one object, or the list of a resource in one namespace or in the cluster.
pub struct Slot {
    pub resource: &'static Resource,
    pub scope: Scope,
    /// A whole must-gather that has this single object also has the others of its list.
    pub implies_the_rest: bool,
}

pub enum Role {
    Objects(Slot),
    Timestamp,
}

impl Slot {
    pub fn is_of(&self, resource: &Resource) -> bool {
        (self.resource.group, self.resource.plural) == (resource.group, resource.plural)
    }

    /// Whether no kind would keep an object of a file with this text, so that it need not be parsed.
    pub fn has_nothing_in(&self, text: &str) -> bool {
        let lacks = |keyword: &str| memmem::find(text.as_bytes(), keyword.as_bytes()).is_none();
        kinds()
            .filter(|kind| self.is_of(kind.id.resource))
            .all(|kind| kind.keyword.is_some_and(lacks))
    }
}

/// No file of any other kind is opened. Secrets are among those, as only OpenShift 3 has them read.
fn kinds() -> impl Iterator<Item = &'static Declaration> {
    KINDS.iter().filter(|kind| kind.is_read_on(4))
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
    (0..parts.len()).find_map(|start| {
        let slot = slot(&parts[start..])?;
        Some((root(start), Role::Objects(slot)))
    })
}

fn slot(parts: &[&str]) -> Option<Slot> {
    let (namespace, rest) = match parts {
        ["cluster-scoped-resources", rest @ ..] => (None, rest),
        ["namespaces", namespace, rest @ ..] => (Some(*namespace), rest),
        _ => return None,
    };
    let (group, plural, name) = match *rest {
        ["pods", pod, file] if file.strip_suffix(".yaml") == Some(pod) => {
            ("core", "pods", Some(pod))
        }
        [group, list] => (group, list.strip_suffix(".yaml")?, None),
        [group, plural, object] => (group, plural, Some(object.strip_suffix(".yaml")?)),
        _ => return None,
    };
    let group = if group == "core" { "" } else { group };
    let scope = Scope {
        namespace: namespace.map(str::to_owned),
        name: name.map(str::to_owned),
        ..Scope::default()
    };
    let kind = kinds().find(|kind| {
        let resource = kind.id.resource;
        (resource.group, resource.plural, resource.is_namespaced)
            == (group, plural, namespace.is_some())
            && may_ask_for(kind, &scope)
    })?;
    // In a namespace, `oc` also writes single objects that an operator names as related.
    let implies_the_rest = namespace.is_none() || rest[0] == "pods" || is_listed_everywhere(kind);
    Some(Slot { resource: kind.id.resource, scope, implies_the_rest })
}

/// A kind without scopes is read wherever another object refers to it.
fn may_ask_for(kind: &Declaration, file: &Scope) -> bool {
    let scopes = (kind.scopes)();
    scopes.is_empty() || scopes.iter().any(|scope| scope.overlaps(file))
}

fn is_listed_everywhere(kind: &Declaration) -> bool {
    (kind.scopes)().iter().any(|scope| scope.namespace.is_none())
}
