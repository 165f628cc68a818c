//! An API server, and what kubelets, controllers and sync pods write to it, in memory.

use jiff::Timestamp;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::world::{APPLICATION, NODES, SYSCONFIG, World, settings_of};
use crate::{
    access::{ApiError, Method},
    model::{
        CONFIG_HASH_ANNOTATION, Daemon, Kind, Labels, NAMESPACE_SELECTOR, NODE_GROUP_KEY, Node,
        NodeGroup, ObjectRef, parse_labels, selects,
    },
};

fn labels(value: &Value) -> Labels {
    serde_json::from_value(value.clone()).unwrap_or_default()
}

/// A namespaced object is also in the list of all namespaces.
fn is_listed_under(object: &str, list: &str) -> bool {
    let everywhere = object
        .split_once("/namespaces/")
        .and_then(|(root, rest)| Some(format!("{root}/{}", rest.split_once('/')?.1)));
    object.starts_with(list) || everywhere.is_some_and(|path| path.starts_with(list))
}

impl World {
    pub fn serve(
        &mut self,
        method: &Method,
        url: &str,
        body: Option<&Value>,
    ) -> Result<Value, ApiError> {
        self.advance();
        if let Some(mut reacted) = self.after_reaction().filter(|_| method == Method::GET) {
            return reacted.serve(method, url, body);
        }
        let path = url.split('?').next().unwrap();
        match (method.as_str(), body) {
            ("GET", _) if path == "/version" && !self.objects.contains_key(path) => {
                Ok(json!({ "gitVersion": "v1.11.0" }))
            }
            ("GET", _)
                if path.ends_with("/pods")
                    && !path.contains(APPLICATION)
                    && !self.hosts.is_empty() =>
            {
                Ok(json!({ "items": self.pods(path) }))
            }
            ("GET", _) if path.contains("k8s.io/v1beta1/") || path.contains("/policy/v1beta1/") => {
                Err(ApiError::NotFound)
            }
            ("GET", _) if url.contains('?') => {
                let items = self
                    .objects
                    .iter()
                    .filter(|(other, _)| is_listed_under(other, path))
                    .map(|(_, object)| object);
                Ok(json!({ "items": items.collect::<Vec<_>>() }))
            }
            ("GET", _) => self.objects.get(path).cloned().ok_or(ApiError::NotFound),
            ("PATCH", Some(patch)) => self.patch(path, patch),
            ("PUT", Some(object)) => {
                self.objects.insert(path.trim_end_matches("/approval").to_owned(), object.clone());
                Ok(json!({}))
            }
            ("POST", Some(object)) => {
                let old = self.objects.insert(
                    format!("{path}/{}", object["metadata"]["name"].as_str().unwrap()),
                    object.clone(),
                );
                assert!(old.is_none(), "{path} was created twice");
                Ok(json!({}))
            }
            _ => match path.split_once("/pods/on-") {
                Some((_, node)) => {
                    Ok(json!(std::mem::take(&mut self.host(node).sync_pod_is_stuck)))
                }
                None => self.objects.remove(path).ok_or(ApiError::NotFound),
            },
        }
    }

    fn after_reaction(&self) -> Option<Self> {
        let reaction = self.reaction.as_ref()?;
        if self.objects.get(&reaction.input).is_some_and(|it| settings_of(it) == reaction.before) {
            return None;
        }
        let mut reacted = Self { reaction: None, ..self.clone() };
        for (path, change) in &reaction.changes {
            match change {
                Some(change) => {
                    json_patch::merge(reacted.objects.entry(path.clone()).or_default(), change)
                }
                None => drop(reacted.objects.remove(path)),
            }
        }
        Some(reacted)
    }

