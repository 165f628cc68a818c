//! The tables of `oc get`. The usual kinds are known by their rows, since `grep` drops a header and
//! Markdown drops the alignment.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    lines::is_prompt,
    objects::{subject_of, without_guesses},
    pattern, replace,
};
use crate::model::{LineKind, TextLine};

/// A pod or a claim that is younger may simply be starting.
const SECONDS_TO_START: u64 = 120;
/// On bare metal it takes longer, and the check knows that only with the Machine's own time.
const SECONDS_TO_JOIN: u64 = 20 * 60;
const MANY_RESTARTS: u32 = 10;
const LONGEST_BACK_OFF: u64 = 5 * 60;

/// By a column that only its table has, the name of a kind.
const KINDS_BY_COLUMN: [(&str, &str); 18] = [
    ("ASSESSMENT", "node"),
    ("UP-TO-DATE", "workload"),
    ("DESIRED", "workload"),
    ("COMPLETIONS", "job"),
    ("HOST/PORT", "route"),
    ("READY   AGE", "workload"),
    ("READY AGE", "workload"),
    ("DISPLAY NAME", "project"),
    ("RECLAIM", "pv"),
    ("VOLUME", "pvc"),
    ("ALLOWED", "poddisruptionbudget"),
    ("REQUESTOR", "csr"),
    ("REPLACES", "clusterserviceversion"),
    ("REGION", "machine"),
    ("DURATION", "build"),
    ("SERVICE", "apiservice"),
    ("PHASE", "machine"),
    ("STATUS", "object"),
];

/// What a row says.
struct Row {
    /// With what the row shows of it.
    object: Value,
    /// Such as `CrashLoopBackOff`. `None` if it is healthy.
    fault: Option<String>,
}

/// What the prompt and the header above a row say.
#[derive(Default)]
struct Table {
    kind: Option<&'static str>,
    namespace: Option<String>,
    has_namespaces: bool,
    /// The header's words after `NAME`.
    columns: Vec<String>,
}

pub fn take(lines: &mut [TextLine], objects: &mut Vec<Value>) -> bool {
    let (mut table, mut has_found) = (Table::default(), false);
    for line in lines.iter_mut().filter(|it| !matches!(it.kind, LineKind::Fault(_))) {
        let words = line.text.split_whitespace().collect_vec();
        if is_prompt(&line.text) {
            let namespace =
                words.iter().tuple_windows().find(|(flag, _)| ["-n", "--namespace"].contains(flag));
            table =
                Table { namespace: namespace.map(|(_, it)| it.to_string()), ..Table::default() };
        } else if let ["NAME", _, ..] | ["NAMESPACE", "NAME", ..] = words[..] {
            let kind = KINDS_BY_COLUMN.iter().find(|(column, _)| line.text.contains(column));
            (table.kind, table.has_namespaces) = (kind.map(|(_, it)| *it), words[0] == "NAMESPACE");
            table.columns = words
                .iter()
                .skip_while(|it| **it != "NAME")
                .skip(1)
                .map(|it| it.to_string())
                .collect();
            has_found = true;
        } else if let Some(Row { object, fault }) = table.row(&words) {
            let subject = subject_of(&object);
            let [kind, name] = [&object["kind"], &object["metadata"]["name"]]
                .map(|it| it.as_str().unwrap_or_default());
            let text = fault.map(|state| {
                format!("{} {name} is {state}: {}", kind.to_lowercase(), words.join(" "))
            });
            objects.extend(without_guesses(object).filter(|_| text.is_some()));
            replace(std::slice::from_mut(line), text.map(|it| (subject, it)));
            has_found = true;
        } else if words.len() < 2 {
            table.kind = None;
        }
    }
    has_found
}

