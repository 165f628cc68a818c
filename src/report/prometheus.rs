//! The text format of Prometheus. Alerts depend on these names: add to them, and never change one.

use std::{collections::BTreeMap, fmt};

use itertools::Itertools;
use serde_json::json;

use super::{ScanReport, certificates::Listing, page::printable};
use crate::engine::{Answer, Severity};

/// The name after `ocp_fix_`, and the help.
type Gauge = (&'static str, &'static str);

const COMPLETE: Gauge = ("scan_complete", "1 if every source that was asked for could be read.");
const TIME: Gauge = ("scan_timestamp_seconds", "When the facts were collected.");
const CLUSTER: Gauge = ("cluster_info", "Always 1. The release is empty if it is not known.");
const FINDINGS: Gauge = ("findings", "The number of findings that are not accepted.");
const FINDING: Gauge = ("finding", "1 for each finding that is not accepted.");
const ACCEPTED: Gauge = ("accepted_findings", "The number of accepted findings.");
const UNMATCHED: Gauge =
    ("unmatched_acceptances", "The number of acceptances whose finding is gone.");
const NOT_CHECKED: Gauge = ("not_checked", "1 for each subject that a check could not look at.");
const VERDICT: Gauge =
    ("upgrade_verdict", "1 for the verdict on the upgrade, and 0 for the other two.");
const EXPIRY: Gauge =
    ("certificate_expiry_timestamp_seconds", "When a certificate that is in use expires.");
const ALL_CERTIFICATES: Gauge = ("certificates_complete", "1 if no certificate failed to be read.");

/// By gauge and labels, since a series may appear only once.
#[derive(Default)]
pub struct Metrics {
    cluster: Option<String>,
    series: BTreeMap<Gauge, BTreeMap<String, i64>>,
}

impl Metrics {
    pub fn of(report: &ScanReport, cluster: Option<&str>) -> Self {
        let ScanReport { facts, assessment, .. } = report;
        let mut metrics = Self { cluster: cluster.map(str::to_owned), ..Self::default() };
        metrics.set(COMPLETE, &[], assessment.is_complete().into());
        metrics.set(TIME, &[], facts.collected_at.as_second());
        let release = facts.shown_release().map(|it| it.to_string()).unwrap_or_default();
        metrics.set(CLUSTER, &[("release", &release)], 1);
        for severity in [Severity::Info, Severity::Warning, Severity::Critical] {
            let findings = assessment.findings.iter().filter(|it| it.severity == severity);
            metrics.set(FINDINGS, &[("severity", severity.name())], findings.count() as i64);
        }
        for it in &assessment.findings {
            let (severity, blocks) = (it.severity.name(), &it.blocks_upgrade.to_string());
            let labels = [
                ("id", &*it.id),
                ("subject", &it.subject),
                ("severity", severity),
                ("blocks_upgrade", blocks),
            ];
            metrics.set(FINDING, &labels, 1);
        }
        metrics.set(ACCEPTED, &[], assessment.accepted.len() as i64);
        metrics.set(UNMATCHED, &[], assessment.unmatched.len() as i64);
        for gap in assessment.not_checked.iter().filter(|gap| gap.failed || !gap.ids.is_empty()) {
            metrics.set(
                NOT_CHECKED,
                &[("subject", &gap.subject), ("failed", &gap.failed.to_string())],
                1,
            );
        }
        for (upgrade, answer) in
            report.upgrade().iter().cartesian_product([Answer::Go, Answer::NoGo, Answer::Unknown])
        {
            let (to, verdict) = (upgrade.to.to_string(), json!(answer));
            let labels = [("to", &*to), ("verdict", verdict.as_str().unwrap_or_default())];
            metrics.set(VERDICT, &labels, (upgrade.verdict == answer).into());
        }
        let certificates = Listing::of(facts, None);
        metrics.set(ALL_CERTIFICATES, &[], certificates.is_complete().into());
        for it in certificates.in_use() {
            let host = it.host.unwrap_or_default();
            let labels =
                [("host", host), ("place", &it.place), ("use", it.duty), ("subject", it.subject)];
            metrics.set(EXPIRY, &labels, it.not_after.as_second());
        }
        metrics
    }

    pub fn of_unreadable(cluster: &str) -> Self {
        let mut metrics = Self { cluster: Some(cluster.to_owned()), ..Self::default() };
        metrics.set(COMPLETE, &[], 0);
        metrics
    }

    pub fn add(&mut self, other: &Self) {
        for (gauge, series) in &other.series {
            self.series.entry(*gauge).or_default().extend(series.clone());
        }
    }

    /// Of two values for one series, the lower stays: the certificate that expires first.
    fn set(&mut self, gauge: Gauge, labels: &[(&str, &str)], value: i64) {
        let labels = self
            .cluster
            .as_deref()
            .map(|it| ("cluster", it))
            .into_iter()
            .chain(labels.iter().copied());
        let escaped = |text| printable(text).replace('\\', r"\\").replace('"', "\\\"");
        let labels = labels.map(|(name, text)| format!("{name}=\"{}\"", escaped(text))).join(",");
        let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
        let kept = self.series.entry(gauge).or_default().entry(labels).or_insert(value);
        *kept = value.min(*kept);
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.series.iter().try_for_each(|((name, help), series)| {
            writeln!(f, "# HELP ocp_fix_{name} {help}\n# TYPE ocp_fix_{name} gauge")?;
            series
                .iter()
                .try_for_each(|(labels, value)| writeln!(f, "ocp_fix_{name}{labels} {value}"))
        })
    }
}
