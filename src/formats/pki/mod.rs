//! Reads and issues certificates and the kubeconfigs that carry them.

mod certificate;
mod issue;
mod kubeconfig;
mod profile;
mod renew;
mod request;
pub mod serial;
#[cfg(test)]
pub mod testing;

pub use self::{
    certificate::{Bundle, Certificate, Fingerprint, NODE_USER_PREFIX},
    issue::{ClientRequest, Issued, issue_client_certificate},
    kubeconfig::{Kubeconfig, Material},
    profile::{DAY, KeyId, Profile},
    renew::{Authority, Carrier},
    request::Claim,
};
