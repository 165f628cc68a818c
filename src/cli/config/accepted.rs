//! `[[accepted]]`.

use anyhow::Result;
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::Config;
use crate::engine::{Acceptance, Catalog, Terms};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    id: Spanned<String>,
    subject: Spanned<String>,
    reason: Spanned<String>,
    expires: Option<Spanned<Value>>,
    cluster: Option<Spanned<String>>,
}

impl Config {
    pub fn acceptances(&self, catalog: &Catalog) -> Result<Vec<Acceptance>> {
        let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
        let acceptance = |entry: &Entry| {
            let id = self.required(&entry.id, "id")?;
            catalog.get(&id).map_err(|error| self.error_at(entry.id.span().start, error))?;
            let expires = entry.expires.as_ref().map(|day| self.date(day)).transpose()?;
            Ok(Acceptance {
                id,
                subject: self.required(&entry.subject, "subject")?,
                cluster: entry
                    .cluster
                    .as_ref()
                    .map(|it| self.required(it, "cluster"))
                    .transpose()?,
                terms: Terms { reason: self.required(&entry.reason, "reason")?, expires },
                has_expired: expires.is_some_and(|last_day| last_day < today),
            })
        };
        self.accepted.iter().map(acceptance).collect()
    }

    /// On one line, however it was wrapped in the file.
    fn required(&self, text: &Spanned<String>, key: &str) -> Result<String> {
        match text.get_ref().split_whitespace().collect::<Vec<_>>()[..] {
            [] => Err(self.error_at(text.span().start, format!("{key} is empty; fill it in"))),
            ref words => Ok(words.join(" ")),
        }
    }

    fn date(&self, value: &Spanned<Value>) -> Result<Date> {
        let text = match value.get_ref() {
            Value::Datetime(date) => date.to_string(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        // The parser would drop a time of day in silence.
        let is_whole = text.len() == "2027-01-31".len();
        let date = text.parse().ok().filter(|_| is_whole);
        date.ok_or_else(|| {
            let advice = "expires is not a day; write it like 2027-01-31";
            self.error_at(value.span().start, advice)
        })
    }
}
