use std::fmt;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use x509_parser::{extensions::ParsedExtension, pem::Pem, prelude::X509Certificate};

use super::profile::has_signed;

pub const NODE_USER_PREFIX: &str = "system:node:";
/// Begins the comment in a CA that ocp-fix has extended. The CA's first fingerprint follows.
pub(super) const EXTENDS: &str = "Extends SHA-256 ";

/// The SHA-256 of a certificate, or of the subject and the key of a CA.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    /// For a cluster that is identified by its id instead of its CA's fingerprint.
    pub fn of_cluster(id: &str) -> Self {
        Self(id.to_owned())
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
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
    /// For a CA, the fingerprints that stay the same when it is extended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lasting_fingerprints: Vec<Fingerprint>,
}

impl Certificate {
    /// All that it is known by, its own fingerprint first.
    pub fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        std::iter::once(&self.fingerprint).chain(&self.lasting_fingerprints).cloned()
    }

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
        self.certificates().flat_map(Certificate::fingerprints).collect()
    }

    pub(super) fn first_pem(&self) -> String {
        as_pem(self.first_der())
    }

    pub(super) fn former_fingerprint(&self) -> Option<Fingerprint> {
        former_fingerprint(&self.decoded().next()?)
    }

    /// Whether one of these has the subject and the key of the first of `ca`, and ends before it.
    pub(super) fn has_earlier_copy_of(&self, ca: &Self) -> bool {
        ca.decoded().next().is_some_and(|ca| {
            self.decoded().any(|own| {
                identity(&own) == identity(&ca)
                    && own.validity().not_after < ca.validity().not_after
            })
        })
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

pub(super) fn as_pem(der: &[u8]) -> String {
    let unix = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new("CERTIFICATE", der), unix)
}

fn identity(certificate: &X509Certificate) -> Fingerprint {
    Fingerprint::of(&[certificate.subject().as_raw(), certificate.public_key().raw].concat())
}

fn former_fingerprint(certificate: &X509Certificate) -> Option<Fingerprint> {
    certificate.extensions().iter().find_map(|extension| match extension.parsed_extension() {
        ParsedExtension::NsCertComment(text) => {
            Some(Fingerprint(text.strip_prefix(EXTENDS)?.into()))
        }
        _ => None,
    })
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
        lasting_fingerprints: match certificate.is_ca() {
            true => [identity(&certificate)]
                .into_iter()
                .chain(former_fingerprint(&certificate))
                .collect(),
            false => Vec::new(),
        },
    })
}
