//! An API server, and what kubelets, controllers and sync pods write to it, in memory.

use jiff::Timestamp;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::world::{NODES, SYSCONFIG, World};
use crate::{
    access::{ApiError, Method},
    facts::{
        CONFIG_HASH_ANNOTATION, Daemon, Labels, NAMESPACE_SELECTOR, NODE_GROUP_KEY, NodeGroup,
        ObjectRef, parse_labels, selects,
    },
};

fn labels(value: &Value) -> Labels {
    serde_json::from_value(value.clone()).unwrap_or_default()
}

impl World {
    pub fn serve(
        &mut self,
        method: &Method,
        url: &str,
        body: Option<&Value>,
    ) -> Result<Value, ApiError> {
        self.advance();
        let path = url.split('?').next().unwrap();
        match (method.as_str(), body) {
            ("GET", _) if path == "/version" => Ok(json!({ "gitVersion": "v1.11.0" })),
            ("GET", _) if path.ends_with("/pods") => Ok(json!({ "items": self.pods(path) })),
            ("GET", _) if url.contains('?') => {
                let items = self
                    .objects
                    .iter()
                    .filter(|(other, _)| other.starts_with(path))
                    .map(|(_, object)| object);
                Ok(json!({ "items": items.collect::<Vec<_>>() }))
            }
            ("GET", _) => self.objects.get(path).cloned().ok_or(ApiError::NotFound),
            ("PATCH", Some(patch)) => self.patch(path, patch),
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

    /// Every other patch loses a race with some other writer.
    fn patch(&mut self, path: &str, patch: &Value) -> Result<Value, ApiError> {
        self.patches += 1;
        let metadata = &mut self.objects.get_mut(path).ok_or(ApiError::NotFound)?["metadata"];
        if self.patches % 2 == 1 {
            metadata["resourceVersion"] = json!(self.patches.to_string());
        }
        if patch["metadata"]["resourceVersion"] != metadata["resourceVersion"] {
            return Err(ApiError::Conflict);
        }
        for section in ["labels", "annotations"] {
            for (key, value) in patch["metadata"][section].as_object().into_iter().flatten() {
                metadata[section][key] = value.clone();
                metadata[section].as_object_mut().unwrap().retain(|_, value| !value.is_null());
            }
        }
        Ok(json!({}))
    }

    fn advance(&mut self) {
        self.seconds += 1;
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
            let node = self.object(&ObjectRef::node(name));
            node["status"]["conditions"] =
                json!([{ "type": "Ready", "status": status, "lastHeartbeatTime": now }]);
            if let Some(hash) = hash {
                node["metadata"]["annotations"][CONFIG_HASH_ANNOTATION] = json!(hash);
            }
        }
    }

    fn runs(&self, daemon: Daemon, node: &str) -> bool {
        let object = |object: ObjectRef| &self.objects[&object.path()];
        let own = labels(&object(ObjectRef::node(node))["metadata"]["labels"]);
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
            .find(|daemon| path.contains(daemon.namespace()))
            .unwrap();
        let status =
            json!({ "containerStatuses": [{ "ready": true, "state": { "running": {} } }] });
        let pod = |node| json!({ "metadata": { "name": format!("on-{node}") }, "spec": { "nodeName": node }, "status": status });
        NODES.into_iter().filter(|node| self.runs(daemon, node)).map(pod).collect()
    }
}
