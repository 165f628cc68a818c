//! The ClusterServiceVersions that state the last release on which their operator runs.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;

use crate::model::{Gathered, Kind, ObjectRef, RawObject, Resource, Scope, annotation};

const PROPERTY: &str = "olm.maxOpenShiftVersion";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InstalledOperator {
    pub object: ObjectRef,
    /// Its `olm.maxOpenShiftVersion`, as written.
    pub last_release: String,
}

#[derive(Deserialize)]
pub struct InstallStatus {
    reason: Option<String>,
}

impl Kind for InstalledOperator {
    const RESOURCE: Resource = Resource {
        group: "operators.coreos.com",
        versions: &["v1alpha1"],
        kind: "ClusterServiceVersion",
        plural: "clusterserviceversions",
        is_namespaced: true,
    };
    const SUBJECT: Option<&str> = Some("installed operators");
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;
    const KEYWORD: Option<&str> = Some(PROPERTY);

    type Raw = RawObject<IgnoredAny, InstallStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        if raw.status.and_then(|it| it.reason).is_some_and(|reason| reason == "Copied") {
            return None;
        }
        let json = |key| serde_json::from_str::<Value>(annotation(&raw.metadata, key)?).ok();
        // OLM uses the first, which it makes from the bundle and from the author's own.
        let properties = json("operatorframework.io/properties")
            .and_then(|mut all| Some(all.get_mut("properties")?.take()))
            .or_else(|| json("olm.properties"))?;
        let property = properties.as_array()?.iter().find(|it| it["type"] == PROPERTY)?;
        let last_release = match &property["value"] {
            Value::String(text) => text.clone(),
            // Without quotes, 4.10 has been read as the number 4.1, which is older than the property.
            number => match number.to_string() {
                text if ["4.1", "4.2"].contains(&text.as_str()) => text + "0",
                text => text,
            },
        };
        Some(Self { object, last_release })
    }

    /// OLM copies a ClusterServiceVersion into every namespace that its operator watches.
    fn scopes() -> Vec<Scope> {
        let is_original = LabelSelectorRequirement {
            key: "olm.copiedFrom".to_owned(),
            operator: "DoesNotExist".to_owned(),
            values: None,
        };
        let selector =
            LabelSelector { match_expressions: Some(vec![is_original]), match_labels: None };
        vec![Scope::everything().with_selector(selector)]
    }
}
