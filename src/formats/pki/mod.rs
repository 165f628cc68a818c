//! Reads and issues certificates and the kubeconfigs that carry them.

mod carrier;
mod certificate;
mod der;
mod issue;
mod kubeconfig;
mod profile;
mod renew;
mod request;
pub mod serial;
mod supplied;
#[cfg(test)]
pub mod testing;

pub use self::{
    carrier::Carrier,
    certificate::{Bundle, Certificate, Fingerprint, NODE_USER_PREFIX},
    issue::{ClientRequest, Issued, issue_client_certificate},
    kubeconfig::{Kubeconfig, Material},
    profile::{DAY, KeyId, KeyKind, Profile, private_key_block},
    renew::Authority,
    request::Claim,
    supplied::{Supplied, covers_name},
};
