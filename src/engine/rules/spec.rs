//! The key `rules` of a runbook, as it is written. `schemas/runbook.json` describes it for editors.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::Severity;

/// It has exactly one of `objects`, `hosts` and `variables`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSpec {
    /// Judges each of these API objects, as `object`.
    pub objects: Option<ObjectsSpec>,
    /// Judges each of these hosts of OpenShift 3, as `host`.
    pub hosts: Option<HostRole>,
    /// Judges each of these inventory variables, as `vars[name]`.
    pub variables: Option<Vec<String>>,
    /// More lists of objects, by the name of their variable.
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, ObjectsSpec>")]
    pub with: IndexMap<String, ObjectsSpec>,
    /// In CEL. True means a finding.
    pub when: String,
    /// The summary of the finding. It may hold `{{ expressions }}`.
    pub says: String,
    #[serde(default)]
    pub evidence: Vec<String>,
    pub advice: Option<String>,
    /// It can only lower that of the runbook.
    pub severity: Option<Severity>,
    pub blocks_upgrade: Option<bool>,
    #[serde(default)]
    pub suspected: bool,
    /// The fix. Only for `objects`.
    #[serde(default)]
    pub steps: Vec<StepSpec>,
    /// What follows from the steps, for whoever consents to them.
    pub impact: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ObjectsSpec {
    #[serde(rename = "apiVersion")]
    pub api_version: String,
    pub kind: String,
    pub plural: Option<String>,
    pub namespaced: Option<bool>,
    pub namespace: Option<String>,
    /// A cluster without the resource has no such objects.
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HostRole {
    All,
    Masters,
    Nodes,
    Etcd,
}

/// Exactly one of the keys besides `to`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepSpec {
    pub set: Option<String>,
    pub remove: Option<String>,
    pub label: Option<String>,
    pub annotate: Option<String>,
    pub delete: Option<bool>,
    pub to: Option<Value>,
}
