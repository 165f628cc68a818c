//! A cluster's objects, to be changed and then written as a must-gather.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    common::{Ran, Sandbox},
    mock_api::MockApi,
    states::{self, Objects, kind_of, name_of},
};

pub const ROOT: &str = "gather/quay-io-okd-content-sha256-0123";

pub struct Gathered {
    objects: Objects,
    time: String,
}

impl Gathered {
    /// Every fault begins at noon, and this is gathered in the evening.
    pub fn with(faults: &[&str]) -> Self {
        Self { objects: states::objects_with(faults), time: "20:00".to_owned() }
    }

    pub fn merging(mut self, changes: impl IntoIterator<Item = Value>) -> Self {
        states::merge(&mut self.objects, changes);
        self
    }

    pub fn at(self, time: &str) -> Self {
        Self { time: time.to_owned(), ..self }
    }

    pub fn patch(mut self, key: &str, patch: Value) -> Self {
        json_patch::merge(self.objects.get_mut(key).unwrap(), &patch);
        self
    }

    pub fn without(mut self, key: &str) -> Self {
        self.objects.remove(key).unwrap();
        self
    }

    pub fn copy(mut self, key: &str, name: &str) -> Self {
        let mut object = self.objects[key].clone();
        object["metadata"]["name"] = json!(name);
        self.objects.insert(format!("{}/{name}", kind_of(&object)), object);
        self
    }

    /// Sets one of the machine config operator's annotations.
    pub fn annotate(self, node: &str, key: &str, value: &str) -> Self {
        let key = format!("machineconfiguration.openshift.io/{key}");
        self.patch(
            &format!("node/{node}"),
            json!({ "metadata": { "annotations": { key: value } } }),
        )
    }

    /// Gives the object this one condition, as `Type=Status`, since noon.
    pub fn condition(self, key: &str, condition: &str, reason: &str, message: &str) -> Self {
        let (kind, status) = condition.split_once('=').unwrap();
        let condition = json!({
            "type": kind, "status": status, "reason": reason, "message": message,
            "lastTransitionTime": "2024-05-01T12:00:00Z",
        });
        self.patch(key, json!({ "status": { "conditions": [condition] } }))
    }

    /// In the folder `gather`. A namespace's own resources are in lists, and the rest in a file each.
    pub fn write(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        let time = format!("2024-05-01 {}:00.123456789 +0000 UTC m=+0.2\n", self.time);
        sandbox.write("gather/timestamp", time);
        let mut files = BTreeMap::from([
            ("namespaces/openshift-config/core/configmaps".to_owned(), json!({ "items": [] })),
            (
                "cluster-scoped-resources/apiregistration.k8s.io/apiservices".into(),
                json!({ "items": null }),
            ),
        ]);
        for object in self.objects.values() {
            let version = object["apiVersion"].as_str().unwrap();
            let group = version.split_once('/').map_or("core", |(group, _)| group);
            let namespace = object["metadata"]["namespace"].as_str();
            let scope = namespace
                .map_or("cluster-scoped-resources".into(), |it| format!("namespaces/{it}"));
            let resource = format!("{scope}/{group}/{}s", kind_of(object));
            if namespace.is_some() && group != "operators.coreos.com" {
                let list = files.entry(resource).or_insert(json!({ "items": [] }));
                list["items"].as_array_mut().unwrap().push(object.clone());
            } else {
                files.insert(format!("{resource}/{}", name_of(object)), object.clone());
            }
        }
        for (path, content) in files {
            sandbox.write(&format!("{ROOT}/{path}.yaml"), serde_yaml::to_string(&content).unwrap());
        }
        sandbox
    }

    /// Returns the URL of a stand-in for its API.
    pub fn serve(&self) -> String {
        let mut api = MockApi::default();
        for object in self.objects.values() {
            let version = object["apiVersion"].as_str().unwrap();
            let root = if version == "v1" { "api" } else { "apis" };
            let namespace =
                object["metadata"]["namespace"].as_str().map(|it| format!("/namespaces/{it}"));
            let list =
                format!("/{root}/{version}{}/{}s", namespace.unwrap_or_default(), kind_of(object));
            api.add(&format!("{list}/{}", name_of(object)), &object.to_string());
        }
        api.start()
    }

    /// As [`Self::write`], into a folder of another sandbox.
    pub fn write_to(&self, sandbox: &Sandbox, folder: &str) {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
        std::fs::rename(self.write().path("gather"), sandbox.path(folder)).unwrap();
    }

    pub fn scan(&self, options: &str) -> Ran {
        self.write().run(&format!("scan --from gather -o json {options}"))
    }

    pub fn plan(&self, id: &str) -> Ran {
        self.write().run(&format!("apply --dry-run --from gather --only {id}"))
    }

    #[track_caller]
    pub fn finds(&self, options: &str, expected: &[&str]) -> Ran {
        let ran = self.scan(options);
        assert_eq!(outline(&ran), expected, "{}", ran.stdout);
        ran
    }
}

/// Each finding in order, as `severity id subject`, and ` < subject` of its first cause.
pub fn outline(scan: &Ran) -> Vec<String> {
    let line = |finding: &Value| {
        assert!(finding["blocks_upgrade"] == false || finding["severity"] != "info", "{finding:#}");
        let own = ["severity", "id", "subject"].map(|field| finding[field].as_str().unwrap());
        let cause = finding["caused_by"][0]["subject"].as_str().map(|it| format!(" < {it}"));
        own.join(" ") + &cause.unwrap_or_default()
    };
    scan.json()["findings"].as_array().unwrap().iter().map(line).collect()
}
