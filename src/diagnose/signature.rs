//! How a runbook's front matter describes the log messages of its check.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Pattern;
use crate::model::When;

/// A shorter literal would match too many lines for the search to stay fast.
const MIN_LITERAL: usize = 4;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    /// The evidence could also have another cause.
    Suspected,
    Confirmed,
}

/// A message matches if it meets every condition that is given.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    /// Literal text of the message.
    pub contains: Option<String>,
    /// Literal text in the name of the Ansible task that failed.
    pub task: Option<String>,
    /// Its capture `host` names the host that the message is about.
    #[schemars(with = "Option<String>")]
    pub pattern: Option<Pattern>,
    #[schemars(with = "Option<String>")]
    pub unless: Option<Pattern>,
    pub when: Option<When>,
    #[serde(default)]
    pub about: About,
    #[serde(default = "suspected")]
    pub confidence: Confidence,
    /// The message is normal during a start or a retry, so it counts only if it lasts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transient: bool,
    pub summary: Option<String>,
    pub advice: Option<String>,
}

fn suspected() -> Confidence {
    Confidence::Suspected
}

/// What the message is about when the pattern captures no host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum About {
    #[default]
    Host,
    Cluster,
}

impl Signature {
    /// Refuses a signature that could never match, or would match everything.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.contains.is_some() || self.task.is_some(),
            "it needs `contains`, with some literal text of the message, or `task`"
        );
        for literal in self.contains.iter().chain(&self.task) {
            ensure!(
                literal.len() >= MIN_LITERAL,
                "{literal:?} is too short; give at least {MIN_LITERAL} characters"
            );
            ensure!(
                !literal.contains(char::is_control) && !literal.contains("  "),
                "{literal:?} can never match; write it on one line, with single spaces"
            );
        }
        for pattern in self.pattern.iter().chain(&self.unless) {
            pattern.compile()?;
        }
        ensure!(
            self.when != Some(When::NamesDifferByCase)
                || (self.captures("host") && self.captures("other")),
            "`names-differ-by-case` needs a `pattern` that captures `host` and `other`"
        );
        Ok(())
    }

    /// Whether both would explain the same words, so that only one can be right.
    pub fn is_rival_of(&self, other: &Self, text: &str) -> bool {
        let place = |it: &Self| {
            let literal = it.contains.as_ref()?;
            text.find(literal).map(|start| start..start + literal.len())
        };
        place(self).zip(place(other)).is_none_or(|(a, b)| a.start < b.end && b.start < a.end)
    }

    fn captures(&self, name: &str) -> bool {
        let mut names = self.pattern.iter().flat_map(|it| it.regex().capture_names());
        names.any(|other| other == Some(name))
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        checks::testing::CATALOG,
        engine::{Confidence, Remediation},
    };

    #[test]
    fn a_broken_signature_is_refused_with_its_reason() {
        for (signature, reason) in [
            ("pattern: abcd", "signature 1: it needs `contains`"),
            ("contains: ab", "too short"),
            ("contains: \"ab\\ncd\"", "on one line"),
            ("contains: abcd, pattern: '('", "unclosed group"),
            ("contains: abcd, when: names-differ-by-case", "`other`"),
            ("contain: abcd", "unknown field `contain`"),
        ] {
            let text = format!("---\ntitle: t\nseverity: info\nsignatures: [{{{signature}}}]\n---");
            let error = format!("{:#}", Remediation::parse("a", &text).unwrap_err());
            assert!(error.contains(reason), "{error}");
        }
    }

    #[test]
    fn every_built_in_signature_is_valid_and_a_suspicion_says_what_to_run() {
        for entry in CATALOG.entries() {
            for signature in &entry.remediation.signatures {
                signature.validate().unwrap();
                let is_confirmed = signature.confidence == Confidence::Confirmed;
                assert!(is_confirmed || signature.advice.is_some(), "{signature:?}");
            }
        }
    }
}
