//! The one place that decides whether two names mean the same machine.

use std::{collections::HashMap, net::IpAddr};

/// Finds machines by any of their names, in any letter case.
///
/// A name that two machines share, such as a NAT address, identifies neither, unless it is the
/// first name of one of them.
#[derive(Debug, Default)]
pub struct NameIndex {
    primary: HashMap<String, usize>,
    other: HashMap<String, Option<usize>>,
    short: HashMap<String, Option<usize>>,
}

impl NameIndex {
    pub fn new<'a>(machines: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> Self {
        let mut index = Self::default();
        for (position, names) in machines.enumerate() {
            for (rank, name) in names.map(normalise).enumerate() {
                if let Some(short) = short_form(&name) {
                    claim(&mut index.short, short.to_owned(), position);
                }
                if rank == 0 {
                    index.primary.entry(name).or_insert(position);
                } else {
                    claim(&mut index.other, name, position);
                }
            }
        }
        index
    }

    /// `node1` finds `node1.example.com`, but `node1.example.org` does not.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = normalise(name);
        let exact =
            |name: &str| self.primary.get(name).copied().or_else(|| *self.other.get(name)?);
        exact(&name).or_else(|| *self.short.get(&name)?)
    }
}

fn claim(owners: &mut HashMap<String, Option<usize>>, name: String, position: usize) {
    let owner = owners.entry(name).or_insert(Some(position));
    owner.take_if(|other| *other != position);
}

fn normalise(name: &str) -> String {
    name.trim_end_matches('.').to_lowercase()
}

fn short_form(name: &str) -> Option<&str> {
    let (short, _domain) = name.split_once('.')?;
    name.parse::<IpAddr>().is_err().then_some(short)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_aliases_addresses_and_short_names_unless_they_are_shared() {
        let machines = [
            ["a.example.com", "10.0.0.1", "10.0.2.15"],
            ["b.example.com", "Bravo", "10.0.2.15"],
            ["b.example.org", "10.0.0.3", "c"],
        ];
        let index = NameIndex::new(machines.iter().map(|names| names.iter().copied()));
        for (name, position) in [("A.Example.COM.", 0), ("a", 0), ("10.0.0.1", 0), ("bravo", 1)] {
            assert_eq!(index.find(name), Some(position), "{name}");
        }
        for name in ["10.0.2.15", "b", "a.example.org", "10"] {
            assert_eq!(index.find(name), None, "{name}");
        }
    }
}
