//! Gives a certificate or a CA new dates.
//!
//! Its subject and extensions are carried over byte for byte, so no group, name or usage can get lost.

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use rcgen::PublicKeyData;
use sha2::{Digest, Sha256};
use x509_parser::public_key::PublicKey;

use super::{
    Bundle, DAY,
    certificate::{EXTENDS, as_pem},
    der::{self, Extensions},
    profile::private_key_in,
};

/// Each host's clock may be an hour from ocp-fix's, so two hours from the signer's.
const BACKDATING: SignedDuration = SignedDuration::from_hours(2);
const SHA256_WITH_RSA: [u64; 7] = [1, 2, 840, 113_549, 1, 1, 11];
const ECDSA_WITH_SHA256: [u64; 7] = [1, 2, 840, 10_045, 4, 3, 2];
const SUBJECT_KEY_IDENTIFIER: [u64; 4] = [2, 5, 29, 14];
const NETSCAPE_COMMENT: [u64; 7] = [2, 16, 840, 1, 113_730, 1, 13];

/// A CA, with a way to make a SHA-256 signature with its key, wherever that is kept.
pub struct Authority<'a> {
    pub certificate: &'a Bundle,
    pub sign: &'a dyn Fn(&[u8]) -> Result<Vec<u8>>,
}

/// The signed part of a certificate, each field as it is encoded.
struct Body {
    version: Vec<u8>,
    serial: Vec<u8>,
    issuer: Vec<u8>,
    start: Vec<u8>,
    end: Vec<u8>,
    subject: Vec<u8>,
    key: Vec<u8>,
    extensions: Extensions,
}

impl Body {
    fn of(bundle: &Bundle) -> Result<Self> {
        let parts = der::elements(bundle.first_der())?;
        let fields = der::elements(parts.first().context("it is empty")?)?;
        let Ok([version, serial, _algorithm, issuer, validity, subject, key, extensions]) =
            <[_; 8]>::try_from(fields)
        else {
            bail!("it is not an X.509 certificate of version 3");
        };
        let [start, end] = der::elements(&validity)?.try_into().ok().context("it has no dates")?;
        let extensions = Extensions::parse(&extensions)?;
        Ok(Self { version, serial, issuer, start, end, subject, key, extensions })
    }

    fn set_key(&mut self, private_key: &str) -> Result<()> {
        let key = private_key_in(private_key.as_bytes()).context("the new key cannot be read")?;
        self.key = key.subject_public_key_info();
        if self.extensions.has(&SUBJECT_KEY_IDENTIFIER) {
            // Method 1 of RFC 7093.
            let id = der::encode(|it| it.write_bytes(&Sha256::digest(key.der_bytes())[..20]));
            self.extensions.set(&SUBJECT_KEY_IDENTIFIER, &id);
        }
        Ok(())
    }

    fn encode(self, algorithm: Vec<u8>) -> Vec<u8> {
        let Self { version, serial, issuer, start, end, subject, key, extensions } = self;
        let (validity, extensions) = (der::sequence(&[start, end]), extensions.into_field());
        der::sequence(&[version, serial, algorithm, issuer, validity, subject, key, extensions])
    }
}

impl Authority<'_> {
    /// The first certificate of `old` as PEM, valid for `days` or until the CA expires.
    pub fn renew(
        &self,
        old: &Bundle,
        now: Timestamp,
        days: u32,
        new_key: Option<&str>,
    ) -> Result<String> {
        ensure!(self.has_issued(old), "this CA did not issue it");
        let own = self.certificate.first();
        ensure!(own.not_after > now, "the CA has expired too");
        let mut body = Body::of(old)?;
        body.serial = fresh_serial(old, now, new_key);
        body.start = der::time(now - BACKDATING)?;
        body.end = der::time(days_after(now, days).min(own.not_after))?;
        new_key.map(|key| body.set_key(key)).transpose()?;
        self.certify(body)
    }

    /// The CA itself as PEM, valid for `days` from now. All that it has signed stays valid.
    ///
    /// OpenSSL wants the old serial where a certificate names it. Elsewhere a new one is better: NSS
    /// refuses two certificates with one issuer and serial.
    pub fn extend(&self, now: Timestamp, days: u32, keeps_serial: bool) -> Result<String> {
        let old = self.certificate;
        ensure!(self.has_issued(old), "it is an intermediate CA, which only its issuer can extend");
        let mut body = Body::of(old)?;
        if !keeps_serial {
            body.serial = fresh_serial(old, now, None);
        }
        body.end = der::time(days_after(now, days))?;
        // Journals of older releases know their cluster only by the CA's first fingerprint.
        if old.former_fingerprint().is_none() {
            let comment = format!("{EXTENDS}{}", old.first().fingerprint.as_str());
            body.extensions
                .set(&NETSCAPE_COMMENT, &der::encode(|it| it.write_ia5_string(&comment)));
        }
        self.certify(body)
    }

    fn certify(&self, body: Body) -> Result<String> {
        let algorithm = self.algorithm()?;
        let body = body.encode(algorithm.clone());
        let signature = (self.sign)(&body)?;
        let signature = der::encode(|it| it.write_bitvec_bytes(&signature, signature.len() * 8));
        let certificate = as_pem(&der::sequence(&[body, algorithm, signature]));
        ensure!(
            self.has_issued(&Bundle::parse(certificate.as_bytes())?),
            "the new certificate does not verify; check that the CA's key is its own"
        );
        Ok(certificate)
    }

    fn has_issued(&self, leaf: &Bundle) -> bool {
        let own = &self.certificate.first().fingerprint;
        self.certificate.signer_of(leaf).is_some_and(|signer| signer.fingerprint == *own)
    }

    fn algorithm(&self) -> Result<Vec<u8>> {
        let own = self.certificate.decoded().next().context("the CA is not valid X.509")?;
        let no_parameters = der::encode(|it| it.write_null());
        Ok(match own.public_key().parsed()? {
            PublicKey::RSA(_) => der::sequence(&[der::identifier(&SHA256_WITH_RSA), no_parameters]),
            PublicKey::EC(_) => der::sequence(&[der::identifier(&ECDSA_WITH_SHA256)]),
            _ => bail!("the CA's key is neither RSA nor ECDSA"),
        })
    }
}

