//! A master's config and CA.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{
    config_paths, etcd,
    reader::{Reader, malformed},
};
use crate::{
    access::Request,
    formats::{
        pki::{Bundle, serial},
        yaml::Node,
    },
    model::{
        API_STATIC_POD, CA_CERTIFICATE, CA_KEY, CA_SERIAL, Excerpt, Fact, GENERATED_CONFIGS, Host,
        MASTER_CONFIG, MasterConfig, NODE_RESTRICTION_STANZA, Need, NodeRestriction, Role, Signer,
        build_setting,
    },
};

const PLUGIN_ORDER: [&str; 2] = ["admissionConfig", "pluginOrderOverride"];

pub fn read(host: &mut Host, needs: &BTreeSet<Need>, reader: &Reader) {
    let document = reader.yaml(MASTER_CONFIG);
    if let Some(document) = document.known() {
        let [kind, selector] =
            ["kind", "nodeSelector"].map(|key| build_setting("BuildDefaults", key));
        host.excerpts.insert(
            MASTER_CONFIG.to_owned(),
            Excerpt(document.excerpt(&[&NODE_RESTRICTION_STANZA, &kind, &selector])),
        );
    }
    if needs.contains(&Need::EtcdReach) {
        host.etcd_members =
            document.as_ref().and_then(|document| etcd::read(host, document, reader));
    }
    if needs.contains(&Need::ConfigPaths) {
        host.config_paths = document.as_ref().map(config_paths::read);
    }
    host.master_config = document.try_map(|document| {
        master_config(&document, reader).map_err(|cause| malformed(MASTER_CONFIG, &cause))
    });
    if host.master_config.known().is_some() || reader.exists(MASTER_CONFIG).known().is_some() {
        host.roles.insert(Role::Master);
    }
    if !host.is(Role::Master) {
        return;
    }
    let authorities = reader.parsed(CA_CERTIFICATE, |text| Bundle::parse(text.as_bytes()));
    host.authorities = authorities.as_ref().map(|bundle| bundle.certificates().cloned().collect());
    if needs.contains(&Need::Signers) {
        host.signer = signer(authorities, reader);
    }
}

fn master_config(document: &Node, reader: &Reader) -> Result<MasterConfig> {
    let bind_address = document.at(&["servingInfo", "bindAddress"]).and_then(Node::as_str);
    let bind_address = bind_address.context("it has no servingInfo.bindAddress")?;
    let (address, port) =
        bind_address.rsplit_once(':').context("its servingInfo.bindAddress has no port")?;
    let address = if matches!(address, "" | "0.0.0.0" | "[::]") { "127.0.0.1" } else { address };
    let build_selectors = ["BuildDefaults", "BuildOverrides"]
        .into_iter()
        .filter_map(|plugin| document.at(&build_setting(plugin, "nodeSelector")));
    let label = |(key, value): (&str, &Node)| {
        (key.to_owned(), value.as_str().map_or_else(|| value.to_json().to_string(), str::to_owned))
    };
    let backend = document.at(&["kubernetesMasterConfig", "apiServerArguments", "storage-backend"]);
    Ok(MasterConfig {
        lacks_etcd3_backend: backend.and_then(|it| it.items().first()?.as_str()) != Some("etcd3"),
        default_node_selector: document
            .at(&["projectConfig", "defaultNodeSelector"])
            .and_then(Node::as_str)
            .unwrap_or_default()
            .to_owned(),
        has_build_defaults: document.at(&build_setting("BuildDefaults", "kind")).is_some(),
        build_selector: build_selectors.flat_map(Node::entries).map(label).collect(),
        node_restriction: node_restriction(document),
        local_address: format!("{address}:{port}"),
        master_count: document
            .at(&["kubernetesMasterConfig", "masterCount"])
            .and_then(|count| count.to_json().as_u64()),
        runs_as_static_pod: reader.exists(API_STATIC_POD).known().is_some(),
    })
}

fn node_restriction(document: &Node) -> NodeRestriction {
    let order = document.at(&PLUGIN_ORDER).filter(|order| !order.items().is_empty());
    if let Some(order) = order.filter(|order| {
        !order.items().iter().any(|plugin| plugin.as_str() == Some("NodeRestriction"))
    }) {
        return NodeRestriction::LeftOutOfOrder { line: order.line() };
    }
    if document
        .at(&["kubernetesMasterConfig", "apiServerArguments", "admission-control-config-file"])
        .is_some()
    {
        return NodeRestriction::ConfiguredElsewhere;
    }
    let disable = document
        .at(&NODE_RESTRICTION_STANZA)
        .and_then(|stanza| stanza.at(&["configuration", "disable"]));
    match disable.filter(|disable| disable.as_bool() == Some(true)) {
        Some(disable) => NodeRestriction::Disabled { line: disable.line() },
        None => NodeRestriction::Enabled,
    }
}

fn signer(authorities: Fact<Bundle>, reader: &Reader) -> Fact<Signer> {
    let public_key = reader.ask(Request::PublicKey(CA_KEY.to_owned()));
    let last_serial = reader.parsed(CA_SERIAL, serial::parse);
    let patterns = ["node-*", "node-*/system:node:*.kubeconfig"];
    let listings: Fact<Vec<_>> = patterns
        .iter()
        .map(|pattern| reader.list(&format!("{GENERATED_CONFIGS}/{pattern}")))
        .collect();
    authorities.zip(listings).map(|(authorities, listings)| {
        let key_problem = match public_key {
            Fact::Known(key) if authorities.has_public_key(key.as_bytes()) => None,
            Fact::Known(_) => Some(format!("{CA_KEY} is not the key of {CA_CERTIFICATE}")),
            Fact::Absent => Some(format!("{CA_KEY} is missing")),
            Fact::Unknown(_) | Fact::NotCollected => {
                Some(format!("openssl cannot read {CA_KEY}: it is damaged or encrypted"))
            }
        };
        Signer { key_problem, last_serial, generated_configs: listings.concat() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::yaml;

    #[test]
    fn tells_how_the_plugin_is_set() {
        let stanza = |value| {
            format!(
                "admissionConfig:\n  pluginConfig:\n    NodeRestriction:\n      configuration:\n        disable: {value}\n"
            )
        };
        let elsewhere =
            "kubernetesMasterConfig: {apiServerArguments: {admission-control-config-file: [a]}}";
        let cases = [
            (stanza("true"), NodeRestriction::Disabled { line: 5 }),
            (stanza("yes"), NodeRestriction::Disabled { line: 5 }),
            (stanza("false"), NodeRestriction::Enabled),
            (
                stanza("true").replace("    NodeRestriction", "  NodeRestriction"),
                NodeRestriction::Enabled,
            ),
            (stanza("true") + "admissionConfig:\n", NodeRestriction::Enabled),
            (stanza("true") + elsewhere, NodeRestriction::ConfiguredElsewhere),
            (
                "admissionConfig: {pluginOrderOverride: [A]}".to_owned(),
                NodeRestriction::LeftOutOfOrder { line: 1 },
            ),
            (
                "admissionConfig: {pluginOrderOverride: [A, NodeRestriction]}".to_owned(),
                NodeRestriction::Enabled,
            ),
            ("admissionConfig: {pluginOrderOverride: []}".to_owned(), NodeRestriction::Enabled),
        ];
        for (text, expected) in cases {
            assert_eq!(node_restriction(&yaml::parse(&text).unwrap()), expected, "{text}");
        }
    }
}
