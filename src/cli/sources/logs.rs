//! The one place where a log or a paste is read, whether `--log` or a PATH led to it.

use std::{cell::OnceCell, collections::BTreeSet, io::Read, path::Path};

use anyhow::Result;

use crate::{
    diagnose::{Matcher, read_log},
    engine::Catalog,
    model::{LogFacts, Need},
    sources::logs,
};

pub struct LogReader<'a> {
    catalog: &'a Catalog,
    needs: &'a BTreeSet<Need>,
    /// It takes time to build, and most scans have no log.
    matcher: OnceCell<Matcher<'a>>,
}

impl<'a> LogReader<'a> {
    pub fn new(catalog: &'a Catalog, needs: &'a BTreeSet<Need>) -> Self {
        Self { catalog, needs, matcher: OnceCell::new() }
    }

    pub fn read(&self, name: &str, source: &mut dyn Read) -> Result<LogFacts> {
        let matcher = self.matcher()?;
        logs::read(name, || read_log(logs::text_of(name, source, self.needs)?, matcher))
    }

    pub fn read_path(&self, path: &Path) -> Result<LogFacts> {
        let (name, mut source) = logs::open(path)?;
        self.read(&name, &mut source)
    }

    fn matcher(&self) -> Result<&Matcher<'a>> {
        if let Some(matcher) = self.matcher.get() {
            return Ok(matcher);
        }
        let matcher = Matcher::new(self.catalog.signatures())?;
        Ok(self.matcher.get_or_init(|| matcher))
    }
}
