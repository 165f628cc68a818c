//! The alerts that fire in the monitoring stack of OpenShift 4.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Cluster, ClusterOperator, Cx, Gap, Kind, Labels, Source, SourceState, quotable};

/// Prints the alerts without the route, so it needs neither a token nor a working ingress.
const COMMAND: &str = "oc exec -n openshift-monitoring prometheus-k8s-0 -c prometheus -- \
    curl -sS http://localhost:9090/api/v1/alerts >all-alerts.json || rm all-alerts.json";
/// These say what an alert is about. Any other label may hold a user's data.
const KEPT_LABELS: [&str; 9] = [
    "instance",
    "job_name",
    "name",
    "namespace",
    "node",
    "openShiftUpdatePrecheck",
    "persistentvolumeclaim",
    "pod",
    "poddisruptionbudget",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Alerts {
    pub state: SourceState,
    pub firing: Vec<Alert>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Alert {
    pub name: String,
    /// `critical`, `warning`, `info` or `none`.
    pub severity: String,
    pub labels: Labels,
    pub since: Option<Timestamp>,
    pub description: String,
    pub runbook: Option<String>,
}

/// Prometheus and Thanos give the first, and Alertmanager the second.
#[derive(Deserialize)]
#[serde(untagged)]
enum Document {
    Answer { status: String, data: Holder },
    List(Vec<RawAlert>),
}

/// `/api/v1/alerts` has the alerts at the top, and `/api/v1/rules` in each rule of each group.
#[derive(Deserialize)]
struct Holder {
    #[serde(alias = "rules")]
    groups: Option<Vec<Holder>>,
    alerts: Option<Vec<RawAlert>>,
}

#[derive(Deserialize)]
struct RawAlert {
    labels: Labels,
    annotations: Option<Labels>,
    state: Option<String>,
    #[serde(rename = "activeAt", alias = "startsAt")]
    since: Option<Timestamp>,
}

impl Holder {
    fn into_alerts(self) -> Vec<RawAlert> {
        let nested = self.groups.into_iter().flatten().flat_map(Self::into_alerts);
        self.alerts.into_iter().flatten().chain(nested).collect()
    }
}

impl Alerts {
    /// `origin` names the file or the route.
    pub fn parse(json: &str, origin: &str) -> Self {
        match firing_in(json) {
            Ok(firing) => Self { state: SourceState::Read(origin.to_owned()), firing },
            Err(error) => Self::failed(format!("{origin}: {error}")),
        }
    }

    pub fn failed(reason: String) -> Self {
        Self { state: SourceState::Failed(reason), firing: Vec::new() }
    }

    pub fn left_out(reason: &str) -> Self {
        Self { state: SourceState::LeftOut(reason.to_owned()), firing: Vec::new() }
    }

    /// For a source that has no alerts. That is right for a cluster without monitoring.
    pub fn missing_from(cluster: &Cluster, reason: &str) -> Self {
        match cluster
            .objects
            .is_known_absent::<ClusterOperator>(&ClusterOperator::named("monitoring"))
        {
            true => {
                Self { state: SourceState::Read("no monitoring".to_owned()), firing: Vec::new() }
            }
            false => Self::left_out(reason),
        }
    }
}

fn firing_in(json: &str) -> Result<Vec<Alert>> {
    let raw = match serde_json::from_str(json).ok().context("it is not a list of alerts")? {
        Document::List(alerts) => alerts,
        Document::Answer { status, data } => {
            let is_list = data.groups.is_some() || data.alerts.is_some();
            ensure!(status == "success" && is_list, "it is not a list of alerts");
            data.into_alerts()
        }
    };
    let firing = raw.into_iter().filter(|it| it.state.as_deref().is_none_or(|it| it == "firing"));
    Ok(firing.filter_map(Alert::trim).collect())
}

impl Alert {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    fn trim(RawAlert { mut labels, annotations, since, .. }: RawAlert) -> Option<Self> {
        let text = |key: &str| Some(quotable(annotations.as_ref()?.get(key)?));
        let (name, severity) = (labels.remove("alertname")?, labels.remove("severity"));
        labels.retain(|key, _| KEPT_LABELS.contains(&key.as_str()));
        Some(Self {
            name,
            severity: severity.unwrap_or_default(),
            labels,
            since,
            description: ["description", "message", "summary"]
                .into_iter()
                .find_map(text)
                .unwrap_or_default(),
            runbook: text("runbook_url"),
        })
    }
}

impl<'a> Cx<'a> {
    /// As with [`Self::seen`], they can show a fault, and a gap is recorded if they were not read.
    pub fn alerts(self) -> &'a [Alert] {
        self.record(self.alert_gap());
        &self.facts.cluster.alerts.firing
    }

    pub(super) fn alert_gap(self) -> Option<Gap> {
        let own = Gap::in_source("alerts", &self.facts.cluster.alerts.state);
        let own = own.filter(|_| self.major() > 3).map(|gap| gap.settled_by(COMMAND.to_owned()));
        self.facts.source_gap(Source::Api).or(own)
    }
}
