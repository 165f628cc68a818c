//! A CA in memory.

use anyhow::Result;
use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair, PKCS_RSA_SHA256, SigningKey,
};

use super::{Authority, Bundle, DAY, Issued, Kubeconfig, Material};

pub struct TestAuthority {
    pub key: KeyPair,
    pub certificate: String,
}

impl TestAuthority {
    pub fn new() -> Self {
        let key = KeyPair::generate_for(&PKCS_RSA_SHA256).unwrap();
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let certificate = parameters.self_signed(&key).unwrap().pem();
        Self { key, certificate }
    }

    /// A CA with an ECDSA key, which is quick to generate. It expires in `days`.
    pub fn named(name: &str, days: i32) -> Self {
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let mut parameters = ending_in(name, days);
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self { certificate: parameters.self_signed(&key).unwrap().pem(), key }
    }

    /// A leaf certificate that is valid for a year and expires in `days`.
    pub fn issue(&self, name: &str, days: i32) -> Issued {
        self.certify(ending_in(name, days))
    }

    pub fn certify(&self, parameters: CertificateParams) -> Issued {
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let issuer = Issuer::from_ca_cert_pem(&self.certificate, &self.key).unwrap();
        let certificate = parameters.signed_by(&key, &issuer).unwrap().pem();
        Issued { certificate, key: key.serialize_pem() }
    }

    /// A kubeconfig that trusts this CA, and has no login yet.
    pub fn trusted(&self) -> Kubeconfig {
        let authority = Some(Material::Embedded(self.certificate.clone().into()));
        Kubeconfig { server: "https://master1:8443".into(), authority, ..Kubeconfig::default() }
    }

    pub fn kubeconfig(&self, issued: &Issued) -> String {
        self.trusted().with_login("user", issued).unwrap()
    }

    /// Its certificate, as if that had been issued to expire in `days`.
    pub fn ending_in(&self, days: i32) -> String {
        let authority = Authority { certificate: &self.bundle(), sign: &|body| self.sign(body) };
        authority.extend(days_from_now(days), 0, false).unwrap()
    }

    pub fn bundle(&self) -> Bundle {
        Bundle::parse(self.certificate.as_bytes()).unwrap()
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(self.key.sign(message)?)
    }
}

/// A request as a kubelet makes it, in PEM.
pub fn signing_request(user: &str, adjust: impl FnOnce(&mut CertificateParams)) -> String {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::OrganizationName, "system:nodes");
    parameters.distinguished_name.push(DnType::CommonName, user);
    adjust(&mut parameters);
    parameters.serialize_request(&KeyPair::generate().unwrap()).unwrap().pem().unwrap()
}

/// Adds an hour, so that a count of whole days does not depend on how long a test takes.
pub fn days_from_now(days: i32) -> Timestamp {
    Timestamp::now() + DAY * days + DAY / 24
}

pub fn ending_in(name: &str, days: i32) -> CertificateParams {
    let time = |days| time::OffsetDateTime::from_unix_timestamp(days_from_now(days).as_second());
    let mut parameters = CertificateParams::new(["node.example.com".to_owned()]).unwrap();
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters.not_before = time((days - 365).min(-1)).unwrap();
    parameters.not_after = time(days).unwrap();
    parameters
}
