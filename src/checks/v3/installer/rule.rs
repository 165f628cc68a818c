//! One of the installer's rules, as a file of `rules/` states it.

use indexmap::IndexMap;
use serde::Deserialize;

use super::{
    condition::{Condition, View},
    refusal::{Refusers, with_lines},
};
use crate::{
    engine::{Evidence, Finding, Severity},
    formats::inventory::InventoryHost,
    model::{Cx, Need, Releases},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Each is judged by itself, and is the subject of its own finding.
    pub variables: Vec<String>,
    pub releases: Releases,
    /// Only for the hosts of this group.
    #[serde(rename = "in")]
    group: Option<String>,
    is: Condition,
    /// What must hold of other variables too.
    #[serde(default, rename = "while")]
    other_conditions: IndexMap<String, Condition>,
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
    pub fn needs(&'static self) -> impl Iterator<Item = Need> {
        let own = self.variables.iter().map(|name| (name, &self.is));
        own.chain(&self.other_conditions).flat_map(|(name, condition)| condition.needs(name))
    }

    /// The views in which the variable surely breaks the rule.
    pub fn breaches<'a>(&self, name: &str, views: &[View<'a>]) -> Vec<View<'a>> {
        let is_broken = |view: &View| {
            let others = self.other_conditions.iter().map(|(name, it)| (name.as_str(), it));
            let mut conditions = [(name, &self.is)].into_iter().chain(others);
            self.group.as_ref().is_none_or(|group| view.host.is_in(group))
                && conditions.all(|(name, condition)| condition.holds(name, *view) == Some(true))
        };
        views.iter().copied().filter(is_broken).collect()
    }

    pub fn findings(&self, cx: Cx, views: &[View]) -> Vec<Finding> {
        let Some(refusers) = Refusers::among(cx, self.releases) else {
            return Vec::new();
        };
        let finding = |name: &String| {
            let breaches = self.breaches(name, views);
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
            let lines = breaches.iter().flat_map(|view| self.lines(name, *view));
            Some(or_listing(with_lines(finding, lines), first))
        };
        self.variables.iter().filter_map(finding).collect()
    }

    /// The definitions that take part.
    fn lines(&self, name: &str, view: View) -> Vec<Evidence> {
        let others = self.other_conditions.keys().map(String::as_str).chain(self.is.peers());
        let definitions = others.chain([name]).filter_map(|name| view.definition(name));
        definitions.map(|definition| Evidence::from(&*definition)).collect()
    }
}

/// What is not set has no line, so a host that lacks it is shown.
fn or_listing(finding: Finding, host: &InventoryHost) -> Finding {
    let listing = Evidence::listing(host, "masters").filter(|_| finding.evidence.is_empty());
    finding.with(listing)
}
