//! The details of a certificate that are not secret, and which CA signed it.

use jiff::{SignedDuration, Timestamp};
use rcgen::PublicKeyData;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use x509_parser::prelude::X509Certificate;

use super::Bundle;

pub const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Identifies a public key. Unlike a fingerprint, it does not change when a certificate is renewed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeyId(String);

impl KeyId {
    pub fn of(public_key: &[u8]) -> Self {
        Self(hex::encode(&Sha256::digest(public_key)[..8]))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub subject: String,
    pub issuer: String,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    pub key_id: KeyId,
}

impl Profile {
    /// Rounded down, so it is negative as soon as the certificate has expired.
    pub fn days_left(&self, now: Timestamp) -> i64 {
        self.not_after.duration_since(now).as_secs().div_euclid(DAY.as_secs())
    }
}

impl Bundle {
    pub fn profiles(&self) -> impl Iterator<Item = Profile> {
        self.decoded().zip(self.certificates()).map(|(decoded, summary)| Profile {
            subject: decoded.subject().to_string(),
            issuer: decoded.issuer().to_string(),
            not_before: summary.not_before,
            not_after: summary.not_after,
            key_id: key_id(&decoded),
        })
    }

    pub fn first_key(&self) -> Option<KeyId> {
        self.decoded().next().as_ref().map(key_id)
    }

    pub fn starts_with_authority(&self) -> bool {
        self.decoded().next().is_some_and(|first| first.is_ca())
    }

    /// The key of the authority that signed the first certificate, or the intermediates after it.
    pub fn anchor_among<'a>(&self, authorities: impl Iterator<Item = &'a Self>) -> Option<KeyId> {
        let authorities: Vec<_> = authorities.flat_map(Self::decoded).collect();
        let mut chain = self.decoded();
        let mut link = chain.next()?;
        loop {
            if let Some(anchor) = authorities.iter().find(|ca| has_signed(ca, &link)) {
                return Some(key_id(anchor));
            }
            link = chain.find(|next| has_signed(next, &link))?;
        }
    }

    /// Whether the first certificate is for this PEM private key. `None` if no key can be read.
    pub fn fits_private_key(&self, private_key: &[u8]) -> Option<bool> {
        let blocks = pem::parse_many(private_key).ok()?;
        let block = blocks.iter().find(|block| block.tag().ends_with("PRIVATE KEY"))?;
        let key = rcgen::KeyPair::try_from(block.contents()).ok()?;
        Some(self.first_key()? == KeyId::of(&key.subject_public_key_info()))
    }
}

fn key_id(certificate: &X509Certificate) -> KeyId {
    KeyId::of(certificate.public_key().raw)
}

pub(super) fn has_signed(authority: &X509Certificate, certificate: &X509Certificate) -> bool {
    authority.subject().as_raw() == certificate.issuer().as_raw()
        && certificate.verify_signature(Some(authority.public_key())).is_ok()
}
