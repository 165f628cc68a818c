//! A cluster in memory. Like a real one, a service knows only the config that it was started with.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::system::DANGLING_LINK;
use crate::{
    formats::{
        pki::{
            Bundle, Certificate, ClientRequest, Kubeconfig, Material, issue_client_certificate,
            testing::TestAuthority,
        },
        yaml,
    },
    model::{
        CA_CERTIFICATE, CA_SERIAL, CALICO_NETWORK_MANAGER_FILE, CURRENT_CONFIG, ClientCa,
        DESIRED_CONFIG, Daemon, Kind, MASTER_CONFIG, NODE_CONFIG, NODE_DIR, Node, NodeGroup,
        ObjectRef, PAUSE_ANNOTATION, REMINDER, Release, Requested, beside,
    },
};

pub const MASTERS: [&str; 3] = ["m1", "m2", "m3"];
pub const NODES: [&str; 3] = ["n1", "n2", "n3"];
pub const API_UNIT: &str = "origin-master-api";
pub const SYSCONFIG: &str = "/etc/sysconfig/origin-node";
/// The namespace whose pods are plain objects.
pub const APPLICATION: &str = "shop";

pub static CA: LazyLock<TestAuthority> = LazyLock::new(TestAuthority::new);

/// Keys are slow to make, so all tests share these.
static KUBECONFIGS: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
    let authority = Some(Material::Embedded(CA.certificate.clone().into()));
    let model =
        Kubeconfig { server: "https://api:8443".into(), authority, ..Kubeconfig::default() };
    let kubeconfig = |name| {
        let user = format!("system:node:{name}");
        let request = ClientRequest {
            user: &user,
            group: "system:nodes",
            serial: 2,
            now: jiff::Timestamp::now(),
            days: 730,
        };
        model
            .with_login(
                &user,
                &issue_client_certificate(&request, &CA.bundle(), &|message| CA.sign(message))
                    .unwrap(),
            )
            .unwrap()
    };
    ["n1", "n2", "n3", "N2", "N3"].map(|name| (name, kubeconfig(name))).into()
});

const MASTER_CONFIG_TEXT: &str = "admissionConfig:
  pluginConfig:
    BuildOverrides: {}
etcdClientInfo:
  urls: ['https://e1:2379']
kubernetesMasterConfig: {apiServerArguments: {storage-backend: [etcd3]}}
oauthConfig: {bindPassword: planted-secret}
projectConfig:
  defaultNodeSelector: role=app
servingInfo:
  bindAddress: 0.0.0.0:8443
";
pub const GROUP_CONFIG: &str = "kind: NodeConfig\nkubeletArguments:\n  node-labels: [role=app]\nproxyArguments: {cluster-cidr: [10.128.0.0/14]}\n";

#[derive(Clone, Default)]
pub struct Host {
    pub files: BTreeMap<String, String>,
    /// Each unit, with what it read when it last started.
    pub units: BTreeMap<String, String>,
    /// When a run last wrote each file, and when each unit last started, in ticks of the host's clock.
    pub times: BTreeMap<String, i64>,
    pub ticks: i64,
    /// By unit, the certificate or kubeconfig that it read when it last started.
    pub logins: BTreeMap<String, String>,
    /// Its API was restarted, and is down until a probe has found it so.
    pub is_starting: bool,
    pub sync_pod_is_stuck: bool,
    pub dnsmasq_has_died: bool,
}

#[derive(Clone, Default)]
pub struct World {
    pub hosts: BTreeMap<String, Host>,
    /// By path.
    pub objects: BTreeMap<String, Value>,
    /// What a controller puts at a path whenever nothing is there.
    pub regenerated: BTreeMap<String, Value>,
    /// The release that the user passes to `--upgrade-to`.
    pub next_release: Option<Release>,
    pub requested: Requested,
    pub reaction: Option<Arc<Reaction>>,
    pub seconds: i64,
    pub patches: usize,
}

/// What an operator of OpenShift 4 reports for as long as its input is changed.
pub struct Reaction {
    /// The path of the input, and its settings before the fix.
    pub input: String,
    pub before: String,
    /// By path, what is merged into an object. `None` deletes it.
    pub changes: Vec<(String, Option<Value>)>,
}

