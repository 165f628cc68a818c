//! Waiting for the signs that a service works.

use super::{Author, Commands, Script, Shell, field, object};
use crate::{
    model::{CONFIG_HASH_ANNOTATION, Daemon, NODE_GROUP_KEY, format_labels},
    plan::{Condition, Endpoint, step::MetadataKind},
};

// OpenShift answers `/healthz` before it is ready to serve; plain Kubernetes has no second path.
const IS_HEALTHY: &str = r#"
status() {
  printf 'GET %s HTTP/1.0\r\n\r\n' "$1" |
    timeout 5 openssl s_client -quiet -connect "$address" 2>/dev/null | sed -n 1p | cut -d ' ' -f 2
}
is_healthy() { [[ $(status /healthz) == 200 && $(status /healthz/ready) == [234]* ]]; }
"#;

const READINESS: &str = r#"
ready() { oc get "node/$node" -o "jsonpath={.status.conditions[?(@.type==\"Ready\")].$1}" 2>/dev/null; }
"#;

// Heartbeats are compared with each other, so that no two clocks need agree.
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

impl Author<'_> {
    pub(super) fn wait(&self, condition: &Condition) -> Commands {
        let nodes = |names| Script::new().set_list("nodes", names).then(READINESS);
        let (host, script) = match condition {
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
                    .set("template", &field::template(field))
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
        let shell = host.map_or(Shell::Bastion, |host| self.shell(Some(host)));
        Commands { run: script.on(&shell), ..Commands::default() }
    }
}

/// Defines `is_healthy`, for the master itself to run: no load balancer is in between.
pub fn api_probe(endpoint: &Endpoint) -> Script {
    Script::new().set("address", &endpoint.address).then(IS_HEALTHY)
}

/// With no group, any will do.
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

fn until(test: &str, complaint: &str) -> String {
    format!("until {test}; do\n  ((SECONDS < 300)) || stop \"{complaint}\"\n  sleep 1\ndone")
}
