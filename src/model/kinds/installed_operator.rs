//! The ClusterServiceVersions of the operators that OLM has installed, without their copies.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{
    LabelSelector, LabelSelectorRequirement, ObjectMeta,
};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;

use crate::model::{Gathered, Kind, ObjectRef, RawObject, Resource, Scope, annotation, quotable};

const PROPERTY: &str = "olm.maxOpenShiftVersion";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InstalledOperator {
    pub object: ObjectRef,
    /// Its `olm.maxOpenShiftVersion`, as written.
    pub last_release: Option<String>,
    /// `Pending`, `Installing`, `Succeeded`, `Failed` and others.
    pub phase: String,
    /// Since when it has not succeeded. OLM begins a failing installation again every five minutes.
    pub since: Option<Timestamp>,
    /// Why it is in that phase.
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstallStatus {
    phase: String,
    reason: String,
    message: String,
    last_transition_time: Option<Timestamp>,
    /// The phases so far, the oldest first.
    conditions: Option<Vec<InstallStatus>>,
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

    type Raw = RawObject<IgnoredAny, InstallStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let status = raw.status.unwrap_or_default();
        let phases = status.conditions.iter().flatten().rev();
        let first_unfinished = phases.take_while(|it| it.phase != "Succeeded").last();
        let since = first_unfinished.unwrap_or(&status).last_transition_time;
        (status.reason != "Copied").then(|| Self {
            object,
            last_release: last_release(&raw.metadata),
            phase: status.phase,
            since,
            message: quotable(&format!("{}: {}", status.reason, status.message)),
        })
    }

    fn has_nothing_in(text: &str, is_one_object: bool) -> bool {
        is_one_object && text.contains("\n    olm.copiedFrom: ")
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

fn last_release(metadata: &ObjectMeta) -> Option<String> {
    let json = |key| serde_json::from_str::<Value>(annotation(metadata, key)?).ok();
    // OLM uses the first, which it makes from the bundle and from the author's own.
    let properties = json("operatorframework.io/properties")
        .and_then(|mut all| Some(all.get_mut("properties")?.take()))
        .or_else(|| json("olm.properties"))?;
    let property = properties.as_array()?.iter().find(|it| it["type"] == PROPERTY)?;
    Some(match &property["value"] {
        Value::String(text) => text.clone(),
        // Without quotes, 4.10 has been read as the number 4.1, which is older than the property.
        number => match number.to_string() {
            text if ["4.1", "4.2"].contains(&text.as_str()) => text + "0",
            text => text,
        },
    })
}
