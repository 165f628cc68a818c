//! The conditions in the output of `oc describe`, and in a piece of YAML or JSON.

use serde_json::{Value, json};

use super::{lines::is_prompt, objects, pattern, replace};
use crate::model::{LineKind, TextLine};

const MOST_LINES_OF_A_MESSAGE: usize = 40;

/// The object whose description is being read.
#[derive(Default)]
struct Described {
    object: Value,
    conditions: Vec<Value>,
}

impl Described {
    /// `oc describe` begins each object with its name, and gives the kind only of a custom resource.
    fn follow(&mut self, line: &str, objects: &mut Vec<Value>) {
        let (key, value) =
            line.split_once(':').map_or(("", ""), |(key, value)| (key, value.trim()));
        match key {
            "Name" => {
                *self = Self {
                    object: json!({ "metadata": { "name": value } }),
                    conditions: self.end(objects),
                }
            }
            "Namespace" if self.object.is_object() && !value.is_empty() => {
                self.object["metadata"]["namespace"] = json!(value)
            }
            "Kind" if self.object.is_object() => self.object["kind"] = json!(value),
            "Roles" | "Role" if self.object.is_object() => self.object["kind"] = json!("Node"),
            _ if is_prompt(line) => self.conditions = self.end(objects),
            _ => {}
        }
    }

    fn end(&mut self, objects: &mut Vec<Value>) -> Vec<Value> {
        let Self { mut object, conditions } = std::mem::take(self);
        // A description that is cut short must not look like an object that lacks a condition.
        if object["kind"].is_string() && conditions.iter().any(is_fault) {
            object["status"] = json!({ "conditions": conditions });
            objects.extend(objects::without_guesses(object));
        }
        Vec::new()
    }
}

pub fn take(lines: &mut [TextLine], objects: &mut Vec<Value>) -> bool {
    let (mut described, mut position, mut has_found) = (Described::default(), 0, false);
    while let Some(line) = lines.get(position) {
        described.follow(&line.text, objects);
        let Some((condition, length)) = row_of_node(line).or_else(|| fields(&lines[position..]))
        else {
            position += 1;
            continue;
        };
        let subject = objects::subject_of(&described.object);
        replace(
            &mut lines[position..position + length],
            fault_in(&condition).map(|it| (subject, it)),
        );
        described.conditions.push(condition);
        (position, has_found) = (position + length, true);
    }
    described.end(objects);
    has_found
}

fn row_of_node(line: &TextLine) -> Option<(Value, usize)> {
    let row = pattern!(
        r"^\s*(Ready|OutOfDisk|[A-Za-z]+Pressure|NetworkUnavailable)\s+(True|False|Unknown)\s+[A-Z][a-z]{2}, .* [+-][0-9]{4}\s+([A-Za-z]+)\s*(.*)"
    );
    let (_, [kind, status, reason, message]) = row.captures(&line.text)?.extract();
    Some((json!({ "type": kind, "status": status, "reason": reason, "message": message }), 1))
}

/// One condition with its fields on lines of their own, and the number of its lines.
fn fields(lines: &[TextLine]) -> Option<(Value, usize)> {
    let field = pattern!(
        r#"(?i)^\s*(- )?"?(message|reason|status|type|severity|observed ?generation|last ?[a-z]+ ?time)"?:\s*(.*)"#
    );
    let (mut condition, mut length, mut last_key) = (serde_json::Map::new(), 0, String::new());
    for (count, line) in (1..).zip(lines.iter().take(MOST_LINES_OF_A_MESSAGE)) {
        let Some(found) = field.captures(&line.text) else {
            let is_whole = condition.contains_key("type") && condition.contains_key("status");
            let goes_on = line.text.starts_with("     ") || !is_whole;
            match condition
                .get_mut("message")
                .filter(|_| last_key == "message" && goes_on && line.kind != LineKind::Prose)
            {
                Some(Value::String(message)) => *message += &format!("\n{}", line.text.trim()),
                _ => break,
            }
            length = count;
            continue;
        };
        last_key = found[2].to_lowercase();
        if condition.contains_key(&last_key) || (count > 1 && found.get(1).is_some()) {
            break;
        }
        let value = found[3]
            .trim()
            .trim_end_matches(',')
            .trim_matches(['"', '\'', '|', '>'])
            .trim_start_matches('-');
        condition.insert(last_key.clone(), json!(value));
        length = count;
    }
    condition.retain(|key, _| ["type", "status", "reason", "message"].contains(&key.as_str()));
    let is_one = ["True", "False", "Unknown"].contains(&condition.get("status")?.as_str()?)
        && condition.contains_key("type");
    is_one.then_some((Value::Object(condition), length))
}

pub fn is_fault(condition: &Value) -> bool {
    let [kind, status, reason] =
        ["type", "status", "reason"].map(|key| condition[key].as_str().unwrap_or_default());
    let ends_in = |endings: &[&str]| endings.iter().any(|it| kind.ends_with(it));
    let is_bad = [
        "Degraded",
        "Failing",
        "Failed",
        "Failure",
        "Pressure",
        "Unhealthy",
        "Unavailable",
        "Error",
        "OutOfDisk",
    ];
    let is_good =
        ["Available", "Ready", "Scheduled", "Succeeded", "ReleaseAccepted", "RetrievedUpdates"];
    match status {
        "True" => ends_in(&is_bad),
        _ => {
            ends_in(&is_good)
                && !["PodCompleted", "NoChannel", "AsExpected", "NoData"].contains(&reason)
        }
    }
}

pub fn fault_in(condition: &Value) -> Option<String> {
    let [kind, status, reason, message] = ["type", "status", "reason", "message"]
        .map(|key| condition[key].as_str().unwrap_or_default());
    is_fault(condition).then(|| format!("{kind}={status} {reason}: {}", message.replace('\n', " ")))
}
