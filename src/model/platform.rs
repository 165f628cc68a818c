//! Which pods belong to OpenShift itself.

use itertools::Itertools;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::{ClusterOperator, Cx, Kind, ObjectRef, Pod, Scope};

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
/// The control plane. The ClusterOperators name the other namespaces.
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
        || namespace.starts_with("openshift-")
        || (namespace == "default" && DEPLOYMENTS_OF_3.iter().any(|it| name.starts_with(it)))
}

impl ClusterOperator {
    /// A catalog's pods are left to the check of catalogs.
    pub(super) fn pod_scopes(&self) -> impl Iterator<Item = Scope> {
        let has_none = ["openshift-config", "openshift-config-managed", "openshift-marketplace"];
        let own = self.namespaces.iter().filter(|it| it.starts_with("openshift-"));
        own.filter(move |it| !has_none.contains(&it.as_str())).map(|it| Scope::namespace(it))
    }
}

/// False for a pod that the cluster can do without for a while.
pub fn is_vital_namespace(namespace: &str) -> bool {
    !namespace.starts_with("openshift-")
        || [&NAMESPACES_OF_3[..], &NAMESPACES_OF_4].concat().contains(&namespace)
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
            let pods = self.seen_in::<Pod>(&scope).into_iter();
            let namespace = scope.namespace.unwrap_or_default();
            pods.filter(|pod| pod.unready_since.is_some() && !pod.is_being_deleted)
                .filter(|pod| pod.is_meant_to_run())
                .map(move |pod| (Pod::named_in(&namespace, &pod.name), pod))
        };
        let of_operators = self.seen::<ClusterOperator>().flat_map(ClusterOperator::pod_scopes);
        let scopes = platform_scopes(self.major()).into_iter().chain(of_operators);
        scopes.unique_by(|it| it.namespace.clone()).flat_map(in_scope).collect()
    }
}
