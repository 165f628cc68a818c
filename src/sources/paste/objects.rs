//! The API objects of a paste: whole ones in YAML or JSON, and the store for all of them.

use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{conditions, lines::is_prompt, replace};
use crate::{
    model::{Facts, KINDS, LineKind, Need, Release, Scope, SourceState, TextLine, Unread},
    sources::{
        bundle::{
            Slot,
            objects::{add, items_of, parse},
        },
        objects::{fill, queries_for},
    },
};

/// The last lines of a paste are often cut, or are a person's.
const MOST_LINES_DROPPED: usize = 3;

pub fn take(lines: &mut [TextLine], objects: &mut Vec<Value>) -> bool {
    let (mut position, mut has_found) = (0, false);
    while position < lines.len() {
        let length = length_of_document(&lines[position..]);
        let text = |length| lines[position..position + length].iter().map(|it| &it.text).join("\n");
        let lengths = (length.saturating_sub(MOST_LINES_DROPPED).max(1)..=length).rev();
        let parsed = lengths.filter_map(|length| Some((length, parse(&text(length)).ok()?))).next();
        let Some((length, document)) =
            parsed.filter(|(_, it)| it["kind"].is_string() || it["items"].is_array())
        else {
            position += length.max(1);
            continue;
        };
        let items = items_of(document);
        let own = &mut lines[position..position + length];
        let faults = items
            .iter()
            .flat_map(|it| faults_of(it).map(|text| (subject_of(it), text)))
            .collect_vec();
        // Each fault stands on the line that names its object, as far as one does.
        let places = faults.iter().map(|(subject, _)| {
            let name = subject.as_ref().and_then(|it| it.rsplit('/').next()).unwrap_or_default();
            own.iter()
                .position(|it| it.text.contains("name") && it.text.contains(name))
                .unwrap_or_default()
        });
        let places = places.collect_vec();
        replace(own, None);
        for (place, fault) in places.into_iter().zip(faults) {
            let free = own[place..]
                .iter()
                .position(|it| it.text.is_empty())
                .map_or(own.len(), |it| place + it);
            replace(&mut own[free..(free + 1).min(length)], Some(fault));
        }
        objects.extend(items.into_iter().filter(|it| it["status"].is_object()));
        (position, has_found) = (position + length, true);
    }
    has_found
}

/// Zero unless a document of `oc get -o yaml` or `-o json` starts here.
fn length_of_document(lines: &[TextLine]) -> usize {
    let indent = |line: &TextLine| line.text.len() - line.text.trim_start().len();
    let Some([first, second]) = lines.first_chunk() else { return 0 };
    let is_json =
        first.text.trim() == "{" && second.text.trim_start().starts_with("\"apiVersion\"");
    if is_json {
        return lines
            .iter()
            .position(|it| it.text.trim() == "}" && indent(it) == indent(first))
            .map_or(0, |last| last + 1);
    } else if !first.text.trim_start().starts_with("apiVersion: ") {
        return 0;
    }
    let is_key = |text: &str| {
        text.split_once(':')
            .is_some_and(|(key, _)| key.starts_with(char::is_lowercase) && !key.contains(' '))
    };
    let belongs = |line: &&TextLine| {
        let text = line.text.trim_start();
        let is_at_top =
            text.starts_with("- ") || (is_key(text) && !text.starts_with("apiVersion: "));
        text.is_empty()
            || indent(line) > indent(first)
            || (is_at_top && line.kind == LineKind::Output && !is_prompt(text))
    };
    1 + lines[1..].iter().take_while(belongs).count()
}

fn faults_of(object: &Value) -> impl Iterator<Item = String> {
    let status = &object["status"];
    let containers = status["containerStatuses"].as_array().into_iter().flatten();
    let waiting = containers.map(|it| &it["state"]["waiting"]).filter_map(|it| {
        let reason =
            it["reason"].as_str().filter(|it| it.contains("BackOff") || it.contains("Err"))?;
        Some(format!("{reason}: {}", it["message"].as_str().unwrap_or_default()))
    });
    let is_warning = object["type"] == "Warning" || status["phase"] == "Failed";
    let told = [object, status].into_iter().filter(move |_| is_warning).filter_map(|it| {
        Some(format!(
            "{}: {}",
            it["reason"].as_str().unwrap_or("Failed"),
            it["message"].as_str().or(it["errorMessage"].as_str())?
        ))
    });
    waiting.chain(told).chain(
        status["conditions"].as_array().into_iter().flatten().filter_map(conditions::fault_in),
    )
}

/// As the checks name it.
pub fn subject_of(object: &Value) -> Option<String> {
    let (kind, name) = (object["kind"].as_str()?, object["metadata"]["name"].as_str()?);
    let parts = [
        Some(kind).filter(|it| *it != "Node"),
        object["metadata"]["namespace"].as_str(),
        Some(name),
    ];
    Some(parts.into_iter().flatten().join("/").to_lowercase())
}

/// The object as the store may hold it. `None` where a check would read a missing field as a fault.
pub fn without_guesses(mut object: Value) -> Option<Value> {
    let conditions = object["status"]["conditions"].as_array();
    let has = |kind: &str| conditions.is_some_and(|all| all.iter().any(|it| it["type"] == kind));
    match object["kind"].as_str()? {
        "Node" if has("Ready") => {}
        "ClusterOperator" | "Machine" => {}
        "MachineConfigPool" => {
            object["status"]["conditions"].as_array_mut()?.retain(conditions::is_fault);
            object["spec"] = json!({});
        }
        _ => return None,
    }
    Some(object)
}

/// No list counts as whole.
pub fn facts(
    name: &str,
    objects: Vec<Value>,
    needs: &BTreeSet<Need>,
    major: Option<u16>,
    release: Option<Release>,
) -> Option<Facts> {
    objects.first()?;
    let is_read_on = |object: &Value, major| {
        KINDS.iter().any(|it| it.is_read_on(major) && object["kind"] == it.id.resource.kind)
    };
    let has_kind_of_4 = objects.iter().any(|it| is_read_on(it, 4) && !is_read_on(it, 3));
    let mut facts = Facts::default();
    (facts.collected_at, facts.stated_release) = (Timestamp::now(), release);
    facts.sources.api = SourceState::Read(name.to_owned());
    facts.cluster.is_openshift_4 = major == Some(4) || has_kind_of_4;
    if !facts.cluster.is_openshift_4 {
        facts.stated_release = release.or(Some(Release::new(3, 11)));
    }
    let queries = queries_for(needs, facts.cluster.major());
    let Ok(()) = fill(&mut facts.cluster, queries, |kind, scopes, intake| {
        let slot = Slot {
            resource: kind.id.resource,
            scope: Scope::everything(),
            implies_the_rest: false,
        };
        let own =
            objects.iter().filter(|it| it["kind"] == slot.resource.kind).cloned().collect_vec();
        // An object that cannot be read is still reported by its lines.
        add(&own, &slot, scopes, intake, &name).ok();
        for scope in scopes.iter().cloned() {
            intake.mark_unread(Unread {
                scope,
                reason: "a paste has only some".to_owned(),
                failed: false,
            });
        }
        Ok::<_, std::convert::Infallible>(())
    });
    Some(facts)
}
