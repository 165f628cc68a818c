//! A channel through which the cluster cannot learn of the update that is wanted.

use anyhow::{Context, Result, ensure};

use super::starts_no_update;
use crate::{
    checks::v4::{
        quote,
        simple::{Fix, Simple},
    },
    engine::{Evidence, Finding, Severity},
    model::{ClusterVersion, Cx, Goal, Kind, Unknown},
    plan::{Action, Impact, Step},
};

pub const WRONG: Simple = Simple::new(&[ClusterVersion::NEED], detect).fixed_by(Fix {
    title: "Set the update channel",
    undo_breaks: "The cluster no longer learns of the update.",
    also_uses: &[],
    steps,
});

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let Some((version, graph)) = cx.cluster_version()?.zip(cx.graph()?) else {
        return Ok(Vec::new());
    };
    let failure = version.conditions.if_false("RetrievedUpdates");
    let summary = match (&graph.channel, cx.first_stop()) {
        // A disconnected cluster has none on purpose.
        (None, None) => return Ok(Vec::new()),
        (None, Some(_)) => "it has no channel, so it learns of no update".to_owned(),
        (Some(channel), Some(stop)) if !graph.leads_to(stop) => {
            format!("its channel, {channel}, does not lead to {stop}")
        }
        (Some(channel), _) if failure.is_some_and(|it| it.reason == "VersionNotFound") => {
            format!("its channel, {channel}, does not have the running release")
        }
        (Some(_), _) => return Ok(Vec::new()),
    };
    let object = ClusterVersion::object();
    let valid = (!graph.channels.is_empty()).then(|| {
        Evidence::new(&object, format!("channels of this release: {}", graph.channels.join(", ")))
    });
    let severity = if cx.upgrade_to().is_some() { Severity::Warning } else { Severity::Info };
    Ok(vec![
        Finding::new(&object, summary).with(quote(&object, failure)).with(valid).at_most(severity),
    ])
}

fn steps(cx: Cx, _: &str) -> Result<Vec<Step>> {
    starts_no_update(cx)?;
    let graph = cx.graph()?.context("The channels were not read.")?;
    let stop = cx.first_stop().or(cx.release()).context("The release is not known.")?;
    let own = graph.channel.as_deref().and_then(|name| Some(name.rsplit_once('-')?.0));
    let names = [own.unwrap_or("stable"), "stable"].into_iter().flat_map(|kind| {
        cx.upgrade_to().into_iter().chain([stop]).map(move |release| format!("{kind}-{release}"))
    });
    let mut names = names.filter(|name| graph.channel.as_ref() != Some(name));
    let channel = match graph.channels.is_empty() {
        true => names.find(|name| *name == format!("stable-{stop}")),
        false => names.find(|name| graph.channels.contains(name)),
    };
    let channel = channel.with_context(|| {
        format!("No other channel for {stop} is known to have the running release. Update to a later patch first.")
    })?;
    let retrieval = cx.cluster_version()?.and_then(|it| it.conditions.if_false("RetrievedUpdates"));
    ensure!(
        retrieval.is_none_or(|it| it.reason != "RemoteFailed"),
        "The cluster cannot reach its update service. Repair that first, and then set the channel {channel}."
    );
    let impact = Impact::Overrules(format!(
        "The cluster asks its update service about {channel}. No update begins."
    ));
    let set = Action::set_field(ClusterVersion::object(), &["spec", "channel"], channel);
    let offering = retrieval.is_none().then_some(stop);
    Ok(vec![set.with([impact]), Goal::UpdatesRetrieved { offering }.into()])
}
