//! The certificates on hosts, without their keys.

use std::{collections::BTreeSet, path::Path};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ADMIN_KUBECONFIG, Component, Cx, Gap, Host, Located, Role, Unknown};
use crate::formats::pki::{KeyId, Profile};

pub const CA_BUNDLE: &str = "/etc/origin/master/ca-bundle.crt";
/// `update-ca-trust` builds the system's trust store from the files in this folder.
pub const TRUST_ANCHORS: &str = "/etc/pki/ca-trust/source/anchors";
/// How long the installer's leaves last, except etcd's.
pub const LEAF_DAYS: u32 = 730;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Certificates {
    /// The host's own time, when it was read.
    pub clock: Timestamp,
    /// In the order of their files.
    pub held: Vec<Held>,
    /// Why files that are in use could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub named: Vec<NamedCertificate>,
    /// The names under which the cluster's own components call this master.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub internal_names: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<BootstrapLogin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etcd: Option<EtcdSetup>,
}

/// The member of etcd that a host's files describe. It may not run there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EtcdSetup {
    pub data_dir: String,
    /// `None` for the etcd of 3.6 that runs inside the master's process.
    pub access: Option<EtcdAccess>,
    /// Its answer to its own host. `None` if it could not be asked.
    pub is_healthy: Option<bool>,
}

/// How a member's own host talks to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EtcdAccess {
    pub address: String,
    /// The paths of its peer certificate, that key, and its CA. `None` without TLS.
    pub tls: Option<[String; 3]>,
}

impl EtcdAccess {
    pub fn etcdctl_options(&self) -> Vec<String> {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        let files = ["cert", "key", "cacert"].into_iter().zip(self.tls.iter().flatten());
        let files = files.map(|(option, path)| format!("--{option}={path}"));
        files.chain([format!("--endpoints={scheme}://{}", self.address)]).collect()
    }
}

/// One certificate in one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Held {
    pub path: String,
    /// The file is a kubeconfig.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub embedded: bool,
    pub duty: Duty,
    pub certificate: Profile,
    /// For a leaf, the CA on the same host that signed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<KeyId>,
    /// `None` where no key was compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_fits: Option<bool>,
    /// The file of its key, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_path: Option<String>,
}

impl Held {
    /// The service that reads it as it starts.
    pub fn loaded_by(&self) -> Option<Component> {
        let is_masters = self.path.starts_with("/etc/origin/master/");
        Some(match self.duty {
            _ if self.path == ADMIN_KUBECONFIG => return None,
            Duty::Spare | Duty::Chain => return None,
            Duty::EtcdSigner | Duty::CatalogSigner | Duty::FormerSigner => return None,
            Duty::ServiceSigner => Component::Controllers,
            Duty::EtcdMember | Duty::EtcdCa if !is_masters => Component::Etcd,
            Duty::Trusted if !is_masters => Component::Kubelet,
            Duty::KubeletClientCa | Duty::Bootstrap => Component::Kubelet,
            duty if duty.is_kubelets() => Component::Kubelet,
            _ => Component::Api,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    ClusterCa,
    FrontProxyCa,
    ServiceSigner,
    EtcdCa,
    /// The copy of etcd's CA that has the key beside it.
    EtcdSigner,
    CatalogSigner,
    /// A cluster CA that the installer has replaced. It may still have signed what is in use.
    FormerSigner,
    /// The API accepts its client certificates.
    ApiClientCa,
    /// The kubelet accepts its client certificates.
    KubeletClientCa,
    /// A client accepts its serving certificates.
    Trusted,
    ApiServing,
    Named,
    /// A master's or the administrator's, from the cluster's CA.
    MasterClient,
    FrontProxyClient,
    EtcdClient,
    EtcdMember,
    NodeClient,
    NodeServing,
    RotatedClient,
    RotatedServing,
    Bootstrap,
    /// It follows another in its file.
    Chain,
    /// No config names it.
    #[default]
    Spare,
}

impl Duty {
    pub fn is_authority(self) -> bool {
        matches!(self, Self::ClusterCa | Self::FrontProxyCa | Self::ServiceSigner | Self::EtcdCa)
            || matches!(self, Self::EtcdSigner | Self::CatalogSigner | Self::FormerSigner)
            || matches!(self, Self::ApiClientCa | Self::KubeletClientCa | Self::Trusted)
    }

    /// Something presents it to prove who it is.
    pub fn is_presented(self) -> bool {
        !self.is_authority() && !matches!(self, Self::Chain | Self::Spare)
    }

    pub fn is_rotated(self) -> bool {
        matches!(self, Self::RotatedClient | Self::RotatedServing)
    }

    pub fn is_kubelets(self) -> bool {
        self.is_rotated() || matches!(self, Self::NodeClient | Self::NodeServing)
    }

    pub fn is_etcds(self) -> bool {
        matches!(self, Self::EtcdClient | Self::EtcdMember)
    }

    pub fn is_control_planes(self) -> bool {
        matches!(self, Self::ApiServing | Self::MasterClient | Self::FrontProxyClient)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ClusterCa => "cluster CA",
            Self::FrontProxyCa => "front-proxy CA",
            Self::ServiceSigner => "service signer",
            Self::EtcdCa | Self::EtcdSigner => "etcd CA",
            Self::FormerSigner => "former CA",
            Self::CatalogSigner => "catalog CA",
            Self::ApiClientCa | Self::KubeletClientCa => "client CA",
            Self::Trusted => "trusted CA",
            Self::ApiServing => "API serving",
            Self::Named => "named",
            Self::MasterClient => "master client",
            Self::FrontProxyClient => "front-proxy client",
            Self::EtcdClient => "etcd client",
            Self::EtcdMember => "etcd member",
            Self::NodeClient => "kubelet client",
            Self::NodeServing => "kubelet serving",
            Self::RotatedClient => "rotated kubelet client",
            Self::RotatedServing => "rotated kubelet serving",
            Self::Bootstrap => "bootstrap",
            Self::Chain => "chain",
            Self::Spare => "spare",
        }
    }
}

/// An entry of `servingInfo.namedCertificates`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NamedCertificate {
    pub path: String,
    pub names: Vec<Located<String>>,
}

/// The kubeconfig with which a kubelet asks for its first certificate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BootstrapLogin {
    pub path: String,
    /// The name of the secret that its token came from, if that is the bootstrapper's.
    pub token_secret: Option<String>,
}

