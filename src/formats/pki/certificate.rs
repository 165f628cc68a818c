use std::fmt;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use x509_parser::{pem::Pem, prelude::X509Certificate};

use super::profile::has_signed;

pub const NODE_USER_PREFIX: &str = "system:node:";

/// The SHA-256 of a certificate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    /// For a cluster that is identified by its id instead of its CA's fingerprint.
    pub fn of_cluster(id: &str) -> Self {
        Self(id.to_owned())
    }

    fn of(der: &[u8]) -> Self {
        Self(hex::encode(Sha256::digest(der)))
    }
}

/// A prefix that is long enough for a person to tell two clusters apart.
impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.16}", self.0)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Certificate {
    pub common_name: String,
    pub groups: Vec<String>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    pub fingerprint: Fingerprint,
}

impl Certificate {
    pub fn node_name(&self) -> Option<&str> {
        self.common_name.strip_prefix(NODE_USER_PREFIX)
    }

    pub fn is_valid_at(&self, time: Timestamp) -> bool {
        (self.not_before..=self.not_after).contains(&time)
    }
}

/// The certificates of one PEM file, in order. There is at least one.
pub struct Bundle(Vec<(Pem, Certificate)>);

impl Bundle {
    /// Blocks of other kinds are ignored: a kubelet keeps its key in the same file.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut certificates = Vec::new();
        for block in Pem::iter_from_buffer(text) {
            let block = block.map_err(|_| anyhow!("a PEM block is damaged"))?;
            if block.label == "CERTIFICATE" {
                let summary = summarise(&block)?;
                certificates.push((block, summary));
            }
        }
        ensure!(!certificates.is_empty(), "there is no PEM certificate in it");
        Ok(Self(certificates))
    }

    pub fn first(&self) -> &Certificate {
        &self.0[0].1
    }

    pub fn first_der(&self) -> &[u8] {
        &self.0[0].0.contents
    }

    pub fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        self.0.iter().map(|(_, certificate)| certificate)
    }

    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        self.certificates().map(|certificate| certificate.fingerprint.clone()).collect()
    }

    pub(super) fn decoded(&self) -> impl Iterator<Item = X509Certificate<'_>> {
        self.0.iter().filter_map(|(block, _)| decode(block).ok())
    }

    /// Which of these certificates signed the first of `leaf`.
    pub fn signer_of(&self, leaf: &Self) -> Option<&Certificate> {
        let leaf = decode(&leaf.0[0].0).ok()?;
        let signed = |ca: X509Certificate| has_signed(&ca, &leaf);
        self.0
            .iter()
            .find(|(block, _)| decode(block).is_ok_and(signed))
            .map(|(_, certificate)| certificate)
    }

    /// Whether the first certificate is for this PEM public key.
    pub fn has_public_key(&self, public_key: &[u8]) -> bool {
        pem::parse(public_key).is_ok_and(|key| self.has_key_info(key.contents()))
    }

    /// Whether the first certificate is for this PEM private key.
    pub fn has_private_key(&self, private_key: &[u8]) -> bool {
        self.fits_private_key(private_key) == Some(true)
    }

    fn has_key_info(&self, der: &[u8]) -> bool {
        decode(&self.0[0].0).is_ok_and(|certificate| certificate.public_key().raw == der)
    }
}

fn decode(block: &Pem) -> Result<X509Certificate<'_>> {
    block.parse_x509().map_err(|_| anyhow!("a certificate is not valid X.509"))
}

fn summarise(block: &Pem) -> Result<Certificate> {
    let certificate = decode(block)?;
    let subject = certificate.subject();
    let text = |attribute: &x509_parser::x509::AttributeTypeAndValue| {
        attribute.as_str().ok().map(str::to_owned)
    };
    // RFC 5280's "no expiry" is the last second of 9999, which is past the end of a `Timestamp`.
    let time = |time: x509_parser::time::ASN1Time| {
        Timestamp::from_second(time.timestamp().min(Timestamp::MAX.as_second()))
            .context("a date is out of range")
    };
    Ok(Certificate {
        common_name: subject.iter_common_name().filter_map(text).last().unwrap_or_default(),
        groups: subject.iter_organization().filter_map(text).collect(),
        not_before: time(certificate.validity().not_before)?,
        not_after: time(certificate.validity().not_after)?,
        fingerprint: Fingerprint::of(&block.contents),
    })
}
