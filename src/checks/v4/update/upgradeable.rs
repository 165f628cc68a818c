use itertools::Itertools;

use super::{ADMIN_ACK_REQUIRED, MinorUpdate, UPGRADEABLE_FALSE, quote};
use crate::{
    checks::v4::machine_config::holders,
    engine::{Check, Evidence, Finding, Severity},
    model::{
        ClusterOperator, ClusterVersion, Facts, InstalledOperator, Need, Part, Platform, Release,
    },
};

pub struct UpgradeableFalse;

impl Check for UpgradeableFalse {
    fn needs(&self) -> &'static [Need] {
        &[
            Need::Platform(Part::Version),
            Need::Platform(Part::Operators),
            Need::Platform(Part::InstalledOperators),
        ]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(platform) = facts.platform() else {
            return Vec::new();
        };
        let version = platform.version.known();
        let mut findings = Vec::new();
        if let Some(update) = MinorUpdate::ahead(facts) {
            let installed = platform.installed_operators.known().into_iter().flatten();
            findings.extend(installed.filter_map(|it| too_old(it, update.target)));
            let too_old = findings.iter().map(|it| it.subject.clone()).collect_vec();
            let operators = platform.all_operators();
            findings.extend(operators.filter_map(|it| objection(facts, it, &too_old, &update)));
            findings.extend(version.and_then(|it| refusal(platform, it, &findings)));
            findings = findings.into_iter().map(|it| it.at_most(update.severity)).collect();
        } else if facts.upgrade_to.is_some() {
            // Overrides are the one objection that reaches patch updates.
            let overridden = version.filter(|version| version.has_overrides);
            findings.extend(overridden.and_then(|it| refusal(platform, it, &[])));
        }
        findings
    }
}

/// OLM also objects to a value that is no version.
fn too_old(operator: &InstalledOperator, target: Release) -> Option<Finding> {
    let InstalledOperator { object, last_release } = operator;
    let summary = match last_release.parse::<Release>() {
        Ok(last) if last >= target => return None,
        Ok(last) => format!("supports no release after {last}"),
        Err(_) => "states its last release in a form that OLM rejects".to_owned(),
    };
    let evidence = Evidence::new(object, format!("olm.maxOpenShiftVersion: {last_release}"));
    let advice = format!("Update the operator to a version that supports {target}, or remove it.");
    Some(Finding::new(object, summary).with([evidence]).advising(advice))
}

fn objection(
    facts: &Facts,
    operator: &ClusterOperator,
    too_old: &[String],
    update: &MinorUpdate,
) -> Option<Finding> {
    let condition = operator.conditions.if_false("Upgradeable")?;
    let object = ClusterOperator::object(&operator.name);
    let finding =
        Finding::new(&object, "objects to a minor update").with(quote(&object, [condition]));
    match condition.reason.as_str() {
        "PoolUpdating" if update.severity == Severity::Info => None,
        "IncompatibleOperatorsInstalled" => {
            Some(finding.following(too_old.iter().map(|subject| (UPGRADEABLE_FALSE, subject))))
        }
        "DegradedPool" => {
            let pools = facts.platform()?.all_pools();
            Some(finding.following(pools.flat_map(|pool| holders(facts, pool))))
        }
        _ => Some(finding),
    }
}

/// ClusterVersion sums up the others' objections, and adds its own.
fn refusal(platform: &Platform, version: &ClusterVersion, others: &[Finding]) -> Option<Finding> {
    let object = ClusterVersion::object();
    let all = version.conditions.0.iter();
    let conditions = all.filter(|it| it.kind.starts_with("Upgradeable") && it.status == "False");
    let evidence = quote(&object, conditions);
    if version.has_overrides {
        let overrides = Evidence::new(&object, "spec.overrides has an entry with unmanaged: true");
        let finding = Finding::new(&object, "has overrides, which stand in the way of any update");
        return Some(finding.with([overrides]).with(evidence));
    }
    let condition = version.conditions.if_false("Upgradeable")?;
    if condition.reason == "PoolUpdating" && others.is_empty() {
        return None;
    }
    let gates = platform.admin_gates.known().into_iter().flatten();
    Some(
        Finding::new(&object, "refuses a minor update")
            .with(evidence)
            .following(others.iter().rev().map(|it| (UPGRADEABLE_FALSE, &it.subject)))
            .following(gates.map(|gate| (ADMIN_ACK_REQUIRED, &gate.key))),
    )
}
