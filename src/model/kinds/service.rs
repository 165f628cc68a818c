//! The Services that another object names.

use jiff::Timestamp;
use k8s_openapi::api::core::v1 as core;
use serde::{Deserialize, Serialize};

use crate::model::{
    Cx, Endpoints, Gathered, Kind, Labels, ObjectRef, Pod, Query, Resource, Scope, Unknown,
    annotation, created_at,
};

const SECRET_ANNOTATION: &str = "service.alpha.openshift.io/serving-cert-secret-name";
/// Their pods hold no data.
const RESTARTABLE: [&str; 6] = [
    "default",
    "kube-service-catalog",
    "openshift-ansible-service-broker",
    "openshift-console",
    "openshift-template-service-broker",
    "openshift-web-console",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    pub namespace: String,
    pub created_at: Timestamp,
    pub cluster_ip: Option<String>,
    /// It is an alias for a name outside the cluster.
    pub is_external: bool,
    pub selector: Labels,
    /// The Secret that it asks the service signer of OpenShift 3 for.
    pub serving_secret: Option<String>,
}

impl Service {
    /// The Service in front of the API itself.
    pub fn of_the_api() -> ObjectRef {
        Self::named_in("default", "kubernetes")
    }

    /// Whether ocp-fix may restart the pods of this namespace.
    pub fn is_restartable(namespace: &str) -> bool {
        RESTARTABLE.contains(&namespace)
    }

    /// The pods that load its serving certificate, if ocp-fix may restart them.
    pub fn restartable_pods(&self) -> Option<Scope> {
        let applies = self.serving_secret.is_some() && Self::is_restartable(&self.namespace);
        (applies && !self.selector.is_empty())
            .then(|| Scope::namespace(&self.namespace).with_labels(&self.selector))
    }

    /// What [`Cx::backend`] reads.
    pub fn backend_queries(service: &ObjectRef) -> [Query; 2] {
        [Self::query(Scope::object(service)), Endpoints::query(Scope::object(service))]
    }
}

/// What is behind the name of a Service.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    /// It has a ready endpoint, or is an alias for something outside the cluster.
    Serving,
    Unready {
        since: Timestamp,
    },
    Gone,
}

impl Backend {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Serving => "has ready endpoints",
            Self::Unready { .. } => "has no ready endpoint",
            Self::Gone => "does not exist",
        }
    }
}

impl Cx<'_> {
    pub fn backend(self, name: &ObjectRef) -> Result<Backend, Unknown> {
        let Some(service) = self.find::<Service>(name)? else {
            return Ok(Backend::Gone);
        };
        if service.is_external {
            return Ok(Backend::Serving);
        }
        Ok(match self.find::<Endpoints>(name)? {
            Some(Endpoints { has_ready_address: true, .. }) => Backend::Serving,
            other => Backend::Unready {
                since: other.and_then(|it| it.changed_at).unwrap_or(service.created_at),
            },
        })
    }
}

impl Kind for Service {
    const RESOURCE: Resource = Resource::built_in::<core::Service>();
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = core::Service;

    fn trim(object: ObjectRef, core::Service { metadata, spec, .. }: Self::Raw) -> Option<Self> {
        let spec = spec.unwrap_or_default();
        Some(Self {
            namespace: object.namespace.unwrap_or_default(),
            created_at: created_at(&metadata),
            cluster_ip: spec.cluster_ip,
            is_external: spec.external_name.is_some(),
            selector: spec.selector.unwrap_or_default(),
            serving_secret: annotation(&metadata, SECRET_ANNOTATION).map(str::to_owned),
        })
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }

    fn references(&self) -> Vec<Query> {
        Vec::from_iter(self.restartable_pods().map(Pod::query))
    }
}
