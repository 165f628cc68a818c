//! Alerts that fire: the known classes, and the rest.

use itertools::Itertools;

use super::{etcd, nodes, operators::OPERATOR_DEGRADED, simple::Simple};
use crate::{
    engine::{Check, Evidence, Finding, Registry, Severity},
    model::{Alert, ClusterOperator, ClusterVersion, Cx, Kind, Need, Unknown},
};

/// A class that is known by the names of its alerts.
struct Class(&'static [&'static str]);

macro_rules! classes {
    ($($id:literal: $($name:literal),+;)*) => {
        const CLASSIFIED: &[&[&str]] = &[etcd::MEMBER_ALERTS, etcd::QUOTA_ALERTS, $(&[$($name),+]),*];

        pub const CHECKS: Registry = &[
            ("alert-firing", &Simple::new(&[Need::Alerts, ClusterVersion::NEED], unclassified)),
            $(($id, &Class(&[$($name),+]))),*
        ];
    };
}

classes! {
    "control-plane-overloaded": "ExtremelyHighIndividualControlPlaneCPU", "ExtremelyHighIndividualControlPlaneMemory",
        "HighOverallControlPlaneCPU", "HighOverallControlPlaneMemory";
    "etcd-disk-slow": "etcdHighFsyncDurations", "etcdHighCommitDurations";
    "etcd-signer-expires": "etcdSignerCAExpirationWarning", "etcdSignerCAExpirationCritical";
    "garbage-collector-stopped": "GarbageCollectorSyncFailed";
    "node-clock-unsynchronised": "NodeClockNotSynchronising", "NodeClockSkewDetected";
    "node-filesystem-filling": "NodeFilesystemAlmostOutOfFiles", "NodeFilesystemAlmostOutOfSpace",
        "NodeFilesystemFilesFillingUp", "NodeFilesystemSpaceFillingUp";
    "ovn-node-pod-missing": "NodeWithoutOVNKubeNodePodRunning";
    "platform-job-failed": "KubeJobFailed";
    "platform-volume-filling": "KubePersistentVolumeFillingUp", "KubePersistentVolumeInodesFillingUp",
        "ImageRegistryStorageFull";
    "system-reserved-exceeded": "SystemMemoryExceedsReservation";
}

/// `oc adm upgrade recommend` objects to these at any severity.
const AGAINST_UPDATES: [&str; 8] = [
    "KubeContainerWaiting",
    "KubeNodeNotReady",
    "KubeNodeReadinessFlapping",
    "KubeNodeUnreachable",
    "KubeletHealthState",
    "PodDisruptionBudgetAtLimit",
    "VMCannotBeEvicted",
    "VirtHandlerDaemonSetRolloutFailing",
];
/// These are only warnings, and an update adds load to a disk or a node that fails already.
const SERIOUS: [&str; 3] =
    ["NodeWithoutOVNKubeNodePodRunning", "etcdHighCommitDurations", "etcdHighFsyncDurations"];
/// It fires on every new cluster, and says nothing about its health.
const HARMLESS: &str = "AlertmanagerReceiversNotConfigured";
/// The checks that report what an alert with the same subject is about.
const OF_THE_STATE: [&str; 5] = [
    OPERATOR_DEGRADED,
    "pdb-blocks-drain",
    "platform-pod-failing",
    nodes::NOT_READY[0],
    nodes::NOT_READY[1],
];

impl Check for Class {
    fn needs(&self) -> &'static [Need] {
        &[Need::Alerts]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(named(cx, self.0))
    }
}

pub fn named(cx: Cx, names: &[&str]) -> Vec<Finding> {
    let severity =
        |alert: &Alert| if alert.severity == "info" { Severity::Info } else { Severity::Warning };
    findings(cx.alerts().iter().filter(|alert| names.contains(&&*alert.name)), severity)
}

fn unclassified(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let update = cx.cluster_version().ok().flatten().and_then(|it| it.unfinished.as_ref());
    let is_new = |alert: &Alert| update.is_some_and(|update| alert.since > update.started_at);
    let is_worth_telling = |alert: &&Alert| {
        !CLASSIFIED.iter().any(|names| names.contains(&&*alert.name))
            && (stands_against_update(alert)
                || (alert.severity == "warning" && alert.name != HARMLESS))
    };
    let severity = |alert: &Alert| match stands_against_update(alert) || is_new(alert) {
        true => Severity::Warning,
        false => Severity::Info,
    };
    Ok(findings(cx.alerts().iter().filter(is_worth_telling), severity))
}

fn stands_against_update(alert: &Alert) -> bool {
    alert.severity == "critical"
        || alert.label("openShiftUpdatePrecheck") == Some("true")
        || AGAINST_UPDATES.iter().chain(&SERIOUS).any(|name| *name == alert.name)
}

/// One for each subject. `usual` rates an alert that is not critical.
fn findings<'a>(
    alerts: impl Iterator<Item = &'a Alert>,
    usual: impl Fn(&Alert) -> Severity,
) -> Vec<Finding> {
    let by_subject = alerts
        .into_group_map_by(|alert| subject(alert))
        .into_iter()
        .sorted_by(|a, b| a.0.cmp(&b.0));
    let finding = |(subject, alerts): (String, Vec<&Alert>)| {
        let severity =
            |it: &&Alert| if it.severity == "critical" { Severity::Critical } else { usual(it) };
        let names = alerts.iter().map(|alert| &alert.name).unique().join(", ");
        let links = alerts.iter().filter_map(|alert| alert.runbook.as_ref()).unique().join(" ");
        let finding = Finding::new(&subject, format!("firing: {names}"))
            .at_most(alerts.iter().map(severity).max().unwrap_or(Severity::Info))
            .blocking_if(alerts.iter().any(|alert| stands_against_update(alert)))
            .with(alerts.iter().map(|alert| evidence(alert)).unique())
            .following(OF_THE_STATE.map(|id| (id, &subject)));
        if links.is_empty() { finding } else { finding.advising(format!("See {links}")) }
    };
    by_subject.map(finding).collect()
}

fn evidence(Alert { name, severity, since, description, .. }: &Alert) -> Evidence {
    let since =
        since.map(|time| format!(" since {}", time.strftime("%F %R UTC"))).unwrap_or_default();
    Evidence::new(format!("alert {name}"), format!("{severity}{since}: {description}"))
}

/// As other checks name the same thing, so that the findings can be linked.
fn subject(alert: &Alert) -> String {
    let (name, namespace) = (alert.name.as_str(), alert.label("namespace").unwrap_or_default());
    let object = |kind: &str, label| Some(format!("{kind}/{namespace}/{}", alert.label(label)?));
    // In most alerts, `pod` and `instance` only name the exporter of the metric.
    let own = if name.starts_with("ClusterOperator") {
        alert.label("name").map(|it| ClusterOperator::named(it).to_string())
    } else if name.starts_with("KubePod") || name.starts_with("KubeContainer") {
        object("pod", "pod")
    } else if name.starts_with("Node") || name.starts_with("ExtremelyHigh") {
        alert.label("node").or(alert.label("instance")).map(str::to_owned)
    } else {
        (object("poddisruptionbudget", "poddisruptionbudget"))
            .or_else(|| object("persistentvolumeclaim", "persistentvolumeclaim"))
            .or_else(|| object("job", "job_name"))
            .or_else(|| alert.label("node").map(str::to_owned))
    };
    own.unwrap_or_else(|| format!("alert/{name}"))
}