impl Certificates {
    pub fn of(&self, duty: Duty) -> impl Iterator<Item = &Held> {
        self.held.iter().filter(move |held| held.duty == duty)
    }

    /// Those whose expiry would break something: not a spare, nor a retired CA in a bundle.
    pub fn in_use(&self) -> impl Iterator<Item = &Held> {
        self.held.iter().filter(|held| self.is_in_use(held))
    }

    /// A serving certificate that the cluster's owner has brought. ocp-fix never signs one.
    pub fn is_custom(&self, held: &Held) -> bool {
        let is_issuer = |ca: &Held| ca.certificate.subject == held.certificate.issuer;
        let duties = [Duty::ClusterCa, Duty::ApiClientCa, Duty::FormerSigner];
        let mut own = self.held.iter().filter(|it| duties.contains(&it.duty)).peekable();
        held.duty == Duty::Named
            || (held.duty == Duty::ApiServing && own.peek().is_some() && !own.any(is_issuer))
    }

    pub fn is_in_use(&self, held: &Held) -> bool {
        let key = &held.certificate.key_id;
        let is_signed_by_it = |leaf: &Held| {
            leaf.duty.is_presented()
                && leaf.duty != Duty::Named
                && leaf.anchor.as_ref() == Some(key)
        };
        let succeeds = |other: &Held| {
            (&other.path, &other.certificate.key_id) == (&held.path, key)
                && other.certificate.not_after > held.certificate.not_after
        };
        match held.duty {
            Duty::ClusterCa | Duty::ServiceSigner => true,
            duty if duty.is_authority() => {
                self.held.iter().any(is_signed_by_it) && !self.held.iter().any(succeeds)
            }
            duty => duty.is_presented(),
        }
    }
}

impl<'a> Cx<'a> {
    /// The hosts whose certificates were read.
    pub fn certificate_holders(self) -> impl Iterator<Item = (&'a Host, &'a Certificates)> {
        self.hosts().iter().filter_map(|host| Some((host, host.certificates.known()?)))
    }

    /// Fails unless every certificate that the host uses was read.
    pub fn certificates_of(self, host: &'a Host) -> Result<Option<&'a Certificates>, Unknown> {
        let all = self.fact(host, &host.certificates)?;
        let unreadable = all.iter().flat_map(|all| &all.unreadable);
        self.check(unreadable.map(|reason| Gap::failure(host.subject(), reason)))?;
        Ok(all)
    }

    pub fn masters_certificates(self) -> impl Iterator<Item = &'a Held> {
        let all = self.masters().filter_map(|master| master.certificates.known());
        all.flat_map(|certificates| &certificates.held)
    }

    /// By the host's clock and by ocp-fix's, so that one wrong clock does not raise the alarm.
    pub fn has_expired(self, on: &Certificates, held: &Held) -> bool {
        held.certificate.not_after < self.now().min(on.clock)
    }

    pub(super) fn certificate_gaps(self) -> Vec<Gap> {
        let unread = [Role::Master, Role::Node, Role::Etcd]
            .into_iter()
            .flat_map(|role| self.host_gaps(role, |host| &host.certificates));
        let unreadable = self.certificate_holders().flat_map(|(host, certificates)| {
            certificates.unreadable.iter().map(|reason| Gap::failure(host.subject(), reason))
        });
        let gaps: BTreeSet<_> = unread.chain(unreadable).collect();
        gaps.into_iter().collect()
    }
}

/// Where the installer keeps the key of a CA.
pub fn key_beside(certificate: &str) -> String {
    Path::new(certificate).with_extension("key").display().to_string()
}
