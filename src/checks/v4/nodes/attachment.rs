//! Volumes that do not leave their node, or do not reach the next one.

use crate::{
    checks::v4::rule::Rule,
    engine::{Evidence, Finding},
    model::{Cx, Kind, Unknown, UnsettledAttachment},
};

/// Kubernetes waits six minutes for a node to unmount, and then detaches by force.
const GRACE_MINUTES: i64 = 10;

pub const STUCK: Rule = Rule::new(&[UnsettledAttachment::NEED], detect);

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    // A detachment without an error is ordinary work, also just before an update.
    let is_stuck = |it: &&UnsettledAttachment| match it.error {
        Some(_) => cx.is_past_grace(it.since, GRACE_MINUTES),
        None => cx.has_lasted(it.since, GRACE_MINUTES),
    };
    let finding = |UnsettledAttachment { object, node, volume, is_detaching, since, error }: &UnsettledAttachment| {
        let summary = match is_detaching {
            true => "the volume does not detach, so its pod cannot start on another node",
            false => "the volume does not attach, so its pod cannot start",
        };
        let error = error.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        let since = since.strftime("%F %R UTC");
        Finding::new(object, summary).with([Evidence::new(object, format!("{volume} on {node}, since {since}{error}"))])
    };
    Ok(cx.seen::<UnsettledAttachment>().filter(is_stuck).map(finding).collect())
}
