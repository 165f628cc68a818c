use crate::{
    checks::v4::quote,
    engine::{Check, Finding},
    model::{ClusterVersion, Cx, Kind, Need, StatusCondition, Unknown},
};

pub struct SignatureUnverified;

impl Check for SignatureUnverified {
    fn needs(&self) -> &'static [Need] {
        &[ClusterVersion::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = cx.cluster_version()?.and_then(refusal).map(|refusal| {
            let object = ClusterVersion::object();
            Finding::new(&object, "the requested release has no signature that the cluster trusts")
                .with(quote(&object, [refusal]))
                .advising(
                    "Supply the signature, or withdraw the request with `oc adm upgrade --clear`. \
                     Forcing the update also skips every other precondition.",
                )
        });
        Ok(Vec::from_iter(finding))
    }
}

/// Releases without `ReleaseAccepted` say it in `Failing`.
pub(super) fn refusal(version: &ClusterVersion) -> Option<&StatusCondition> {
    let conditions = &version.conditions;
    conditions.if_false("ReleaseAccepted").into_iter().chain(conditions.if_true("Failing")).find(
        |it| {
            it.reason == "ImageVerificationFailed"
                || it.message.contains("The update cannot be verified")
        },
    )
}
