//! `remediations/ID.md`: front matter, then a runbook.

use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Question, Severity, rules::RuleSpec};
use crate::{
    diagnose::Signature,
    formats::{program::Program, shell},
    model::Releases,
};

/// The front matter of a runbook of ocp-fix.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remediation {
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub id: String,
    pub title: String,
    pub severity: Severity,
    /// Such as `3.9 to 3.11` or `4.x`. Without it, the check applies whatever the release.
    #[serde(default)]
    #[schemars(extend("type" = ["string", "number"]), with = "String")]
    pub releases: Option<Releases>,
    #[serde(default)]
    pub blocks_upgrade: bool,
    /// Where a finding that blocks stands in the verdict on OpenShift 4.
    #[serde(default)]
    pub question: Question,
    /// Checks whose finding for the same subject explains this one.
    #[serde(default)]
    pub caused_by: Vec<String>,
    /// Checks whose finding anywhere in the cluster explains this one.
    #[serde(default)]
    pub caused_by_any: Vec<String>,
    /// Checks that are reported and fixed before this one, though they do not explain it.
    #[serde(default)]
    pub after: Vec<String>,
    /// What `apply` does about it, in a few words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The lab test that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lab: Option<LabProof>,
    #[serde(default)]
    pub references: Vec<String>,
    #[serde(default)]
    pub signatures: Vec<Signature>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleSpec>,
    /// With the line numbers of its file.
    #[serde(skip)]
    pub front_matter: String,
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub runbook: String,
    /// `None` for one that is built in.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub file: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LabProof {
    pub test: String,
    /// What stands in for the real thing there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
}

impl Remediation {
    pub fn parse(id: &str, text: &str) -> Result<Self> {
        let remediation = Self::parse_built_in(id, text)?;
        for (number, signature) in (1..).zip(&remediation.signatures) {
            signature.validate().with_context(|| format!("signature {number}"))?;
        }
        Ok(remediation)
    }

    /// A test validates these signatures, so that no run has to compile them all.
    pub fn parse_built_in(id: &str, text: &str) -> Result<Self> {
        let mut lines = text.lines();
        let is_fence = |line: &&str| line.trim_end() == "---";
        lines
            .next()
            .filter(is_fence)
            .context("its first line is not the `---` that opens the front matter")?;
        // The leading newline keeps the parser's line numbers true to the file.
        let front_matter: String = lines
            .by_ref()
            .take_while(|line| !is_fence(line))
            .flat_map(|line| ["\n", line])
            .collect();
        let runbook: String =
            lines.skip_while(|line| line.is_empty()).flat_map(|line| [line, "\n"]).collect();
        let parsed = serde_yaml::from_str(&front_matter)?;
        Ok(Self { id: id.to_owned(), runbook, front_matter, ..parsed })
    }

    /// A team's check as a journal has kept it. The checks that came before it may be gone.
    pub fn from_journal(id: &str, front_matter: &str) -> Result<Self> {
        let kept = Self::parse(id, &format!("---{front_matter}\n---\n"))?;
        Ok(Self { caused_by: Vec::new(), caused_by_any: Vec::new(), after: Vec::new(), ..kept })
    }

    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(Self).as_value())
    }

    /// The Markdown under a heading of the runbook, such as `Cause`.
    pub fn section(&self, heading: &str) -> Option<&str> {
        let sections = self.runbook.split("\n## ").map(|it| it.trim_start_matches("## "));
        let mut texts =
            sections.filter_map(|it| it.split_once('\n').filter(|(own, _)| own.trim() == heading));
        texts.next().map(|(_, text)| text.trim_matches('\n'))
    }

    /// What to name in an error: the file, where there is one to correct.
    pub fn origin(&self) -> String {
        let file = self.file.as_ref();
        file.map_or_else(|| self.id.clone(), |file| file.display().to_string())
    }

    pub fn explain_command(&self) -> String {
        let folder = self.file.as_ref().and_then(|file| file.parent()?.to_str());
        let option = folder.into_iter().flat_map(|it| ["--remediations", it]);
        let words = std::iter::once(self.id.as_str()).chain(option);
        format!("{Program} explain {}", shell::join(words))
    }

    /// The checks that come before this one.
    pub fn predecessors(&self) -> impl Iterator<Item = &String> {
        let causes = self.caused_by.iter().chain(&self.caused_by_any);
        causes.chain(&self.after)
    }
}
