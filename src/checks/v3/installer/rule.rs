//! One of the installer's rules, as a file of `rules/` states it.

use std::sync::OnceLock;

use serde::Deserialize;

use super::refusal::{Refusers, with_lines};
use crate::{
    engine::{
        Evidence, Finding, Severity,
        rules::{Evaluator, VariableCondition, View},
    },
    formats::inventory::InventoryHost,
    model::{Cx, Need, Releases},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Each is judged by itself, and is the subject of its own finding.
    pub variables: Vec<String>,
    pub releases: Releases,
    /// In CEL, as in a runbook's rule with `variables`.
    when: String,
    #[serde(skip)]
    condition: OnceLock<VariableCondition>,
    says: String,
    /// For what the installer's checks let pass, or leave to a later step.
    severity: Option<Severity>,
    /// The variable is often given on the installer's command line, which cannot be seen.
    #[serde(default)]
    suspected: bool,
    advice: Option<String>,
    /// The value that fixes it. `{}` stands for the present one.
    pub correction: Option<String>,
    /// For the tests: lines of `[OSEv3:vars]` that break the rule. `$` stands for the variable.
    #[cfg_attr(not(test), expect(dead_code))]
    pub fails: String,
    /// The same for a look-alike.
    #[cfg_attr(not(test), expect(dead_code))]
    pub passes: String,
}

impl Rule {
    fn condition(&self) -> &VariableCondition {
        let compile = || VariableCondition::built_in(&self.when, &self.variables);
        self.condition.get_or_init(|| compile().expect("a valid condition"))
    }

    pub fn needs(&self) -> &[Need] {
        &self.condition().needs
    }

    /// The views in which the variable surely breaks the rule. The installer sees more than an
    /// inventory shows, so a value that is not known breaks none.
    pub fn breaches<'a>(&self, cx: Cx, name: &str, views: &[View<'a>]) -> Vec<View<'a>> {
        let evaluator = Evaluator::new(cx);
        let is_broken = |view: &View| self.condition().surely_holds(&evaluator, name, *view);
        views.iter().copied().filter(is_broken).collect()
    }

    pub fn findings(&self, cx: Cx, views: &[View]) -> Vec<Finding> {
        let Some(refusers) = Refusers::among(cx, self.releases) else {
            return Vec::new();
        };
        let finding = |name: &String| {
            let breaches = self.breaches(cx, name, views);
            let first = breaches.first()?.host;
            let finding = match self.severity {
                Some(severity) => Finding::new(name, &self.says).at_most(severity),
                None => refusers.finding(name, &self.says),
            };
            let finding = if self.suspected { finding.suspected() } else { finding };
            // Whoever gives the release with -e probably gives this variable too.
            let may_be_extra =
                self.suspected && cx.assumes_release() && first.variable(name).is_none();
            let finding = if may_be_extra { finding.at_most(Severity::Info) } else { finding };
            let finding = Finding { advice: self.advice.clone(), ..finding };
            let lines = self.condition().evidence(name, &breaches);
            Some(or_listing(with_lines(finding, lines), first))
        };
        self.variables.iter().filter_map(finding).collect()
    }
}

/// What is not set has no line, so a host that lacks it is shown.
fn or_listing(finding: Finding, host: &InventoryHost) -> Finding {
    let listing = Evidence::listing(host, "masters").filter(|_| finding.evidence.is_empty());
    finding.with(listing)
}
