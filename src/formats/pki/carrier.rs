//! Replaces certificates and keys in a PEM file or a kubeconfig, and leaves every other byte as it is.

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Captures;

use super::{Bundle, Kubeconfig, Material};
use crate::formats::pattern;

const WRAPPED: &str = "its embedded data is not on one line; join the lines";

/// The text of a PEM file, or of a kubeconfig that embeds PEM files.
pub struct Carrier {
    text: String,
    is_kubeconfig: bool,
}

impl Carrier {
    pub fn new(text: &str, is_kubeconfig: bool) -> Self {
        Self { text: text.to_owned(), is_kubeconfig }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The certificate that it presents, with its chain.
    pub fn bundle(&self) -> Result<Bundle> {
        if !self.is_kubeconfig {
            return Bundle::parse(self.text.as_bytes());
        }
        match Kubeconfig::parse(&self.text)?.certificate {
            Some(Material::Embedded(pem)) => Bundle::parse(&pem),
            _ => bail!("it embeds no client certificate"),
        }
    }

    /// With `new` in place of each copy of the first certificate of `old`.
    pub fn with_certificate(self, old: &Bundle, new: &str) -> Result<Self> {
        let is_old = |it: Bundle| it.first_der() == old.first_der();
        let changed = self.replacing(new, |block| Bundle::parse(block).is_ok_and(is_old));
        ensure!(!changed.bundle().is_ok_and(is_old), WRAPPED);
        Ok(changed)
    }

    /// With `new` in place of the private key of `old`, if it has that.
    pub fn with_key(self, old: &Bundle, new: &str) -> Self {
        self.replacing(new, |block| old.has_private_key(block))
    }

    /// With the first certificate of `ca` in place of each copy of that CA that ends earlier.
    ///
    /// The old one must not stay beside it: OpenSSL 1.0.2 stops at the first match.
    pub fn with_authority(self, ca: &Bundle) -> Result<Self> {
        let has_older = |pem: &[u8]| Bundle::parse(pem).is_ok_and(|it| it.has_earlier_copy_of(ca));
        let changed = self.replacing(&ca.first_pem(), has_older);
        if changed.is_kubeconfig
            && let Some(Material::Embedded(pem)) = Kubeconfig::parse(&changed.text)?.authority
        {
            ensure!(!has_older(&pem), WRAPPED);
        }
        Ok(changed)
    }

    fn replacing(self, new: &str, is_old: impl Fn(&[u8]) -> bool) -> Self {
        let in_pem = |pem: &str| {
            let block = |found: &Captures| match is_old(found[0].as_bytes()) {
                true => new.trim_end().to_owned(),
                false => found[0].to_owned(),
            };
            pattern!(r"-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----")
                .replace_all(pem, block)
                .into_owned()
        };
        let in_data = |found: &Captures| {
            let pem =
                BASE64_STANDARD.decode(&found[2]).ok().and_then(|it| String::from_utf8(it).ok());
            let data = pem.map(|pem| BASE64_STANDARD.encode(in_pem(&pem)));
            format!("{}{}", &found[1], data.as_deref().unwrap_or(&found[2]))
        };
        let embedded = pattern!(r#"(-data["']?:\s*["']?)([A-Za-z0-9+/]+=*)"#);
        let text = match self.is_kubeconfig {
            true => embedded.replace_all(&self.text, in_data).into_owned(),
            false => in_pem(&self.text),
        };
        Self { text, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::pki::{Issued, testing::TestAuthority};

    #[test]
    fn the_rest_of_a_file_stays() {
        let ca = TestAuthority::named("ca", 100);
        let (old, new) = (ca.issue("a", -1), ca.issue("a", 1));
        let file = |it: &Issued| format!("# note\n{}{}{}", it.certificate, it.key, ca.certificate);
        let kubeconfig = |it: &Issued| ca.kubeconfig(it);
        for (text_of, is_kubeconfig) in
            [(&file as &dyn Fn(&Issued) -> String, false), (&kubeconfig, true)]
        {
            let carrier = Carrier::new(&text_of(&old), is_kubeconfig);
            let bundle = carrier.bundle().unwrap();
            let changed = carrier.with_certificate(&bundle, &new.certificate).unwrap();
            assert_eq!(changed.with_key(&bundle, &new.key).into_text(), text_of(&new));
        }
    }

    #[test]
    fn only_earlier_copies_of_a_ca_are_replaced() {
        let (old, namesake) = (TestAuthority::named("ca", -1), TestAuthority::named("ca", -1));
        let new = old.ending_in(100);
        let with = |text: &str, is_kubeconfig, ca: &str| {
            let ca = Bundle::parse(ca.as_bytes()).unwrap();
            Carrier::new(text, is_kubeconfig).with_authority(&ca).map(Carrier::into_text)
        };
        let bundle = |own: &str| format!("{}{own}", namesake.certificate);
        assert_eq!(with(&bundle(&old.certificate), false, &new).unwrap(), bundle(&new));
        assert_eq!(with(&new, false, &old.certificate).unwrap(), new);

        let text = old.kubeconfig(&old.issue("a", 1));
        assert!(with(&text, true, &new).unwrap().contains(&BASE64_STANDARD.encode(&new)));
        let wrapped = text.replace("authority-data: LS0t", "authority-data: LS0t\n        ");
        assert!(with(&wrapped, true, &new).unwrap_err().to_string().contains("one line"));
    }
}
