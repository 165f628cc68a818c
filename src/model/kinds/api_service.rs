//! Aggregated APIs that are not available.

use jiff::Timestamp;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::{
    APIService, APIServiceSpec, APIServiceStatus,
};
use serde::{Deserialize, Serialize};

use crate::model::{
    Gathered, Kind, ObjectRef, Query, RawObject, Resource, Service, created_at, timestamp,
};

/// An APIService with a Service, whose `Available` condition is false.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnavailableApi {
    pub object: ObjectRef,
    pub since: Timestamp,
    pub reason: String,
    pub service: ObjectRef,
}

impl Kind for UnavailableApi {
    const RESOURCE: Resource = Resource::built_in::<APIService>().or_beta();
    const SUBJECT: Option<&str> = Some("API services");
    const GATHERED: Gathered = Gathered::Partly;

    type Raw = RawObject<APIServiceSpec, APIServiceStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let service = raw.spec?.service?;
        let mut conditions = raw.status?.conditions?.into_iter();
        let failure = conditions.find(|it| it.type_ == "Available" && it.status == "False")?;
        Some(Self {
            object,
            since: timestamp(&failure.last_transition_time).unwrap_or(created_at(&raw.metadata)),
            reason: failure.reason.unwrap_or_default(),
            service: Service::named_in(&service.namespace?, &service.name?),
        })
    }

    fn references(&self) -> Vec<Query> {
        Service::backend_queries(&self.service).into()
    }
}
