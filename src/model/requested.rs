//! The certificates that the user wants renewed or replaced, whether or not they are about to expire.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CertificateSecret, Cx, LEAF_DAYS};
use crate::formats::pki::{DAY, KeyId, Profile};

/// A journal keeps this, so that `resume` wants the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requested {
    /// Each by its key and its end, so that a renewed one is no longer among them.
    renewals: BTreeSet<(KeyId, Timestamp)>,
    pub replacement: Option<Replacement>,
}

/// A certificate that the user brings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replacement {
    /// The path of a named certificate on the masters, or a Secret as findings name it.
    pub target: String,
    /// On the machine that ocp-fix runs on.
    pub certificate_file: String,
    pub key_file: String,
    /// The leaf, then its chain.
    pub chain: Vec<Profile>,
}

impl Replacement {
    pub fn is_for_masters(&self) -> bool {
        self.target.starts_with('/')
    }

    pub fn key_id(&self) -> Option<&KeyId> {
        Some(&self.chain.first()?.key_id)
    }

    pub fn is(&self, other: &Profile) -> bool {
        self.chain
            .first()
            .is_some_and(|it| (&it.key_id, it.not_after) == (&other.key_id, other.not_after))
    }

    /// Every target that the cluster has.
    pub fn targets(cx: Cx) -> BTreeSet<String> {
        let all = cx.certificate_holders().map(|(_, all)| all);
        let files = all.flat_map(|all| all.held.iter().filter(|held| all.is_custom(held)));
        let secrets = cx.seen::<CertificateSecret>().filter(|it| it.is_routers_or_registrys());
        files.map(|held| held.path.clone()).chain(secrets.map(|it| it.object.to_string())).collect()
    }
}

impl Requested {
    /// What is in use and can be signed here. With `within_days`, only what has fewer days left.
    pub fn renewal(cx: Cx, within_days: Option<u32>, new_keys: bool) -> Self {
        let ends_within = |it: &Profile, days: u32| it.days_left(cx.now()) < days.into();
        let in_use = || {
            let all = cx.certificate_holders().map(|(_, all)| all);
            all.flat_map(|all| all.in_use().filter(|held| !all.is_custom(held)))
        };
        // A CA with less left than a new leaf would cut that short.
        let is_ca_due = |ca: &Profile| ends_within(ca, within_days.unwrap_or(LEAF_DAYS));
        let authorities = in_use().filter(|it| it.duty.is_authority()).map(|it| &it.certificate);

        let on_hosts = cx.certificate_holders().flat_map(|(_, all)| &all.held);
        let signers: HashMap<_, _> = (on_hosts.filter(|it| it.duty.is_authority()))
            .map(|it| (&it.certificate.key_id, &it.certificate))
            .collect();
        let secrets = cx.seen::<CertificateSecret>().filter(|it| it.generated_for.is_none());
        let secrets = secrets.filter_map(|it| Some((it.certificates.first()?, &it.anchor)));
        let leaves = in_use().map(|it| (&it.certificate, &it.anchor)).chain(secrets);
        let leaves = leaves.filter_map(|(leaf, anchor)| {
            let ca = signers.get(anchor.as_ref()?)?;
            // No leaf outlasts its CA, so one that ends with it has nothing to gain.
            let gains = new_keys || is_ca_due(ca) || leaf.not_after < ca.not_after - DAY;
            (gains && within_days.is_none_or(|days| ends_within(leaf, days))).then_some(leaf)
        });
        let due = authorities.filter(|ca| is_ca_due(ca)).chain(leaves);
        Self {
            renewals: due.map(|it| (it.key_id.clone(), it.not_after)).collect(),
            replacement: None,
        }
    }

    pub fn replacement(replacement: Replacement) -> Self {
        Self { replacement: Some(replacement), ..Self::default() }
    }

    pub fn is_nothing(&self) -> bool {
        self.renewals.is_empty() && self.replacement.is_none()
    }

    pub fn renews(&self, certificate: &Profile) -> bool {
        !self.renewals.is_empty()
            && self.renewals.contains(&(certificate.key_id.clone(), certificate.not_after))
    }
}