impl Table {
    fn row(&self, words: &[&str]) -> Option<Row> {
        let is_name =
            |it: &&str| it.starts_with(|c: char| c.is_ascii_alphanumeric()) && !it.ends_with(':');
        let (first, cells) = words.split_first().filter(|(it, _)| is_name(it))?;
        let is_of_pod =
            |it: Option<&&str>| it.is_some_and(|it| pattern!(r"^[0-9]+/[0-9]+$").is_match(it));
        let (namespace, name, cells) = match cells.split_first() {
            Some((name, rest))
                if self.has_namespaces
                    || (is_of_pod(rest.first()) && !name.starts_with(char::is_uppercase)) =>
            {
                (Some(*first), *name, rest)
            }
            _ => (self.namespace.as_deref(), *first, cells),
        };
        let (prefix, name) =
            name.rsplit_once('/').map_or((None, name), |(kind, name)| (Some(kind), name));
        let kind = if name.starts_with("csr-") || name.starts_with("node-csr-") {
            Some("csr")
        } else {
            self.kind
        };
        let mut row = (pod(cells).or_else(|| node(cells)).or_else(|| flagged(name, cells)))
            .or_else(|| self.workload(prefix, cells))
            .or_else(|| other(prefix.filter(|_| kind.is_some()).or(kind)?, cells))?;
        let is_namespaced =
            !["Node", "ClusterOperator", "ClusterVersion", "MachineConfigPool", "csr", "project"]
                .contains(&row.object["kind"].as_str()?);
        row.object["metadata"] =
            json!({ "name": name, "namespace": namespace.filter(|_| is_namespaced) });
        Some(row)
    }

    /// A Deployment, a DaemonSet, a MachineSet or the like, with fewer replicas than it wants.
    fn workload(&self, prefix: Option<&str>, cells: &[&str]) -> Option<Row> {
        self.kind.filter(|it| *it == "workload")?;
        let cell = |column: &&str| cells.get(self.columns.iter().position(|it| it == column)?);
        let count = ["READY", "AVAILABLE", "CURRENT"]
            .iter()
            .find(|it| self.columns.iter().any(|column| column == *it))?;
        let (ready, wanted) = match cell(count).and_then(|it| it.split_once('/')) {
            Some(both) => both,
            // A MachineSet leaves the cell empty for none.
            None => (cell(count).copied().unwrap_or_default(), *cell(&"DESIRED")?),
        };
        let is_short = ready.parse().unwrap_or(0_u32) < wanted.parse().ok()?
            && age_in(cells).is_none_or(|age| age >= SECONDS_TO_START);
        let kind = prefix.and_then(|it| it.split('.').next()).unwrap_or("workload");
        Some(Row {
            object: json!({ "kind": kind }),
            fault: is_short.then(|| "short of replicas".to_owned()),
        })
    }
}

/// The seconds of the first cell such as `3h20m`.
fn age_in(cells: &[&str]) -> Option<u64> {
    let age = cells.iter().find(|it| pattern!(r"^([0-9]+[smhdy]){1,2}$").is_match(it))?;
    let parts = age.split_inclusive(char::is_alphabetic).map(|part| {
        let (number, unit) = part.split_at(part.len() - 1);
        let seconds = [("s", 1), ("m", 60), ("h", 3600)]
            .iter()
            .find(|it| it.0 == unit)
            .map_or(86_400, |it| it.1);
        number.parse::<u64>().unwrap_or(u64::MAX).saturating_mul(seconds)
    });
    Some(parts.fold(0, u64::saturating_add))
}

fn pod(cells: &[&str]) -> Option<Row> {
    let [ready, state, restarts, rest @ ..] = cells else { return None };
    let (ready, all) = ready.split_once('/')?;
    let restarts = all
        .parse::<u32>()
        .and(restarts.parse::<u32>())
        .ok()
        .filter(|_| state.starts_with(char::is_uppercase))?;
    let is_old = age_in(rest).is_none_or(|age| age >= SECONDS_TO_START);
    let since_restart = rest.first().and_then(|it| age_in(&[it.strip_prefix('(')?]));
    let has_just_restarted = since_restart.is_some_and(|it| it < LONGEST_BACK_OFF);
    let fault = match *state {
        "Completed" | "Succeeded" | "Terminating" => None,
        "Running" if restarts >= MANY_RESTARTS && has_just_restarted => {
            Some("restarting again and again")
        }
        "Running" => (ready != all && (is_old || restarts > 0)).then_some("not ready"),
        _ if state.contains("BackOff") || state.contains("Err") => Some(*state),
        _ => is_old.then_some(*state),
    };
    // The row does not say who owns the pod, which the check of the platform's pods asks.
    Some(Row { object: json!({ "kind": "Pod" }), fault: fault.map(str::to_owned) })
}

