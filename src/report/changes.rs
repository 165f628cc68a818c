//! The result of `diff`.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    count,
    digest::grouped,
    page::{Page, Tone},
    template,
    text::name_list,
};
use crate::engine::change::{Changes, FactChange, Noted, Recorded};

pub struct Comparison<'a> {
    /// Each with the name of its file.
    pub sides: [(String, &'a Recorded); 2],
    pub changes: Changes,
}

#[derive(Serialize)]
struct Section {
    title: String,
    #[serde(skip)]
    tone: Tone,
    entries: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    head: String,
    details: Vec<String>,
}

impl Comparison<'_> {
    pub fn json(&self) -> Value {
        let mut document = json!(self.changes);
        for (key, (name, it)) in ["before", "after"].into_iter().zip(&self.sides) {
            document[key] = json!({ "path": name, "cluster": it.cluster, "collected_at": it.collected_at, "complete": it.complete });
        }
        document["cautions"] = json!(self.cautions());
        document
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        for (label, text) in self.heads() {
            page.spans(0, &[(Tone::Strong, &format!("{label:<8}")), (Tone::Plain, &text)]);
        }
        self.cautions().iter().for_each(|it| page.prose(0, Tone::Caution, it));
        for Section { title, tone, entries } in self.sections() {
            page.gap();
            page.line(0, tone, &title);
            for Entry { head, details } in entries {
                page.prose(2, Tone::Plain, &head);
                details.iter().for_each(|it| page.prose(4, Tone::Faint, it));
            }
        }
        page.gap();
        page.line(0, Tone::Strong, &self.summary());
        page
    }

    pub fn markdown(&self) -> Result<String> {
        let (heads, cautions, sections) = (self.heads(), self.cautions(), self.sections());
        let content = json!({ "summary": self.summary(), "heads": heads, "cautions": cautions, "sections": sections });
        template::render("changes.md", content)
    }

    fn heads(&self) -> Vec<(&'static str, String)> {
        let head = |(label, (name, it)): (_, &(String, &Recorded))| {
            let release =
                it.cluster.release.map(|it| format!(", OpenShift {it}")).unwrap_or_default();
            (label, format!("{name}, {}{release}", it.collected_at.strftime("%F %R UTC")))
        };
        ["Before", "After"].into_iter().zip(&self.sides).map(head).collect()
    }

    fn cautions(&self) -> Vec<&'static str> {
        let [(_, before), (_, after)] = &self.sides;
        let (old, new) = (&before.cluster, &after.cluster);
        let has_other_ca =
            old.id.is_none() && old.ca.is_some() && new.ca.is_some() && old.ca != new.ca;
        let cautions = [
            (old.is_other_than(new.id.as_deref()), "These are two clusters: their ids differ."),
            (
                has_other_ca,
                "The CAs differ. These are two clusters, or the CA was extended or replaced.",
            ),
            (before.collected_at > after.collected_at, "The second is older than the first."),
            (!after.complete, "The second scan is not complete, so it may lack new findings."),
            (
                !before.has_state() || !after.has_state(),
                "One report has no facts, so only findings are compared.",
            ),
        ];
        cautions.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
    }

    fn sections(&self) -> Vec<Section> {
        let Changes { new, worse, better, gone, not_checked, facts, .. } = &self.changes;
        let of_findings = [
            ("New", Tone::Bad, new),
            ("Worse", Tone::Bad, worse),
            ("Not checked the second time", Tone::Caution, not_checked),
            ("Less serious", Tone::Good, better),
            ("Gone", Tone::Good, gone),
        ];
        let of_findings = of_findings.map(|(title, tone, all)| Section {
            title: title.to_owned(),
            tone,
            entries: findings(all),
        });
        let of_facts = grouped(facts, |it| &it.area).map(|(area, all)| Section {
            title: format!("Changed {area}"),
            tone: Tone::Strong,
            entries: fact_changes(all),
        });
        of_findings.into_iter().chain(of_facts).filter(|it| !it.entries.is_empty()).collect()
    }

    fn summary(&self) -> String {
        let Changes { new, worse, better, gone, not_checked, unchanged, facts } = &self.changes;
        let [new, worse, gone, not_checked] = [new, worse, gone, not_checked].map(Vec::len);
        let (left, facts) = (unchanged + better.len(), count(facts.len(), "fact"));
        format!(
            "{new} new, {worse} worse, {gone} gone, {not_checked} not checked, {left} still there. {facts} changed."
        )
    }
}

fn findings(all: &[Noted]) -> Vec<Entry> {
    let groups =
        grouped(all, |it| (it.finding.severity, &it.finding.id, &it.finding.summary, &it.note));
    let entries = groups.map(|((severity, id, summary, note), group)| Entry {
        head: format!(
            "{} {id}: {}",
            severity.name(),
            name_list(group.iter().map(|it| &*it.finding.subject))
        ),
        details: [summary].into_iter().chain(note).cloned().collect(),
    });
    entries.collect()
}

fn fact_changes(all: Vec<&FactChange>) -> Vec<Entry> {
    let entries =
        grouped(all, |it| (it.before.as_deref(), it.after.as_deref())).map(|(values, group)| {
            let change = match values {
                (Some(before), Some(after)) => format!("{before} -> {after}"),
                (Some(before), None) => format!("removed; it was {before}"),
                (None, after) => format!("added: {}", after.unwrap_or_default()),
            };
            Entry { head: name_list(group.iter().map(|it| &*it.name)), details: vec![change] }
        });
    entries.collect()
}
