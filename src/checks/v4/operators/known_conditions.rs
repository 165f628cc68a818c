//! The classes that one condition of one operator shows.

use crate::{
    checks::v4::{has_any, quote},
    engine::{Check, Finding, Severity},
    model::{ClusterOperator, Cx, Kind, Need, Unknown},
};

pub struct KnownCondition {
    operators: &'static [&'static str],
    /// One of these is in the condition's reason or message.
    phrases: &'static [&'static str],
    summary: &'static str,
}

pub const FEATURE_SET: KnownCondition = KnownCondition {
    operators: &["config-operator", "kube-apiserver"],
    phrases: &["RestrictedFeatureGates"],
    summary: "a feature set is turned on that bars minor updates for good",
};

pub const MONITORING_CONFIG: KnownCondition = KnownCondition {
    operators: &["monitoring"],
    phrases: &["InvalidConfiguration", "ConfigMap could not be parsed"],
    summary: "it cannot use the ConfigMap with its settings",
};

pub const PRUNER: KnownCondition = KnownCondition {
    operators: &["image-registry"],
    phrases: &["ImagePrunerJobFailed", "ImagePrunerDegraded: Job has reached"],
    summary: "the last job of the image pruner has failed",
};

pub const REGISTRY_STORAGE: KnownCondition = KnownCondition {
    operators: &["image-registry"],
    phrases: &["StorageNotConfigured", "storage backend not configured"],
    summary: "the registry is managed, and has no storage",
};

impl Check for KnownCondition {
    fn needs(&self) -> &'static [Need] {
        &[ClusterOperator::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let wants_minor = cx.upgrade_to() > cx.release();
        let operators =
            cx.seen::<ClusterOperator>().filter(|it| self.operators.contains(&&*it.name));
        let findings = operators.filter_map(|operator| {
            let mut conditions =
                operator.problems().chain(operator.conditions.if_false("Upgradeable"));
            let condition = conditions.find(|it| has_any(&it.to_string(), self.phrases))?;
            let object = operator.object();
            let finding = Finding::new(&object, self.summary).with(quote(&object, [condition]));
            Some(match condition.kind == "Upgradeable" && !wants_minor {
                true => finding.at_most(Severity::Info),
                false => finding,
            })
        });
        Ok(findings.collect())
    }
}
