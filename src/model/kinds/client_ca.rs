//! The CAs whose client certificates the API accepts. They identify a cluster of OpenShift 3.

use k8s_openapi::api::core::v1::ConfigMap;
use serde::{Deserialize, Serialize};

use crate::{
    formats::pki::{Bundle, Fingerprint},
    model::{Kind, ObjectRef, Resource, Scope},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClientCa {
    pub authorities: Vec<Fingerprint>,
}

impl ClientCa {
    pub fn object() -> ObjectRef {
        Self::named_in("kube-system", "extension-apiserver-authentication")
    }
}

impl Kind for ClientCa {
    const RESOURCE: Resource = Resource::built_in::<ConfigMap>();
    const VIEW: Option<&str> = Some("client-ca");
    const MAJOR: Option<u16> = Some(3);

    type Raw = ConfigMap;

    fn trim(_: ObjectRef, map: ConfigMap) -> Option<Self> {
        let bundle = Bundle::parse(map.data?.get("client-ca-file")?.as_bytes()).ok()?;
        Some(Self { authorities: bundle.fingerprints() })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::object(&Self::object())]
    }
}
