//! Gives a certificate new dates.
//!
//! Its subject, public key and extensions are carried over byte for byte, so no group, name or
//! usage can get lost, and no private key changes or travels.

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use x509_parser::public_key::PublicKey;
use yasna::{
    DERWriter,
    models::{GeneralizedTime, ObjectIdentifier, UTCTime},
};

use super::{Bundle, DAY, Kubeconfig, Material};

/// So that a host whose clock is a little behind accepts it at once.
const BACKDATING: SignedDuration = SignedDuration::from_mins(5);
const SHA256_WITH_RSA: [u64; 7] = [1, 2, 840, 113_549, 1, 1, 11];
const ECDSA_WITH_SHA256: [u64; 7] = [1, 2, 840, 10_045, 4, 3, 2];
const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

/// A CA, with a way to make a SHA-256 signature with its key, wherever that is kept.
pub struct Authority<'a> {
    pub certificate: &'a Bundle,
    pub sign: &'a dyn Fn(&[u8]) -> Result<Vec<u8>>,
}

/// The text of a PEM file, or of a kubeconfig that embeds a client certificate.
pub struct Carrier<'a> {
    text: &'a str,
    embedded: Option<String>,
}

impl<'a> Carrier<'a> {
    pub fn new(text: &'a str, is_kubeconfig: bool) -> Result<Self> {
        let embedded = is_kubeconfig.then(|| match Kubeconfig::parse(text)?.certificate {
            Some(Material::Embedded(pem)) => Ok(String::from_utf8(pem)?),
            _ => bail!("it embeds no client certificate"),
        });
        Ok(Self { text, embedded: embedded.transpose()? })
    }

    pub fn bundle(&self) -> Result<Bundle> {
        Bundle::parse(self.pem().as_bytes())
    }

    /// The text with `certificate` in place of its first one, and every other byte as it was.
    pub fn with(&self, certificate: &str) -> Result<String> {
        let (before, rest) = self.pem().split_once(BEGIN).context("it has no certificate")?;
        let (_, after) = rest.split_once(END).context("its certificate is cut short")?;
        let pem = [before, certificate.trim_end(), after].concat();
        let Some(old) = self.embedded.as_ref().map(|old| BASE64_STANDARD.encode(old)) else {
            return Ok(pem);
        };
        ensure!(self.text.contains(&old), "its client-certificate-data is not on one line");
        Ok(self.text.replace(&old, &BASE64_STANDARD.encode(pem)))
    }

    fn pem(&self) -> &str {
        self.embedded.as_deref().unwrap_or(self.text)
    }
}

impl Authority<'_> {
    /// The first certificate of `old` as PEM, valid for `days` or until the CA expires.
    pub fn renew(&self, old: &Bundle, now: Timestamp, days: u32) -> Result<String> {
        ensure!(self.has_issued(old), "this CA did not issue it");
        let own = self.certificate.first();
        ensure!(own.not_after > now, "the CA has expired too");
        let wanted = now.checked_add(DAY * i32::try_from(days)?).unwrap_or(Timestamp::MAX);
        let start = time::OffsetDateTime::from_unix_timestamp((now - BACKDATING).as_second())?;
        let end = time::OffsetDateTime::from_unix_timestamp(wanted.min(own.not_after).as_second())?;

        let parts = elements(old.first_der())?;
        let mut fields = elements(parts.first().context("it is empty")?)?;
        let [_version, serial, algorithm, _issuer, validity, _subject, _key, _extensions, ..] =
            &mut fields[..]
        else {
            bail!("it is not an X.509 certificate of version 3");
        };
        *serial = fresh_serial(old, now);
        *algorithm = self.algorithm()?;
        *validity = sequence(&[start, end].map(|time| der(|writer| write_time(writer, time))));
        let algorithm = algorithm.clone();

        let body = sequence(&fields);
        let signature = (self.sign)(&body)?;
        let signature = der(|writer| writer.write_bitvec_bytes(&signature, signature.len() * 8));
        let block = pem::Pem::new("CERTIFICATE", sequence(&[body, algorithm, signature]));
        let unix = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
        let renewed = pem::encode_config(&block, unix);
        ensure!(
            self.has_issued(&Bundle::parse(renewed.as_bytes())?),
            "the new certificate does not verify; check that the CA's key is its own"
        );
        Ok(renewed)
    }

    fn has_issued(&self, leaf: &Bundle) -> bool {
        let own = &self.certificate.first().fingerprint;
        self.certificate.signer_of(leaf).is_some_and(|signer| signer.fingerprint == *own)
    }

    fn algorithm(&self) -> Result<Vec<u8>> {
        let id = |id| der(|writer| writer.write_oid(&ObjectIdentifier::from_slice(id)));
        let own = self.certificate.decoded().next().context("the CA is not valid X.509")?;
        Ok(match own.public_key().parsed()? {
            PublicKey::RSA(_) => sequence(&[id(&SHA256_WITH_RSA), der(|it| it.write_null())]),
            PublicKey::EC(_) => sequence(&[id(&ECDSA_WITH_SHA256)]),
            _ => bail!("the CA's key is neither RSA nor ECDSA"),
        })
    }
}

