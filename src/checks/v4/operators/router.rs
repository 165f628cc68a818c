//! Routers that the scheduler has no node for.

use anyhow::{Result, bail, ensure};

use crate::{
    checks::v4::{
        quote,
        simple::{Fix, Simple, object_called},
    },
    engine::Finding,
    model::{Cx, Goal, Kind, Node, Router, Unknown},
    plan::{Action, Impact, Step},
};

/// A router waits for its node while that reboots.
const GRACE_MINUTES: i64 = 15;

pub const UNSCHEDULED: Simple = Simple::new(&[Router::NEED], detect).fixed_by(Fix {
    title: "Ask for no more routers than there are nodes for",
    undo_breaks: "A router is pending again, and the ingress operator is degraded.",
    also_uses: &[Node::NEED],
    steps,
});

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let findings = cx.seen::<Router>().filter_map(|router @ Router { object, .. }| {
        let failure =
            router.unscheduled().filter(|it| cx.is_past_grace(it.since, GRACE_MINUTES))?;
        Some(
            Finding::new(object, "some of its routers cannot be scheduled")
                .with(quote(object, [failure])),
        )
    });
    Ok(findings.collect())
}

fn steps(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (object, router @ Router { available, .. }) = object_called(cx, subject)?;
    let lacks_ports = router.unscheduled().is_some_and(|it| it.message.contains("free ports"));
    ensure!(
        *available > 0 && lacks_ports && object.name == "default",
        "Give it more nodes, or correct its nodePlacement. The scheduler's message says what is missing."
    );
    if let Some(node) = cx.all::<Node>()?.find(|node| node.is_unavailable()) {
        bail!("{} is out of service, and may be the node that the router waits for.", node.name);
    }
    let impact = Impact::Overrules(format!(
        "The ingress stays at {available} router pods, also when nodes are added."
    ));
    Ok(vec![
        Action::set_field(object, &["spec", "replicas"], *available).with([impact]),
        Goal::OperatorHealthy("ingress".to_owned()).into(),
    ])
}
