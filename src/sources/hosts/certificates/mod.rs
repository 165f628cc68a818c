//! Where a host keeps its certificates: what its configs name, and what else lies beside them.

mod etcd;
mod search;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use self::search::{Key, Search};
use super::reader::Reader;
use crate::{
    access::Request,
    formats::yaml::Node,
    model::{
        ADMIN_KUBECONFIG, BOOTSTRAP_ACCOUNT, BOOTSTRAP_NAMESPACE, BootstrapLogin, CA_CERTIFICATE,
        Certificates, Duty, Fact, Host, Located, MASTER_CONFIG, NODE_CONFIG, NamedCertificate,
        TRUST_ANCHORS, beside,
    },
};

const FORMER_CAS: &str = "/etc/origin/master/legacy-ca/*-ca.crt";
const CATALOG_CA: &str = "/etc/origin/service-catalog/ca.crt";
const ROOTS_KUBECONFIG: &str = "/root/.kube/config";
const BOOTSTRAP_NODE_CONFIG: &str = "/etc/origin/node/bootstrap-node-config.yaml";

/// Asked for before the config is known, so that a node takes no further round trip.
const USUAL_NODE_FILES: [&str; 7] = [
    "bootstrap-node-config.yaml",
    "bootstrap.kubeconfig",
    "ca.crt",
    "certificates/kubelet-server-current.pem",
    "client-ca.crt",
    "server.crt",
    "server.key",
];

/// The sections of `master-config.yaml` with a `certFile` and a `keyFile`.
const MASTER_PAIRS: [(&[&str], Duty); 5] = [
    (&["servingInfo"], Duty::ApiServing),
    (&["kubeletClientInfo"], Duty::MasterClient),
    (&["kubernetesMasterConfig", "proxyClientInfo"], Duty::MasterClient),
    (&["aggregatorConfig", "proxyClientInfo"], Duty::FrontProxyClient),
    (&["etcdClientInfo"], Duty::EtcdClient),
];

const MASTER_AUTHORITIES: [(&[&str], Duty); 5] = [
    (&["servingInfo", "clientCA"], Duty::ApiClientCa),
    (&["authConfig", "requestHeader", "clientCA"], Duty::FrontProxyCa),
    (&["controllerConfig", "serviceServingCert", "signer", "certFile"], Duty::ServiceSigner),
    (&["etcdClientInfo", "ca"], Duty::EtcdCa),
    (&["kubeletClientInfo", "ca"], Duty::Trusted),
];

pub fn read(host: &Host, reader: &Reader) -> Fact<Certificates> {
    let mut search = Search::new(reader);
    let mut certificates = Certificates::default();
    if let Some(config) = search.document(MASTER_CONFIG) {
        on_master(&config, &mut search, &mut certificates);
        for path in reader.list(FORMER_CAS).known().into_iter().flatten() {
            search.optional_file(path, Duty::FormerSigner, Key::OfSigner);
        }
    }
    for name in USUAL_NODE_FILES {
        reader.prefetch(Request::File(beside(NODE_CONFIG, name)));
    }
    let node_config = search.document(NODE_CONFIG);
    if let Some(config) = node_config.or_else(|| search.document(BOOTSTRAP_NODE_CONFIG)) {
        certificates.bootstrap = on_node(&config, &mut search);
    }
    certificates.etcd = certificates.etcd.or(etcd::read(host, reader, &mut search));
    for config in [MASTER_CONFIG, NODE_CONFIG] {
        search.spares_beside(config);
    }
    search.spares_in(&format!("{TRUST_ANCHORS}/*"));
    (certificates.held, certificates.unreadable) = search.finish();
    reader.clock().map(|clock| Certificates { clock, ..certificates })
}

