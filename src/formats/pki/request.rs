//! What a certificate signing request asks for.

use std::net::IpAddr;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use x509_parser::{
    extensions::{GeneralName, ParsedExtension},
    prelude::{FromDer, X509CertificationRequest},
    x509::AttributeTypeAndValue,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub common_names: Vec<String>,
    pub groups: Vec<String>,
    /// DNS names and addresses, without the empty name that kubelets of 3.x add.
    pub names: Vec<String>,
}

impl Claim {
    /// Fails if the CSR holds anything that a kubelet would not send.
    pub fn parse(pem: &[u8]) -> Result<Self> {
        let block = pem::parse(pem).map_err(|_| anyhow!("it is not PEM"))?;
        let (_, request) = X509CertificationRequest::from_der(block.contents())
            .map_err(|_| anyhow!("it is not a certificate request"))?;
        request.verify_signature().map_err(|_| anyhow!("its signature does not verify"))?;
        let mut names = Vec::new();
        for extension in request.requested_extensions().into_iter().flatten() {
            match extension {
                ParsedExtension::SubjectAlternativeName(all) => {
                    for name in &all.general_names {
                        names.push(name_text(name)?);
                    }
                }
                ParsedExtension::BasicConstraints(constraints) if !constraints.ca => {}
                ParsedExtension::KeyUsage(_) | ParsedExtension::ExtendedKeyUsage(_) => {}
                _ => bail!("it asks for an extension that no kubelet needs"),
            }
        }
        names.retain(|name| !name.is_empty());
        let subject = &request.certification_request_info.subject;
        let text = |attribute: &AttributeTypeAndValue| {
            attribute.as_str().map(str::to_owned).map_err(|_| anyhow!("its subject is not text"))
        };
        Ok(Self {
            common_names: subject.iter_common_name().map(text).collect::<Result<_>>()?,
            groups: subject.iter_organization().map(text).collect::<Result<_>>()?,
            names,
        })
    }
}

pub(super) fn name_text(name: &GeneralName) -> Result<String> {
    let address = |bytes: &[u8]| {
        let short = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
        short.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
    };
    match name {
        GeneralName::DNSName(name) => Ok(name.to_lowercase()),
        GeneralName::IPAddress(bytes) => Ok(address(bytes)?.to_canonical().to_string()),
        _ => bail!("it asks for a name that is neither a host name nor an address"),
    }
}

#[cfg(test)]
mod tests {
    use rcgen::SanType;

    use super::*;
    use crate::formats::pki::testing::signing_request;

    #[test]
    fn reads_a_serving_request_with_an_empty_name() {
        let pem = signing_request("system:node:a", |parameters| {
            let names =
                ["", "A.example.com"].map(|name| SanType::DnsName(name.try_into().unwrap()));
            let addresses =
                ["10.0.0.1", "fe80::1"].map(|it| SanType::IpAddress(it.parse().unwrap()));
            parameters.subject_alt_names = [names, addresses].concat();
        });
        let claim = Claim::parse(pem.as_bytes()).unwrap();
        assert_eq!(claim.common_names, ["system:node:a"]);
        assert_eq!(claim.groups, ["system:nodes"]);
        assert_eq!(claim.names, ["a.example.com", "10.0.0.1", "fe80::1"]);
    }

    #[test]
    fn refuses_other_kinds_of_name_and_a_request_that_was_altered() {
        let error = |pem: String| Claim::parse(pem.as_bytes()).unwrap_err().to_string();
        let with_uri = signing_request("system:node:a", |parameters| {
            parameters.subject_alt_names = vec![SanType::URI("spiffe://a".try_into().unwrap())];
        });
        assert!(error(with_uri).contains("neither a host name nor an address"));

        let block = pem::parse(signing_request("system:node:a", |_| {})).unwrap();
        let mut bytes = block.contents().to_vec();
        let name = memchr::memmem::find(&bytes, b"node:a").unwrap();
        bytes[name + 5] = b'b';
        assert!(error(pem::encode(&pem::Pem::new(block.tag(), bytes))).contains("signature"));
    }
}
