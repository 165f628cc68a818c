//! `--only`, `--skip`, `--limit` and the accepted findings.

use std::{collections::BTreeSet, convert::Infallible, fmt, str::FromStr};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Acceptance, Catalog};
use crate::model::Facts;

#[derive(Clone, Debug)]
pub struct Skip {
    id: String,
    subject: Option<String>,
}

impl FromStr for Skip {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let (id, subject) = text
            .split_once(':')
            .map_or((text, None), |(id, subject)| (id, Some(subject.to_owned())));
        Ok(Self { id: id.to_owned(), subject })
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(subject) => write!(f, "{}:{subject}", self.id),
            None => write!(f, "{}", self.id),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub skip: Vec<Skip>,
    pub limit: Vec<String>,
    pub accepted: Vec<Acceptance>,
}

/// The subjects that a scan has left out, by the names that its findings use.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Narrowing {
    /// As `ID:SUBJECT`.
    skip: BTreeSet<String>,
    limit: Option<BTreeSet<String>>,
}

impl Narrowing {
    pub fn leaves_out(&self, id: &str, subject: &str) -> bool {
        self.skip.contains(&format!("{id}:{subject}"))
            || self.limit.as_ref().is_some_and(|limit| !limit.contains(subject))
    }
}

impl Selection {
    pub fn narrowing(&self, facts: &Facts) -> Narrowing {
        let skipped = self.skip.iter().filter_map(|skip| Some((&skip.id, skip.subject.as_ref()?)));
        let skip = skipped.flat_map(|(id, name)| {
            [name.clone(), facts.subject_for(name)].map(|it| format!("{id}:{it}"))
        });
        Narrowing { skip: skip.collect(), limit: self.limit(facts) }
    }

    pub fn check_ids(&self, catalog: &Catalog) -> Result<()> {
        let mut ids = self.only.iter().chain(self.skip.iter().map(|skip| &skip.id));
        ids.try_for_each(|id| catalog.get(id).map(drop))
    }

    /// A mistyped `--limit` would hide every finding.
    pub fn check_hosts(&self, facts: &Facts) -> Result<()> {
        for name in &self.limit {
            ensure!(
                facts.hosts().is_empty() || facts.host(name).is_some(),
                "--limit {name}: no host of this cluster goes by that name"
            );
        }
        Ok(())
    }

    pub fn names(&self, id: &str) -> bool {
        self.only.iter().any(|only| only == id)
    }

    pub fn includes_check(&self, id: &str) -> bool {
        (self.only.is_empty() || self.names(id))
            && !self.skip.iter().any(|skip| skip.id == id && skip.subject.is_none())
    }

    /// Whether anything that this check could find is left out.
    pub fn narrows(&self, id: &str) -> bool {
        !self.includes_check(id)
            || !self.limit.is_empty()
            || self.skip.iter().any(|skip| skip.id == id)
    }

    pub fn skips(&self, facts: &Facts, id: &str, subject: &str) -> bool {
        let skipped =
            self.skip.iter().filter(|skip| skip.id == id).filter_map(|skip| skip.subject.as_ref());
        skipped.into_iter().any(|name| facts.is_name_of(name, subject))
    }

    /// The subjects of the hosts in `--limit`, if one was given.
    pub fn limit(&self, facts: &Facts) -> Option<BTreeSet<String>> {
        (!self.limit.is_empty())
            .then(|| self.limit.iter().map(|name| facts.subject_for(name)).collect())
    }
}
