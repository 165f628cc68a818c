//! Which pods belong to OpenShift itself.

use itertools::Itertools;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::{Cx, Kind, ObjectRef, Pod, Scope};

/// Logging and metrics are left out, since an upgrade does not wait for them. The service catalog
/// has a check of its own.
const NAMESPACES_OF_3: [&str; 6] = [
    "kube-proxy-and-dns",
    "kube-system",
    "openshift-console",
    "openshift-node",
    "openshift-sdn",
    "openshift-web-console",
];
/// These run in `default`, beside whatever users have put there.
const DEPLOYMENTS_OF_3: [&str; 2] = ["docker-registry", "router"];
/// The ClusterOperators report on the rest.
const NAMESPACES_OF_4: [&str; 5] = [
    "openshift-cluster-version",
    "openshift-etcd",
    "openshift-kube-apiserver",
    "openshift-kube-controller-manager",
    "openshift-kube-scheduler",
];
const LASTING_OWNERS: [&str; 5] =
    ["DaemonSet", "Node", "ReplicaSet", "ReplicationController", "StatefulSet"];

pub fn platform_scopes(major: u16) -> Vec<Scope> {
    if major > 3 {
        return NAMESPACES_OF_4.map(Scope::namespace).into();
    }
    let deployments = LabelSelectorRequirement {
        key: "deploymentconfig".to_owned(),
        operator: "In".to_owned(),
        values: Some(DEPLOYMENTS_OF_3.map(str::to_owned).into()),
    };
    let selector = LabelSelector { match_expressions: Some(vec![deployments]), match_labels: None };
    let hosted = Scope::namespace("default").with_selector(selector);
    NAMESPACES_OF_3.map(Scope::namespace).into_iter().chain([hosted]).collect()
}

/// Whether a pod's own messages may be kept. Those of a user's pods are not.
pub(super) fn is_of_platform(namespace: &str, name: &str) -> bool {
    NAMESPACES_OF_3.contains(&namespace)
        || NAMESPACES_OF_4.contains(&namespace)
        || (namespace == "default" && DEPLOYMENTS_OF_3.iter().any(|it| name.starts_with(it)))
}

impl Pod {
    /// False for a pod that does one task and ends, and for a guard, which only mirrors another pod.
    fn is_meant_to_run(&self) -> bool {
        // Before Kubernetes 1.17, a static pod has no owner.
        let is_static = self.node.as_ref().is_some_and(|node| self.name.ends_with(node));
        match &self.owner {
            Some(owner) => LASTING_OWNERS.contains(&owner.as_str()),
            None => is_static && !self.name.contains("-guard-"),
        }
    }
}

impl<'a> Cx<'a> {
    /// The platform's pods that were read, should be ready, and are not.
    pub fn unready_platform_pods(self) -> Vec<(ObjectRef, &'a Pod)> {
        let in_scope = |scope: Scope| {
            let pods = self.selected::<Pod>(&scope).unwrap_or_default().into_iter();
            let namespace = scope.namespace.unwrap_or_default();
            pods.filter(|pod| pod.unready_since.is_some() && !pod.is_being_deleted)
                .filter(|pod| pod.is_meant_to_run())
                .map(move |pod| (Pod::named_in(&namespace, &pod.name), pod))
        };
        platform_scopes(self.major()).into_iter().flat_map(in_scope).collect_vec()
    }
}