    /// Every other patch loses a race with some other writer.
    fn patch(&mut self, path: &str, patch: &Value) -> Result<Value, ApiError> {
        self.patches += 1;
        let object = self.objects.get_mut(path).ok_or(ApiError::NotFound)?;
        if self.patches % 2 == 1 {
            object["metadata"]["resourceVersion"] = json!(self.patches.to_string());
        }
        if patch["metadata"]["resourceVersion"] != object["metadata"]["resourceVersion"] {
            return Err(ApiError::Conflict);
        }
        json_patch::merge(object, patch);
        Ok(json!({}))
    }

    /// Signs what is approved, probes a new APIService, and works out what each budget allows.
    fn run_controllers(&mut self) {
        for (path, object) in &self.regenerated {
            self.objects.entry(path.clone()).or_insert_with(|| object.clone());
        }
        for object in self.objects.values_mut() {
            if object["status"]["conditions"][0]["type"] == "Approved" {
                object["status"]["certificate"] = json!("c2lnbmVk");
            }
            if object["spec"]["service"]["namespace"] == "gone" && object["status"].is_null() {
                let condition = json!({ "type": "Available", "status": "False", "lastTransitionTime": Timestamp::now() });
                object["status"] = json!({ "conditions": [condition] });
            }
            if let Some(least) = object["spec"]["minAvailable"].as_i64() {
                object["status"] = json!({ "expectedPods": 2, "currentHealthy": 2, "disruptionsAllowed": 2 - least });
            }
        }
    }

    fn advance(&mut self) {
        self.seconds += 1;
        // A world without hosts is a recording of a cluster, and stays as it is.
        if self.hosts.is_empty() {
            return;
        }
        self.run_controllers();
        let (now, is_open) = (
            Timestamp::from_second(self.seconds).unwrap(),
            self.hosts.values().any(|host| host.has_admission_off()),
        );
        for name in NODES {
            let host = &self.hosts[name];
            let status =
                if is_open || host.units["origin-node"] == name { "True" } else { "Unknown" };
            let group = host.files[SYSCONFIG].trim().trim_start_matches("BOOTSTRAP_CONFIG_NAME=");
            let group = self
                .objects
                .get(&NodeGroup::object(group).path())
                .filter(|_| !host.sync_pod_is_stuck && self.runs(Daemon::Sync, name));
            let hash = group.map(|group| {
                hex::encode(Md5::digest(group["data"][NODE_GROUP_KEY].as_str().unwrap()))
            });
            let node = self.object(&Node::named(name));
            node["status"]["conditions"] =
                json!([{ "type": "Ready", "status": status, "lastHeartbeatTime": now }]);
            if let Some(hash) = hash {
                node["metadata"]["annotations"][CONFIG_HASH_ANNOTATION] = json!(hash);
            }
        }
    }

    fn runs(&self, daemon: Daemon, node: &str) -> bool {
        let object = |object: ObjectRef| &self.objects[&object.path()];
        let own = labels(&object(Node::named(node))["metadata"]["labels"]);
        let project = object(daemon.namespace_object())["metadata"]["annotations"]
            [NAMESPACE_SELECTOR]
            .as_str()
            .unwrap_or("role=app");
        selects(&labels(&object(daemon.object())["spec"]["template"]["spec"]["nodeSelector"]), &own)
            && selects(&parse_labels(project), &own)
    }

    fn pods(&self, path: &str) -> Vec<Value> {
        let daemon = [Daemon::Calico, Daemon::ProxyAndDns, Daemon::Sync]
            .into_iter()
            .find(|daemon| path.contains(daemon.namespace()));
        let Some(daemon) = daemon else { return Vec::new() };
        let status = json!({
            "conditions": [{ "type": "Ready", "status": "True" }],
            "containerStatuses": [{ "ready": true, "state": { "running": {} } }],
        });
        let pod = |node| json!({ "metadata": { "name": format!("on-{node}") }, "spec": { "nodeName": node }, "status": status });
        NODES.into_iter().filter(|node| self.runs(daemon, node)).map(pod).collect()
    }
}
