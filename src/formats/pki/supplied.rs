//! Checks a serving certificate that the user brings.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::{Bundle, Profile, profile::has_signed};

/// A certificate that fits its key, is valid now, and comes with its chain.
pub struct Supplied {
    /// The leaf, then its chain.
    pub chain: Vec<Profile>,
    /// As plain PEM, without whatever else the user's files hold.
    pub certificates: String,
    pub key: String,
}

impl Supplied {
    /// The error says what is wrong, and what to do about it.
    pub fn vet(certificates: &str, key: &str, now: Timestamp) -> Result<Self> {
        let [certificates, key] = [blocks(certificates, "CERTIFICATE"), blocks(key, "PRIVATE KEY")];
        Ok(Self { chain: vet(certificates.as_bytes(), key.as_bytes(), now)?, certificates, key })
    }
}

fn blocks(text: &str, label_ending: &str) -> String {
    let all = pem::parse_many(text).unwrap_or_default().into_iter();
    let wanted = all.filter(|block| block.tag().ends_with(label_ending)).collect_vec();
    pem::encode_many_config(&wanted, pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF))
}

fn vet(certificates: &[u8], key: &[u8], now: Timestamp) -> Result<Vec<Profile>> {
    let bundle = Bundle::parse(certificates)
        .context("pass the certificate and its chain as PEM, in a plain text file")?;
    let chain = bundle.decoded().collect_vec();
    let profiles = bundle.profiles().collect_vec();
    match bundle.fits_private_key(key) {
        Some(true) => {}
        Some(false) => bail!(
            "the key is not that of the first certificate, {}; the server's own has to come first",
            profiles[0].subject
        ),
        None => {
            bail!("the key cannot be read; pass an RSA or ECDSA key as PEM, with no passphrase")
        }
    }
    for Profile { subject, not_before, not_after, .. } in &profiles {
        ensure!(
            (*not_before..*not_after).contains(&now),
            "{subject} is valid from {not_before} to {not_after}, so not now"
        );
    }
    let usages = chain[0].extended_key_usage().into_iter().flatten().next();
    ensure!(
        usages.is_none_or(|it| it.value.server_auth || it.value.any),
        "it is not for a server: its extended key usage lacks serverAuth"
    );
    ensure!(
        chain.len() > 1 || has_signed(&chain[0], &chain[0]),
        "its chain is missing; append the certificate of {} to the file",
        profiles[0].issuer
    );
    for (certificate, next) in chain.iter().tuple_windows() {
        ensure!(
            next.is_ca() && has_signed(next, certificate),
            "{} is followed by {}, which did not issue it; put its issuer, {}, after it",
            certificate.subject(),
            next.subject(),
            certificate.issuer()
        );
    }
    Ok(profiles)
}

/// Whether a certificate's name, which may be a wildcard, is good for `name`.
pub fn covers_name(pattern: &str, name: &str) -> bool {
    let domain = name.split_once('.').map(|(_, domain)| domain);
    pattern == name || pattern.strip_prefix("*.").is_some_and(|rest| Some(rest) == domain)
}

#[cfg(test)]
mod tests {
    use rcgen::ExtendedKeyUsagePurpose;

    use super::*;
    use crate::formats::pki::{
        Issued,
        testing::{TestAuthority, ending_in},
    };

    #[test]
    fn each_fault_of_a_supplied_certificate_is_named() {
        let (ca, other) = (TestAuthority::named("ca", 99), TestAuthority::named("other", 99));
        let vet =
            |text: &str, key: &str| Supplied::vet(text, key, Timestamp::now()).map(|it| it.chain);
        let whole = |it: &Issued| format!("{}{}", it.certificate, ca.certificate);
        let good = ca.issue("www", 9);
        assert_eq!(vet(&whole(&good), &good.key).unwrap()[0].names, ["node.example.com"]);
        vet(&whole(&good).replace('\n', "\r\n"), &good.key.replace('\n', "\r\n")).unwrap();

        let mut client = ending_in("www", 9);
        client.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
        let (client, expired) = (ca.certify(client), ca.issue("www", -1));
        for (text, key, complaint) in [
            ("junk".to_owned(), good.key.as_str(), "as PEM"),
            (whole(&good), "junk", "no passphrase"),
            (whole(&good), &client.key, "not that of the first"),
            (whole(&expired), &expired.key, "so not now"),
            (whole(&client), &client.key, "serverAuth"),
            (good.certificate.clone(), &good.key, "append the certificate of CN=ca"),
            (good.certificate.clone() + &other.certificate, &good.key, "did not issue it"),
        ] {
            let error = vet(&text, key).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