fn node(cells: &[&str]) -> Option<Row> {
    let state = cells.first()?.split(',').next().filter(|it| ["Ready", "NotReady"].contains(it))?;
    let is_old = age_in(cells)? >= SECONDS_TO_START;
    let conditions =
        json!([{ "type": "Ready", "status": if state == "Ready" { "True" } else { "False" } }]);
    let object = json!({ "kind": "Node", "status": { "conditions": conditions } });
    Some(Row { object, fault: (state != "Ready" && is_old).then(|| state.to_owned()) })
}

/// The three kinds whose rows have columns of `True` and `False`, after a version or a config.
fn flagged(name: &str, cells: &[&str]) -> Option<Row> {
    let is_flag = |it: &str| ["True", "False", "Unknown"].contains(&it);
    let cells = &cells[cells.iter().take(2).position(|it| is_flag(it))?..];
    let (flags, rest) = cells.split_at(cells.iter().take(3).take_while(|it| is_flag(it)).count());
    let message = rest.iter().skip(1).join(" ");
    let condition = |kind, status| json!({ "type": kind, "status": status, "message": message });
    let is_pool = rest.first().is_none_or(|it| it.parse::<u32>().is_ok());
    let (kind, conditions, fault) = match *flags {
        [_, _, degraded]
            if is_pool && (!rest.is_empty() || ["master", "worker"].contains(&name)) =>
        {
            let conditions = json!([{ "type": "Degraded", "status": degraded }]);
            ("MachineConfigPool", conditions, (degraded == "True").then_some("degraded"))
        }
        [available, _, degraded] => {
            let fault = (available != "True")
                .then_some("not available")
                .or((degraded == "True").then_some("degraded"));
            (
                "ClusterOperator",
                json!([condition("Available", available), condition("Degraded", degraded)]),
                fault,
            )
        }
        [_, _] if name == "version" => {
            let is_failing = message.starts_with("Unable to") || message.starts_with("Error while");
            ("ClusterVersion", json!([]), is_failing.then_some("failing"))
        }
        _ => return None,
    };
    Some(Row {
        object: json!({ "kind": kind, "status": { "conditions": conditions } }),
        fault: fault.map(str::to_owned),
    })
}

fn other(kind: &str, cells: &[&str]) -> Option<Row> {
    let age = age_in(cells).unwrap_or(u64::MAX);
    let is_fault = |cell: &&&str| match (kind, **cell) {
        ("poddisruptionbudget", _) => false,
        // In `oc adm upgrade status`, a node is Pending until its turn comes.
        ("node", state) => ["Degraded", "Unavailable"].contains(&state),
        ("machine", "Provisioning" | "Provisioned" | "Deleting") => age >= SECONDS_TO_JOIN,
        ("apiservice", "False")
        | (
            _,
            "Failed" | "Error" | "Lost" | "Terminating" | "Unhealthy" | "Denied"
            | "Approved,Failed",
        )
        | ("route", "HostAlreadyClaimed" | "ExtendedValidationFailed" | "RouteNotAdmitted") => true,
        (_, "Pending" | "Installing") => age >= SECONDS_TO_START,
        _ => false,
    };
    let allows_nothing = kind == "poddisruptionbudget" && cells.get(2) == Some(&"0");
    let state =
        cells.iter().find(is_fault).copied().or(allows_nothing.then_some("allowing no disruption"));
    let object = match kind {
        "node" => json!({ "kind": "Node" }),
        "machine" => json!({ "kind": "Machine", "status": { "phase": state } }),
        _ => json!({ "kind": kind }),
    };
    // A row has a few short cells. Anything else under a header is the next command's output.
    let is_row = kind == "node"
        || ((1..12).contains(&cells.len()) && cells.iter().all(|it| !it.ends_with(':')));
    is_row.then(|| Row { object, fault: state.map(str::to_owned) })
}
