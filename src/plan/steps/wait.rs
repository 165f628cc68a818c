//! Waits for a sign that a service works.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{CONFIG_HASH_ANNOTATION, Daemon, Labels, NODE_GROUP_KEY, format_labels},
    plan::{
        Action, Endpoint, FileRef, ObjectField, Risk, Step,
        by_hand::{Commands, RunbookWriter, Script, Shell, health::api_probe, object},
        steps::MetadataKind,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wait {
    pub condition: Condition,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wait until {}", self.condition)
    }
}

impl From<Condition> for Action {
    fn from(condition: Condition) -> Self {
        Self::Wait(Wait { condition })
    }
}

impl From<Condition> for Step {
    fn from(condition: Condition) -> Self {
        Action::from(condition).into()
    }
}

/// A sign that a service works.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    ApiHealthy(Endpoint),
    /// Each node is Ready, and has sent a heartbeat since the wait began.
    Heartbeats(Vec<String>),
    /// Waits a short time for these nodes to become Ready, and continues even if they do not.
    ChanceToReturn(Vec<String>),
    PodReady {
        namespace: String,
        labels: Labels,
        node: String,
    },
    /// Each `old` pod has been replaced by a ready pod with these labels.
    PodsReplaced {
        namespace: String,
        labels: Labels,
        old: Vec<String>,
    },
    /// The node has the md5 annotation. If `is_predictable`, it must match `group`, or any group
    /// if `group` is `None`.
    ConfigSynced {
        node: String,
        is_predictable: bool,
        group: Option<String>,
        name_override: Option<String>,
    },
    FileHas {
        file: FileRef,
        text: String,
    },
    /// A controller has given the field a value other than zero, false or the empty text.
    Reported(ObjectField),
    /// The host can open a TCP connection.
    Connects {
        host: String,
        address: String,
        port: u16,
    },
}

impl Condition {
    pub fn is_optional(&self) -> bool {
        matches!(self, Self::ChanceToReturn(_))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApiHealthy(_) => write!(f, "its API reports healthy"),
            Self::PodReady { namespace, node, .. } => {
                write!(f, "the {namespace} pod on {node} is ready")
            }
            Self::PodsReplaced { namespace, .. } => write!(f, "the new {namespace} pods are ready"),
            Self::ConfigSynced { node, .. } => write!(f, "the sync pod has annotated {node}"),
            Self::FileHas { file, text } => write!(f, "{} has {text:?}", file.path),
            Self::Reported(field) => write!(f, "{field} is set"),
            Self::Connects { address, port, .. } => write!(f, "it reaches {address}:{port}"),
            Self::Heartbeats(nodes) => match &nodes[..] {
                [node] => write!(f, "{node} reports Ready again"),
                all => write!(f, "{} nodes report Ready again", all.len()),
            },
            Self::ChanceToReturn(_) => {
                write!(f, "the locked-out nodes have had a chance to return")
            }
        }
    }
}

