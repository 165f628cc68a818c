//! Waits for a sign that a service works.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{
        CONFIG_HASH_ANNOTATION, Daemon, LEADER_ANNOTATION, LEADER_LOCKS, Labels, NODE_GROUP_KEY,
        format_labels,
    },
    plan::{
        Action, Endpoint, EtcdEndpoint, FileRef, ObjectField, Risk, Step,
        by_hand::{
            Commands, Function, RunbookWriter,
            common::{IS_HEALTHY, WAIT_FOR},
            object,
        },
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
    /// A member is healthy only as a part of a quorum.
    EtcdHealthy(EtcdEndpoint),
    /// The controllers' leader renews its lease through the API. It holds where they elect none.
    ControllersLead,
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
        /// Of the old pods, how many are still to be restarted.
        #[serde(default)]
        remaining: usize,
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
            Self::EtcdHealthy(_) => write!(f, "its etcd reports healthy"),
            Self::ControllersLead => write!(f, "the controllers have a working leader"),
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
        let run = match &self.condition {
            Condition::ApiHealthy(Endpoint { host, address }) => {
                writer.call(Some(host), &API, [address])
            }
            Condition::EtcdHealthy(member) => member.wait_by_hand(writer),
            Condition::ControllersLead => {
                writer.call(None, &LEADER, [LEADER_ANNOTATION].into_iter().chain(LEADER_LOCKS))
            }
            Condition::Heartbeats(names) => writer.call(None, &HEARTBEATS, names),
            Condition::ChanceToReturn(names) => writer.call(None, &CHANCE_TO_RETURN, names),
            Condition::PodReady { namespace, labels, node } => {
                writer.call(None, &PODS, [namespace, &format_labels(labels), "1", node])
            }
            Condition::PodsReplaced { namespace, labels, old, .. } => writer.call(
                None,
                &PODS,
                [namespace, &format_labels(labels), &old.len().to_string(), ""],
            ),
            Condition::ConfigSynced { node, is_predictable, group, name_override } => {
                let template =
                    object::entry_template(MetadataKind::Annotation, CONFIG_HASH_ANNOTATION);
                let (data, name) =
                    (object::data_template(NODE_GROUP_KEY), name_override.as_ref().unwrap_or(node));
                let prediction =
                    [Daemon::Sync.namespace(), &data, name, group.as_deref().unwrap_or_default()];
                let prediction = prediction.into_iter().filter(|_| *is_predictable);
                writer.call(None, &SYNC, [node.as_str(), &template].into_iter().chain(prediction))
            }
            Condition::FileHas { file, text } => {
                writer.call(file.host.as_deref(), &TEXT, [&file.path, text])
            }
            Condition::Reported(field) => {
                let template = object::field_template(field);
                writer.call(
                    None,
                    &FIELD,
                    [template].into_iter().chain(object::arguments(&field.object)),
                )
            }
            Condition::Connects { host, address, port } => {
                writer.call(Some(host), &PORT, [address, &port.to_string()])
            }
        };
        Commands::new(run, None)
    }
}

/// `wait_for_api ADDRESS`
const API: Function = Function::new(
    r#"wait_for_api() { wait_for "the API is not healthy; see its log" is_healthy "$1"; }"#,
)
.using(&[&WAIT_FOR, &IS_HEALTHY]);

