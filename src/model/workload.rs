//! A DaemonSet of OpenShift 3 together with its namespace and its pods.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    Cx, Daemon, DaemonSet, Kind, Labels, NAMESPACE_SELECTOR, Namespace, Node, Pod, PullSecret,
    Unknown, parse_labels,
};

/// Building one takes a pass over its pods, so get it once and not for each node.
pub struct Workload<'a> {
    pub set: &'a DaemonSet,
    /// The namespace's own node selector. Without one, the masters' default applies.
    pub namespace_selector: Option<&'a str>,
    /// By node. Where a node has several, the one that is furthest along.
    pub pods: BTreeMap<&'a str, &'a Pod>,
}

impl Workload<'_> {
    pub fn is_ready_on(&self, node: &Node) -> bool {
        self.pods.get(node.name.as_str()).is_some_and(|pod| pod.is_ready())
    }
}

/// The node selector that a namespace adds to all of its pods.
pub struct ProjectSelector {
    pub labels: Labels,
    /// It is the installer's default, since no master was read to tell.
    pub is_assumed: bool,
    pub description: String,
}

impl<'a> Cx<'a> {
    /// `None` only if the API is known to have no such DaemonSet.
    pub fn daemon(self, daemon: Daemon) -> Result<Option<Workload<'a>>, Unknown> {
        let Some(set) = self.find::<DaemonSet>(&daemon.object())? else {
            return Ok(None);
        };
        let namespace = self.get::<Namespace>(daemon.namespace())?;
        Ok(Some(Workload {
            set,
            namespace_selector: namespace.and_then(|it| it.node_selector.as_deref()),
            pods: Pod::by_node(self.selected(&set.pod_scope())?),
        }))
    }

    /// Those that are known not to exist. Reading Secrets may be forbidden, and that is no gap.
    pub fn missing_pull_secrets(self, set: &'a DaemonSet) -> Vec<&'a str> {
        let find =
            |name| self.optional().find::<PullSecret>(&PullSecret::named_in(&set.namespace, name));
        set.pull_secrets
            .iter()
            .map(String::as_str)
            .filter(|name| matches!(find(name), Ok(None)))
            .collect_vec()
    }

    pub fn project_selector(self, workload: &Workload) -> ProjectSelector {
        let default = self
            .masters()
            .find_map(|master| Some(master.master_config.known()?.default_node_selector.as_str()));
        let (text, origin) = match (workload.namespace_selector, default) {
            (Some(own), _) => (own, format!("{NAMESPACE_SELECTOR} is")),
            (None, Some(default)) => {
                (default, format!("no {NAMESPACE_SELECTOR}, and the masters' default is"))
            }
            (None, None) => (
                "node-role.kubernetes.io/compute=true",
                format!("no {NAMESPACE_SELECTOR}, and the installer's default is"),
            ),
        };
        ProjectSelector {
            labels: parse_labels(text),
            is_assumed: workload.namespace_selector.is_none() && default.is_none(),
            description: format!("{origin} {text}"),
        }
    }
}
