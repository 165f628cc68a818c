//! Reads from the API what the checks need.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{
    budgets::read_budgets,
    daemons::read_daemon,
    extensions::{read_unavailable_apis, read_webhooks},
    node_groups::{ConfigMap, NodeGroups},
    nodes::read_nodes,
    platform,
    reminders::read_set_aside,
    secrets::{read_bootstrap_tokens, read_secrets},
    signing::read_signing_requests,
};
use crate::{
    access::{Api, ApiError},
    formats::pki::Bundle,
    model::{Cluster, Fact, Facts, Need, ObjectRef, Release},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: String,
}

/// An error means that the API cannot be used at all. `hosts` are those that were read before.
pub fn read_cluster(
    api: &dyn Api,
    needs: &BTreeSet<Need>,
    hosts: &Facts,
) -> Result<Cluster, ApiError> {
    let kubernetes = read_kubernetes_version(api)?;
    let is_under_3 = kubernetes.known().is_some_and(|it| Release::under_kubernetes(it).is_some());
    let version = if is_under_3 { Fact::Absent } else { platform::read_version(api) };
    // One that is forbidden counts too: no release of OpenShift 3 has so new a Kubernetes.
    let is_4 = !version.is_absent();
    let is_relevant = |need: &Need| !is_4 || !matches!(need, Need::NodeGroups | Need::Daemon(_));
    let needs = &needs.iter().copied().filter(is_relevant).collect();
    // Groups before nodes, so that an annotation is never older than the content it is compared with.
    let groups = if_needed(needs, Need::NodeGroups, || NodeGroups::read(api).map(Some));
    let mut nodes = match read_nodes(api) {
        // The version may be open to anyone, so this is where bad credentials can show.
        Err(error @ ApiError::Unauthorized) => return Err(error),
        nodes => Fact::from(nodes.map(Some)),
    };
    if let (Fact::Known(nodes), Some(groups)) = (&mut nodes, groups.known()) {
        for node in nodes.values_mut() {
            let bootstrap = hosts.host(&node.name).and_then(|host| host.bootstrap.known());
            node.synced_to = groups
                .matching(node, bootstrap.and_then(|bootstrap| bootstrap.name_override.as_deref()));
        }
    }
    let daemons = needs
        .iter()
        .filter_map(|need| if let Need::Daemon(daemon) = need { Some(*daemon) } else { None });
    let authentication = ObjectRef::config_map("kube-system", "extension-apiserver-authentication");
    let client_ca = unless(is_4, || api.get::<ConfigMap>(&authentication.path()))
        .and_then(|mut map| map.data.remove("client-ca-file").into());
    Ok(Cluster {
        is_foreign: false,
        // OpenShift 4 looks after its certificates itself, so its secrets are left unread.
        certificate_secrets: if_needed(needs, Need::CertificateSecrets, || {
            is_under_3.then(|| read_secrets(api)).transpose()
        }),
        bootstrap_tokens: if_needed(needs, Need::BootstrapTokens, || {
            is_under_3.then(|| read_bootstrap_tokens(api)).transpose()
        }),
        openshift_release: unless(is_4, || api.get::<Version>("/version/openshift"))
            .try_map(|version| version.git_version.parse()),
        kubernetes_version: kubernetes,
        platform: is_4.then(|| platform::read_platform(api, needs, version, &nodes)),
        caveats: BTreeMap::new(),
        authorities: client_ca
            .try_map(|pem| Bundle::parse(pem.as_bytes()))
            .map(|bundle| bundle.fingerprints()),
        nodes,
        daemons: daemons.map(|daemon| (daemon, read_daemon(api, daemon).into())).collect(),
        node_groups: groups.map(|groups| groups.summaries),
        signing_requests: if_needed(needs, Need::SigningRequests, || read_signing_requests(api)),
        budgets: if_needed(needs, Need::Budgets, || read_budgets(api)),
        unavailable_apis: if_needed(needs, Need::AggregatedApis, || read_unavailable_apis(api)),
        webhooks: if_needed(needs, Need::Webhooks, || read_webhooks(api).map(Some)),
        set_aside: if_needed(needs, Need::SetAside, || read_set_aside(api).map(Some)),
    })
}

fn read_kubernetes_version(api: &dyn Api) -> Result<Fact<String>, ApiError> {
    match api.get::<Version>("/version") {
        Ok(Some(version)) => Ok(Fact::Known(version.git_version)),
        Ok(None) => Err(ApiError::Other("it has no /version; check the server's URL".to_owned())),
        Err(ApiError::NotGathered(_)) => Ok(Fact::NotCollected),
        Err(error) => Err(error),
    }
}

fn unless<T>(is_moot: bool, read: impl FnOnce() -> Result<Option<T>, ApiError>) -> Fact<T> {
    if is_moot { Fact::NotCollected } else { read().into() }
}

fn if_needed<T>(
    needs: &BTreeSet<Need>,
    need: Need,
    read: impl FnOnce() -> Result<Option<T>, ApiError>,
) -> Fact<T> {
    unless(!needs.contains(&need), read)
}