/// All that a fix may change in an object.
pub fn settings_of(object: &Value) -> String {
    let annotations = [
        "openshift.io/node-selector",
        "cloudcredential.openshift.io/upgradeable-to",
        PAUSE_ANNOTATION,
        REMINDER,
        CURRENT_CONFIG,
        DESIRED_CONFIG,
    ];
    let mut settings = json!([
        object["metadata"]["labels"],
        annotations.map(|key| &object["metadata"]["annotations"][key]),
        object["data"].as_object().filter(|data| !data.is_empty()),
        object["spec"],
        object["webhooks"],
        object["status"]["conditions"][0]["type"] == "Approved",
    ]);
    settings.sort_all_objects();
    settings.to_string()
}

/// All of a PEM file that is the same each time that it is renewed.
fn names_and_validity(pem: &[u8]) -> String {
    let describe =
        |it: &Certificate| format!("{} {};", it.common_name, it.not_after > Timestamp::now());
    Bundle::parse(pem).unwrap().certificates().map(describe).collect()
}

pub fn certified_name(kubeconfig: &str) -> String {
    let Some(Material::Embedded(pem)) = Kubeconfig::parse(kubeconfig).unwrap().certificate else {
        panic!("no certificate")
    };
    Bundle::parse(&pem).unwrap().first().node_name().unwrap().to_owned()
}

impl Host {
    pub fn write(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), text.to_owned());
    }

    pub fn add_kubeconfig(&mut self, certified: &str) {
        self.write(
            &format!("{NODE_DIR}/system:node:{certified}.kubeconfig"),
            &KUBECONFIGS[certified],
        );
    }

    pub fn log_in_as(&mut self, certified: &str) {
        self.files.retain(|path, _| !path.starts_with(NODE_DIR));
        self.add_kubeconfig(certified);
        self.write(
            NODE_CONFIG,
            &format!(
                "nodeName: {}\nmasterKubeConfig: system:node:{certified}.kubeconfig\n",
                certified.to_lowercase()
            ),
        );
        self.start("origin-node");
    }

    pub fn touch(&mut self, path_or_unit: &str) {
        self.ticks += 2;
        self.times.insert(path_or_unit.to_owned(), self.ticks);
    }

    /// Long before the real time, so that nothing is still settling.
    pub fn time_of(&self, path_or_unit: &str) -> Timestamp {
        let ticks = self.times.get(path_or_unit).copied().unwrap_or_default();
        Timestamp::from_second(1_600_000_000 + ticks).unwrap()
    }

    fn login_of(&self, unit: &str) -> Option<String> {
        let name = match unit {
            "origin-node" => {
                let config = yaml::parse(&self.files[NODE_CONFIG]).unwrap();
                beside(NODE_CONFIG, config.at(&["masterKubeConfig"])?.as_str()?)
            }
            API_UNIT => beside(MASTER_CONFIG, "api.crt"),
            _ => return None,
        };
        self.files.get(&name).cloned()
    }

    /// Whether a restart of the API, the kubelet or Docker would change what it runs on.
    pub fn runs_on_old_files(&self) -> bool {
        let mut restarted = self.clone();
        let units = [API_UNIT, "origin-node", "docker"].into_iter();
        units.filter(|unit| self.units.contains_key(*unit)).for_each(|unit| restarted.start(unit));
        (&restarted.units, &restarted.logins) != (&self.units, &self.logins)
    }

    pub fn start(&mut self, unit: &str) {
        self.touch(unit);
        self.logins.extend(self.login_of(unit).map(|login| (unit.to_owned(), login)));
        let trusted = self.files.get(CA_CERTIFICATE).filter(|_| unit == API_UNIT);
        self.logins.extend(trusted.map(|text| (CA_CERTIFICATE.to_owned(), text.clone())));
        let loaded = match unit {
            "origin-node" => certified_name(&self.logins[unit]),
            "NetworkManager" => {
                self.files.get(CALICO_NETWORK_MANAGER_FILE).cloned().unwrap_or_default()
                    + &self.start_system_service(unit)
            }
            "etcd" => self.etcds_files(),
            "dnsmasq" | "docker" => self.start_system_service(unit),
            _ => self.files[MASTER_CONFIG].clone(),
        };
        self.units.insert(unit.to_owned(), loaded);
    }

    pub fn has_admission_off(&self) -> bool {
        self.units.get(API_UNIT).is_some_and(|config| config.contains("disable: true"))
    }
}

