//! What objects of every kind share: labels, annotations and conditions.

use std::{collections::BTreeMap, fmt};

use itertools::Itertools;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::{Deserialize, Serialize};

use crate::formats::mask;

const LONGEST_MESSAGE: usize = 1000;
const MAX_MESSAGE_LINES: usize = 10;

pub type Labels = BTreeMap<String, String>;

/// Reads `a=b,c=d`, as project selectors and `node-labels` are written.
pub fn parse_labels(text: &str) -> Labels {
    let pairs = text.split(',').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned())).collect()
}

pub fn format_labels(labels: &Labels) -> String {
    labels.iter().map(|(key, value)| format!("{key}={value}")).join(",")
}

/// For a `nodeSelector`, which is a plain map.
pub fn selects(selector: &Labels, labels: &Labels) -> bool {
    selector.iter().all(|(key, value)| labels.get(key) == Some(value))
}

pub fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

pub fn created_at(metadata: &ObjectMeta) -> Timestamp {
    timestamp(&metadata.creation_timestamp).unwrap_or_default()
}

/// `k8s-openapi` has its times in an older release of `jiff`.
pub fn timestamp(time: &Option<Time>) -> Option<Timestamp> {
    Timestamp::from_second(time.as_ref()?.0.as_second()).ok()
}

/// Masks a message, puts it on one line and shortens it. Operators pass on whatever an error
/// said: a proxy's URL with its password, or a whole log.
pub fn quotable(message: &str) -> String {
    let line = mask::line(message).split_whitespace().join(" ");
    // A chain of errors has its cause at the end.
    let mut starts = line.char_indices().map(|(start, _)| start);
    match starts.nth(LONGEST_MESSAGE / 2).zip(starts.nth_back(LONGEST_MESSAGE / 2)) {
        Some((head, tail)) => format!("{} ... {}", &line[..head], &line[tail..]),
        None => line,
    }
}

/// A condition of one of OpenShift's own resources. `k8s-openapi`'s `Condition` does not fit them:
/// it requires a `lastTransitionTime`, which theirs may lack. The aliases are the API's names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StatusCondition {
    #[serde(alias = "type")]
    pub kind: String,
    pub status: String,
    #[serde(alias = "lastTransitionTime")]
    pub since: Option<Timestamp>,
    #[serde(default)]
    pub reason: String,
    /// An operator has a line for each of its controllers that has something to say.
    #[serde(default)]
    pub message: String,
}

impl fmt::Display for StatusCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.kind, self.status)?;
        if let Some(since) = self.since {
            write!(f, " since {}", since.strftime("%F %R UTC"))?;
        }
        let mut words = [&self.reason, &self.message].into_iter().filter(|it| !it.is_empty());
        words.try_for_each(|words| write!(f, ": {}", words.lines().format(" ")))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conditions(pub Vec<StatusCondition>);

impl Conditions {
    /// The API's conditions, with their texts made [`quotable`].
    pub fn masked(raw: Option<Vec<StatusCondition>>) -> Self {
        let mask = |it: StatusCondition| StatusCondition {
            reason: quotable(&it.reason),
            // Masked as a whole first, since a command or a key may span lines.
            message: (mask::line(&it.message)
                .lines()
                .map(quotable)
                .filter(|line| !line.is_empty()))
            .take(MAX_MESSAGE_LINES)
            .join("\n"),
            ..it
        };
        Self(raw.into_iter().flatten().map(mask).collect())
    }

    pub fn get(&self, kind: &str) -> Option<&StatusCondition> {
        self.0.iter().find(|condition| condition.kind == kind)
    }

    pub fn if_true(&self, kind: &str) -> Option<&StatusCondition> {
        self.get(kind).filter(|condition| condition.status == "True")
    }

    pub fn if_false(&self, kind: &str) -> Option<&StatusCondition> {
        self.get(kind).filter(|condition| condition.status == "False")
    }
}
