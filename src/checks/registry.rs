//! Every check, with its runbook.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use itertools::Itertools;

use super::{
    Check, Choice, Finding, PlanOptions, Remediation, Selection, calico, certificates, etcd, host,
    installer, inventory, machine_config, network, node_identity, objects, runtime, sync, team,
    update, upgrade,
};
use crate::{
    facts::{Facts, Host, Need},
    plan::Plan,
    program::Program,
};

static REMEDIATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/remediations");

const CHECKS: &[(&str, &dyn Check)] = &[
    ("aggregated-api-unavailable", &objects::AggregatedApiUnavailable),
    ("ansible-version-unsupported", &installer::AnsibleVersionUnsupported),
    ("builds-without-docker", &runtime::BuildsWithoutDocker),
    ("calico-ds-ready-missing", &calico::CalicoDsReadyMissing),
    ("calico-prerequisite-missing", &calico::CalicoPrerequisiteMissing),
    ("cert-expiry-gate", &certificates::ExpiryGate),
    ("cert-key-mismatch", &certificates::KeyMismatch),
    ("cert-not-yet-valid", &certificates::NotYetValid),
    ("cert-wrong-ca", &certificates::WrongCa),
    ("cgroup-driver-mismatch", &host::CgroupDriverMismatch),
    ("cloud-provider-incomplete", &installer::Rules::CloudProvider),
    ("cluster-certs-expired", &certificates::Expired),
    ("cluster-certs-expiring", &certificates::Expiring),
    ("cluster-dns-search-missing", &network::ClusterDnsSearchMissing),
    ("cni-config-missing", &network::CniConfigMissing),
    ("control-plane-etcd-unreachable", &etcd::EtcdUnreachable),
    ("crio-node-group-mismatch", &runtime::CrioNodeGroupMismatch),
    ("dead-admission-webhook", &objects::DeadAdmissionWebhook),
    ("etcd-host-in-nodes", &etcd::EtcdHostInNodes),
    ("etcd-quota-exceeded", &etcd::EtcdQuotaExceeded),
    ("hosted-cert-expiry", &certificates::HostedCertExpiry),
    ("hostname-invalid-or-duplicate", &host::HostnameInvalidOrDuplicate),
    ("htpasswd-path-outside-master-dir", &installer::HtpasswdPathOutside),
    ("infra-selector-unmatched", &installer::InfraSelectorUnmatched),
    ("inventory-setting-refused", &installer::Rules::Settings),
    ("inventory-syntax", &inventory::InventorySyntax),
    ("master-config-path-unmounted", &installer::ConfigPathUnmounted),
    ("master-not-in-nodes", &installer::MasterNotInNodes),
    ("named-cert-on-internal-name", &certificates::NamedOnInternalName),
    ("network-provider-conflict", &installer::Rules::Network),
    ("networkmanager-dns-not-managed", &network::NetworkManagerDnsNotManaged),
    ("node-bootstrap-cert-expired", &certificates::BootstrapExpired),
    (sync::NODE_CONFIG_UNSYNCED, &sync::NodeConfigUnsynced),
    ("node-csr-not-found", &host::NodeCsrNotFound),
    ("node-csr-pending", &objects::NodeCsrPending),
    ("node-disk-pressure", &host::NodeDiskPressure),
    ("node-group-missing", &inventory::NodeGroupMissing),
    ("node-groups-invalid", &installer::NodeGroupsInvalid),
    ("node-restriction-disabled", &node_identity::NodeRestrictionDisabled),
    ("package-version-unavailable", &host::PackageVersionUnavailable),
    ("pdb-blocks-drain", &objects::PdbBlocksDrain),
    ("policy-set-aside", &objects::PolicySetAside),
    ("preflight-host-resources", &host::PreflightHostResources),
    ("preflight-image-unavailable", &installer::Rules::Images),
    ("proxy-no-proxy-incomplete", &network::ProxyNoProxyIncomplete),
    ("redhat-registry-ca-missing", &host::RedHatRegistryCaMissing),
    ("release-playbook-mismatch", &installer::Rules::Versions),
    ("removed-inventory-variable", &installer::RemovedVariable),
    ("sdn-ipam-leak", &network::SdnIpamLeak),
    ("sdn-vxlan-or-mtu", &network::SdnVxlanOrMtu),
    ("selinux-not-enforcing", &host::SelinuxNotEnforcing),
    ("service-catalog-unhealthy", &network::ServiceCatalogUnhealthy),
    ("service-serving-cert-stale", &certificates::ServingCertStale),
    ("session-secrets-invalid", &installer::Rules::SessionSecrets),
    ("unsupported-configuration", &installer::Rules::Unsupported),
    ("upgrade-path-unsupported", &upgrade::UpgradePathUnsupported),
    ("upgrade-unfinished", &upgrade::UpgradeUnfinished),
    ("uppercase-hostname", &inventory::UppercaseHostname),
    ("uppercase-node-cn", &node_identity::UppercaseNodeCn),
    // OpenShift 4
    (machine_config::CONFIG_DRIFT, &machine_config::ConfigDrift),
    (machine_config::MCP_PAUSED, &machine_config::PoolPaused),
    (machine_config::OS_UPDATE_FAILS, &machine_config::OsUpdateFails),
    (machine_config::RENDERED_CONFIG_MISSING, &machine_config::RenderedConfigMissing),
    (update::ADMIN_ACK_REQUIRED, &update::AdminAckRequired),
    (update::OPERATOR_DEGRADED, &update::OperatorDegraded),
    (update::UPDATE_STALLED, &update::UpdateStalled),
    (update::UPGRADEABLE_FALSE, &update::UpgradeableFalse),
    ("release-signature-unverified", &update::SignatureUnverified),
    ("removed-api-in-use", &update::RemovedApiInUse),
];