impl World {
    pub fn healthy() -> Self {
        let mut world = Self::default();
        for name in MASTERS {
            let master = world.host(name);
            master.write(MASTER_CONFIG, MASTER_CONFIG_TEXT);
            master.write(CA_CERTIFICATE, &CA.certificate);
            master.start(API_UNIT);
            master.start("origin-master-controllers");
        }
        world.host("m1").write(CA_SERIAL, "0A");
        for name in NODES {
            let node = world.host(name);
            node.log_in_as(name);
            node.write(SYSCONFIG, "BOOTSTRAP_CONFIG_NAME=node-config-compute\n");
            node.write(
                CALICO_NETWORK_MANAGER_FILE,
                "[keyfile]\nunmanaged-devices=interface-name:cali*;interface-name:tunl0\n",
            );
            node.start("NetworkManager");
            let metadata =
                json!({ "labels": { "role": "app", "projectcalico.org/ds-ready": "true" } });
            world.add(&Node::named(name), json!({ "metadata": metadata, "status": { "nodeInfo": { "containerRuntimeVersion": "docker://1.13.1" } } }));
        }
        let selectors = [
            (Daemon::Calico, json!({ "projectcalico.org/ds-ready": "true" })),
            (Daemon::ProxyAndDns, json!({})),
            (Daemon::Sync, json!({})),
        ];
        for (daemon, selector) in selectors {
            let container = json!({ "image": "image", "command": ["annotate node.openshift.io/md5sum --token=planted-secret"] });
            world.add(&daemon.object(), json!({ "spec": { "template": { "spec": { "nodeSelector": selector, "containers": [container] } } } }));
            world.add(
                &daemon.namespace_object(),
                json!({ "metadata": { "annotations": { "openshift.io/node-selector": "" } } }),
            );
        }
        world.add(
            &NodeGroup::object("node-config-compute"),
            json!({ "data": { "node-config.yaml": GROUP_CONFIG } }),
        );
        world.add(&ClientCa::object(), json!({ "data": { "client-ca-file": CA.certificate } }));
        world
    }

    pub fn host(&mut self, name: &str) -> &mut Host {
        self.hosts.entry(name.to_owned()).or_default()
    }

    pub fn object(&mut self, object: &ObjectRef) -> &mut Value {
        self.objects.get_mut(&object.path()).unwrap()
    }

    pub fn add(&mut self, object: &ObjectRef, mut content: Value) {
        content["metadata"]["name"] = json!(object.name);
        content["metadata"]["namespace"] = json!(object.namespace);
        self.objects.insert(object.path(), content);
    }

    /// All that a run may change and must be able to change back, with new keys reduced to whether they fit.
    pub fn description(&self) -> BTreeMap<String, String> {
        let mut description = BTreeMap::new();
        for (name, host) in &self.hosts {
            for (path, text) in host
                .files
                .iter()
                .filter(|(path, _)| *path != CA_SERIAL && !path.contains("/backups/"))
            {
                let fits = |certificate: &String| {
                    Bundle::parse(certificate.as_bytes()).unwrap().has_private_key(text.as_bytes())
                };
                let content = match path.rsplit_once('.') {
                    Some((_, "kubeconfig")) => certified_name(text),
                    Some((stem, "key")) => {
                        format!("{:?}", host.files.get(&format!("{stem}.crt")).map(fits))
                    }
                    Some((_, "crt")) if text != DANGLING_LINK => {
                        names_and_validity(text.as_bytes())
                    }
                    _ => text.clone(),
                };
                let timeless = if path.contains("retired-") {
                    path.replace(char::is_numeric, "")
                } else {
                    path.clone()
                };
                description.insert(format!("{name}:{timeless}"), content);
            }
            description.extend(
                host.units.iter().map(|(unit, loaded)| (format!("{name}:{unit}"), loaded.clone())),
            );
        }
        for (path, object) in &self.objects {
            let is_copy = path.contains("/ocp-fix-2");
            let mut object = object.clone();
            if path.ends_with("/router-certs") {
                let pem = BASE64_STANDARD.decode(object["data"]["tls.crt"].as_str().unwrap());
                object["data"]["tls.crt"] = json!(names_and_validity(&pem.unwrap()));
            }
            let timeless = if is_copy { path.replace(char::is_numeric, "") } else { path.clone() };
            description.insert(timeless, settings_of(&object));
        }
        description
    }
}
