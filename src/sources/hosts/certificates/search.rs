//! Reads files of certificates, and keeps of each key only whether it fits.

use std::collections::HashSet;

use crate::{
    access::Request,
    formats::{
        pki::{Bundle, Kubeconfig, Material, private_key_block},
        yaml::Node,
    },
    model::{Duty, Fact, Held, beside, key_beside},
    sources::hosts::reader::{Reader, malformed},
};

/// Where a certificate's key is.
pub enum Key {
    None,
    Within,
    In(String),
    Embedded(Vec<u8>),
    /// Beside a CA's certificate. Only its public half leaves the host.
    OfSigner,
}

struct Found {
    path: String,
    embedded: bool,
    duty: Duty,
    bundle: Bundle,
    key_fits: Option<bool>,
    key_path: Option<String>,
}

impl Found {
    fn holds_authorities(&self) -> bool {
        self.duty.is_authority()
            || (self.duty == Duty::Spare && self.bundle.starts_with_authority())
    }

    fn duty_at(&self, position: usize) -> Duty {
        match (self.duty, position) {
            (duty, 0) => duty,
            // Only the first of these signs. The others are merely accepted.
            (Duty::ClusterCa, _) => Duty::ApiClientCa,
            (Duty::ServiceSigner | Duty::EtcdSigner | Duty::CatalogSigner, _) => Duty::Chain,
            (duty, _) if self.holds_authorities() => duty,
            _ => Duty::Chain,
        }
    }
}

/// A file is listed once, under the first duty for which it is asked.
pub struct Search<'a> {
    reader: &'a Reader,
    seen: HashSet<String>,
    found: Vec<Found>,
    unreadable: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self { reader, seen: HashSet::new(), found: Vec::new(), unreadable: Vec::new() }
    }

    pub fn document(&mut self, path: &str) -> Option<Node> {
        self.settle(self.reader.yaml(path), true)
    }

    pub fn text(&mut self, path: &str) -> Option<String> {
        self.settle(self.reader.file(path), true)
    }

    pub fn file(&mut self, path: &str, duty: Duty, key: Key) {
        if duty != Duty::Spare && self.reader.file(path).is_absent() {
            self.unreadable.push(format!("{path} is in use and does not exist; restore it"));
        }
        self.optional_file(path, duty, key);
    }

    pub fn optional_file(&mut self, path: &str, duty: Duty, key: Key) {
        if self.seen.insert(path.to_owned()) {
            let bundle = self.reader.parsed(path, |text| Bundle::parse(text.as_bytes()));
            self.add(path, false, duty, bundle, key);
        }
    }

    /// `duty` is that of its client certificate.
    pub fn kubeconfig(&mut self, path: &str, duty: Duty) -> Option<Kubeconfig> {
        if !self.seen.insert(path.to_owned()) {
            return None;
        }
        let is_used = duty != Duty::Spare;
        let mut login = self.settle(self.reader.parsed(path, Kubeconfig::parse), is_used)?;
        let key = match login.key.take().filter(|_| is_used) {
            Some(Material::Embedded(pem)) => Key::Embedded(pem),
            Some(Material::File(name)) => Key::In(beside(path, &name)),
            None => Key::None,
        };
        self.material(path, login.certificate.take(), duty, key);
        let trusted = if is_used { Duty::Trusted } else { Duty::Spare };
        self.material(path, login.authority.take(), trusted, Key::None);
        Some(login)
    }

    /// No check judges a spare, so one that cannot be read is no gap.
    pub fn spares_beside(&mut self, config: &str) {
        let [certificates, kubeconfigs] =
            ["*.crt", "*.kubeconfig"].map(|it| self.reader.list(&beside(config, it)));
        for path in certificates.known().into_iter().flatten() {
            self.optional_file(path, Duty::Spare, Key::None);
        }
        for path in kubeconfigs.known().into_iter().flatten() {
            self.kubeconfig(path, Duty::Spare);
        }
    }

    /// The same for the small PEM files that match, in one request.
    pub fn spares_in(&mut self, pattern: &str) {
        for (path, text) in self.reader.files(pattern).known().into_iter().flatten() {
            if self.seen.insert(path.clone()) {
                self.add(
                    path,
                    false,
                    Duty::Spare,
                    Bundle::parse(text.as_bytes()).ok().into(),
                    Key::None,
                );
            }
        }
    }

    /// What was found, and why any file in use was not.
    pub fn finish(self) -> (Vec<Held>, Vec<String>) {
        let authorities = || self.found.iter().filter(|found| found.holds_authorities());
        let held = self.found.iter().flat_map(|found| {
            found.bundle.profiles().enumerate().map(move |(position, certificate)| {
                let is_leaf = position == 0 && !found.holds_authorities();
                let anchor = || found.bundle.anchor_among(authorities().map(|it| &it.bundle));
                Held {
                    path: found.path.clone(),
                    embedded: found.embedded,
                    duty: found.duty_at(position),
                    certificate,
                    anchor: is_leaf.then(anchor).flatten(),
                    key_fits: found.key_fits.filter(|_| position == 0),
                    key_path: found.key_path.clone().filter(|_| position == 0),
                }
            })
        });
        (held.collect(), self.unreadable)
    }

    fn material(&mut self, path: &str, material: Option<Material>, duty: Duty, key: Key) {
        match material {
            Some(Material::File(name)) => self.file(&beside(path, &name), duty, key),
            Some(Material::Embedded(pem)) => {
                let bundle = Bundle::parse(&pem).map_err(|cause| malformed(path, &cause));
                self.add(path, true, duty, bundle.map(Some).into(), key);
            }
            None => {}
        }
    }

    fn add(&mut self, path: &str, embedded: bool, duty: Duty, bundle: Fact<Bundle>, key: Key) {
        if let Some(bundle) = self.settle(bundle, duty != Duty::Spare) {
            let key_path = if let Key::In(file) = &key { Some(file.clone()) } else { None };
            let key_fits = self.key_fits(path, &bundle, key);
            let path = path.to_owned();
            self.found.push(Found { path, embedded, duty, bundle, key_fits, key_path });
        }
    }

    fn key_fits(&mut self, path: &str, bundle: &Bundle, key: Key) -> Option<bool> {
        let pem = match key {
            Key::None => return None,
            Key::OfSigner => {
                let public_key = self.reader.ask(Request::PublicKey(key_beside(path)));
                return public_key.known().map(|key| bundle.has_public_key(key.as_bytes()));
            }
            // Whatever a config uses it for, a CA's key is never fetched.
            _ if bundle.starts_with_authority() => return None,
            Key::Embedded(pem) => pem,
            Key::Within => self.reader.file(path).known()?.clone().into_bytes(),
            Key::In(file) => {
                let missing = || format!("{file} is in use and does not exist; restore it");
                let text = self.settle(self.reader.file(&file).required(missing), true)?;
                if private_key_block(text.as_bytes()).is_none() {
                    self.unreadable
                        .push(format!("{file} is in use and holds no whole key; restore it"));
                }
                text.into_bytes()
            }
        };
        bundle.fits_private_key(&pem)
    }

    fn settle<T>(&mut self, fact: Fact<T>, is_used: bool) -> Option<T> {
        match fact {
            Fact::Known(value) => return Some(value),
            Fact::Unknown(reason) if is_used => self.unreadable.push(reason),
            _ => {}
        }
        None
    }
}
