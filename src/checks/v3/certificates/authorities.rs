//! The cluster's CAs: which host can sign with each, and which has to be extended first.

use std::{cmp::Reverse, collections::HashMap};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::is_due;
use crate::{
    formats::pki::{KeyId, Profile},
    model::{Cx, Duty, Held, Host},
    plan::{Action, CaExtension, CaUpdate, FileRef, Holder},
};

/// How long the installer's CAs last.
const CA_DAYS: u32 = 1825;

/// Two CAs may have one subject, so each is known by that and its key.
pub struct Authorities<'a>(HashMap<(&'a KeyId, &'a str), Ca<'a>>);

/// The copy of a CA that has its key beside it.
pub struct Ca<'a> {
    pub host: &'a Host,
    pub held: &'a Held,
    /// It has to be extended before it signs or is handed out.
    pub is_due: bool,
    keeps_serial: bool,
}

impl<'a> Authorities<'a> {
    pub fn of(cx: Cx<'a>) -> Self {
        let copies = || {
            cx.certificate_holders()
                .flat_map(|(host, all)| all.held.iter().map(move |it| (host, it)))
        };
        let signers =
            copies().filter(|(_, it)| it.duty.is_authority() && it.key_fits == Some(true));
        let by_ca = signers.into_group_map_by(|(_, it)| identity(&it.certificate));
        let newest = by_ca.into_iter().filter_map(|(id, signers)| {
            let (host, held) =
                signers.into_iter().min_by_key(|(_, it)| Reverse(it.certificate.not_after))?;
            let names_it = |it: &Profile| it.names_issuers_serial && it.issuer == id.1;
            // Calico and others may have leaves of etcd's CA that were not read.
            let keeps_serial =
                held.duty == Duty::EtcdSigner || copies().any(|(_, it)| names_it(&it.certificate));
            Some((id, Ca { host, held, is_due: is_due(cx, &held.certificate), keeps_serial }))
        });
        Self(newest.collect())
    }

    /// The CA of which this is a copy.
    pub fn find(&self, copy: &'a Profile) -> Option<&Ca<'a>> {
        self.0.get(&identity(copy))
    }

    /// As [`Self::find`], for a copy that has to be replaced.
    pub fn successor_of(&self, copy: &'a Profile) -> Result<&Ca<'a>> {
        self.usable(identity(copy))
    }

    pub fn issuer_of(&self, leaf: &'a Profile, anchor: Option<&'a KeyId>) -> Result<&Ca<'a>> {
        let is_named = |(_, subject): &&(&KeyId, &str)| *subject == leaf.issuer;
        // A Secret may lack its chain. The signature is checked again before anything is signed.
        let only_namesake = || Some(self.0.keys().filter(is_named).exactly_one().ok()?.0);
        let key = anchor.or_else(only_namesake).with_context(|| missing_key(&leaf.issuer))?;
        self.usable((key, &leaf.issuer))
    }

    fn usable(&self, id: (&'a KeyId, &'a str)) -> Result<&Ca<'a>> {
        let ca = self.0.get(&id).with_context(|| missing_key(id.1))?;
        let Profile { subject, issuer, .. } = &ca.held.certificate;
        ensure!(
            !ca.is_due || ca.held.certificate.is_self_issued(),
            "{subject} is an intermediate CA that ends too soon; have {issuer} sign it again, and put that into {}",
            ca.file()
        );
        Ok(ca)
    }
}

impl Ca<'_> {
    pub fn file(&self) -> FileRef {
        FileRef::on(self.host, &self.held.path)
    }

    /// Whether this copy ends before the CA does, or will once that is extended.
    pub fn outlasts(&self, copy: &Profile) -> bool {
        self.is_due || copy.not_after < self.held.certificate.not_after
    }

    pub fn extension(&self, cx: Cx) -> Option<Action> {
        let certificate = &self.held.certificate;
        self.is_due.then(|| {
            Action::ExtendCa(CaExtension {
                file: self.file(),
                key_id: certificate.key_id.clone(),
                ends: certificate.not_after,
                days: no_shorter(cx, CA_DAYS, certificate),
                keeps_serial: self.keeps_serial,
            })
        })
    }

    pub fn update_of(&self, holder: Holder) -> Action {
        let key_id = self.held.certificate.key_id.clone();
        Action::UpdateCa(CaUpdate { holder, source: self.file(), key_id })
    }
}

/// `days`, or more if the certificate has more left.
pub fn no_shorter(cx: Cx, days: u32, old: &Profile) -> u32 {
    days.max(u32::try_from(old.days_left(cx.now()) + 1).unwrap_or_default())
}

fn identity(certificate: &Profile) -> (&KeyId, &str) {
    (&certificate.key_id, &certificate.subject)
}

fn missing_key(subject: &str) -> String {
    format!(
        "no host that was read has the key of {subject}; name every master and etcd host with -i, or restore the key from a backup"
    )
}
