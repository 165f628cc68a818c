//! Reads the API objects of a format 1 snapshot into the store. Its other facts have not changed.
//!
//! Format 1 kept answers, such as the nodes of a pool, and not the objects that they came from.
//! This file makes up the least that gives the same answers.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString};
use serde::Deserialize;

use crate::{
    formats::pki::Fingerprint,
    model::{
        self, AdminGates, BOOTSTRAP_NAMESPACE, BootstrapToken, COPY_NAMESPACE, ClientCa,
        ClusterOperator, ClusterVersion, Daemon, Decision, DeprecatedApi, Endpoints, Fact,
        InstalledOperator, Kind, Labels, MachineConfig, MutatingWebhooks, Namespace, Node,
        NodeGroup, ObjectRef, Pod, PullSecret, SavedObject, Scope, Service, SigningRequest, Store,
        Unread, ValidatingWebhooks, Webhooks,
    },
};

/// Format 1 has no selectors for pools and budgets. These made-up labels stand in for them.
const POOL_LABEL: &str = "ocp-fix/format-1-pool";
const BUDGET_LABEL_PREFIX: &str = "ocp-fix/format-1-budget.";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Facts {
    cluster: Cluster,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cluster {
    /// `None` unless this is OpenShift 4.
    platform: Option<Platform>,
    /// Why a list from a must-gather may be incomplete, by its subject in `not_checked`.
    caveats: BTreeMap<String, String>,
    authorities: Fact<Vec<Fingerprint>>,
    certificate_secrets: Fact<Vec<CertificateSecret>>,
    bootstrap_tokens: Fact<Vec<String>>,
    nodes: Fact<BTreeMap<String, Node>>,
    daemons: BTreeMap<Daemon, Fact<DaemonSet>>,
    node_groups: Fact<BTreeMap<String, NodeGroup>>,
    signing_requests: Fact<SigningRequests>,
    budgets: Fact<Vec<Budget>>,
    unavailable_apis: Fact<Vec<WithBackend<model::UnavailableApi>>>,
    webhooks: Fact<Vec<WebhookSet>>,
    set_aside: Fact<Vec<SavedObject>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    version: Fact<ClusterVersion>,
    operators: Fact<Vec<ClusterOperator>>,
    pools: Fact<Vec<Pool>>,
    /// Whether each MachineConfig that a node or a pool names exists.
    rendered_configs: Fact<BTreeMap<String, bool>>,
    admin_gates: Fact<Vec<AdminGate>>,
    deprecated_apis: Fact<Vec<DeprecatedApi>>,
    installed_operators: Fact<Vec<InstalledOperator>>,
}

// In the types below, `kept` has the fields that are the same in format 2.

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pool {
    #[serde(flatten)]
    kept: model::Pool,
    nodes: Vec<String>,
    max_unavailable: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AdminGate {
    key: String,
    text: String,
    /// Absent if `admin-acks` is absent, and empty if that lacks the key.
    answer: Fact<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DaemonSet {
    #[serde(flatten)]
    kept: model::DaemonSet,
    missing_pull_secrets: Vec<String>,
    namespace_selector: Option<String>,
    /// By node.
    pods: BTreeMap<String, Pod>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CertificateSecret {
    #[serde(flatten)]
    kept: model::CertificateSecret,
    /// `None` unless its Service asks for it, and ocp-fix may restart the pods.
    users: Option<SecretUsers>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SecretUsers {
    labels: Labels,
    /// The name and the node of each pod that has a controller.
    pods: Vec<(String, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SigningRequests {
    all: Vec<SigningRequest>,
    /// It was read only if a request was pending.
    api_address: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Budget {
    #[serde(flatten)]
    kept: model::Budget,
    /// Those that a drain would evict. They were read only if it allowed no eviction.
    pods: Vec<BudgetPod>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BudgetPod {
    name: String,
    node: Option<String>,
    unready_since: Option<Timestamp>,
    is_stateful: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WebhookSet {
    #[serde(flatten)]
    kept: model::WebhookSet,
    strict_hooks: Vec<WithBackend<model::Webhook>>,
}

#[derive(Deserialize)]
struct WithBackend<T> {
    #[serde(flatten)]
    kept: T,
    #[serde(default)]
    backend: Backend,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Backend {
    #[default]
    Serving,
    Unready {
        since: Timestamp,
    },
    Gone,
    /// The must-gather lacked its namespace.
    Unseen,
}

impl Facts {
    pub fn migrate_into(self, cluster: &mut model::Cluster) {
        let old = self.cluster;
        cluster.is_openshift_4 = old.platform.is_some();
        cluster.is_from_format_1 = true;
        let mut new = Migration { store: &mut cluster.objects, caveats: old.caveats };
        new.add_nodes(old.nodes, old.node_groups);
        for (daemon, set) in old.daemons {
            new.add_daemon(daemon, set);
        }
        if let Some(platform) = old.platform {
            new.add_platform(platform);
        }
        if let Some(authorities) = new.cover::<ClientCa, _>(old.authorities) {
            new.insert(&ClientCa::object(), ClientCa { authorities });
        }
        new.add_list(old.bootstrap_tokens, |name| {
            (BootstrapToken::named_in(BOOTSTRAP_NAMESPACE, &name), BootstrapToken { name })
        });
        new.add_list(old.set_aside, |saved| {
            let name = saved.copy.rsplit('/').next().unwrap_or_default();
            (SavedObject::named_in(COPY_NAMESPACE, name), saved)
        });
        new.add_budgets(old.budgets);
        new.add_secrets(old.certificate_secrets);
        new.add_signing_requests(old.signing_requests);
        new.add_extensions(old.unavailable_apis, old.webhooks);
    }
}

struct Migration<'a> {
    store: &'a mut Store,
    caveats: BTreeMap<String, String>,
}

/// One method for each part of format 1.
impl Migration<'_> {
    fn add_nodes(
        &mut self,
        nodes: Fact<BTreeMap<String, Node>>,
        groups: Fact<BTreeMap<String, NodeGroup>>,
    ) {
        self.add_list(nodes, |(name, mut node)| {
            node.taints.iter_mut().for_each(|taint| drop_if_empty(&mut taint.value));
            (Node::named(&name), node)
        });
        self.add_list(groups, |(name, mut group)| {
            group.name = name;
            (NodeGroup::object(&group.name), group)
        });
    }

    fn add_daemon(&mut self, daemon: Daemon, set: Fact<DaemonSet>) {
        let (object, namespace) = (daemon.object(), daemon.namespace());
        self.cover_scope::<model::DaemonSet>(Scope::object(&object), set.status());
        let Fact::Known(DaemonSet { mut kept, missing_pull_secrets, namespace_selector, pods }) =
            set
        else {
            return;
        };
        kept.namespace = namespace.to_owned();
        for it in &mut kept.tolerations {
            for text in [&mut it.key, &mut it.operator, &mut it.value, &mut it.effect] {
                drop_if_empty(text);
            }
        }
        self.mark_read::<Namespace>(Scope::object(&daemon.namespace_object()));
        self.insert(&daemon.namespace_object(), Namespace { node_selector: namespace_selector });
        // Format 1 does not say whether the other pull secrets exist or could not be read.
        for name in missing_pull_secrets {
            self.mark_read::<PullSecret>(Scope::object(&PullSecret::named_in(namespace, &name)));
        }
        self.mark_read::<Pod>(kept.pod_scope());
        let stored = self.store.collection_mut::<Pod>();
        for (node, pod) in pods {
            let (name, labels) = (pod.name.clone(), kept.pod_labels.clone());
            let pod = Pod { labels, node: Some(node), owner: Some("DaemonSet".to_owned()), ..pod };
            stored.insert(Some(namespace), &name, pod);
        }
        self.insert(&object, kept);
    }

    fn add_platform(&mut self, old: Platform) {
        if let Some(version) = self.cover::<ClusterVersion, _>(old.version) {
            self.insert(&ClusterVersion::object(), version);
        }
        self.add_list(old.operators, |it| (ClusterOperator::named(&it.name), it));
        self.add_list(old.deprecated_apis, |it| (DeprecatedApi::named(&it.name), it));
        self.add_list(old.installed_operators, |it| (it.object.clone(), it));
        self.add_pools(old.pools);
        self.add_rendered_configs(old.rendered_configs);
        self.add_admin_gates(old.admin_gates);
    }

    /// The nodes have to be in the store already.
    fn add_pools(&mut self, pools: Fact<Vec<Pool>>) {
        for Pool { mut kept, nodes, max_unavailable } in self.cover_list::<model::Pool, _>(pools) {
            let label = Labels::from([(POOL_LABEL.to_owned(), kept.name.clone())]);
            for name in nodes {
                if let Some(node) = self.store.collection_mut::<Node>().get_mut(None, &name) {
                    node.labels.extend(label.clone());
                }
            }
            kept.node_selector = Some(selector_for(label));
            kept.max_unavailable = Some(IntOrString::Int(max_unavailable));
            self.insert(&kept.object(), kept);
        }
    }

    fn add_rendered_configs(&mut self, configs: Fact<BTreeMap<String, bool>>) {
        let Fact::Known(configs) = configs else {
            return self.cover_scope::<MachineConfig>(Scope::everything(), configs.status());
        };
        for (name, exists) in configs {
            let object = MachineConfig::named(&name);
            self.mark_read::<MachineConfig>(Scope::object(&object));
            if exists {
                self.insert(&object, MachineConfig {});
            }
        }
    }

    fn add_admin_gates(&mut self, gates: Fact<Vec<AdminGate>>) {
        let Some(gates) = self.cover::<AdminGates, _>(gates) else {
            return;
        };
        if gates.iter().any(|gate| gate.answer.known().is_some()) {
            let answers =
                gates.iter().filter_map(|it| Some((it.key.clone(), it.answer.known()?.clone())));
            let data = answers.filter(|(_, answer)| !answer.is_empty()).collect();
            self.insert(&AdminGates::acks(), AdminGates { data });
        }
        let data = gates.into_iter().map(|gate| (gate.key, gate.text)).collect();
        self.insert(&AdminGates::gates(), AdminGates { data });
    }

    fn add_budgets(&mut self, budgets: Fact<Vec<Budget>>) {
        for Budget { mut kept, pods } in self.cover_list::<model::Budget, _>(budgets) {
            let object = kept.object.clone();
            // The name is in the key, because several budgets may select one pod.
            let key = format!("{BUDGET_LABEL_PREFIX}{}", object.name);
            let label = Labels::from([(key, "true".to_owned())]);
            kept.selector = Some(selector_for(label.clone()));
            if let Some(scope) = kept.pod_scope().filter(|_| kept.allows_no_eviction()) {
                self.mark_read::<Pod>(scope);
            }
            for BudgetPod { name, node, unready_since, is_stateful } in pods {
                let pod = self.pod(&object, name, &label);
                (pod.node, pod.unready_since) = (node, unready_since);
                pod.owner = is_stateful.then(|| "StatefulSet".to_owned());
            }
            self.insert(&object, kept);
        }
    }

    fn add_secrets(&mut self, secrets: Fact<Vec<CertificateSecret>>) {
        for secret in self.cover_list::<model::CertificateSecret, _>(secrets) {
            if let Some(service) = secret.kept.restartable_service() {
                self.mark_read::<Service>(Scope::object(&service));
                if let Some(users) = secret.users {
                    self.add_secret_users(&secret.kept.object, &service, users);
                }
            }
            self.insert(&secret.kept.object.clone(), secret.kept);
        }
    }

    fn add_secret_users(&mut self, secret: &ObjectRef, service: &ObjectRef, users: SecretUsers) {
        for (name, node) in users.pods {
            let pod = self.pod(secret, name, &users.labels);
            pod.node = Some(node);
            // Format 1 says that it has a controller, and not of which kind.
            pod.owner.get_or_insert_with(|| "Unknown".to_owned());
        }
        let service = self.service(service);
        (service.selector, service.serving_secret) = (users.labels, Some(secret.name.clone()));
        if let Some(scope) = service.restartable_pods() {
            self.mark_read::<Pod>(scope);
        }
    }

    fn add_signing_requests(&mut self, requests: Fact<SigningRequests>) {
        let SigningRequests { all, api_address } =
            self.cover::<SigningRequest, _>(requests).unwrap_or_default();
        if all.iter().any(|request| request.decision == Decision::Pending) {
            self.mark_read::<Service>(Scope::object(&Service::of_the_api()));
        }
        if api_address.is_some() {
            self.service(&Service::of_the_api()).cluster_ip = api_address;
        }
        for request in all {
            self.insert(&request.object(), request);
        }
    }

    fn add_extensions(
        &mut self,
        apis: Fact<Vec<WithBackend<model::UnavailableApi>>>,
        webhooks: Fact<Vec<WebhookSet>>,
    ) {
        // For a Service that both name, the webhook's answer counts. It is what was read, while an
        // APIService's `Gone` may have come from its own condition.
        let mut backends = Vec::new();
        self.add_list(apis, |WithBackend { kept, backend }| {
            backends.push((kept.service.clone(), backend));
            (kept.object.clone(), kept)
        });
        self.cover::<MutatingWebhooks, _>(webhooks.status());
        for WebhookSet { mut kept, strict_hooks } in
            self.cover_list::<ValidatingWebhooks, _>(webhooks)
        {
            for hook in strict_hooks {
                backends.push((hook.kept.service.clone(), hook.backend));
                kept.strict_hooks.push(hook.kept);
            }
            let object = kept.object.clone();
            if object.kind.eq_ignore_ascii_case(MutatingWebhooks::RESOURCE.kind) {
                self.insert::<MutatingWebhooks>(&object, Webhooks(kept));
            } else {
                self.insert::<ValidatingWebhooks>(&object, Webhooks(kept));
            }
        }
        let mut last: HashMap<_, _> = backends.iter().cloned().collect();
        for (service, _) in backends {
            if let Some(backend) = last.remove(&service) {
                self.add_backend(&service, backend);
            }
        }
    }

    fn add_backend(&mut self, service: &ObjectRef, backend: Backend) {
        let scope = Scope::object(service);
        let endpoints = match backend {
            Backend::Serving => Endpoints { has_ready_address: true, changed_at: None },
            Backend::Unready { since } => {
                Endpoints { has_ready_address: false, changed_at: Some(since) }
            }
            Backend::Gone => return self.mark_read::<Service>(scope),
            Backend::Unseen => {
                let reason = "the must-gather lacks this Service, whose namespace may be gone";
                let unread = Unread { scope, reason: reason.to_owned(), failed: false };
                return self.store.collection_mut::<Service>().coverage.unread.push(unread);
            }
        };
        self.mark_read::<Service>(scope.clone());
        self.service(service);
        self.mark_read::<Endpoints>(scope);
        self.insert(service, endpoints);
    }
}

/// Writing to the store.
impl Migration<'_> {
    fn add_list<K: Kind, L: IntoIterator>(
        &mut self,
        list: Fact<L>,
        convert: impl FnMut(L::Item) -> (ObjectRef, K),
    ) {
        for (name, object) in self.cover_list::<K, _>(list).map(convert) {
            self.insert(&name, object);
        }
    }

    fn cover_list<K: Kind, L: IntoIterator>(
        &mut self,
        list: Fact<L>,
    ) -> impl Iterator<Item = L::Item> + use<K, L> {
        self.cover::<K, _>(list).into_iter().flatten()
    }

    /// Records how much of the kind the fact holds, and returns its value.
    fn cover<K: Kind, T>(&mut self, fact: Fact<T>) -> Option<T> {
        for scope in K::scopes() {
            self.cover_scope::<K>(scope, fact.status());
        }
        if let Fact::Known(value) = fact { Some(value) } else { None }
    }

    fn cover_scope<K: Kind>(&mut self, scope: Scope, status: Fact<()>) {
        let caveat = K::SUBJECT.and_then(|subject| self.caveats.get(subject));
        let (reason, failed) = match (status, caveat) {
            (Fact::NotCollected, _) => return,
            (Fact::Unknown(reason), _) => (reason, true),
            (Fact::Known(()) | Fact::Absent, Some(caveat)) => (caveat.clone(), false),
            (Fact::Known(()) | Fact::Absent, None) => return self.mark_read::<K>(scope),
        };
        self.store.collection_mut::<K>().coverage.unread.push(Unread { scope, reason, failed });
    }

    fn mark_read<K: Kind>(&mut self, scope: Scope) {
        let coverage = &mut self.store.collection_mut::<K>().coverage;
        if !coverage.has_read(&scope) {
            coverage.read.push(scope);
        }
    }

    fn insert<K: Kind>(&mut self, name: &ObjectRef, object: K) {
        self.store.collection_mut().insert(name.namespace.as_deref(), &name.name, object);
    }

    /// Several parts of format 1 may each know something about the same pod or Service.
    fn get_or_insert<K: Kind + Default>(&mut self, namespace: Option<&str>, name: &str) -> &mut K {
        let all = self.store.collection_mut::<K>();
        if all.get_mut(namespace, name).is_none() {
            all.insert(namespace, name, K::default());
        }
        all.get_mut(namespace, name).expect("it is there, or was just inserted")
    }

    /// The pod of this name in the namespace of `neighbour`, with these labels added.
    fn pod(&mut self, neighbour: &ObjectRef, name: String, labels: &Labels) -> &mut Pod {
        let pod = self.get_or_insert::<Pod>(neighbour.namespace.as_deref(), &name);
        pod.name = name;
        pod.labels.extend(labels.clone());
        pod
    }

    fn service(&mut self, name: &ObjectRef) -> &mut Service {
        let service = self.get_or_insert::<Service>(name.namespace.as_deref(), &name.name);
        service.namespace = name.namespace.clone().unwrap_or_default();
        service
    }
}

fn selector_for(labels: Labels) -> LabelSelector {
    LabelSelector { match_labels: Some(labels), match_expressions: None }
}

/// Format 1 wrote an empty string for a field that the API left out.
fn drop_if_empty(text: &mut Option<String>) {
    text.take_if(|text| text.is_empty());
}
