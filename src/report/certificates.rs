//! The list of every certificate.

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    count,
    page::{Page, Tone},
    text,
};
use crate::{
    engine::Assessment,
    formats::pki::Profile,
    model::{CertificateSecret, Duty, Facts, Gap, Kind, Need, PublishedBundle, Source, TlsSecret},
};

const HEADINGS: [&str; 6] = ["DAYS", "HOST", "PLACE", "USE", "SUBJECT", "ISSUER"];
const FEW_DAYS: i64 = 30;

#[derive(Serialize)]
pub struct Row<'a> {
    /// `None` for a secret.
    pub host: Option<&'a str>,
    pub place: String,
    #[serde(rename = "use")]
    pub duty: &'static str,
    in_use: bool,
    pub subject: &'a str,
    issuer: &'a str,
    not_before: Timestamp,
    pub not_after: Timestamp,
    days_left: i64,
}

pub struct Listing<'a> {
    facts: &'a Facts,
    rows: Vec<Row<'a>>,
    /// Only what could not be read.
    assessment: Assessment,
}

impl<'a> Listing<'a> {
    pub const NEEDS: [Need; 4] =
        [Need::Certificates, CertificateSecret::NEED, TlsSecret::NEED, PublishedBundle::NEED];

    pub fn of(facts: &'a Facts, within_days: Option<u32>) -> Self {
        let row = |host, place, duty, in_use, certificate: &'a Profile| Row {
            host,
            place,
            duty,
            in_use,
            subject: &certificate.subject,
            issuer: &certificate.issuer,
            not_before: certificate.not_before,
            not_after: certificate.not_after,
            days_left: certificate.days_left(facts.collected_at),
        };
        let on_hosts = facts.cx().certificate_holders().flat_map(|(host, all)| {
            all.held.iter().sorted_by_key(|held| &held.path).map(move |held| {
                let (place, in_use) = (held.path.clone(), all.is_in_use(held));
                row(Some(host.subject()), place, held.duty.name(), in_use, &held.certificate)
            })
        });
        let cx = facts.cx();
        let chains = (cx
            .seen::<CertificateSecret>()
            .map(|it| (&it.object, &it.certificates, true)))
        .chain(cx.seen::<TlsSecret>().map(|it| (&it.object, &it.certificates, !it.is_of_revision)));
        let in_secrets = chains.flat_map(|(object, certificates, is_current)| {
            certificates.iter().enumerate().map(move |(position, certificate)| {
                let duty = if position == 0 { "service" } else { Duty::Chain.name() };
                row(None, object.to_string(), duty, is_current && position == 0, certificate)
            })
        });
        // A bundle keeps a CA for a while after it was replaced.
        let published =
            cx.seen::<PublishedBundle>().flat_map(|PublishedBundle { object, certificates }| {
                certificates.iter().enumerate().map(move |(position, certificate)| {
                    let is_served = position == 0 && *object == PublishedBundle::of_ingress();
                    let duty = if is_served { "ingress" } else { "bundle" };
                    row(None, object.to_string(), duty, is_served, certificate)
                })
            });
        let mut rows = on_hosts.chain(in_secrets).chain(published).collect_vec();
        let is_empty = rows.is_empty();
        rows.retain(|row| within_days.is_none_or(|days| row.days_left < days.into()));

        let inventory = facts.source_gap(Source::Inventory).filter(|gap| gap.failed);
        let gaps = Self::NEEDS.into_iter().flat_map(|need| cx.gaps(need)).chain(inventory);
        let mut gaps = gaps.filter(|gap| !facts.is_irrelevant(gap)).unique().collect_vec();
        if facts.cluster.is_openshift_4 {
            gaps.push(Gap::left_out("nodes", "the API does not have the kubelets' certificates"));
            gaps.extend(is_empty.then(|| {
                Gap::failure("certificates", "none was found, and every cluster has some")
            }));
        }
        Self {
            facts,
            rows,
            assessment: Assessment {
                not_checked: gaps.into_iter().map_into().collect(),
                ..Assessment::default()
            },
        }
    }

    pub fn in_use(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(|row| row.in_use)
    }

    pub fn expired_in_use(&self) -> usize {
        self.in_use().filter(|row| row.days_left < 0).count()
    }

    pub fn has_one_in_use(&self) -> bool {
        self.rows.iter().any(|row| row.in_use)
    }

    pub fn is_complete(&self) -> bool {
        self.assessment.is_complete()
    }

    pub fn json(&self) -> Value {
        json!({
            "complete": self.is_complete(),
            "collected_at": self.facts.collected_at,
            "sources": self.facts.sources,
            "certificates": self.rows,
            "not_checked": self.assessment.not_checked,
        })
    }

    pub fn page(&self) -> Page {
        let mut page = Page::default();
        text::write_sources(&mut page, self.facts);
        page.gap();
        if !self.rows.is_empty() {
            self.write_table(&mut page);
        }
        page.gap();
        // What was left out on purpose is told too, since the list claims to be whole.
        let reasons = self.assessment.not_checked.iter().into_group_map_by(|gap| &gap.reason);
        for (reason, gaps) in reasons.into_iter().sorted_by_key(|(reason, _)| *reason) {
            let subjects = text::name_list(gaps.iter().map(|gap| gap.subject.as_str()).unique());
            let tone = if gaps[0].failed { Tone::Bad } else { Tone::Plain };
            page.prose(0, tone, &format!("Not listed: {subjects}: {reason}"));
        }
        page.gap();
        let (all, expired) = (count(self.rows.len(), "certificate"), self.expired_in_use());
        page.line(0, Tone::Strong, &format!("{all}, {expired} of them expired and in use."));
        page
    }

    fn write_table(&self, page: &mut Page) {
        let rows = self.rows.iter().map(|row| (row.tone(), row.cells()));
        let lines =
            [(Tone::Strong, HEADINGS.map(str::to_owned))].into_iter().chain(rows).collect_vec();
        let width = |column: usize| lines.iter().map(|(_, it)| it[column].chars().count()).max();
        let widths: [usize; HEADINGS.len()] = std::array::from_fn(|it| width(it).unwrap_or(0));
        for (tone, [days, others @ ..]) in &lines {
            let mut others =
                others.iter().zip(&widths[1..]).map(|(it, width)| format!("{it:width$}"));
            let line = format!("{days:>width$}  {}", others.join("  "), width = widths[0]);
            page.line(0, *tone, line.trim_end());
        }
    }
}

impl Row<'_> {
    fn cells(&self) -> [String; HEADINGS.len()] {
        let (days, host) = (self.days_left.to_string(), self.host.unwrap_or("-"));
        [&days, host, &self.place, self.duty, self.subject, self.issuer].map(str::to_owned)
    }

    fn tone(&self) -> Tone {
        match self.days_left {
            _ if !self.in_use => Tone::Faint,
            ..0 => Tone::Bad,
            0..FEW_DAYS => Tone::Caution,
            _ => Tone::Plain,
        }
    }
}
