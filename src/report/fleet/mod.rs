//! The report of several clusters: a row for each, and then the findings by cause.

mod member;

use std::cmp::Reverse;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::member::Member;
use self::member::{Cause, Verdict};
use super::{
    count, digest,
    page::{Page, Tone},
    prometheus::Metrics,
    template,
};
use crate::engine::{Acceptance, Severity};

const SCRIPT: &str = include_str!("../templates/fleet.js");
const HEADINGS: [&str; 5] = ["CLUSTER", "RELEASE", "VERDICT", "FINDINGS", "WORST"];
/// Of one cluster, in a terminal.
const MAX_LINES: usize = 4;
const LONGEST_CELL: usize = 60;

/// The worst first.
pub struct Fleet(Vec<Member>);

#[derive(Serialize)]
struct Shared<'a> {
    id: &'a str,
    title: &'a str,
    severity: Severity,
    clusters: Vec<InCluster<'a>>,
}

#[derive(Serialize)]
struct InCluster<'a> {
    name: &'a str,
    #[serde(flatten)]
    cause: &'a Cause,
}

impl Fleet {
    pub fn new(mut members: Vec<Member>) -> Self {
        members.sort_by(|a, b| b.rank.cmp(&a.rank).then_with(|| a.name.cmp(&b.name)));
        Self(members)
    }

    pub fn json(&self) -> Value {
        let cause = |it: Shared| {
            let clusters = it.clusters.iter().map(|InCluster { name, cause }| {
                json!({ "name": name, "subjects": cause.subjects, "followed_by": cause.followed_by })
            });
            json!({ "id": it.id, "severity": it.severity, "clusters": clusters.collect_vec() })
        };
        json!({
            "complete": self.0.iter().all(|it| it.failures.is_empty()),
            "clusters": self.0.iter().map(|it| &it.json).collect_vec(),
            "causes": self.causes().into_iter().map(cause).collect_vec(),
            "unmatched_acceptances": self.unmatched(),
        })
    }

    pub fn metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        self.0.iter().for_each(|member| metrics.add(&member.metrics));
        metrics
    }

    pub fn markdown(&self) -> Result<String> {
        template::render("fleet.md", self.content())
    }

    /// The page's policy lets only this one script run.
    pub fn html(&self) -> Result<String> {
        let mut content = self.content();
        content["script"] = json!(SCRIPT);
        content["script_hash"] = json!(BASE64_STANDARD.encode(Sha256::digest(SCRIPT)));
        template::render("fleet.html", content)
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        self.write_table(&mut page);
        for Shared { id, title, severity, clusters } in self.causes() {
            page.gap();
            let tone = if severity == Severity::Critical { Tone::Bad } else { Tone::Caution };
            let rest = format!(" {id}: {title} ({})", count(clusters.len(), "cluster"));
            page.spans(0, &[(tone, severity.name()), (Tone::Strong, &rest)]);
            clusters.iter().for_each(|it| write_lines(&mut page, it.name, &it.cause.lines));
        }
        let unread = self.0.iter().filter(|it| !it.failures.is_empty()).collect_vec();
        if !unread.is_empty() {
            page.gap();
            page.line(0, Tone::Strong, "Not checked");
        }
        unread.iter().for_each(|it| write_lines(&mut page, &it.name, &it.failures));
        page.gap();
        digest::unmatched(self.unmatched()).iter().for_each(|it| page.prose(0, Tone::Caution, it));
        page.gap();
        page.line(0, Tone::Strong, &self.summary());
        if let Some(worst) = self
            .0
            .iter()
            .filter(|it| !it.command.is_empty())
            .find(|it| it.findings > 0 || !it.failures.is_empty())
        {
            page.line(0, Tone::Plain, &format!("Next: {}", worst.command));
        }
        page
    }

    fn write_table(&self, page: &mut Page) {
        let row = |it: &Member| {
            let tone = match it.verdict {
                Verdict::Go | Verdict::Clean | Verdict::Info => Tone::Plain,
                Verdict::Unknown | Verdict::Incomplete | Verdict::Warning => Tone::Caution,
                Verdict::NotRead | Verdict::Critical | Verdict::NoGo => Tone::Bad,
            };
            let release = if it.release.is_empty() { "-" } else { &it.release };
            let worst = console::truncate_str(&it.worst, LONGEST_CELL, "...");
            (
                tone,
                [&it.name, release, it.label, &it.findings.to_string(), &worst].map(str::to_owned),
            )
        };
        let rows = [(Tone::Strong, HEADINGS.map(str::to_owned))]
            .into_iter()
            .chain(self.0.iter().map(row))
            .collect_vec();
        let width = |column: usize| {
            rows.iter().map(|(_, it)| it[column].chars().count()).max().unwrap_or(0)
        };
        let widths = (0..HEADINGS.len()).map(width).collect_vec();
        for (tone, cells) in &rows {
            let mut cells = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
            page.line(0, *tone, cells.join("  ").trim_end());
        }
    }

    /// The most serious first, and then the most common.
    fn causes(&self) -> Vec<Shared<'_>> {
        let all = self
            .0
            .iter()
            .flat_map(|it| it.causes.iter().map(|cause| InCluster { name: &it.name, cause }));
        let shared = digest::grouped(all, |it| &it.cause.id).map(|(id, clusters)| Shared {
            id,
            title: &clusters[0].cause.title,
            severity: clusters.iter().map(|it| it.cause.severity).max().unwrap_or(Severity::Info),
            clusters,
        });
        shared.sorted_by_key(|it| (Reverse((it.severity, it.clusters.len())), it.id)).collect()
    }

    /// An acceptance that one cluster still needs, or may need, is not among them.
    fn unmatched(&self) -> Vec<&Acceptance> {
        let all = self.0.iter().flat_map(|member| &member.acceptances);
        let groups = digest::grouped(all, |(it, _)| (&it.id, &it.subject, &it.cluster));
        let unmatched =
            groups.filter(|(_, uses)| uses.iter().all(|(_, is_unmatched)| *is_unmatched));
        let has_read_all = self.0.iter().all(Member::was_read);
        unmatched
            .map(|(_, uses)| &uses[0].0)
            .filter(|it| has_read_all || it.cluster.is_some())
            .collect()
    }

    fn summary(&self) -> String {
        let counts = self.0.iter().map(|it| it.label).dedup_with_count();
        let mut counts = counts.map(|(number, label)| format!("{number} {label}"));
        format!("{}: {}.", count(self.0.len(), "cluster"), counts.join(", "))
    }

    fn content(&self) -> Value {
        json!({
            "summary": self.summary(),
            "clusters": self.0,
            "causes": self.causes(),
            "unmatched": digest::unmatched(self.unmatched()),
        })
    }
}

fn write_lines(page: &mut Page, cluster: &str, lines: &[String]) {
    page.line(2, Tone::Plain, cluster);
    lines.iter().take(MAX_LINES).for_each(|line| page.prose(4, Tone::Faint, line));
    if let more @ 1.. = lines.len().saturating_sub(MAX_LINES) {
        page.line(4, Tone::Faint, &format!("and {more} more"));
    }
}
