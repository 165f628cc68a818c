//! Kubelets that the next update would leave too far behind the API server.

use crate::{
    checks::v4::{machine_config::MCP_PAUSED, simple::Simple},
    engine::{Evidence, Finding},
    model::{ClusterVersion, Cx, Kind, Node, Unknown},
};

pub const TOO_OLD: Simple = Simple::new(&[Node::NEED, ClusterVersion::NEED], detect);

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    // During an update, every kubelet is about to be replaced.
    let Some(stop) = cx.first_stop().filter(|_| !cx.is_updating().unwrap_or(false)) else {
        return Ok(Vec::new());
    };
    let paused = || cx.optional().pools().map(|pool| (MCP_PAUSED, pool.object()));
    let findings = cx.seen::<Node>().filter_map(|node| {
        let own =
            node.kubelet_release.filter(|own| own.rank() + stop.kubelet_skew() < stop.rank())?;
        let finding =
            Finding::new(&node.name, format!("its kubelet is too old for {stop}")).with([
                Evidence::new(Node::named(&node.name), format!("its kubelet is that of {own}")),
            ]);
        Some(finding.following(paused()).advising("Let its pool finish the last update first."))
    });
    Ok(findings.collect())
}
