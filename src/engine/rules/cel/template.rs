//! Text with `{{ expressions }}` in it.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Expression, Failure, Names, Place, Scope, evaluator::to_json};
use crate::formats::fields::Fields;

pub struct Template {
    /// Each expression with the text before it.
    parts: Vec<(String, Expression)>,
    end: String,
}

impl Template {
    pub fn compile(text: &str, place: &Place, names: &Names) -> Result<Self> {
        let (mut parts, mut rest) = (Vec::new(), text.trim());
        while let Some((before, inside)) = rest.split_once("{{") {
            let done = text.trim_end().chars().count() - inside.chars().count();
            let (expression, after) = inside.split_once("}}").with_context(|| {
                format!("{}: `{{{{` has no `}}}}` after it", place.after(text, done - 2))
            })?;
            let expression = Expression::compile(expression, place.after(text, done), names)?;
            parts.push((before.to_owned(), expression));
            rest = after;
        }
        Ok(Self { parts, end: rest.to_owned() })
    }

    pub fn reads(&self) -> impl Iterator<Item = &Fields> {
        self.parts.iter().map(|(_, expression)| &expression.reads)
    }

    /// For a person. A part that has no value is a `?`, so that it does not cost the finding.
    pub fn show(&self, scope: &Scope) -> String {
        let shown = |expression| match scope.evaluate(expression) {
            Ok(cel::Value::Timestamp(time)) => time.to_utc().format("%F %R UTC").to_string(),
            value => value.ok().and_then(|it| to_json(&it).ok()).map_or("?".into(), as_text),
        };
        let parts = self.parts.iter().map(|(text, expression)| text.clone() + &shown(expression));
        parts.chain([self.end.clone()]).collect()
    }

    /// An expression with no text around it keeps its type.
    pub fn value(&self, scope: &Scope) -> Result<Value, Failure> {
        let value_of = |expression: &Expression| {
            let mistake = |_| Failure::Mistake(format!("{}: it gives no JSON", expression.place));
            to_json(&scope.evaluate(expression)?).map_err(mistake)
        };
        match &self.parts[..] {
            [(before, only)] if before.is_empty() && self.end.is_empty() => value_of(only),
            parts => {
                let parts =
                    parts.iter().map(|(text, it)| Ok(text.clone() + &as_text(value_of(it)?)));
                Ok((parts.collect::<Result<String, _>>()? + &self.end).into())
            }
        }
    }
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
