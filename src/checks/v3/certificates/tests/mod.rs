//! Real files, read by the real collector, from a 3.11 cluster that each test breaks in one way.

mod detection;
mod etcd;
mod plans;
mod secrets;

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use rcgen::KeyPair;
use serde_json::json;

use crate::{
    access::{Machine, Reply, Request},
    checks::testing::Case,
    formats::pki::{Issued, testing::TestAuthority},
    model::{BOOTSTRAP_NAMESPACE, BootstrapToken, Fact, Kind},
    sources::{read_certificates, read_in_batches},
};

const MASTER_CONFIG: &str = "
aggregatorConfig: {proxyClientInfo: {certFile: aggregator.crt, keyFile: aggregator.key}}
authConfig: {requestHeader: {clientCA: front-proxy-ca.crt}}
controllerConfig: {serviceServingCert: {signer: {certFile: service-signer.crt}}}
kubeletClientInfo: {ca: ca-bundle.crt}
oauthConfig: {masterURL: 'https://api.example.com:8443'}
servingInfo:
  certFile: master.server.crt
  keyFile: master.server.key
  clientCA: ca.crt
";
const NODE_CONFIG: &str = "
kubeletArguments:
  bootstrap-kubeconfig: [/etc/origin/node/bootstrap.kubeconfig]
  cert-dir: [/etc/origin/node/certificates]
masterKubeConfig: node.kubeconfig
servingInfo: {clientCA: client-ca.crt}
";
const ETCD_CONFIG: &str = "ETCD_TRUSTED_CA_FILE=/etc/etcd/ca.crt
ETCD_LISTEN_CLIENT_URLS=https://192.0.2.11:2379
ETCD_KEY_FILE=/etc/etcd/server.key
ETCD_CERT_FILE=\"/etc/etcd/server.crt\"
#ETCD_PEER_CERT_FILE=/etc/etcd/peer.crt
";
const TOKEN_SECRET: &str = "node-bootstrapper-token-1";

#[derive(Default)]
struct Disk {
    files: BTreeMap<String, String>,
    skew: SignedDuration,
    etcd_is_down: bool,
}

impl Disk {
    /// `name` is relative to `/etc/origin`.
    fn write(&mut self, name: &str, text: &str) {
        let path = std::path::Path::new("/etc/origin").join(name);
        self.files.insert(path.display().to_string(), text.to_owned());
    }

    fn pair(&mut self, stem: &str, issued: &Issued) {
        self.write(&format!("{stem}.crt"), &issued.certificate);
        self.write(&format!("{stem}.key"), &issued.key);
    }

    fn signer(&mut self, stem: &str, ca: &TestAuthority) {
        self.pair(
            stem,
            &Issued { certificate: ca.certificate.clone(), key: ca.key.serialize_pem() },
        );
    }

    fn rotated(&mut self, kind: &str, Issued { certificate, key }: Issued) {
        self.write(&format!("node/certificates/kubelet-{kind}-current.pem"), &(certificate + &key));
    }

