//! One case of `ID.test.yaml`: a small cluster, and what the check must find in it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cli::sources::LogReader,
    engine::{Catalog, Entry, PlanOptions, Selection, assess, team},
    model::{Facts, Release, Target},
    sources::paths::Given,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// The cluster has these and no others.
    objects: Option<Vec<Value>>,
    inventory: Option<String>,
    log: Option<String>,
    /// Whatever `scan` takes as a PATH.
    #[serde(default)]
    files: Vec<PathBuf>,
    release: Option<String>,
    upgrade_to: Option<String>,
    now: Option<Timestamp>,
    /// The subjects. A look-alike has none.
    pub finds: Vec<String>,
    /// The fix, as its plan shows it.
    steps: Option<Vec<String>>,
}

impl Case {
    pub fn read_all(file: &Path) -> Result<Vec<Self>> {
        let read = || Ok(serde_yaml::from_str(&team::text_of(file)?)?);
        read().map_err(|error| team::located(file, error))
    }

    /// Returns what was found and planned, for the author to read.
    pub fn run(&self, catalog: &Catalog, entry: &Entry, folder: &Path) -> Result<Vec<String>> {
        let selection = Selection { only: vec![entry.id().to_owned()], ..Selection::default() };
        let facts = self.facts(catalog, entry, &selection, folder)?;
        let assessment = assess(catalog, &facts, &selection);
        ensure!(
            !assessment.checked.is_empty(),
            "the check did not run; give the case what it reads, and a `release` to which it applies"
        );
        // A look-alike that was not judged proves nothing.
        let mut gaps =
            assessment.not_checked.iter().filter(|gap| gap.failed || !gap.ids.is_empty());
        let found = assessment.findings.iter().map(|it| &it.subject).sorted().collect_vec();
        if let Some(gap) = gaps.find(|it| it.failed || (found.is_empty() && self.log.is_none())) {
            bail!("not checked: {gap}");
        }
        let expected = self.finds.iter().sorted().collect_vec();
        ensure!(found == expected, "it finds {found:?}, and the case expects {expected:?}");

        let plan =
            entry.plan(&facts, &assessment.findings.iter().collect_vec(), &PlanOptions::default());
        let steps = plan.steps().map(ToString::to_string).collect_vec();
        if let Some(expected) = &self.steps {
            ensure!(steps == *expected, "it plans {steps:?}, and the case expects {expected:?}");
        }
        let findings = assessment.findings.iter().flat_map(|it| {
            let evidence = it.evidence.iter().map(|it| format!("  {}", it.text));
            [format!("{}: {}", it.subject, it.summary)].into_iter().chain(evidence)
        });
        let declined =
            plan.declined.iter().map(|(subject, why)| format!("no fix for {subject}: {why}"));
        Ok(findings.chain(steps.iter().map(|it| format!("fix: {it}"))).chain(declined).collect())
    }

    fn facts(
        &self,
        catalog: &Catalog,
        entry: &Entry,
        selection: &Selection,
        folder: &Path,
    ) -> Result<Facts> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut paths = self.files.iter().map(|file| folder.join(file)).collect_vec();
        for (name, text) in [("hosts", &self.inventory), ("case.log", &self.log)] {
            if let Some(text) = text {
                paths.push(scratch.path().join(name));
                fs::write(scratch.path().join(name), text)?;
            }
        }
        let needs = catalog.needs_with_verdict(selection);
        let reader = LogReader::new(catalog, &needs);
        let mut given = Given::read(&paths, &|name, source| reader.read(name, source))?;
        self.objects.iter().try_for_each(|objects| given.add_examples(objects))?;

        let usual = entry.remediation.releases.map(|it| it.first).filter(|_| self.files.is_empty());
        let release = self.release.as_deref().map(str::parse::<Release>).transpose()?.or(usual);
        let target = self.upgrade_to.as_deref().map(str::parse::<Target>).transpose()?;
        let mut facts = given.offline_facts(&[], &needs, release, target.as_ref())?;
        facts.add_logs(given.logs);
        facts.inputs = given.inputs;
        facts.collected_at = self.now.unwrap_or(facts.collected_at);
        Ok(facts)
    }
}
