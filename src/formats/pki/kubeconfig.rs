//! The kubeconfigs on hosts, which may name files on those hosts.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::SecretString;
use serde_json::{Value, json};

use super::Issued;
use crate::formats::yaml::{self, Node};

/// A certificate or key, embedded in the kubeconfig or in a file that it names.
pub enum Material {
    Embedded(Vec<u8>),
    File(String),
}

/// The cluster and user of a kubeconfig's current context.
#[derive(Default)]
pub struct Kubeconfig {
    pub server: String,
    pub authority: Option<Material>,
    pub certificate: Option<Material>,
    pub key: Option<Material>,
    pub token: Option<SecretString>,
}

impl Kubeconfig {
    pub fn parse(text: &str) -> Result<Self> {
        let root = yaml::parse(text)?;
        let context = entry(&root, "context", text_at(&root, "current-context"))?;
        let cluster = entry(&root, "cluster", text_at(context, "cluster"))?;
        let user = entry(&root, "user", text_at(context, "user"))?;
        Ok(Self {
            server: text_at(cluster, "server").context("its cluster has no server")?.to_owned(),
            authority: material(cluster, "certificate-authority")?,
            certificate: material(user, "client-certificate")?,
            key: material(user, "client-key")?,
            token: text_at(user, "token").map(Into::into),
        })
    }

    /// A kubeconfig for the same server and CAs with another login, named as `oc adm` would.
    pub fn with_login(&self, user: &str, issued: &Issued) -> Result<String> {
        let login = json!({
            "client-certificate-data": BASE64_STANDARD.encode(&issued.certificate),
            "client-key-data": BASE64_STANDARD.encode(&issued.key),
        });
        self.with_user(user, &login)
    }

    pub fn with_token(&self, user: &str, token: &str) -> Result<String> {
        self.with_user(user, &json!({ "token": token }))
    }

    fn with_user(&self, user: &str, login: &Value) -> Result<String> {
        let address = self.server.trim_start_matches("https://").trim_end_matches('/');
        let cluster_name = address.replace('.', "-");
        let user_name = format!("{user}/{cluster_name}");
        let context_name = format!("default/{cluster_name}/{user}");
        let mut cluster = match &self.authority {
            Some(Material::Embedded(pem)) => {
                json!({ "certificate-authority-data": BASE64_STANDARD.encode(pem) })
            }
            Some(Material::File(path)) => json!({ "certificate-authority": path }),
            None => json!({}),
        };
        cluster["server"] = json!(self.server);
        Ok(serde_yaml::to_string(&json!({
            "apiVersion": "v1",
            "clusters": [{ "cluster": cluster, "name": cluster_name }],
            "contexts": [{
                "context": { "cluster": cluster_name, "namespace": "default", "user": user_name },
                "name": context_name,
            }],
            "current-context": context_name,
            "kind": "Config",
            "preferences": {},
            "users": [{ "name": user_name, "user": login }],
        }))?)
    }
}

fn text_at<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.at(&[key])?.as_str().filter(|text| !text.is_empty())
}

fn entry<'a>(root: &'a Node, kind: &str, name: Option<&str>) -> Result<&'a Node> {
    let name = name.with_context(|| format!("it selects no {kind}"))?;
    let entries = root.at(&[&format!("{kind}s")]).map_or(&[][..], Node::items);
    let named = entries.iter().rfind(|entry| text_at(entry, "name") == Some(name));
    named
        .and_then(|entry| entry.at(&[kind]))
        .with_context(|| format!("it has no {kind} named {name:?}"))
}

fn material(node: &Node, key: &str) -> Result<Option<Material>> {
    let Some(data) = text_at(node, &format!("{key}-data")) else {
        return Ok(text_at(node, key).map(|path| Material::File(path.to_owned())));
    };
    let unwrapped: String = data.split_whitespace().collect();
    let bytes = BASE64_STANDARD
        .decode(unwrapped)
        .ok()
        .with_context(|| format!("{key}-data is not base64"))?;
    Ok(Some(Material::Embedded(bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_USERS: &str = "
current-context: b
contexts: [{name: a, context: {cluster: c, user: a}}, {name: b, context: {cluster: c, user: b}}]
clusters: [{name: c, cluster: {server: 'https://m.example.com:8443', certificate-authority: ca.crt}}]
users: [{name: a, user: {client-certificate: a.crt}}, {name: b, user: {client-certificate: b.crt}}]
";

    #[test]
    fn follows_the_current_context() {
        let config = Kubeconfig::parse(TWO_USERS).unwrap();
        assert!(matches!(config.certificate, Some(Material::File(path)) if path == "b.crt"));
    }

    #[test]
    fn a_new_login_keeps_the_server_and_its_ca() {
        let issued = Issued { certificate: "crt".into(), key: "key".into() };
        let text =
            Kubeconfig::parse(TWO_USERS).unwrap().with_login("system:node:a", &issued).unwrap();
        assert!(
            text.contains("current-context: default/m-example-com:8443/system:node:a\n"),
            "{text}"
        );
        let config = Kubeconfig::parse(&text).unwrap();
        assert_eq!(config.server, "https://m.example.com:8443");
        assert!(matches!(config.authority, Some(Material::File(path)) if path == "ca.crt"));
        assert!(matches!(config.key, Some(Material::Embedded(key)) if key == b"key"));
    }
}
