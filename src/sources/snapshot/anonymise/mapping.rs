//! What was replaced by what. The file of this stays with the customer.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    net::IpAddr,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    addresses,
    tokens::{self, Token},
};

#[derive(Serialize, Deserialize)]
pub struct Mapping {
    ocp_fix_mapping: u32,
    /// Without it, nobody can test a guess at a name.
    key: String,
    /// By the real word, address or id.
    replacements: BTreeMap<String, String>,
    #[serde(skip)]
    used: HashSet<String>,
}

impl Mapping {
    pub fn new() -> Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).ok().context("the system gives no random numbers")?;
        Ok(Self {
            ocp_fix_mapping: 1,
            key: hex::encode(key),
            replacements: BTreeMap::new(),
            used: HashSet::new(),
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mapping: Self = serde_json::from_str(text)
            .ok()
            .context("it is no mapping of ocp-fix, or is damaged")?;
        Ok(Self { used: mapping.replacements.values().cloned().collect(), ..mapping })
    }

    /// Puts the real words back.
    pub fn reveal(&self, text: &str) -> String {
        let real: HashMap<_, _> =
            self.replacements.iter().map(|(real, new)| (new.as_str(), real.as_str())).collect();
        tokens::replace(text, |token, _| {
            let real = match token {
                Token::Word { word: text, .. } | Token::Uuid(text) => real.get(text),
                Token::Address(address, prefix) => real.get(&*written(address, prefix)),
            };
            Some(real?.split('/').next()?.to_owned())
        })
    }

    /// A word of the same length that can be spoken, as long as there is one left.
    pub(super) fn word(&mut self, word: &str, is_taken: impl Fn(&str) -> bool) -> String {
        const SYLLABLES: [&[u8]; 2] = [b"bdfgklmnprstvz", b"aeiou"];
        const ANY: [&[u8]; 2] = [b"abcdefghijklmnopqrstuvwxyz"; 2];
        if let Some(known) = self.replacements.get(word) {
            return known.clone();
        }
        let candidates = (0..).map(|attempt: usize| {
            let alphabets = if attempt < 20 { SYLLABLES } else { ANY };
            let letters = (0..word.chars().count() + attempt / 1000).map(|at| {
                let letters = alphabets[at % 2];
                char::from(
                    letters[usize::from(self.random(&format!("{word} {attempt} {at}"))[0])
                        % letters.len()],
                )
            });
            letters.collect::<String>()
        });
        let mut candidates = candidates.filter(|it| !is_taken(it) && !self.used.contains(it));
        let new = candidates.next().unwrap_or_default();
        self.keep(word.to_owned(), new)
    }

    pub(super) fn address(&mut self, address: IpAddr, prefix: Option<u8>) -> String {
        let real = written(address, prefix);
        let new = self.replacements.get(&real).cloned().unwrap_or_else(|| {
            let flips = |(bits, length)| self.random(&format!("{bits:x}/{length}"))[0] % 2 == 1;
            written(addresses::replace(address, prefix, flips), prefix)
        });
        self.keep(real, new).split('/').next().unwrap_or_default().to_owned()
    }

    pub(super) fn uuid(&mut self, uuid: &str) -> String {
        let digits = hex::encode(self.random(uuid));
        let new =
            uuid.chars().zip(digits.chars()).map(|(old, new)| if old == '-' { old } else { new });
        self.keep(uuid.to_owned(), new.collect())
    }

    fn keep(&mut self, real: String, new: String) -> String {
        self.used.insert(new.clone());
        self.replacements.insert(real, new.clone());
        new
    }

    fn random(&self, input: &str) -> [u8; 32] {
        Sha256::new().chain_update(&self.key).chain_update(input).finalize().into()
    }
}

fn written(address: IpAddr, prefix: Option<u8>) -> String {
    prefix.map_or_else(|| address.to_string(), |length| format!("{address}/{length}"))
}