fn days_after(now: Timestamp, days: u32) -> Timestamp {
    now.checked_add(DAY * i32::try_from(days).unwrap_or(i32::MAX)).unwrap_or(Timestamp::MAX)
}

/// Long and arbitrary, like those that the controllers give to kubelets. It cannot equal the
/// installer's small numbers, so any master may sign, with or without `ca.serial.txt`.
fn fresh_serial(old: &Bundle, now: Timestamp, new_key: Option<&str>) -> Vec<u8> {
    let key = new_key.and_then(|it| private_key_in(it.as_bytes()));
    let digest = Sha256::new_with_prefix(old.first_der())
        .chain_update(now.to_string())
        .chain_update(key.as_ref().map_or(&[][..], |it| it.der_bytes()))
        .finalize();
    der::encode(|writer| writer.write_bigint_bytes(&digest[..16], true))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::pki::testing::{TestAuthority, days_from_now};

    fn parse(pem: &str) -> Bundle {
        Bundle::parse(pem.as_bytes()).unwrap()
    }

    fn renew(ca: &TestAuthority, signer: &TestAuthority, old: &str, days: u32) -> Result<Bundle> {
        let authority = Authority { certificate: &ca.bundle(), sign: &|body| signer.sign(body) };
        Ok(parse(&authority.renew(&parse(old), Timestamp::now(), days, None)?))
    }

    /// The version, serial, algorithm, issuer, dates, subject, key and extensions.
    fn same_fields(old: &Bundle, new: &Bundle) -> Vec<bool> {
        let fields =
            |it: &Bundle| der::elements(&der::elements(it.first_der()).unwrap()[0]).unwrap();
        fields(old).into_iter().zip(fields(new)).map(|(old, new)| old == new).collect()
    }

    #[test]
    fn only_the_dates_and_the_serial_change() {
        for ca in [TestAuthority::new(), TestAuthority::named("ec", 20_000)] {
            let old = ca.issue("a", -1);
            // Past 2050.
            let new = renew(&ca, &ca, &old.certificate, 15_000).unwrap();
            assert_eq!(new.profiles().next().unwrap().days_left(days_from_now(-1)), 15_000);
            assert_eq!(new.fits_private_key(old.key.as_bytes()), Some(true));
            let same = same_fields(&parse(&old.certificate), &new);
            assert_eq!(same, [true, false, true, true, false, true, true, true]);
        }
    }

    #[test]
    fn a_new_key_takes_the_place_of_the_old() {
        let ca = TestAuthority::named("ca", 100);
        let (old, key) = (ca.issue("a", -1), ca.issue("b", 1).key);
        let authority = Authority { certificate: &ca.bundle(), sign: &|body| ca.sign(body) };
        let new = authority.renew(&parse(&old.certificate), Timestamp::now(), 9, Some(&key));
        let new = parse(&new.unwrap());
        assert!(new.has_private_key(key.as_bytes()) && !new.has_private_key(old.key.as_bytes()));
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
    fn an_extended_ca_has_signed_the_same_and_keeps_its_first_fingerprint() {
        let ca = TestAuthority::named("ca", -1);
        let extend = |old: &Bundle, keeps_serial| {
            let authority = Authority { certificate: old, sign: &|body| ca.sign(body) };
            authority.extend(Timestamp::now(), 1825, keeps_serial).map(|pem| parse(&pem))
        };
        let (old, leaf) = (ca.bundle(), parse(&ca.issue("a", 9).certificate));
        for keeps_serial in [true, false] {
            let new = extend(&old, keeps_serial).unwrap();
            assert_eq!(
                same_fields(&old, &new),
                [true, keeps_serial, true, true, false, true, true, false]
            );
            assert!(new.signer_of(&leaf).is_some() && new.starts_with_authority());
            assert_eq!(new.first().not_before, old.first().not_before);
            let third = extend(&new, keeps_serial).unwrap();
            assert!(old.fingerprints().iter().all(|it| third.fingerprints().contains(it)));
        }
        assert!(extend(&leaf, false).err().unwrap().to_string().contains("intermediate"));
    }
}
