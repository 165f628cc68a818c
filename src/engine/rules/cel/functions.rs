//! The functions that rules have besides those of CEL.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    formats::inventory::value::{as_bool, as_text, structured},
    model::{Release, StatusCondition},
};

const MAX_REGEX_BYTES: usize = 1 << 20;
const MAX_KEPT_REGEXES: usize = 200;

/// What a function may know besides its arguments.
#[derive(Clone, Copy)]
pub struct Clock {
    pub now: Timestamp,
    /// No fault is too young to count, as before an upgrade.
    pub has_no_grace: bool,
}

pub struct Function {
    pub name: &'static str,
    arguments: usize,
    pub call: fn(&[Value], Clock) -> Result<Value>,
}

const fn function(
    name: &'static str,
    arguments: usize,
    call: fn(&[Value], Clock) -> Result<Value>,
) -> Function {
    Function { name, arguments, call }
}

pub const ALL: [Function; 11] = [
    function("blank", 1, |it, _| Ok(json!([json!(null), json!(""), json!([])].contains(&it[0])))),
    function("compareReleases", 2, |it, _| {
        Ok(json!(release(&it[0])?.cmp(&release(&it[1])?) as i8))
    }),
    function("condition", 2, |it, _| condition(&it[0], text(&it[1])?)),
    function("disabled", 1, |it, _| Ok(json!(!it[0].is_null() && !as_bool(&it[0])))),
    function("enabled", 1, |it, _| Ok(json!(as_bool(&it[0])))),
    function("matches", 2, |it, _| Ok(json!(regex(text(&it[1])?)?.is_match(text(&it[0])?)))),
    function("matchesGlob", 2, |it, _| {
        Ok(json!(
            glob::Pattern::new(&crate::formats::pattern!(r"\*+").replace_all(text(&it[1])?, "*"))?
                .matches(text(&it[0])?)
        ))
    }),
    function("minutesSince", 1, |it, clock| Ok(json!(minutes_since(&it[0], clock)?))),
    function("parsed", 1, |it, _| Ok(structured(&it[0]).into_owned())),
    function("pastGrace", 2, |it, clock| {
        let minutes = it[1].as_i64().context("the minutes are no whole number")?;
        Ok(json!(clock.has_no_grace || minutes_since(&it[0], clock)? >= minutes))
    }),
    function("text", 1, |it, _| {
        Ok(if it[0].is_null() { json!("") } else { json!(as_text(&it[0])) })
    }),
];

pub fn check_call(name: &str, arguments: usize) -> Result<(), String> {
    match ALL.iter().find(|it| it.name == name) {
        Some(it) if it.arguments == arguments => Ok(()),
        Some(it) => Err(format!("`{name}` takes {} values, and gets {arguments}", it.arguments)),
        None => Err(format!(
            "there is no function `{name}`; besides those of CEL, there are: {}",
            ALL.iter().map(|it| it.name).join(", ")
        )),
    }
}

/// Only the syntax, since a run that never uses the pattern should not pay for more.
pub fn check_pattern(pattern: &str) -> Result<(), String> {
    regex_syntax::ast::parse::Parser::new()
        .parse(pattern)
        .map(drop)
        .map_err(|error| format!("it is no regular expression: {}", error.kind()))
}

/// A rule tries the same pattern on every object.
fn regex(pattern: &str) -> Result<Arc<Regex>> {
    static KEPT: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(regex) = kept.get(pattern) {
        return Ok(regex.clone());
    }
    let regex = RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).build().ok();
    let regex = Arc::new(regex.context("the pattern is no regular expression, or is too large")?);
    if kept.len() < MAX_KEPT_REGEXES {
        kept.insert(pattern.to_owned(), regex.clone());
    }
    Ok(regex)
}

fn text(value: &Value) -> Result<&str> {
    value.as_str().context("it needs a string")
}

/// One that is missing has an empty status, so that a rule needs no test for it.
fn condition(conditions: &Value, kind: &str) -> Result<Value> {
    ensure!(conditions.is_array() || conditions.is_null(), "the conditions are not a list");
    let mut all = conditions.as_array().into_iter().flatten();
    let found = all.find(|it| it["type"] == kind).map(StatusCondition::deserialize).transpose();
    Ok(match found.ok().context("they are not the conditions of an object")? {
        Some(it) => json!({
            "status": it.status, "reason": it.reason, "message": it.message,
            "since": it.since, "text": it.to_string(),
        }),
        None => json!({ "status": "", "reason": "", "message": "", "since": null, "text": "" }),
    })
}

fn release(value: &Value) -> Result<Release> {
    Release::in_variable(value).context("it needs a release, such as '3.11'")
}

/// What has no time counts as long ago.
fn minutes_since(time: &Value, clock: Clock) -> Result<i64> {
    let time = match time {
        Value::Null => Timestamp::UNIX_EPOCH,
        Value::String(text) => text.parse().ok().context("the string is no time")?,
        _ => bail!("it needs a time"),
    };
    Ok(clock.now.duration_since(time).as_mins())
}
