//! One page that needs no network and runs no script.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::Serialize;
use serde_json::json;

use super::{ScanReport, digest::grouped, template};
use crate::{
    engine::{Entry, Verdict},
    model::Host,
};

/// More hosts than this with the same results share a row.
const MAX_IDENTICAL_ROWS: usize = 5;

/// The most serious first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Mark {
    Failed,
    NotChecked,
    Accepted,
    Passed,
    NotApplicable,
}

impl From<Option<&Verdict<'_>>> for Mark {
    fn from(verdict: Option<&Verdict>) -> Self {
        match verdict {
            Some(Verdict::Failed(_)) => Self::Failed,
            Some(Verdict::NotChecked(_) | Verdict::LeftOut(_)) => Self::NotChecked,
            Some(Verdict::Accepted(_)) => Self::Accepted,
            Some(Verdict::Passed) => Self::Passed,
            None => Self::NotApplicable,
        }
    }
}

#[derive(Serialize)]
struct Column<'a> {
    id: &'a str,
    title: &'a str,
    mark: Mark,
    #[serde(skip)]
    verdicts: BTreeMap<&'a str, Verdict<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    hosts: Vec<&'a str>,
    marks: Vec<Mark>,
}

pub fn scan(report: &ScanReport) -> Result<String> {
    let entries = report.catalog.entries();
    let checks = entries.iter().map(|entry| column(report, entry));
    // A wide grid scrolls sideways, so failures go first, where they are visible.
    let checks = checks.sorted_by_key(|check| check.mark).collect_vec();
    let hosts = report.facts.hosts().iter().map(Host::subject).collect_vec();
    let columns = checks
        .iter()
        .filter(|check| hosts.iter().any(|host| check.verdicts.contains_key(host)))
        .collect_vec();

    let mut content = report.digest();
    content["rows"] = json!(rows(&hosts, &columns));
    content["columns"] = json!(columns);
    content["checks"] = json!(checks);
    content["proposals"] = json!(report.proposals());
    content["complete"] = json!(report.assessment.is_complete());
    template::render("scan.html", content)
}

fn column<'a>(report: &ScanReport<'a>, entry: &'a Entry) -> Column<'a> {
    let verdicts = report.verdicts(entry);
    let marks = verdicts.values().map(|verdict| Some(verdict).into());
    Column {
        id: entry.id(),
        title: &entry.remediation.title,
        mark: marks.min().unwrap_or(Mark::NotApplicable),
        verdicts,
    }
}

/// The hosts with problems come first.
fn rows<'a>(hosts: &[&'a str], columns: &[&Column]) -> Vec<Row<'a>> {
    let marks_of = |host: &&str| -> Vec<Mark> {
        let verdicts = columns.iter().map(|column| column.verdicts.get(host));
        verdicts.map_into().collect()
    };
    let mut rows = Vec::new();
    for (marks, alike) in grouped(hosts.iter().copied(), marks_of) {
        let is_many = alike.len() > MAX_IDENTICAL_ROWS;
        let hosts_in_a_row = if is_many { alike.len() } else { 1 };
        rows.extend(
            alike
                .chunks(hosts_in_a_row)
                .map(|hosts| Row { hosts: hosts.to_vec(), marks: marks.clone() }),
        );
    }
    rows.sort_by_key(|row| (row.marks.iter().min().copied(), row.hosts[0]));
    rows
}

/// A runbook's Markdown. Links and images lose their targets, since the page needs no network.
pub(super) fn from_markdown(text: &str) -> String {
    let events = Parser::new(text).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. })
        | Event::End(TagEnd::Link | TagEnd::Image) => None,
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