fn on_master(config: &Node, search: &mut Search, certificates: &mut Certificates) {
    search.optional_file(CA_CERTIFICATE, Duty::ClusterCa, Key::OfSigner);
    for (setting, duty) in MASTER_AUTHORITIES {
        let signs = matches!(duty, Duty::FrontProxyCa | Duty::ServiceSigner);
        let key = if signs { Key::OfSigner } else { Key::None };
        if let Some(path) = path_at(config, MASTER_CONFIG, setting) {
            search.file(&path, duty, key);
        }
    }
    search.optional_file(CATALOG_CA, Duty::CatalogSigner, Key::OfSigner);
    certificates.etcd = etcd::read_embedded(config, search);
    for (section, duty) in MASTER_PAIRS {
        pair(config.at(section), MASTER_CONFIG, duty, search);
    }
    for entry in config.at(&["servingInfo", "namedCertificates"]).map_or(&[][..], Node::items) {
        let names = entry.at(&["names"]).into_iter().flat_map(Node::items).filter_map(|name| {
            Some(Located { value: name.as_str()?.to_lowercase(), line: name.line() })
        });
        let path = pair(Some(entry), MASTER_CONFIG, Duty::Named, search);
        certificates
            .named
            .extend(path.map(|path| NamedCertificate { path, names: names.collect() }));
    }

    let loopback = ["masterClients", "openshiftLoopbackKubeConfig"];
    let loopback = path_at(config, MASTER_CONFIG, &loopback)
        .and_then(|path| search.kubeconfig(&path, Duty::MasterClient));
    search.kubeconfig(ADMIN_KUBECONFIG, Duty::MasterClient);
    search.kubeconfig(ROOTS_KUBECONFIG, Duty::Spare);

    let master_url = config.at(&["oauthConfig", "masterURL"]).and_then(Node::as_str);
    let urls = master_url.into_iter().chain(loopback.iter().map(|login| login.server.as_str()));
    let hosts = urls.filter_map(|url| Some(url.parse::<http::Uri>().ok()?.host()?.to_lowercase()));
    certificates.internal_names = hosts.collect();
    certificates.internal_names.dedup();
}

fn on_node(config: &Node, search: &mut Search) -> Option<BootstrapLogin> {
    let argument = |name| config.at(&["kubeletArguments", name])?.items().last()?.as_str();
    if let Some(path) = path_at(config, NODE_CONFIG, &["servingInfo", "clientCA"]) {
        // A bootstrapping node writes this file itself.
        search.optional_file(&path, Duty::KubeletClientCa, Key::None);
    }
    let serving = pair(config.at(&["servingInfo"]), NODE_CONFIG, Duty::NodeServing, search);
    if let Some(folder) = argument("cert-dir") {
        let current = |kind| beside(NODE_CONFIG, &format!("{folder}/kubelet-{kind}-current.pem"));
        search.optional_file(&current("client"), Duty::RotatedClient, Key::Within);
        if serving.is_none() {
            search.optional_file(&current("server"), Duty::RotatedServing, Key::Within);
        }
    }
    if let Some(path) = path_at(config, NODE_CONFIG, &["masterKubeConfig"]) {
        search.kubeconfig(&path, Duty::NodeClient);
    }
    let path = beside(NODE_CONFIG, argument("bootstrap-kubeconfig")?);
    let login = search.kubeconfig(&path, Duty::Bootstrap)?;
    Some(BootstrapLogin { path, token_secret: login.token.as_ref().and_then(secret_of_token) })
}

/// The Secret that a token of the bootstrapper names. The API accepts the token while that exists.
fn secret_of_token(token: &SecretString) -> Option<String> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.expose_secret().split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let account = format!("system:serviceaccount:{BOOTSTRAP_NAMESPACE}:{BOOTSTRAP_ACCOUNT}");
    let secret = claims["kubernetes.io/serviceaccount/secret.name"].as_str()?;
    (claims["sub"] == account).then(|| secret.to_owned())
}

/// Returns the path of the certificate.
fn pair(section: Option<&Node>, config: &str, duty: Duty, search: &mut Search) -> Option<String> {
    let path = path_at(section?, config, &["certFile"])?;
    let key = path_at(section?, config, &["keyFile"]).map_or(Key::None, Key::In);
    search.file(&path, duty, key);
    Some(path)
}

fn path_at(node: &Node, config: &str, setting: &[&str]) -> Option<String> {
    let name = node.at(setting)?.as_str().filter(|name| !name.is_empty())?;
    Some(beside(config, name))
}
