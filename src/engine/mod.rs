//! Runs checks, links findings to their causes, and gives the upgrade verdict. It names no check.

mod acceptance;
mod any_release;
mod assess;
mod catalog;
pub mod change;
mod check;
mod coverage;
mod finding;
mod hops;
mod last_lines;
mod logged;
mod masking;
mod options;
mod pasted;
mod question;
mod remediation;
pub mod rules;
mod search;
mod selection;
pub mod team;
mod verdict;

pub use self::{
    acceptance::{Acceptance, Accepted, Terms},
    assess::{Assessment, NotChecked, assess},
    catalog::{Catalog, Entry, Registry},
    check::{Check, subjects},
    coverage::{Verdict, verdicts},
    finding::{Evidence, Finding, FindingRef, Severity},
    options::{Choice, PlanOptions},
    question::{Answered, Question, Reply},
    remediation::Remediation,
    selection::{Narrowing, Selection, Skip},
    verdict::{Answer, Blocker, UpgradeVerdict},
};
pub use crate::diagnose::Confidence;
