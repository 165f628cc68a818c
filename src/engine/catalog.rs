//! Every check, with its runbook.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::{Check, Choice, Finding, PlanOptions, Remediation, Selection, rules::RuleCheck, team};
use crate::{
    diagnose::Signature,
    formats::program::Program,
    model::{Facts, Gap, Host, Need, Release, Releases},
    plan::Plan,
};

/// Checks with code, each with the id of its runbook.
pub type Registry<'a> = &'a [(&'static str, &'static dyn Check)];

pub struct Entry {
    pub remediation: Remediation,
    /// `None` for a class that is known only by its log lines.
    pub check: Option<&'static dyn Check>,
}

impl Entry {
    pub fn id(&self) -> &str {
        &self.remediation.id
    }

    /// `None` if that depends on the release, and the release is not known.
    pub fn applies(&self, facts: &Facts) -> Option<bool> {
        if self.check.is_some_and(|check| !check.is_asked_for(facts.cx())) {
            return Some(false);
        }
        if self.remediation.releases.is_none() {
            // OpenShift 4 is installed without an inventory.
            let is_of_inventory =
                |need: &Need| matches!(need, Need::InventoryText | Need::Variable(_));
            let has_none = facts.cluster.is_openshift_4 && facts.sources.inventory.is_left_out();
            return Some(!(has_none && self.needs(facts).iter().any(is_of_inventory)));
        }
        self.applies_to(facts.releases_at_stake()).or_else(|| self.applies_to_any_3(facts))
    }

    /// A config file or the output of `oc` may show OpenShift 3, and not which release.
    fn applies_to_any_3(&self, facts: &Facts) -> Option<bool> {
        let own = self.remediation.releases.filter(|_| facts.has_files_of_openshift_3())?;
        let covers_usual = own.first <= Release::new(3, 7) && own.last >= Release::new(3, 11);
        (covers_usual || own.first.major() > 3).then_some(covers_usual)
    }

    pub(super) fn applies_to(&self, at_stake: Option<Releases>) -> Option<bool> {
        self.remediation.releases.map_or(Some(true), |own| Some(own.overlaps(at_stake?)))
    }

    pub fn choices(&self, facts: &Facts, findings: &[&Finding]) -> Vec<Choice> {
        self.fixable(findings)
            .map(|(check, findings)| check.choices(facts.cx(), &findings))
            .unwrap_or_default()
    }

    pub fn judges(&self, facts: &Facts, host: &Host) -> bool {
        self.check.is_some_and(|check| check.judges(facts.cx(), host))
    }

    /// The findings that the state gives, and all that the check could not read.
    pub fn detect(&self, facts: &Facts) -> (Vec<Finding>, BTreeSet<Gap>) {
        self.run(facts, false)
    }

    /// As [`Self::detect`], with no grace period.
    pub fn detect_for_proof(&self, facts: &Facts) -> (Vec<Finding>, BTreeSet<Gap>) {
        self.run(facts, true)
    }

    fn run(&self, facts: &Facts, is_proof: bool) -> (Vec<Finding>, BTreeSet<Gap>) {
        // `Cx` has recorded the gap behind an `Unknown`, so the error itself adds nothing.
        let (findings, mut gaps) =
            facts.recording(|cx| self.detector(facts)?.detect(cx.proving(is_proof)).ok());
        // A check may look into a source that it does not need, and the user may leave that out.
        gaps.retain(|gap| !gap.is_source_left_out());
        gaps.extend(self.gaps_in_needs(facts));
        (findings.unwrap_or_default(), gaps)
    }

    pub fn gaps_in_needs(&self, facts: &Facts) -> impl Iterator<Item = Gap> {
        let is_due = |need: &&Need| facts.upgrade_to.is_some() || !need.is_only_for_upgrade();
        self.needs(facts).iter().filter(is_due).flat_map(|need| facts.cx().gaps(*need))
    }

