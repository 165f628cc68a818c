//! Fills the store from the API of a live cluster.

mod alerts;
mod pod_logs;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Deserialize;

use super::{Site, objects, progress::Progress};
use crate::{
    access::{Api, ApiError},
    model::{
        Alerts, ClientCa, Cluster, ClusterOperator, ClusterVersion, Declaration, Fact, Facts,
        Intake, Kind, KindId, Need, Node, NodeGroup, ObjectRef, Query, Release, Scope, SourceState,
        Unread,
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: String,
}

/// The kinds that this cluster is known to serve. A 404 for a list of one of them is a failed read,
/// and not an empty list: a proxy or an API server that is starting answers that way.
pub struct ServedKinds(Mutex<BTreeSet<KindId>>);

impl Default for ServedKinds {
    fn default() -> Self {
        Self(Mutex::new([Node::ID, ClusterOperator::ID].into()))
    }
}

impl ServedKinds {
    fn note_list(&self, kind: KindId, is_served: bool) -> Result<(), ApiError> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if is_served {
            known.insert(kind);
        } else if known.contains(&kind) {
            let plural = kind.resource.plural;
            return Err(ApiError::Other(format!("404 for {plural}, which this cluster has")));
        } else if kind.declaration().is_some_and(Declaration::must_be_served) {
            let version = kind.resource.api_versions().join(" or ");
            return Err(ApiError::Other(format!(
                "it has no {} in {version}; compare the rule with `oc api-resources`, or give it `optional: true`",
                kind.resource.plural
            )));
        }
        Ok(())
    }
}

/// An error means that the API cannot be used at all. Any other failure is a gap in the store.
pub fn read_cluster(
    api: &dyn Api,
    served: &ServedKinds,
    needs: &BTreeSet<Need>,
) -> Result<Cluster, ApiError> {
    Progress::during(0, |progress| Reading { api, served, progress, outage: None }.cluster(needs))
}

struct Reading<'a> {
    api: &'a dyn Api,
    served: &'a ServedKinds,
    progress: &'a Progress,
    /// Why the API has stopped answering. Nothing more is asked then.
    outage: Option<String>,
}

impl Reading<'_> {
    fn cluster(mut self, needs: &BTreeSet<Need>) -> Result<Cluster, ApiError> {
        let no_version =
            || ApiError::Other("it has no /version; check the server's URL".to_owned());
        let kubernetes = self.version("/version")?.ok_or_else(no_version)?.git_version;
        let mut cluster = Cluster {
            is_openshift_4: Release::under_kubernetes(&kubernetes).is_none(),
            kubernetes_version: Fact::Known(kubernetes),
            ..Cluster::default()
        };
        self.fill(&mut cluster, ClusterVersion::NEED.queries())?;
        // A ClusterVersion that cannot be read counts too: OpenShift 3 never has so new a Kubernetes.
        cluster.is_openshift_4 &=
            !cluster.objects.is_known_absent::<ClusterVersion>(&ClusterVersion::object());
        self.fill(&mut cluster, ClientCa::NEED.queries())?;
        if let Some(reason) = self.outage {
            return Err(ApiError::Unreachable(reason));
        }
        if !cluster.is_openshift_4 {
            let version = Fact::from(self.version("/version/openshift"));
            cluster.openshift_release = version.try_map(|version| version.git_version.parse());
        }
        let queries = objects::queries_for(needs, cluster.major());
        self.fill(&mut cluster, queries)?;
        cluster.alerts = self.outage.map(Alerts::failed).unwrap_or_default();
        Ok(cluster)
    }

    fn version(&self, path: &str) -> Result<Option<Version>, ApiError> {
        self.progress.awaiting("the API", || self.api.get(path))
    }

    fn fill(&mut self, cluster: &mut Cluster, queries: Vec<Query>) -> Result<(), ApiError> {
        let witness =
            if cluster.is_openshift_4 { ClusterVersion::object() } else { ClientCa::object() };
        objects::fill(cluster, queries, |kind, scopes, intake| {
            for scope in scopes {
                let reason = match self.read(kind.id, scope, &witness, intake) {
                    Ok(()) => continue,
                    // `/version` may be open to anyone, so bad credentials show only here.
                    Err(error @ ApiError::Unauthorized) => return Err(error),
                    Err(error) => error.to_string(),
                };
                intake.mark_unread(Unread { scope: scope.clone(), reason, failed: true });
            }
            Ok(())
        })
    }

    /// One large list may be too slow for a server that works. The `witness` tells that from an outage.
    fn read(
        &mut self,
        kind: KindId,
        scope: &Scope,
        witness: &ObjectRef,
        intake: &mut Intake,
    ) -> Result<(), ApiError> {
        if let Some(reason) = &self.outage {
            return Err(ApiError::Unreachable(reason.clone()));
        }
        let Self { api, served, progress, .. } = *self;
        progress.awaiting(&format!("the API's {}", kind.resource.plural), || {
            let result = read_scope(api, served, kind, scope, intake);
            if let Err(ApiError::Unreachable(reason)) = &result
                && (*scope == Scope::object(witness)
                    || matches!(api.get_text(&witness.path()), Err(ApiError::Unreachable(_))))
            {
                self.outage = Some(reason.clone());
            }
            result
        })
    }
}