/// `wait_for_leader ANNOTATION NAME...`. With no login that works yet, it can only say so.
const LEADER: Function = Function::new(r#"
lease() { for kind in configmap endpoints; do oc get "$kind/$1" --namespace=kube-system --ignore-not-found -o "go-template={{index .metadata.annotations \"$2\"}}" || return; done; }
is_renewed() { now=$(lease "$1" "$2") && [[ -z $now || $now != "$3" ]]; }
wait_for_leader() {
  for name in "${@:2}"; do
    first=$(lease "$name" "$1") || { echo "oc does not work yet, so see the controllers' log instead"; return; }
    wait_for "the controllers have no leader; see their log" is_renewed "$name" "$1" "$first"
  done
}
"#).using(&[&WAIT_FOR]);

/// `ready NODE` prints the status of its `Ready` condition, and the time of its last heartbeat.
const READY: Function = Function::new(
    r#"ready() { oc get "node/$1" --ignore-not-found -o 'jsonpath={range .status.conditions[?(@.type=="Ready")]}{.status} {.lastHeartbeatTime}{end}'; }"#,
);

/// `wait_for_nodes NODE...`. Heartbeats are compared with each other, so clock skew does not matter.
const HEARTBEATS: Function = Function::new(r#"
has_reported() { now=$(ready "$1") && [[ $now == True* && ${now#* } != "${2#* }" ]]; }
wait_for_nodes() {
  local -A first; for node; do first[$node]=$(ready "$node" || true); done
  for node; do wait_for "$node does not report Ready; see its node service's journal" has_reported "$node" "${first[$node]}"; done
}
"#).using(&[&WAIT_FOR, &READY]);

/// `let_return NODE...`
const CHANCE_TO_RETURN: Function = Function::new(r#"let_return() { SECONDS=0; for node; do until [[ $(ready "$node") == True* ]] || ((SECONDS > 30)); do sleep 2; done; done; }"#).using(&[&READY]);

/// `wait_for_pods NAMESPACE LABELS COUNT NODE`, with an empty `NODE` for any.
///
/// A pod that is being deleted still says that it is ready.
const PODS: Function = Function::new(r#"
are_ready() {
  local count; count=$(oc get pods "--namespace=$1" "--selector=$2" -o go-template='{{range .items}}
    {{- if and .spec.nodeName (not .metadata.deletionTimestamp)}}{{$pod := .}}{{range .status.conditions}}
    {{- if eq .type "Ready"}} {{$pod.spec.nodeName}} {{.status}}{{"\n"}}{{end}}{{end}}{{end}}{{end}}' | grep -cF -- "${4:+ $4} True")
  ((count >= $3))
}
wait_for_pods() { wait_for "the pods of $1 are not ready; see their events" are_ready "$@"; }
"#).using(&[&WAIT_FOR]);

/// `wait_for_sync NODE TEMPLATE [NAMESPACE DATA_TEMPLATE NAME GROUP]`, with an empty `GROUP` for any.
///
/// Where a host overrides its name, the sync pod appends that before it hashes.
const SYNC: Function = Function::new(r#"
is_synced() {
  hash=$(oc get "node/$1" -o "go-template=$2") && [[ $hash ]] || return; (($# > 2)) || return 0
  for group in ${6:-$(oc get configmaps "--namespace=$3" -o 'jsonpath={.items[*].metadata.name}')}; do
    for ending in '' "nodeName: $5"$'\n'; do
      [[ "=$({ oc get "configmap/$group" "--namespace=$3" -o "go-template=$4"; printf %s "$ending"; } | md5sum)" != "$hash  -" ]] || return 0
    done
  done
  return 1
}
wait_for_sync() { wait_for "$1 is not synced; see the log of its sync pod" is_synced "$@"; }
"#).using(&[&WAIT_FOR]);

/// `wait_for_text FILE TEXT`
const TEXT: Function =
    Function::new(r#"wait_for_text() { wait_for "$1 lacks $2" grep -qsF -- "$2" "$1"; }"#)
        .using(&[&WAIT_FOR]);

/// `wait_for_field TEMPLATE OBJECT...`
const FIELD: Function = Function::new(
    r#"
is_set() { oc get "${@:2}" -o "go-template=$1" | grep -qvxE '0|false|""'; }
wait_for_field() { wait_for "the field is not set; see the log of its controller" is_set "$@"; }
"#,
)
.using(&[&WAIT_FOR]);

/// `wait_for_port ADDRESS PORT`
const PORT: Function = Function::new(r#"wait_for_port() { wait_for "it cannot connect; check the name in DNS, and the firewall" timeout 4 bash -c 'exec 3<>"$0"' "/dev/tcp/$1/$2"; }"#).using(&[&WAIT_FOR]);