impl StepKind for Wait {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        Vec::new()
    }

    fn reverse(&self) -> Reverse {
        match self.condition {
            // The API was healthy before the fix, so it must be healthy after a rollback.
            Condition::ApiHealthy(_) => Reverse::CheckAgain,
            _ => Reverse::NotNeeded,
        }
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let nodes = |names| Script::new().set_list("nodes", names).then(READINESS);
        let (host, script) = match &self.condition {
            Condition::ApiHealthy(endpoint) => (
                Some(&endpoint.host),
                api_probe(endpoint)
                    .then(&until("is_healthy", "the API is not healthy; see its journal")),
            ),
            Condition::Heartbeats(names) => (None, nodes(names).then(HEARTBEATS)),
            Condition::ChanceToReturn(names) => (None, nodes(names).then(CHANCE_TO_RETURN)),
            Condition::PodReady { namespace, labels, node } => (
                None,
                Script::new()
                    .set("namespace", namespace)
                    .set("labels", &format_labels(labels))
                    .set("node", node)
                    .then(IS_POD_READY)
                    .then(&until("is_ready", "the pod on $node is not ready; see its events")),
            ),
            Condition::PodsReplaced { namespace, labels, old } => (
                None,
                Script::new()
                    .set("namespace", namespace)
                    .set("labels", &format_labels(labels))
                    .set("wanted", &old.len().to_string())
                    .then(ARE_REPLACED)
                    .then(&until("are_replaced", "the new pods are not ready; see their events")),
            ),
            Condition::ConfigSynced { node, is_predictable, group, name_override } => {
                let name_line = format!("nodeName: {}\n", name_override.as_ref().unwrap_or(node));
                let template =
                    object::entry_template(MetadataKind::Annotation, CONFIG_HASH_ANNOTATION);
                let start =
                    Script::new().set("node", node).set("template", &template).then(ANNOTATION);
                let script = if *is_predictable {
                    is_synced(start.set("name_line", &name_line), group.as_deref())
                } else {
                    start.then("is_synced() { [[ $(annotation) ]]; }")
                };
                (
                    None,
                    script.then(&until(
                        "is_synced",
                        "$node is not synced; see the log of its sync pod",
                    )),
                )
            }
            Condition::FileHas { file, text } => (
                file.host.as_ref(),
                Script::new()
                    .set("file", &file.path)
                    .set("text", text)
                    .then(&until(r#"grep -qsF -- "$text" "$file""#, "$file lacks $text")),
            ),
            Condition::Reported(field) => (
                None,
                Script::new()
                    .set_list("object", object::arguments(&field.object))
                    .set("template", &object::field_template(field))
                    .then(IS_REPORTED)
                    .then(&until("is_set", "it is not set; see the log of its controller")),
            ),
            Condition::Connects { host, address, port } => (
                Some(host),
                Script::new().set("target", &format!("/dev/tcp/{address}/{port}")).then(&until(
                    r#"timeout 4 bash -c 'exec 3<>"$0"' "$target""#,
                    "it cannot connect; check the name in DNS, and the firewall",
                )),
            ),
        };
        let shell = host.map_or(Shell::Bastion, |host| writer.shell(Some(host)));
        Commands { run: script.on(&shell), ..Commands::default() }
    }
}

const READINESS: &str = r#"
ready() { oc get "node/$node" -o "jsonpath={.status.conditions[?(@.type==\"Ready\")].$1}" 2>/dev/null; }
"#;

// Heartbeats are compared with each other, so clock skew does not matter.
const HEARTBEATS: &str = r#"
declare -A first
for node in "${nodes[@]}"; do first[$node]=$(ready lastHeartbeatTime || true); done
for node in "${nodes[@]}"; do
  until [[ $(ready status) == True && $(ready lastHeartbeatTime) != "${first[$node]}" ]]; do
    ((SECONDS < 300 + ${#nodes[@]} * 2)) || stop "$node does not report Ready; see its node service's journal"
    sleep 1
  done
done
"#;

const CHANCE_TO_RETURN: &str = r#"
for node in "${nodes[@]}"; do
  until [[ $(ready status) == True ]] || ((SECONDS > 30)); do sleep 1; done
done
"#;

// A pod that is being deleted still says that it is ready.
const IS_POD_READY: &str = r#"
is_ready() {
  oc get pods "--namespace=$namespace" "--selector=$labels" -o go-template='{{range .items}}
    {{- if and .spec.nodeName (not .metadata.deletionTimestamp)}}{{$pod := .}}{{range .status.conditions}}
    {{- if eq .type "Ready"}}{{$pod.spec.nodeName}} {{.status}}{{"\n"}}{{end}}{{end}}{{end}}{{end}}' |
    grep -xF -- "$node True"
}
"#;

const ARE_REPLACED: &str = r#"
are_replaced() {
  ready=$(oc get pods "--namespace=$namespace" "--selector=$labels" -o go-template='{{range .items}}
    {{- if not .metadata.deletionTimestamp}}{{range .status.conditions}}
    {{- if eq .type "Ready"}}{{.status}}{{"\n"}}{{end}}{{end}}{{end}}{{end}}' | grep -cx True)
  ((ready >= wanted))
}
"#;

const ANNOTATION: &str = r#"annotation() { oc get "node/$node" -o "go-template=$template"; }"#;

const ALL_GROUPS: &str = r#"
read -ra groups <<<"$(oc get configmaps "--namespace=$namespace" -o 'jsonpath={.items[*].metadata.name}')"
"#;

// Where a host overrides its name, the sync pod appends that before it hashes.
const IS_SYNCED: &str = r#"
md5() { { oc get "configmap/$1" "--namespace=$namespace" -o "go-template=$data"; printf %s "$2"; } | md5sum; }
is_synced() {
  hash=$(annotation)
  for group in "${groups[@]}"; do
    [[ "=$(md5 "$group" '')" != "$hash  -" && "=$(md5 "$group" "$name_line")" != "$hash  -" ]] || return 0
  done
  return 1
}
"#;

const IS_REPORTED: &str = r#"
is_set() { oc get "${object[@]}" -o "go-template=$template" | grep -qvxE '0|false|""'; }
"#;

/// With no `group`, the hash of any group is accepted.
fn is_synced(script: Script, group: Option<&str>) -> Script {
    let script = script
        .set("namespace", Daemon::Sync.namespace())
        .set("data", &object::data_template(NODE_GROUP_KEY));
    let script = match group {
        Some(group) => script.set_list("groups", [group]),
        None => script.then(ALL_GROUPS),
    };
    script.then(IS_SYNCED)
}

fn until(test: &str, message: &str) -> String {
    format!("until {test}; do\n  ((SECONDS < 300)) || stop \"{message}\"\n  sleep 1\ndone")
}
