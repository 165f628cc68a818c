//! Pools whose own settings stop a rollout, or make it dangerous.

use anyhow::Result;
use itertools::Itertools;
use kube::core::SelectorExt;

use crate::{
    checks::v4::simple::{Fix, Simple, object_called},
    engine::{Evidence, Finding},
    model::{Cx, Kind, Node, Pool, Unknown},
    plan::{Action, Impact, Step},
};

pub const TWO_POOLS: Simple = Simple::new(&[Pool::NEED, Node::NEED], two_pools);
pub const MASTERS_AT_ONCE: Simple = Simple::new(&[Pool::NEED, Node::NEED], masters_at_once)
    .fixed_by(Fix {
        title: "Update one master at a time",
        undo_breaks: "An update reboots several masters at once again.",
        also_uses: &[],
        steps: one_at_a_time,
    });

/// The custom pools that select the node. The operator leaves a node alone that has several.
pub fn custom_pools_of<'a>(cx: Cx<'a>, node: &Node) -> Vec<&'a str> {
    let custom = cx.pools().filter(|pool| !pool.is_of_masters() && pool.name != "worker");
    let own = custom.filter(|pool| pool.selector().is_some_and(|it| it.matches(&node.labels)));
    own.map(|pool| pool.name.as_str()).collect()
}

fn two_pools(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let findings = cx.seen::<Node>().filter_map(|node| {
        let pools = Some(custom_pools_of(cx, node)).filter(|pools| pools.len() > 1)?;
        let evidence = Evidence::new(
            Node::named(&node.name),
            format!("selected by {}", pools.iter().join(" and ")),
        );
        Some(
            Finding::new(&node.name, "several custom pools select it, so none updates it")
                .with([evidence]),
        )
    });
    Ok(findings.collect())
}

fn masters_at_once(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let findings = cx.pools().filter(|pool| pool.is_of_masters()).filter_map(|pool| {
        let at_once = Some(pool.at_once(pool.members(cx).len())).filter(|count| *count > 1)?;
        let finding = Finding::new(
            pool.object(),
            "it may take several masters down at once, which risks etcd's quorum",
        );
        Some(finding.with([Evidence::new(
            pool.object(),
            format!("maxUnavailable allows {at_once} masters"),
        )]))
    });
    Ok(findings.collect())
}

fn one_at_a_time(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (object, _) = object_called::<Pool>(cx, subject)?;
    let impact = Impact::Overrules("A rollout to the masters takes longer.".to_owned());
    Ok(vec![Action::set_field(object, &["spec", "maxUnavailable"], 1).with([impact])])
}
