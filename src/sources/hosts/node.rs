//! A node's config and client certificates.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::reader::{Reader, malformed};
use crate::{
    access::Request,
    formats::{
        pki::{Bundle, Kubeconfig, Material},
        yaml::Node,
    },
    model::{
        Credential, Excerpt, Fact, Host, Located, NODE_CONFIG, NODE_DIR, NodeConfig, Role, Runtime,
        beside,
    },
};

/// What the config leads to on nearly every node since 3.10.
const USUAL_CREDENTIAL: [&str; 2] = ["node.kubeconfig", "certificates/kubelet-client-current.pem"];

pub fn read(host: &mut Host, reader: &Reader) {
    reader.prefetch(Request::Modified(NODE_CONFIG.to_owned()));
    for name in USUAL_CREDENTIAL {
        reader.prefetch(Request::File(beside(NODE_CONFIG, name)));
    }
    let kubeconfigs = reader.list(&format!("{NODE_DIR}/system*.kubeconfig"));
    let document = reader.yaml(NODE_CONFIG);
    if let Some(document) = document.known() {
        host.roles.insert(Role::Node);
        host.excerpts.insert(
            NODE_CONFIG.to_owned(),
            Excerpt(document.excerpt(&[&["masterKubeConfig"], &["nodeName"]])),
        );
    }
    host.node_config = document.try_map(|document| {
        node_config(&document, reader).map_err(|cause| malformed(NODE_CONFIG, &cause))
    });

    let in_use = host
        .node_config
        .as_ref()
        .map(|config| (beside(NODE_CONFIG, &config.master_kubeconfig.value), config.bootstraps));
    let spares = kubeconfigs
        .known()
        .into_iter()
        .flatten()
        .filter(|path| in_use.known().is_some_and(|(in_use, _)| in_use != *path));
    let unreadable = |path: &str| Credential { path: path.to_owned(), ..Credential::default() };
    let spare = |path: &String| {
        credential(path, reader).known().cloned().unwrap_or_else(|| unreadable(path))
    };
    host.spare_credentials = spares.map(spare).collect();
    // A kubelet may still run with one of the spares, so the login is unknown without their list.
    host.credential = in_use.zip(kubeconfigs).and_then(|((path, bootstraps), _)| match credential(&path, reader) {
        // Such a node writes the file itself once its first request is approved.
        Fact::Absent if bootstraps => Fact::Absent,
        fact => fact.required(|| format!("masterKubeConfig names {path}, which does not exist; restore it or correct {NODE_CONFIG}")),
    });
}

fn node_config(document: &Node, reader: &Reader) -> Result<NodeConfig> {
    let kubeconfig = document.at(&["masterKubeConfig"]).context("it has no masterKubeConfig")?;
    let argument = |name| document.at(&["kubeletArguments", name])?.items().last()?.as_str();
    let node_name = argument("hostname-override").or_else(|| document.at(&["nodeName"])?.as_str());
    let modified = reader.ask(Request::Modified(NODE_CONFIG.to_owned()));
    Ok(NodeConfig {
        // The kubelet lower-cases whatever it is given.
        node_name: node_name.filter(|name| !name.is_empty()).map(str::to_lowercase),
        master_kubeconfig: Located {
            value: kubeconfig
                .as_str()
                .context("its masterKubeConfig is not a file name")?
                .to_owned(),
            line: kubeconfig.line(),
        },
        bootstraps: argument("bootstrap-kubeconfig").is_some(),
        has_cloud_provider: argument("cloud-provider").is_some_and(|name| !name.is_empty()),
        runtime: match argument("container-runtime") {
            Some("remote") => Runtime::Crio,
            _ => Runtime::Docker,
        },
        modified_at: modified
            .known()
            .and_then(|seconds| Timestamp::from_second(seconds.trim().parse().ok()?).ok()),
    })
}

fn credential(path: &str, reader: &Reader) -> Fact<Credential> {
    reader.parsed(path, Kubeconfig::parse).and_then(|kubeconfig| {
        let load = |material: Option<Material>| match material {
            None => Fact::Absent,
            Some(Material::Embedded(bytes)) => Fact::Known(bytes),
            Some(Material::File(name)) => {
                let file = beside(path, &name);
                reader
                    .file(&file)
                    .required(|| format!("{path} names {file}, which does not exist; restore it"))
                    .map(String::into_bytes)
            }
        };
        let authorities = load(kubeconfig.authority).try_map(|pem| Bundle::parse(&pem));
        let key = load(kubeconfig.key);
        let certificate = load(kubeconfig.certificate).try_map(|pem| {
            Bundle::parse(&pem)
                .context("its client certificate cannot be read")
                .map_err(|cause| malformed(path, &cause))
        });
        let without_certificate = Credential {
            path: path.to_owned(),
            server: crate::formats::mask::line(&kubeconfig.server),
            trusts: authorities.known().map(Bundle::fingerprints).unwrap_or_default(),
            ..Credential::default()
        };
        if certificate.is_absent() {
            return Fact::Known(without_certificate);
        }
        certificate.map(|leaf| Credential {
            certificate: Some(leaf.first().clone()),
            signed_by: authorities
                .known()
                .and_then(|all| all.signer_of(&leaf))
                .map(|ca| ca.fingerprint.clone()),
            key_matches: key.known().is_some_and(|key| leaf.has_private_key(key)),
            ..without_certificate
        })
    })
}
