//! Objects that the cluster version operator was told to leave alone.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::json;

use super::starts_no_update;
use crate::{
    checks::v4::simple::{Fix, Simple},
    engine::{Evidence, Finding, Severity},
    model::{ClusterVersion, Cx, Goal, Kind, Override, Unknown},
    plan::{Action, Impact, ObjectField, Segment, Step},
};

pub const OVERRIDES: Simple = Simple::new(&[ClusterVersion::NEED], detect).fixed_by(Fix {
    title: "Give the objects back to the cluster version operator",
    undo_breaks: "The objects are unmanaged again, and updates are refused.",
    also_uses: &[],
    steps,
});

fn describe(Override { kind, namespace, name, .. }: &Override) -> String {
    format!("{kind} {}", [namespace, name].into_iter().filter(|it| !it.is_empty()).join("/"))
}

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let object = ClusterVersion::object();
    let finding = cx.cluster_version()?.filter(|it| it.has_overrides).map(|version| {
        let unmanaged = version.overrides.iter().filter(|it| it.unmanaged);
        Finding::new(&object, "spec.overrides leaves objects unmanaged, so no update reaches them")
            .with(
                unmanaged.map(|it| Evidence::new(&object, format!("unmanaged: {}", describe(it)))),
            )
            .at_most(if cx.upgrade_to().is_some() { Severity::Warning } else { Severity::Info })
    });
    Ok(Vec::from_iter(finding))
}

fn steps(cx: Cx, _: &str) -> Result<Vec<Step>> {
    starts_no_update(cx)?;
    let all = cx.cluster_version()?.map(|it| &it.overrides).filter(|it| !it.is_empty());
    let all = all.context("The overrides were not read.")?;
    ensure!(
        all.iter().map(|it| &it.name).all_unique(),
        "Two overrides have the same name. Edit the list by hand."
    );
    let lift = |entry: &Override| {
        let path = [
            "spec".into(),
            "overrides".into(),
            Segment::Item { name: entry.name.clone() },
            "unmanaged".into(),
        ];
        let loss = format!(
            "The operator overwrites every change that was made to {}. Save it first.",
            describe(entry)
        );
        Action::set(ObjectField::new(ClusterVersion::object(), path), json!(false))
            .with([Impact::Irreversible(loss)])
    };
    Ok(all
        .iter()
        .filter(|it| it.unmanaged)
        .map(lift)
        .chain([Goal::OverridesLifted.into()])
        .collect())
}
