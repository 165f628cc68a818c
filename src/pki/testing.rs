//! A CA in memory.

use anyhow::Result;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, IsCa, KeyPair, PKCS_RSA_SHA256, SigningKey,
};

use super::Bundle;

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