/// Long and arbitrary, like those that the controllers give to kubelets. It cannot equal the
/// installer's small numbers, so any master may sign, with or without `ca.serial.txt`.
fn fresh_serial(old: &Bundle, now: Timestamp) -> Vec<u8> {
    let digest = Sha256::new_with_prefix(old.first_der()).chain_update(now.to_string()).finalize();
    der(|writer| writer.write_bigint_bytes(&digest[..16], true))
}

/// RFC 5280 changes the encoding in 2050.
fn write_time(writer: DERWriter, time: time::OffsetDateTime) {
    match UTCTime::from_datetime_opt(time) {
        Some(short) => writer.write_utctime(&short),
        None => writer.write_generalized_time(&GeneralizedTime::from_datetime(time)),
    }
}

fn der(write: impl FnOnce(DERWriter)) -> Vec<u8> {
    yasna::construct_der(write)
}

fn sequence(elements: &[Vec<u8>]) -> Vec<u8> {
    der(|writer| {
        writer.write_sequence(|writer| elements.iter().for_each(|it| writer.next().write_der(it)));
    })
}

fn elements(sequence: &[u8]) -> Result<Vec<Vec<u8>>> {
    Ok(yasna::parse_der(sequence, |reader| reader.collect_sequence_of(|it| it.read_der()))?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::pki::testing::{TestAuthority, days_from_now};

    fn renew(ca: &TestAuthority, signer: &TestAuthority, old: &str, days: u32) -> Result<Bundle> {
        let authority = Authority { certificate: &ca.bundle(), sign: &|body| signer.sign(body) };
        let pem = authority.renew(&Bundle::parse(old.as_bytes())?, Timestamp::now(), days)?;
        Bundle::parse(pem.as_bytes())
    }

    #[test]
    fn only_the_dates_and_the_serial_change() {
        for ca in [TestAuthority::new(), TestAuthority::named("ec", 20_000)] {
            let old = ca.issue("a", -1);
            // Past 2050.
            let new = renew(&ca, &ca, &old.certificate, 15_000).unwrap();
            assert_eq!(new.profiles().next().unwrap().days_left(days_from_now(-1)), 15_000);
            assert_eq!(new.fits_private_key(old.key.as_bytes()), Some(true));
            let fields = |bundle: &Bundle| elements(&elements(bundle.first_der())?[0]);
            let old = fields(&Bundle::parse(old.certificate.as_bytes()).unwrap()).unwrap();
            let pairs = old.into_iter().zip(fields(&new).unwrap());
            let same: Vec<_> = pairs.map(|(old, new)| old == new).collect();
            assert_eq!(same, [true, false, true, true, false, true, true, true]);
        }
    }

    #[test]
    fn it_ends_with_its_issuer_at_the_latest() {
        let ca = TestAuthority::named("ca", 100);
        let new = renew(&ca, &ca, &ca.issue("a", -1).certificate, 730).unwrap();
        assert_eq!(new.first().not_after, ca.bundle().first().not_after);
    }

    #[test]
    fn refuses_a_stranger_an_expired_ca_and_the_wrong_key() {
        let [ca, namesake, expired] = [100, 100, -1].map(|days| TestAuthority::named("ca", days));
        for (ca, signer, issuer, complaint) in [
            (&ca, &ca, &namesake, "did not issue it"),
            (&expired, &expired, &expired, "has expired too"),
            (&ca, &namesake, &ca, "does not verify"),
        ] {
            let error = renew(ca, signer, &issuer.issue("a", -1).certificate, 1).err().unwrap();
            assert!(error.to_string().contains(complaint), "{error}");
        }
    }

    #[test]
    fn the_rest_of_a_file_stays() {
        let ca = TestAuthority::named("ca", 100);
        let (old, new) = (ca.issue("a", -1), ca.issue("a", 1).certificate);
        let file = |leaf: &str| format!("# note\n{leaf}{}{}", ca.certificate, old.key);
        let text = file(&old.certificate);
        assert_eq!(Carrier::new(&text, false).unwrap().with(&new).unwrap(), file(&new));

        let text = ca.kubeconfig(&old);
        let expected =
            ca.kubeconfig(&crate::formats::pki::Issued { certificate: new.clone(), ..old });
        assert_eq!(Carrier::new(&text, true).unwrap().with(&new).unwrap(), expected);
    }
}
