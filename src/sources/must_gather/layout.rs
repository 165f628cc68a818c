//! Where `oc adm inspect` writes objects, and which of its files a declared kind can be in.

use crate::{
    model::{Declaration, Gathered, Scope},
    sources::bundle::{Role, Slot, kinds},
};

/// `parts` is a path within the folder that `oc` names after an image.
pub fn role_of(parts: &[&str]) -> Option<Role> {
    match parts {
        ["timestamp"] => Some(Role::Timestamp),
        ["monitoring", "alerts.json"] | ["monitoring", "prometheus", "rules.json"] => {
            Some(Role::Alerts)
        }
        ["etcd_info", file] if super::etcd::FILES.contains(file) => Some(Role::Etcd),
        _ => slot(parts).map(Role::Objects),
    }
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
    let scopes = kind.scopes();
    scopes.is_empty() || scopes.iter().any(|scope| scope.overlaps(file))
}

fn is_listed_everywhere(kind: &Declaration) -> bool {
    // The pods' requests are read everywhere, and a must-gather never has all pods.
    kind.gathered != Gathered::Partly && kind.scopes().iter().any(|scope| scope.namespace.is_none())
}
