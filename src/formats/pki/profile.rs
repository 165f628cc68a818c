//! The details of a certificate that are not secret, and which CA signed it.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use rcgen::PublicKeyData;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use x509_parser::{extensions::ParsedExtension, prelude::X509Certificate, public_key::PublicKey};

use super::{Bundle, request::name_text};

pub const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Identifies a public key. Unlike a fingerprint, it does not change when a certificate is renewed.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KeyId(String);

impl KeyId {
    pub fn of_private_key(pem: &[u8]) -> Option<Self> {
        Some(Self::of(&private_key_in(pem)?.subject_public_key_info()))
    }

    pub fn of(public_key: &[u8]) -> Self {
        Self(hex::encode(&Sha256::digest(public_key)[..8]))
    }
}

impl fmt::Display for KeyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum KeyKind {
    Rsa { bits: usize },
    Ecdsa,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub subject: String,
    pub issuer: String,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    pub key_id: KeyId,
    /// The DNS names and addresses that it is for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Its authority key identifier has the issuer's serial number.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub names_issuers_serial: bool,
}

impl Profile {
    pub fn is_self_issued(&self) -> bool {
        self.subject == self.issuer
    }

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
            names: names(&decoded),
            names_issuers_serial: decoded.extensions().iter().any(|it| {
                matches!(it.parsed_extension(), ParsedExtension::AuthorityKeyIdentifier(id) if id.authority_cert_serial.is_some())
            }),
        })
    }

    /// The kind for a key that replaces that of the first certificate.
    pub fn key_kind(&self) -> KeyKind {
        let first = self.decoded().next();
        match first.as_ref().map(|it| it.public_key().parsed()) {
            Some(Ok(PublicKey::RSA(key))) if key.key_size() > 2048 => KeyKind::Rsa { bits: 4096 },
            Some(Ok(PublicKey::EC(_))) => KeyKind::Ecdsa,
            _ => KeyKind::Rsa { bits: 2048 },
        }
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
        Some(self.first_key()? == KeyId::of_private_key(private_key)?)
    }
}

pub(super) fn private_key_in(pem: &[u8]) -> Option<rcgen::KeyPair> {
    rcgen::KeyPair::try_from(private_key_block(pem)?.contents()).ok()
}

/// The first private key, of any type: a service may load a type that ocp-fix cannot compare.
pub fn private_key_block(pem: &[u8]) -> Option<pem::Pem> {
    pem::parse_many(pem).ok()?.into_iter().find(|block| block.tag().ends_with("PRIVATE KEY"))
}

fn names(certificate: &X509Certificate) -> Vec<String> {
    let listed = certificate.subject_alternative_name().into_iter().flatten();
    let names = listed.flat_map(|it| &it.value.general_names).filter_map(|it| name_text(it).ok());
    names.filter(|name| !name.is_empty()).collect()
}

fn key_id(certificate: &X509Certificate) -> KeyId {
    KeyId::of(certificate.public_key().raw)
}

pub(super) fn has_signed(authority: &X509Certificate, certificate: &X509Certificate) -> bool {
    authority.subject().as_raw() == certificate.issuer().as_raw()
        && certificate.verify_signature(Some(authority.public_key())).is_ok()
}
