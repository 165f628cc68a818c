//! Certificate signing requests.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use super::object::{Condition, Metadata};
use crate::{
    access::{Api, ApiError},
    formats::pki::Claim,
    model::{Decision, ObjectRef, SigningRequest, SigningRequests},
};

const VERSIONS: [&str; 2] = ["certificates.k8s.io/v1", "certificates.k8s.io/v1beta1"];

/// Those that concern nodes.
pub fn read_signing_requests(api: &dyn Api) -> Result<Option<SigningRequests>, ApiError> {
    let Some((version, objects)) =
        api.list_newest::<RequestObject>(&VERSIONS, "certificatesigningrequests")?
    else {
        return Ok(None);
    };
    let requests = objects.into_iter().map(|object| object.into_request(version));
    let mut all: Vec<_> = requests.filter(SigningRequest::concerns_nodes).collect();
    all.sort_by_key(|request| request.created_at);
    let service = ObjectRef::new("v1", "service", Some("default"), "kubernetes");
    let is_any_pending = all.iter().any(|request| request.decision == Decision::Pending);
    let service = if is_any_pending { api.get::<Value>(&service.path())? } else { None };
    let api_address = service.and_then(|it| Some(it["spec"]["clusterIP"].as_str()?.to_owned()));
    Ok(Some(SigningRequests { all, api_address }))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RequestObject {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    request: String,
    signer_name: Option<String>,
    usages: Vec<String>,
    username: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<Condition>,
    certificate: Option<String>,
}

impl RequestObject {
    pub fn into_request(self, api_version: &str) -> SigningRequest {
        let Self { metadata, spec, status } = self;
        let pem = BASE64_STANDARD.decode(spec.request).unwrap_or_default();
        let is_approval = |condition: &Condition| condition.r#type == "Approved";
        SigningRequest {
            api_version: api_version.to_owned(),
            created_at: metadata.created_at(),
            name: metadata.name,
            requestor: spec.username,
            signer: spec.signer_name,
            usages: spec.usages,
            claim: Claim::parse(&pem).map_err(|fault| fault.to_string()),
            decision: match (&status.conditions[..], status.certificate) {
                ([], _) => Decision::Pending,
                (all, _) if !all.iter().all(is_approval) => Decision::Denied,
                (_, Some(_)) => Decision::Issued,
                (_, None) => Decision::Approved,
            },
        }
    }
}