/// Uses the newest version that the server has. If it has none, there are no such objects.
fn read_scope(
    api: &dyn Api,
    served: &ServedKinds,
    kind: KindId,
    scope: &Scope,
    intake: &mut Intake,
) -> Result<(), ApiError> {
    let resource = kind.resource;
    let invalid = || ApiError::Other("an object with an invalid label selector".to_owned());
    let labels = scope.selector().ok_or_else(invalid)?.to_string();
    let filters = [
        ("labelSelector", &*labels),
        ("fieldSelector", scope.fields.as_deref().unwrap_or_default()),
    ];
    let filters = filters.into_iter().filter(|(_, value)| !value.is_empty()).collect_vec();
    let (name, mut is_served) = (scope.name.as_deref(), false);
    for version in resource.api_versions() {
        let object = resource
            .object(scope.namespace.as_deref(), name.unwrap_or_default())
            .in_version(&version);
        let add = |json: &str| intake.add(scope, &version, json, &"the API");
        is_served = match name {
            Some(_) => api.get_text(&object.path())?.as_deref().map(add).is_some(),
            None => api.list(&object.collection_path(), &filters, add)?,
        };
        if is_served {
            break;
        }
    }
    if name.is_none() {
        served.note_list(kind, is_served)?;
    }
    intake.mark_read(scope.clone());
    Ok(())
}

/// Fills in [`Node::synced_to`]. It needs the text of the node groups, which no snapshot keeps.
pub fn match_node_groups(facts: &mut Facts) {
    let cx = facts.cx();
    let groups = cx.seen::<NodeGroup>().collect_vec();
    let synced_to = |node: &Node| {
        let bootstrap = cx.host(&node.name).and_then(|host| host.bootstrap.known());
        let name_override = bootstrap.and_then(|it| it.name_override.as_deref());
        let synced = groups.iter().filter(|group| group.is_synced_on(node, name_override));
        synced.map(|group| group.name.clone()).collect_vec()
    };
    let matches = cx.seen::<Node>().map(synced_to).collect_vec();
    for (node, groups) in facts.cluster.objects.collection_mut::<Node>().iter_mut().zip(matches) {
        node.synced_to = groups;
    }
}

impl Site {
    /// Reads these queries and nothing else, for a step that waits or verifies. Any failure is an error.
    pub fn look_up(&self, queries: impl IntoIterator<Item = Query>) -> Result<Facts> {
        let (api, mut facts) = (self.api()?, Facts::default());
        facts.sources.api = SourceState::Read(String::new());
        for Query { kind, scope } in queries {
            let declared = kind.declaration().with_context(|| format!("{kind} is not declared"))?;
            facts.cluster.is_openshift_4 |= !declared.is_read_on(3);
            let mut intake = facts.cluster.objects.intake(declared);
            read_scope(&*api, &self.served, kind, &scope, &mut intake)?;
        }
        Ok(facts)
    }
}