    /// Each failed read that the planning meets is an obstacle, unless the user has waived it.
    pub fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let Some((check, findings)) = self.fixable(findings) else {
            return Plan::default();
        };
        let (mut plan, gaps) = facts.recording(|cx| check.plan(cx, &findings, options));
        let failures =
            gaps.iter().filter(|gap| gap.failed && !options.waived.contains(&gap.subject));
        let obstacles = plan.obstacles.into_iter().chain(failures.map(Plan::obstacle_for));
        plan.obstacles = obstacles.unique().collect();
        plan
    }

    /// A check gets back only the findings that it made itself.
    fn fixable<'a>(&self, findings: &[&'a Finding]) -> Option<(&dyn Check, Vec<&'a Finding>)> {
        let own =
            findings.iter().filter(|it| !it.log_only && !it.assumes_release).copied().collect_vec();
        (!own.is_empty()).then_some((self.check?, own))
    }

    /// The check, unless these facts leave it only its log lines.
    pub fn detector(&self, facts: &Facts) -> Option<&'static dyn Check> {
        self.check.filter(|check| check.can_judge(facts.cx()))
    }

    pub fn needs(&self, facts: &Facts) -> &'static [Need] {
        self.detector(facts).map_or(&[], Check::needs)
    }
}

/// Causes come before their consequences.
pub struct Catalog(Vec<Entry>);

impl Catalog {
    /// The built-in runbooks with their code, and a team's own runbooks from `folders`.
    pub fn new(
        mut remediations: Vec<Remediation>,
        checks: Registry,
        folders: &[PathBuf],
    ) -> Result<Self> {
        team::add(&mut remediations, folders)?;
        Self::ordered(remediations, checks)
    }

    fn ordered(mut waiting: Vec<Remediation>, checks: Registry) -> Result<Self> {
        waiting.sort_by(|a, b| b.severity.cmp(&a.severity).then_with(|| a.id.cmp(&b.id)));
        let mut entries: Vec<Entry> = Vec::new();
        while !waiting.is_empty() {
            let is_placed = |id: &String| entries.iter().any(|entry| entry.id() == id);
            let Some(next) =
                waiting.iter().position(|remediation| remediation.predecessors().all(is_placed))
            else {
                bail!(
                    "the checks that come before {} are unknown, or form a cycle",
                    waiting.iter().map(Remediation::origin).join(", ")
                );
            };
            let remediation = waiting.remove(next);
            let check = if remediation.rules.is_empty() {
                checks.iter().find(|(id, _)| *id == remediation.id).map(|(_, check)| *check)
            } else {
                Some(&*Box::leak(Box::new(RuleCheck::compile(&remediation)?)) as &dyn Check)
            };
            entries.push(Entry { remediation, check });
        }
        Ok(Self(entries))
    }

    #[cfg(test)]
    pub fn keeping(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|entry| keep(entry.id()));
        self
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// Every log signature, with the id of its check.
    pub fn signatures(&self) -> impl Iterator<Item = (&str, &Signature)> {
        self.0.iter().flat_map(|it| std::iter::repeat(it.id()).zip(&it.remediation.signatures))
    }

    pub fn get(&self, id: &str) -> Result<&Entry> {
        let entry = self.0.iter().find(|entry| entry.id() == id);
        entry.with_context(|| format!("there is no check {id:?}; `{Program} explain` lists them"))
    }

    /// What to read when no upgrade is asked about.
    pub fn needs(&self, selection: &Selection) -> BTreeSet<Need> {
        let all = self.needs_with_verdict(selection).into_iter();
        all.filter(|need| !need.is_only_for_upgrade()).collect()
    }

    pub fn needs_with_verdict(&self, selection: &Selection) -> BTreeSet<Need> {
        let checks = self
            .0
            .iter()
            .filter(|entry| selection.includes_check(entry.id()))
            .filter_map(|entry| entry.check);
        checks.flat_map(|check| check.needs().iter().chain(check.also_uses())).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn causes_that_form_a_cycle_are_refused() {
        let remediation = |id, cause| {
            Remediation::parse(
                id,
                &format!("---\ntitle: t\nseverity: info\ncaused_by: [{cause}]\n---\n"),
            )
            .unwrap()
        };
        let error = Catalog::ordered(vec![remediation("a", "b"), remediation("b", "a")], &[])
            .err()
            .unwrap();
        assert_eq!(
            error.to_string(),
            "the checks that come before a, b are unknown, or form a cycle"
        );
    }
}
