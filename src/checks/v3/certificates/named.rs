//! A named certificate that the API also shows to the cluster's own components.

use std::net::IpAddr;

use serde_json::Value;

use crate::{
    engine::{Check, Evidence, Finding},
    formats::pki::covers_name,
    model::{CA_BUNDLE, Certificates, Cx, Host, MASTER_CONFIG, NamedCertificate, Need, Unknown},
};

const CERTIFICATES: &str = "openshift_master_named_certificates";
const INTERNAL_NAME: &str = "openshift_master_cluster_hostname";
const SUMMARY: &str = "a named certificate covers an internal name, and the cluster lacks its CA";

pub struct NamedOnInternalName;

impl Check for NamedOnInternalName {
    fn needs(&self) -> &'static [Need] {
        &[Need::MasterConfigs]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Certificates, Need::Variable(CERTIFICATES), Need::Variable(INTERNAL_NAME)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let live: Vec<_> = cx.masters().filter_map(|master| on_master(cx, master)).collect();
        Ok(if live.is_empty() { in_inventory(cx).into_iter().collect() } else { live })
    }
}

fn on_master(cx: Cx, master: &Host) -> Option<Finding> {
    let all = cx.fact(master, &master.certificates).ok()??;
    let untrusted = all.named.iter().filter(|named| is_untrusted(all, named));
    let evidence = untrusted.flat_map(|named| &named.names).filter_map(|name| {
        let internal = all.internal_names.iter().find(|it| covers(&name.value, it))?;
        let text = format!("{} covers the internal name {internal}", name.value);
        Some(Evidence::in_file(master, MASTER_CONFIG, text).at(name.line))
    });
    Some(Finding::new(master.subject(), SUMMARY).with(evidence))
        .filter(|it| !it.evidence.is_empty())
}

fn is_untrusted(all: &Certificates, named: &NamedCertificate) -> bool {
    all.held.iter().find(|held| held.path == named.path).is_some_and(|leaf| {
        let mut bundle = all.held.iter().filter(|held| held.path == CA_BUNDLE);
        !bundle.any(|ca| leaf.anchor.as_ref() == Some(&ca.certificate.key_id))
    })
}

/// Without `names`, the installer takes them from the certificate and leaves the internal ones out.
fn in_inventory(cx: Cx) -> Option<Finding> {
    let (entries, internal) =
        (cx.cluster_definition(CERTIFICATES)?, cx.cluster_definition(INTERNAL_NAME)?);
    let name = internal.as_str()?.to_lowercase();
    let list = entries.value.as_ref()?.as_array()?;
    let names = list.iter().filter_map(|entry| entry["names"].as_array()).flatten();
    let is_covered = names.filter_map(Value::as_str).any(|it| covers(&it.to_lowercase(), &name));
    // Any entry's CA goes into the one bundle.
    let has_authority = list.iter().any(|entry| entry["cafile"].is_string());
    let is_installed = cx
        .masters()
        .any(|master| master.certificates.known().is_some_and(|all| !all.named.is_empty()));
    (is_covered && !has_authority && !is_installed).then(|| {
        // The cluster's own CA, or one given elsewhere, may have signed it.
        Finding::new(CERTIFICATES, SUMMARY).with([entries.into(), internal.into()]).suspected()
    })
}

/// A client that connects to an IP address sends no name, and so gets the default certificate.
fn covers(pattern: &str, name: &str) -> bool {
    name.parse::<IpAddr>().is_err() && covers_name(pattern, name)
}
