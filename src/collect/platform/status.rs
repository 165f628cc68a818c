//! What all of these objects have in common.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Deserializer};

use crate::{
    facts::{Conditions, StatusCondition},
    mask,
};

const LONGEST_MESSAGE: usize = 1000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub name: String,
    pub namespace: Option<String>,
    #[serde(deserialize_with = "nullable")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    last_transition_time: Option<Timestamp>,
    reason: Option<String>,
    message: Option<String>,
}

/// Go writes an empty list or map as null.
pub fn nullable<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

pub fn conditions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Conditions, D::Error> {
    let all: Vec<Condition> = nullable(deserializer)?;
    let all = all.into_iter().map(|condition| StatusCondition {
        kind: condition.r#type,
        status: condition.status,
        since: condition.last_transition_time,
        reason: quotable(&condition.reason.unwrap_or_default()),
        message: quotable(&condition.message.unwrap_or_default()),
    });
    Ok(Conditions(all.collect()))
}

/// Operators pass on whatever an error said: a proxy's URL with its password, or a whole log.
pub fn quotable(message: &str) -> String {
    let line = mask::line(message).split_whitespace().join(" ");
    match line.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{} ...", &line[..end]),
        None => line,
    }
}
