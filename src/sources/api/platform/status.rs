//! The conditions that all of these objects report.

use itertools::Itertools;
use serde::{Deserialize, Deserializer};

use crate::{
    formats::mask,
    model::{Conditions, StatusCondition},
    sources::api::object::Condition,
};

const LONGEST_MESSAGE: usize = 1000;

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
        reason: quotable(&condition.reason),
        message: quotable(&condition.message),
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
