//! Issues client certificates like those of `oc adm create-api-client-config`.

use std::cell::Cell;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    CertificateParams, DistinguishedName, DnType, DnValue, ExtendedKeyUsagePurpose, IsCa, Issuer,
    KeyPair, KeyUsagePurpose, PKCS_RSA_SHA256, PublicKeyData, RsaKeySize, SignatureAlgorithm,
    SigningKey,
};

use super::Bundle;

pub struct ClientRequest<'a> {
    pub user: &'a str,
    pub group: &'a str,
    pub serial: u64,
    /// The time on the signing master, because the API servers check the dates by their own clocks.
    pub now: Timestamp,
    pub days: u32,
}

/// PEM, with the key as PKCS#1.
pub struct Issued {
    pub certificate: String,
    pub key: String,
}

/// `sign` makes an RSA SHA-256 signature with the CA's key, wherever that is kept.
pub fn issue_client_certificate(
    request: &ClientRequest,
    authority: &Bundle,
    sign: &dyn Fn(&[u8]) -> Result<Vec<u8>>,
) -> Result<Issued> {
    let key = KeyPair::generate_rsa_for(&PKCS_RSA_SHA256, RsaKeySize::_2048)?;
    let issuer = Issuer::from_ca_cert_der(
        &authority.first_der().into(),
        RemoteKey { sign, failure: Cell::default() },
    )?;
    let signed = parameters(request)?.signed_by(&key, &issuer);
    let certificate =
        signed.map_err(|error| issuer.key().failure.take().unwrap_or_else(|| error.into()))?.pem();
    ensure!(
        authority.signer_of(&Bundle::parse(certificate.as_bytes())?).is_some(),
        "the new certificate does not verify against ca.crt; check that ca.key is its RSA key"
    );
    Ok(Issued { certificate, key: pkcs1_pem(&key)? })
}

fn parameters(request: &ClientRequest) -> Result<CertificateParams> {
    let time = |offset| -> Result<_> {
        let second =
            request.now.checked_add(offset).context("the validity is too long")?.as_second();
        Ok(time::OffsetDateTime::from_unix_timestamp(second)?)
    };
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name = DistinguishedName::new();
    parameters.distinguished_name.push(DnType::OrganizationName, name_value(request.group));
    parameters.distinguished_name.push(DnType::CommonName, name_value(request.user));
    parameters.serial_number = Some(request.serial.into());
    parameters.not_before = time(SignedDuration::from_secs(-1))?;
    parameters.not_after = time(SignedDuration::from_hours(24 * i64::from(request.days)))?;
    parameters.is_ca = IsCa::ExplicitNoCa;
    parameters.key_usages =
        vec![KeyUsagePurpose::DigitalSignature, KeyUsagePurpose::KeyEncipherment];
    parameters.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
    Ok(parameters)
}

/// Go, and so the installer, prefers PrintableString.
fn name_value(text: &str) -> DnValue {
    text.try_into().map_or_else(|_| text.into(), DnValue::PrintableString)
}

fn pkcs1_pem(key: &KeyPair) -> Result<String> {
    let wrapped =
        pkcs8::PrivateKeyInfoRef::try_from(key.serialized_der()).map_err(anyhow::Error::msg)?;
    let block = pem::Pem::new("RSA PRIVATE KEY", wrapped.private_key.as_bytes());
    Ok(pem::encode_config(&block, pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF)))
}

struct RemoteKey<'a> {
    sign: &'a dyn Fn(&[u8]) -> Result<Vec<u8>>,
    /// Kept here because rcgen's error type cannot hold a cause.
    failure: Cell<Option<anyhow::Error>>,
}

impl PublicKeyData for RemoteKey<'_> {
    /// Only the authority key identifier would use this, and the installer writes none.
    fn der_bytes(&self) -> &[u8] {
        &[]
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_RSA_SHA256
    }
}

impl SigningKey for RemoteKey<'_> {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        (self.sign)(message).map_err(|error| {
            self.failure.set(Some(error));
            rcgen::Error::RemoteKeyError
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::pki::testing::TestAuthority;

    fn request() -> ClientRequest<'static> {
        let now = "2020-01-01T00:00:00Z".parse().unwrap();
        ClientRequest { user: "system:node:a", group: "system:nodes", serial: 0x80, now, days: 730 }
    }

    #[test]
    fn issues_what_the_installer_would() {
        let ca = TestAuthority::new();
        let issued =
            issue_client_certificate(&request(), &ca.bundle(), &|message| ca.sign(message))
                .unwrap();
        let bundle = Bundle::parse(issued.certificate.as_bytes()).unwrap();
        let certificate = bundle.first();
        assert_eq!(certificate.node_name(), Some("a"));
        assert_eq!(certificate.groups, ["system:nodes"]);
        assert_eq!(certificate.not_before.to_string(), "2019-12-31T23:59:59Z");
        assert_eq!(certificate.not_after.to_string(), "2021-12-31T00:00:00Z");
        assert!(issued.key.starts_with("-----BEGIN RSA PRIVATE KEY-----\n"));
        assert!(bundle.has_private_key(issued.key.as_bytes()));
        assert!(!ca.bundle().has_private_key(issued.key.as_bytes()));
    }

    #[test]
    fn refuses_a_signature_by_another_key() {
        let (ca, other) = (TestAuthority::new(), TestAuthority::new());
        let result =
            issue_client_certificate(&request(), &ca.bundle(), &|message| other.sign(message));
        assert!(result.err().unwrap().to_string().contains("does not verify"));
    }

    #[test]
    fn passes_on_why_signing_failed() {
        let result = issue_client_certificate(&request(), &TestAuthority::new().bundle(), &|_| {
            anyhow::bail!("cut off")
        });
        assert_eq!(result.err().unwrap().to_string(), "cut off");
    }
}