pub struct Entry {
    pub remediation: Remediation,
    /// `None` for a class that is known only by its log lines.
    pub check: Option<&'static dyn Check>,
}

impl Entry {
    pub fn id(&self) -> &str {
        &self.remediation.id
    }

    /// `None` if that depends on the release, and the release is not known.
    pub fn applies(&self, facts: &Facts) -> Option<bool> {
        let Some(releases) = self.remediation.releases else {
            // OpenShift 4 is installed without an inventory.
            let is_of_inventory =
                |need: &Need| matches!(need, Need::InventoryText | Need::Variable(_));
            let has_none = facts.platform().is_some() && facts.sources.inventory.is_left_out();
            return Some(!(has_none && self.needs(facts).iter().any(is_of_inventory)));
        };
        Some(releases.overlaps(facts.releases_at_stake()?))
    }

    pub fn choices(&self, facts: &Facts, findings: &[&Finding]) -> Vec<Choice> {
        self.fixable(findings)
            .map(|(check, findings)| check.choices(facts, &findings))
            .unwrap_or_default()
    }

    pub fn judges(&self, facts: &Facts, host: &Host) -> bool {
        self.check.is_some_and(|check| check.judges(facts, host))
    }

    pub fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        self.fixable(findings)
            .map(|(check, findings)| check.plan(facts, &findings, options))
            .unwrap_or_default()
    }

    /// A check gets back only the findings that it made itself.
    fn fixable<'a>(&self, findings: &[&'a Finding]) -> Option<(&dyn Check, Vec<&'a Finding>)> {
        let own = findings.iter().filter(|it| !it.log_only).copied().collect_vec();
        (!own.is_empty()).then_some((self.check?, own))
    }

    /// The check, unless these facts leave it only its log lines.
    pub fn detector(&self, facts: &Facts) -> Option<&'static dyn Check> {
        self.check.filter(|check| check.can_judge(facts))
    }

    pub fn needs(&self, facts: &Facts) -> &'static [Need] {
        self.detector(facts).map_or(&[], Check::needs)
    }
}

/// Causes come before their consequences.
pub struct Catalog(Vec<Entry>);

impl Catalog {
    pub fn built_in() -> Result<Self> {
        Self::with_folders(&[])
    }

    /// The built-in checks, and a team's own from `folders`.
    pub fn with_folders(folders: &[PathBuf]) -> Result<Self> {
        let remediations = REMEDIATIONS.files().map(|file| {
            let id = file.path().file_stem().unwrap_or_default().to_string_lossy();
            Remediation::parse(&id, &String::from_utf8_lossy(file.contents()))
                .with_context(|| format!("in {}", file.path().display()))
        });
        let mut remediations = remediations.try_collect()?;
        team::add(&mut remediations, folders)?;
        Self::ordered(remediations)
    }

    fn ordered(mut waiting: Vec<Remediation>) -> Result<Self> {
        waiting.sort_by(|a, b| b.severity.cmp(&a.severity).then_with(|| a.id.cmp(&b.id)));
        let mut entries: Vec<Entry> = Vec::new();
        while !waiting.is_empty() {
            let is_placed = |id: &String| entries.iter().any(|entry| entry.id() == id);
            let Some(next) =
                waiting.iter().position(|remediation| remediation.predecessors().all(is_placed))
            else {
                bail!(
                    "the checks that come before {} are unknown, or form a cycle",
                    waiting.iter().map(Remediation::origin).join(", ")
                );
            };
            let remediation = waiting.remove(next);
            let check =
                CHECKS.iter().find(|(id, _)| *id == remediation.id).map(|(_, check)| *check);
            entries.push(Entry { remediation, check });
        }
        Ok(Self(entries))
    }

    #[cfg(test)]
    pub fn keeping(mut self, ids: &[&str]) -> Self {
        self.0.retain(|entry| ids.contains(&entry.id()));
        self
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn get(&self, id: &str) -> Result<&Entry> {
        let entry = self.0.iter().find(|entry| entry.id() == id);
        entry.with_context(|| format!("there is no check {id:?}; `{Program} explain` lists them"))
    }

    pub fn needs(&self, selection: &Selection) -> BTreeSet<Need> {
        let checks = self
            .0
            .iter()
            .filter(|entry| selection.includes_check(entry.id()))
            .filter_map(|entry| entry.check);
        checks.flat_map(|check| check.needs().iter().chain(check.also_uses())).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_has_a_whole_runbook() {
        let catalog = Catalog::built_in().unwrap();
        for (id, _) in CHECKS {
            catalog.get(id).unwrap();
        }
        for Entry { remediation, .. } in catalog.entries() {
            let headings: Vec<_> =
                remediation.runbook.lines().filter_map(|line| line.strip_prefix("## ")).collect();
            assert_eq!(
                headings,
                ["Symptom", "Cause", "Confirm by hand", "Look-alikes", "Fix by hand", "Undo"],
                "{}",
                remediation.id
            );
        }
    }

    #[test]
    fn causes_that_form_a_cycle_are_refused() {
        let remediation = |id, cause| {
            Remediation::parse(
                id,
                &format!("---\ntitle: t\nseverity: info\ncaused_by: [{cause}]\n---\n"),
            )
            .unwrap()
        };
        let error =
            Catalog::ordered(vec![remediation("a", "b"), remediation("b", "a")]).err().unwrap();
        assert_eq!(
            error.to_string(),
            "the checks that come before a, b are unknown, or form a cycle"
        );
    }
}
