//! What a fleet's report keeps of one cluster, so that its facts can be dropped.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    engine::{Acceptance, Answer, Finding, FindingRef, Severity},
    model::{Host, Source},
    report::{ScanReport, count, digest, json, prometheus::Metrics, text::name_list},
};

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    /// Empty if it is not known.
    pub release: String,
    pub verdict: Verdict,
    pub label: &'static str,
    /// Higher is worse.
    pub rank: usize,
    pub findings: usize,
    /// The worst cause, or else why the cluster was not read.
    pub worst: String,
    /// Each read that has failed.
    pub failures: Vec<String>,
    /// It scans this cluster alone.
    pub command: String,
    #[serde(skip)]
    pub causes: Vec<Cause>,
    /// The acceptances for this cluster, each with whether its finding is surely gone.
    #[serde(skip)]
    pub acceptances: Vec<(Acceptance, bool)>,
    #[serde(skip)]
    pub json: Value,
    #[serde(skip)]
    pub metrics: Metrics,
}

/// The best first. The answer to `--upgrade-to` comes before any other.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Go,
    Clean,
    Info,
    Unknown,
    Incomplete,
    Warning,
    NotRead,
    Critical,
    NoGo,
}

impl Verdict {
    fn of(report: &ScanReport) -> Self {
        let (facts, assessment) = (report.facts, report.assessment);
        let worst = assessment.findings.iter().map(|finding| finding.severity).max();
        let has_state = facts.source_gap(Source::Api).is_none()
            || facts.inventory.known().is_some()
            || facts.hosts().iter().any(Host::was_read);
        match (report.upgrade().map(|it| it.verdict), worst) {
            (_, None) if !has_state => Self::NotRead,
            (Some(Answer::Go), _) => Self::Go,
            (Some(Answer::NoGo), _) => Self::NoGo,
            (Some(Answer::Unknown), _) => Self::Unknown,
            (None, Some(Severity::Critical)) => Self::Critical,
            (None, Some(Severity::Warning)) => Self::Warning,
            _ if !assessment.is_complete() => Self::Incomplete,
            (None, Some(Severity::Info)) => Self::Info,
            (None, None) => Self::Clean,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Go => "GO",
            Self::Clean => "clean",
            Self::Info => "info",
            Self::Unknown => "UNKNOWN",
            Self::Incomplete => "not complete",
            Self::Warning => "warning",
            Self::NotRead => "not read",
            Self::Critical => "critical",
            Self::NoGo => "NO-GO",
        }
    }
}

/// The findings of one check that nothing else explains.
#[derive(Serialize)]
pub struct Cause {
    pub id: String,
    pub title: String,
    /// Its own, or that of what follows from it.
    pub severity: Severity,
    pub subjects: Vec<String>,
    /// For people, one line for each different summary, and one for what follows.
    pub lines: Vec<String>,
    /// The checks whose findings follow from these.
    pub followed_by: Vec<String>,
    pub in_baseline: bool,
}

impl Member {
    pub fn scanned(name: &str, report: &ScanReport) -> Self {
        let ScanReport { facts, assessment, selection, commands, .. } = report;
        let gaps = digest::gaps(assessment).into_iter().filter(|gap| gap.failed);
        let mut failures = gaps
            .map(|gap| format!("{}: {}", name_list(gap.subjects), gap.reason))
            .unique()
            .collect_vec();
        let (verdict, causes) = (Verdict::of(report), causes(report));
        if verdict == Verdict::NotRead && failures.is_empty() {
            failures.push("it holds nothing that shows the state of a cluster".to_owned());
        }
        let worst = causes.iter().rev().max_by_key(|it| it.severity).map(|it| it.id.clone());
        let acceptances = selection.accepted.iter().filter(|it| it.is_for(facts));
        Self {
            release: facts.shown_release().map(|it| it.to_string()).unwrap_or_default(),
            findings: assessment.findings.len(),
            worst: worst.or(failures.first().cloned()).unwrap_or_default(),
            failures,
            causes,
            acceptances: acceptances
                .map(|it| (it.clone(), assessment.unmatched.contains(it)))
                .collect(),
            json: json!({ "name": name, "verdict": verdict, "report": json::record(report) }),
            metrics: Metrics::of(report, Some(name)),
            ..Self::bare(name, verdict, commands.on_sources("scan"))
        }
    }

    pub fn was_read(&self) -> bool {
        self.verdict != Verdict::NotRead
    }

    pub fn is_past_the_target(&self) -> bool {
        let has_answer = matches!(self.verdict, Verdict::Go | Verdict::NoGo | Verdict::Unknown);
        !self.release.is_empty() && !has_answer
    }

    pub fn unreadable(name: &str, error: String, command: String) -> Self {
        Self {
            worst: error.clone(),
            json: json!({ "name": name, "verdict": Verdict::NotRead, "error": error }),
            failures: vec![error],
            ..Self::bare(name, Verdict::NotRead, command)
        }
    }

    fn bare(name: &str, verdict: Verdict, command: String) -> Self {
        Self {
            name: name.to_owned(),
            release: String::new(),
            verdict,
            label: verdict.label(),
            rank: verdict as usize,
            findings: 0,
            worst: String::new(),
            failures: Vec::new(),
            command,
            causes: Vec::new(),
            acceptances: Vec::new(),
            json: Value::Null,
            metrics: Metrics::of_unreadable(name),
        }
    }
}

fn causes(report: &ScanReport) -> Vec<Cause> {
    // A cause comes before what follows from it, so each finding's root is known when it is reached.
    let mut roots: HashMap<FindingRef, &str> = HashMap::new();
    let rooted = report.assessment.findings.iter().map(|finding| {
        let above = finding.caused_by.first().and_then(|cause| roots.get(cause).copied());
        roots.insert(finding.reference(), above.unwrap_or(&finding.id));
        (above.unwrap_or(&finding.id), finding)
    });
    let groups = digest::grouped(rooted.collect_vec(), |(root, _)| *root).map(|(id, all)| {
        let (own, following): (Vec<&Finding>, Vec<_>) =
            all.iter().map(|(_, it)| *it).partition(|it| it.id == id);
        let followed_by = following.iter().map(|it| it.id.clone()).unique().collect_vec();
        let mut lines = digest::grouped(&own, |it| (&it.summary, it.is_in_baseline))
            .map(|((summary, is_known), alike)| {
                let known = if is_known { " (in the baseline)" } else { "" };
                format!("{}: {summary}{known}", name_list(alike.iter().map(|it| &*it.subject)))
            })
            .collect_vec();
        if !following.is_empty() {
            lines.push(format!(
                "It explains {}: {}",
                count(following.len(), "more finding"),
                followed_by.join(", ")
            ));
        }
        Cause {
            id: id.to_owned(),
            title: report
                .catalog
                .get(id)
                .map(|it| it.remediation.title.clone())
                .unwrap_or_default(),
            severity: all.iter().map(|(_, it)| it.severity).max().unwrap_or(Severity::Info),
            subjects: own.iter().map(|it| it.subject.clone()).collect(),
            lines,
            followed_by,
            in_baseline: all.iter().all(|(_, it)| it.is_in_baseline),
        }
    });
    groups.collect()
}