    fn answer(&self, request: &Request) -> Option<String> {
        match request {
            Request::File(path) => {
                assert!(
                    !path.ends_with("ca.key") && !path.ends_with("signer.key"),
                    "{path} left its host"
                );
                self.files.get(path).cloned()
            }
            Request::Exists(path) => self.files.get(path).cloned(),
            Request::PublicKey(path) => {
                Some(KeyPair::from_pem(self.files.get(path)?).unwrap().public_key_pem())
            }
            Request::List(pattern) => {
                let (folder, ending) = pattern.split_once('*')?;
                let paths = self.files.keys();
                Some(paths.filter(|it| it.starts_with(folder) && it.ends_with(ending)).join("\n"))
            }
            Request::Files(pattern) => {
                let files = self
                    .files
                    .iter()
                    .filter(|(path, _)| glob::Pattern::new(pattern).unwrap().matches(path));
                Some(files.map(|(path, text)| format!("\u{1e}{path}\n{text}")).join(""))
            }
            Request::Probe(_) => {
                Some(format!(r#"HTTP/1.0 200 OK {{"health": "{}"}}"#, !self.etcd_is_down))
            }
            Request::Clock => Some((Timestamp::now() + self.skew).as_second().to_string()),
            _ => panic!("certificates need no other request"),
        }
    }
}

impl Machine for Disk {
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        let reply =
            |text: Option<String>| text.map_or(Reply::Absent, |it| Reply::Output(it.into()));
        Ok(requests.iter().map(|request| reply(self.answer(request))).collect())
    }
}

struct Cluster {
    ca: TestAuthority,
    front_proxy: TestAuthority,
    etcd: TestAuthority,
    service_signer: TestAuthority,
    master: Disk,
    node: Disk,
    has_inventory: bool,
}

impl Cluster {
    fn healthy() -> Self {
        let [ca, front_proxy, etcd, service_signer] =
            ["signer", "front-proxy", "etcd", "service-signer"]
                .map(|it| TestAuthority::named(it, 1825));
        let (mut master, mut node) = (Disk::default(), Disk::default());
        master.write("master/master-config.yaml", MASTER_CONFIG);
        master.write("master/ca-bundle.crt", &ca.certificate);
        master.signer("master/service-signer", &service_signer);
        master.signer("/etc/etcd/ca/ca", &etcd);
        master.signer("master/ca", &ca);
        master.signer("master/front-proxy-ca", &front_proxy);
        master.write("/etc/etcd/etcd.conf", ETCD_CONFIG);
        master.write("/etc/etcd/ca.crt", &etcd.certificate);
        master.pair("/etc/etcd/server", &etcd.issue("etcd", 1825));
        for disk in [&mut master, &mut node] {
            disk.write("node/node-config.yaml", NODE_CONFIG);
            disk.write("node/client-ca.crt", &ca.certificate);
        }
        let claims = json!({
            "sub": "system:serviceaccount:openshift-infra:node-bootstrapper",
            "kubernetes.io/serviceaccount/secret.name": TOKEN_SECRET,
        });
        let token =
            format!("a.{}.planted-secret", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
        node.write("node/bootstrap.kubeconfig", &ca.trusted().with_token("u", &token).unwrap());

        let mut cluster =
            Self { ca, front_proxy, etcd, service_signer, master, node, has_inventory: false };
        cluster.master_ends_in(730);
        cluster.node_ends_in(300);
        cluster
    }

    fn master_ends_in(&mut self, days: i32) {
        let Self { ca, master, .. } = self;
        let admin = ca.issue("system:admin", days);
        master.pair("master/admin", &admin);
        for name in ["master/admin.kubeconfig", "node/bootstrap.kubeconfig", "/root/.kube/config"] {
            master.write(name, &ca.kubeconfig(&admin));
        }
        master.pair("master/master.server", &ca.issue("172.30.0.1", days));
        master.pair("master/aggregator", &self.front_proxy.issue("aggregator", days));
        master.rotated("client", ca.issue("system:node:master1", days.min(300)));
    }

    fn node_ends_in(&mut self, days: i32) {
        for kind in ["client", "server"] {
            self.node.rotated(kind, self.ca.issue("system:node:node1", days));
        }
    }

    fn add_named(&mut self, name: &str, issued: &Issued) {
        self.master.pair("master/named/public", issued);
        let entry =
            format!("{{certFile: named/public.crt, keyFile: named/public.key, names: ['{name}']}}");
        let config = format!("{MASTER_CONFIG}  namedCertificates: [{entry}]\n");
        self.master.write("master/master-config.yaml", &config);
    }

    fn case(&self, id: &'static str) -> Case {
        let mut case = Case::healthy(id, "3.11");
        case.facts.hosts_mut().pop();
        for (name, disk) in [("master1", &self.master), ("node1", &self.node)] {
            let host = case.host(name);
            host.inventory_name = self.has_inventory.then(|| name.to_owned());
            host.certificates = read_in_batches(disk, |it| read_certificates(host, it)).unwrap();
        }
        case.facts.collected_at = Timestamp::now();
        set_tokens(&mut case, &[TOKEN_SECRET]);
        case
    }
}

fn set_tokens(case: &mut Case, names: &[&str]) {
    case.objects::<BootstrapToken>().retain(|_| false);
    for &name in names {
        case.add(
            &BootstrapToken::named_in(BOOTSTRAP_NAMESPACE, name),
            BootstrapToken { name: name.into() },
        );
    }
}
