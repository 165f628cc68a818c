use itertools::Itertools;

use super::{ADMIN_ACK_REQUIRED, KUBELET_SKEW, MinorUpdate, OVERRIDES, UPGRADEABLE_FALSE};
use crate::{
    checks::v4::{machine_config::causes_of_delay, operators::causes_in_settings, quote},
    engine::{Check, Evidence, Finding, Severity},
    model::{
        AdminGates, ClusterOperator, ClusterVersion, Cx, InstalledOperator, Kind, Need, Node,
        Release, Unknown,
    },
};

pub struct UpgradeableFalse;

impl Check for UpgradeableFalse {
    fn needs(&self) -> &'static [Need] {
        &[ClusterVersion::NEED, ClusterOperator::NEED, InstalledOperator::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let version = cx.cluster_version().ok().flatten();
        let mut findings = Vec::new();
        if let Some(update) = MinorUpdate::ahead(cx) {
            let installed = cx.seen::<InstalledOperator>();
            findings.extend(installed.filter_map(|it| too_old(it, update.target)));
            let too_old = findings.iter().map(|it| it.subject.clone()).collect_vec();
            let operators = cx.seen::<ClusterOperator>();
            findings.extend(operators.filter_map(|it| objection(cx, it, &too_old, &update)));
            findings.extend(version.and_then(|it| refusal(cx, it, &findings)));
            findings = findings.into_iter().map(|it| it.at_most(update.severity)).collect();
        } else if cx.upgrade_to().is_some() {
            // Overrides are the one objection that reaches patch updates.
            let overridden = version.filter(|version| version.has_overrides);
            findings.extend(overridden.and_then(|it| refusal(cx, it, &[])));
        }
        Ok(findings)
    }
}

/// OLM also objects to a value that is no version.
fn too_old(operator: &InstalledOperator, target: Release) -> Option<Finding> {
    let (object, last_release) = (&operator.object, operator.last_release.as_ref()?);
    let summary = match last_release.parse::<Release>() {
        Ok(last) if last.major() > 3 && last.rank() >= target.rank() => return None,
        Ok(last) => format!("supports no release after {last}"),
        Err(_) => "states its last release in a form that OLM rejects".to_owned(),
    };
    let evidence = Evidence::new(object, format!("olm.maxOpenShiftVersion: {last_release}"));
    let advice = format!("Update the operator to a version that supports {target}, or remove it.");
    Some(Finding::new(object, summary).with([evidence]).advising(advice))
}

fn objection(
    cx: Cx,
    operator: &ClusterOperator,
    too_old: &[String],
    update: &MinorUpdate,
) -> Option<Finding> {
    let condition = operator.conditions.if_false("Upgradeable")?;
    let object = ClusterOperator::named(&operator.name);
    let finding =
        Finding::new(&object, "objects to a minor update").with(quote(&object, [condition]));
    match condition.reason.as_str() {
        "PoolUpdating" if update.severity == Severity::Info => None,
        "IncompatibleOperatorsInstalled" => {
            Some(finding.following(too_old.iter().map(|subject| (UPGRADEABLE_FALSE, subject))))
        }
        "DegradedPool" => {
            let pools = cx.optional().pools();
            Some(finding.following(pools.flat_map(|pool| causes_of_delay(cx, pool))))
        }
        reason if reason.contains("KubeletMinorVersion") => {
            Some(finding.following(cx.optional().seen::<Node>().map(|it| (KUBELET_SKEW, &it.name))))
        }
        _ => Some(finding.following(causes_in_settings(cx, operator))),
    }
}

/// ClusterVersion sums up the others' objections, and adds its own.
fn refusal(cx: Cx, version: &ClusterVersion, others: &[Finding]) -> Option<Finding> {
    let object = ClusterVersion::object();
    let all = version.conditions.0.iter();
    let conditions = all.filter(|it| it.kind.starts_with("Upgradeable") && it.status == "False");
    let evidence = quote(&object, conditions);
    if version.has_overrides {
        let overrides = Evidence::new(&object, "spec.overrides has an entry with unmanaged: true");
        let finding = Finding::new(&object, "has overrides, which block every update");
        return Some(finding.with([overrides]).with(evidence).following([(OVERRIDES, &object)]));
    }
    let condition = version.conditions.if_false("Upgradeable")?;
    if condition.reason == "PoolUpdating" && others.is_empty() {
        return None;
    }
    // The gates only link this finding to its causes.
    let gates = cx.optional().find::<AdminGates>(&AdminGates::gates()).ok().flatten();
    let gates = gates.into_iter().flat_map(|it| it.data.keys());
    Some(
        Finding::new(&object, "refuses a minor update")
            .with(evidence)
            .following(others.iter().rev().map(|it| (UPGRADEABLE_FALSE, &it.subject)))
            .following(gates.map(|key| (ADMIN_ACK_REQUIRED, key))),
    )
}
