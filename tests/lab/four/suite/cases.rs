//! A failing case and a look-alike for each check of OpenShift 4, from `cases/CHECK.yaml`.

use std::{collections::BTreeMap, fs};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    common::{Ran, Sandbox},
    gathered::{Gathered, ROOT},
    states::STATES,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    faults: Vec<String>,
    /// Merged in after the faults.
    objects: Vec<Value>,
    /// As Prometheus lists them.
    alerts: Vec<Value>,
    /// More files of the must-gather, as JSON, by their paths.
    files: BTreeMap<String, Value>,
    /// The time of the must-gather on 1 May 2024.
    at: Option<String>,
    upgrade_to: Option<String>,
    /// Each finding of the check as `severity subject`, with ` blocks` if it blocks an update.
    finds: Vec<String>,
    says: Vec<String>,
    /// The words with which the fix is refused.
    refuses: Option<String>,
}

impl Case {
    fn write(&self) -> Sandbox {
        let faults: Vec<_> = self.faults.iter().map(String::as_str).collect();
        let cluster = Gathered::with(&faults).merging(self.objects.clone());
        let sandbox = cluster.at(self.at.as_deref().unwrap_or("20:00")).write();
        let rules = json!({ "status": "success", "data": { "groups": [{ "rules": [{ "alerts": self.alerts }] }] } });
        sandbox.write(&format!("{ROOT}/monitoring/prometheus/rules.json"), rules.to_string());
        for (path, content) in &self.files {
            sandbox.write(&format!("{ROOT}/{path}"), content.to_string());
        }
        sandbox
    }

    fn mismatches(&self, id: &str) -> Vec<String> {
        let sandbox = self.write();
        let target = self.upgrade_to.as_ref().map(|it| format!("--upgrade-to {it}"));
        let options = format!("--from gather --only {id} {}", target.unwrap_or_default());
        let scan = sandbox.run(&format!("scan -o json {options}"));
        // A look-alike that could not be read proves nothing.
        if !matches!(scan.code, Some(0 | 1)) || scan.json()["complete"] != true {
            return vec![format!("it was not read whole: {}{}", scan.stderr, scan.stdout)];
        }
        let (found, mut mismatches) = (findings(&scan), Vec::new());
        if found != self.finds {
            mismatches.push(format!("found {found:?}, not {:?}", self.finds));
        }
        let unsaid = self.says.iter().filter(|words| !scan.stdout.contains(*words));
        mismatches
            .extend(unsaid.map(|words| format!("no {words:?} in {}", scan.json()["findings"])));
        if let Some(words) = &self.refuses {
            let plan = sandbox.run(&format!("apply --dry-run {options}")).unwrapped();
            if !plan.contains(words) || plan.contains("Plan (") {
                mismatches.push(format!("the fix is not refused with {words:?}: {plan}"));
            }
        }
        mismatches
    }
}

fn findings(scan: &Ran) -> Vec<String> {
    let line = |finding: &Value| {
        let blocks = if finding["blocks_upgrade"] == true { " blocks" } else { "" };
        ["severity", "subject"].map(|field| finding[field].as_str().unwrap()).join(" ") + blocks
    };
    scan.json()["findings"].as_array().unwrap().iter().map(line).collect()
}

fn mismatches_of(id: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{STATES}/cases/{id}.yaml")).map_err(|it| it.to_string());
    let cases =
        text.and_then(|it| serde_yaml::from_str::<Vec<Case>>(&it).map_err(|it| it.to_string()));
    let cases = match cases {
        Ok(cases) => cases,
        Err(error) => return vec![format!("cases/{id}.yaml: {error}")],
    };
    let mut mismatches = Vec::new();
    for (what, is_silent) in [("failing case", false), ("look-alike", true)] {
        if !cases.iter().any(|case| case.finds.is_empty() == is_silent) {
            mismatches.push(format!("{id} has no {what}"));
        }
    }
    for case in &cases {
        mismatches
            .extend(case.mismatches(id).iter().map(|it| format!("{id}, {}: {it}", case.name)));
    }
    mismatches
}

/// A class that only matches messages has its cases in `tests/messages`.
fn is_only_of_text(id: &str) -> bool {
    let is_in = |folder: &str| fs::exists(format!("{STATES}/{folder}/{id}.yaml")).unwrap();
    is_in("../../messages") && !is_in("cases")
}

/// `OCP_FIX_CASES=ID,ID` runs the cases of only these checks.
#[test]
fn every_check_finds_its_failure_and_leaves_its_look_alike() {
    let ids: Vec<String> = match std::env::var("OCP_FIX_CASES") {
        Ok(ids) => ids.split(',').map(str::to_owned).collect(),
        Err(_) => {
            crate::runbooks::only_of_4().into_keys().filter(|id| !is_only_of_text(id)).collect()
        }
    };
    let mismatches: Vec<_> = ids.par_iter().flat_map(|id| mismatches_of(id)).collect();
    assert!(mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}
