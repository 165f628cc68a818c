//! The part of the workaround that changes the nodes.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::SignedDuration;
use serde_json::json;

use super::admission::is_enforced_everywhere;
use crate::{
    engine::PlanOptions,
    model::{
        CA_CERTIFICATE, CA_SERIAL, Credential, Cx, GENERATED_CONFIGS, Gap, Host, NODE_CONFIG,
        NODE_DIR, NODE_UNITS, NODE_USER_PREFIX, NODES_GROUP,
    },
    plan::{Action, ClientCertificate, Condition, Edit, FileRef, Service, Task},
};

pub const VALIDITY_VARIABLE: &str = "openshift_node_cert_expire_days";
const DEFAULT_VALIDITY_DAYS: u32 = 730;
/// The installer's own warning window. A spare with less left would soon fail an upgrade.
const MIN_REMAINING_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Reissue<'a> {
    cx: Cx<'a>,
    options: &'a PlanOptions,
    /// The installer's cached files with a mixed-case certificate, by node name.
    stale_copies: HashMap<String, Vec<FileRef>>,
}

impl<'a> Reissue<'a> {
    pub fn new(cx: Cx<'a>, options: &'a PlanOptions) -> Self {
        Self { cx, options, stale_copies: cx.masters().flat_map(stale_copies).into_group_map() }
    }

    pub fn task(&self, host: &Host) -> Result<Task> {
        let name = host.subject();
        let in_use = host.credential.known().with_context(|| format!("{name} was not read"))?;
        let (unit, _) = host.unit_among(&NODE_UNITS).with_context(|| {
            format!("{name} has neither of the units {}", NODE_UNITS.join(" and "))
        })?;
        let mut steps = Vec::new();
        let kubeconfig = match lower_case_spares(host).find(|spare| self.is_usable(spare, in_use)) {
            Some(spare) => spare.path.clone(),
            None => {
                let certificate = ClientCertificate {
                    user: format!("{NODE_USER_PREFIX}{name}"),
                    group: NODES_GROUP.to_owned(),
                    days: self.validity_days(),
                    signer: self.signer()?.name.clone(),
                    model: FileRef::on(host, &in_use.path),
                };
                let path = certificate.file("kubeconfig").path;
                steps.push(Action::IssueCertificate(certificate));
                path
            }
        };
        let setting = kubeconfig.strip_prefix(&format!("{NODE_DIR}/")).unwrap_or(&kubeconfig);
        steps.extend([
            Action::edit_file(
                FileRef::on(host, NODE_CONFIG),
                Edit::set_yaml(&["masterKubeConfig"], json!(setting)),
            ),
            Action::restart(&host.name, Service::Unit(unit.to_owned())),
            Condition::Heartbeats(vec![name.to_owned()]).into(),
        ]);
        // The installer would use these again. Under another name, it generates new ones.
        steps.extend(self.stale_copies.get(name).into_iter().flatten().map(|file| {
            let to = format!("retired-{}-{}", self.cx.now().strftime("%Y%m%dT%H%M%S"), file.name());
            Action::rename(file.clone(), to)
        }));
        Ok(Task::new(name, steps).broken_before(is_enforced_everywhere(self.cx)))
    }

    fn is_usable(&self, spare: &Credential, in_use: &Credential) -> bool {
        let now = self.cx.now();
        let is_valid = spare.certificate.as_ref().is_some_and(|certificate| {
            certificate.groups == [NODES_GROUP]
                && certificate.is_valid_at(now)
                && certificate.not_after.duration_since(now) > MIN_REMAINING_LIFE
        });
        let is_ours =
            spare.signed_by.is_some() && spare.signed_by.as_ref() == self.cx.authorities().first();
        is_valid
            && is_ours
            && spare.key_matches
            && spare.server.eq_ignore_ascii_case(&in_use.server)
    }

    fn validity_days(&self) -> u32 {
        // Without the inventory, the installer's default is good enough.
        let days = self
            .cx
            .optional()
            .cluster_variable(VALIDITY_VARIABLE)
            .and_then(|days| days.to_string().trim_matches('"').parse().ok());
        days.filter(|days| *days > 0).unwrap_or(DEFAULT_VALIDITY_DAYS)
    }

    /// Every master has the key, but only the one that has done the signing knows the last serial.
    fn signer(&self) -> Result<&'a Host> {
        let mut unwaived = self.cx.masters().filter(|master| !self.options.waives(master));
        let gap = |master: &Host| {
            master.gap(&master.signer).or_else(|| master.gap(&master.signer.known()?.last_serial))
        };
        if let Some(Gap { subject, reason, .. }) = unwaived.find_map(gap) {
            bail!(
                "{subject} may know the CA's last serial, and could not be read: {reason}; --waive {subject} accepts that a serial may be used twice"
            );
        }
        let last_serial = |master: &&Host| {
            master.signer.known().and_then(|signer| signer.last_serial.known().copied())
        };
        let master = self.cx.masters().min_by_key(|master| std::cmp::Reverse(last_serial(master)));
        let master = master.context(
            "no master was read, so nothing can sign; name the masters with -i or --master",
        )?;
        let name = master.subject();

        let signer = master.signer.known().with_context(|| {
            format!("{CA_CERTIFICATE} on {name} is missing or was not read; restore it from another master or a backup")
        })?;
        if let Some(problem) = &signer.key_problem {
            bail!("{name} cannot sign: {problem}; restore the key from another master or a backup");
        }
        ensure!(
            signer.last_serial.known().is_some(),
            "no known master has {CA_SERIAL}; name the first master with -i or --master, or restore the file there"
        );
        let mut authorities = master.authorities.known().into_iter().flatten();
        ensure!(
            authorities.next().is_some_and(|ca| ca.is_valid_at(self.cx.now())),
            "the CA on {name} has expired or is not yet valid; check the clocks, and redeploy the CA first"
        );
        Ok(master)
    }
}

pub fn lower_case_spares(host: &Host) -> impl Iterator<Item = &Credential> {
    let is_lower_case = |spare: &&Credential| {
        spare.certificate.as_ref().and_then(|certificate| certificate.node_name())
            == Some(host.subject())
    };
    host.spare_credentials.iter().filter(is_lower_case)
}

/// A folder or archive is stale if its own name has capitals, or its folder's kubeconfig has.
fn stale_copies(master: &Host) -> Vec<(String, FileRef)> {
    let prefix = format!("{GENERATED_CONFIGS}/node-");
    let paths = master.signer.known().into_iter().flat_map(|signer| &signer.generated_configs);
    let entries = paths.filter_map(|path| path.strip_prefix(&prefix)).into_group_map_by(|entry| {
        entry.split_once('/').map_or_else(|| entry.trim_end_matches(".tgz"), |(folder, _)| folder)
    });
    let stale = entries
        .into_iter()
        .filter(|(_, entries)| entries.iter().any(|entry| entry.contains(char::is_uppercase)));
    let files = stale.flat_map(|(name, entries)| {
        entries.into_iter().filter(|entry| !entry.contains('/')).map(move |entry| (name, entry))
    });
    files
        .sorted()
        .map(|(name, entry)| {
            (name.to_lowercase(), FileRef::on(master, &format!("{prefix}{entry}")))
        })
        .collect()
}
