//! The read-only role for a scan of OpenShift 4, from the declarations of the kinds.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::model::{Gathered, KINDS, Need, Scope};

const ROLE: &str = "ocp-fix-scan";
const RBAC: &str = "rbac.authorization.k8s.io";
const HEADER: &str = "\
# What `ocp-fix scan` and `collect` need on OpenShift 4. It changes nothing and reads no Secret.
# A rendered MachineConfig holds the pull secret, and pods may hold passwords, so protect the token.
";

/// By group, resource and verb, the only names that may be read. With none, any may.
type Rules = BTreeMap<(&'static str, &'static str, &'static str), BTreeSet<String>>;

/// `needs` add the kinds that rules read.
pub fn manifests(needs: &BTreeSet<Need>) -> Result<String> {
    let account = json!({ "kind": "ServiceAccount", "name": "ocp-fix", "namespace": "default" });
    let binding = |scope: &str, name: &str, namespace: Option<&str>, role: &str| {
        let role = json!({ "apiGroup": RBAC, "kind": format!("{scope}Role"), "name": role });
        rbac(
            &format!("{scope}RoleBinding"),
            name,
            namespace,
            json!({ "roleRef": role, "subjects": [account] }),
        )
    };
    let metadata = json!({ "name": account["name"], "namespace": account["namespace"] });
    let mut objects =
        vec![json!({ "apiVersion": "v1", "kind": account["kind"], "metadata": metadata })];
    for (namespace, rules) in rules_by_namespace(needs) {
        let (scope, namespace) =
            (if namespace.is_some() { "" } else { "Cluster" }, namespace.as_deref());
        let rules = rules.into_iter().map(|((group, resource, verb), names)| {
            let mut rule =
                json!({ "apiGroups": [group], "resources": [resource], "verbs": [verb] });
            if !names.is_empty() {
                rule["resourceNames"] = json!(names);
            }
            rule
        });
        objects.push(rbac(
            &format!("{scope}Role"),
            ROLE,
            namespace,
            json!({ "rules": rules.collect_vec() }),
        ));
        objects.push(binding(scope, ROLE, namespace, ROLE));
    }
    objects.push(binding("Cluster", "ocp-fix-alerts", None, "cluster-monitoring-view"));
    let documents: Vec<_> = objects.iter().map(serde_yaml::to_string).try_collect()?;
    Ok(format!("{HEADER}---\n{}", documents.join("---\n")))
}

fn rbac(kind: &str, name: &str, namespace: Option<&str>, rest: Value) -> Value {
    let mut object =
        json!({ "apiVersion": format!("{RBAC}/v1"), "kind": kind, "metadata": { "name": name } });
    json_patch::merge(&mut object, &json!({ "metadata": { "namespace": namespace } }));
    json_patch::merge(&mut object, &rest);
    object
}

fn rules_by_namespace(needs: &BTreeSet<Need>) -> BTreeMap<Option<String>, Rules> {
    let mut all: BTreeMap<_, Rules> = BTreeMap::new();
    let kinds = KINDS.iter().filter(|kind| kind.is_read_on(4) && kind.gathered != Gathered::Never);
    let needed = needs.iter().flat_map(|it| it.queries()).filter_map(|it| it.kind.declaration());
    let of_rules = needed.filter(|kind| kind.documents.is_some() && kind.is_read_on(4));
    for kind in kinds.clone().chain(of_rules) {
        let (resource, scopes) = (kind.id.resource, kind.scopes());
        let mut allow = |namespace, verb, name| {
            let rules = all.entry(namespace).or_default();
            rules.entry((resource.group, resource.plural, verb)).or_default().extend(name);
        };
        // Objects that others refer to are read by name. Pods are not, and another kind lists them.
        if scopes.is_empty() && kinds.clone().filter(|it| it.id.resource == resource).count() == 1 {
            allow(None, "get", None);
        }
        for Scope { namespace, name, .. } in scopes {
            allow(namespace, if name.is_some() { "get" } else { "list" }, name);
        }
    }
    let monitoring = all.entry(Some("openshift-monitoring".to_owned())).or_default();
    monitoring
        .insert(("route.openshift.io", "routes", "get"), ["thanos-querier".to_owned()].into());
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lab scans with this role, which shows that the verbs are enough.
    #[test]
    fn it_reads_each_declared_kind_but_secrets_and_writes_nothing() {
        let rules = rules_by_namespace(&BTreeSet::new())
            .into_values()
            .flat_map(Rules::into_keys)
            .collect_vec();
        assert!(rules.iter().all(|(_, _, verb)| ["get", "list"].contains(verb)));
        let declared = KINDS.iter().filter(|it| it.is_read_on(4)).map(|it| it.id.resource.plural);
        let expected: BTreeSet<_> =
            declared.filter(|it| *it != "secrets").chain(["routes"]).collect();
        assert_eq!(rules.iter().map(|(_, plural, _)| *plural).collect::<BTreeSet<_>>(), expected);
    }
}
