//! How far an update of OpenShift 4 has got.

use itertools::Itertools;

use super::{ClusterOperator, ClusterVersion, Cx, Node, Pool};

impl ClusterVersion {
    /// Whether its conditions name this operator as one that the update waits for.
    pub fn waits_for(&self, operator: &str) -> bool {
        let failing = self.conditions.get("Failing").filter(|it| it.status != "False");
        let conditions = self.conditions.if_true("Progressing").into_iter().chain(failing);
        let mut words = conditions.flat_map(|it| it.message.split([' ', ',', ':', '.', '\n']));
        words.contains(operator)
    }
}

impl Pool {
    /// Such as "2 of 5 nodes of pool worker are updated".
    pub fn progress(&self, cx: Cx) -> String {
        let members = self.members(cx);
        let (updated, behind): (Vec<&Node>, Vec<&Node>) =
            members.iter().partition(|node| node.has_config(&self.wanted_config));
        let busy = behind.iter().filter(|node| node.is_unavailable()).map(|it| it.name.as_str());
        let (updated, all) = (updated.len(), members.len());
        format!("{updated} of {all} nodes of pool {} are updated{}", self.name, waiting_for(busy))
    }
}

impl Cx<'_> {
    /// `None` if neither the control plane nor a pool is being updated.
    pub fn update_progress(self) -> Option<String> {
        let version = self.cluster_version().ok().flatten()?;
        let Some(update) = &version.unfinished else {
            let pools = self.pools().filter(|pool| !pool.paused && pool.is_behind());
            return Some(pools.map(|pool| pool.progress(self)).join("; "))
                .filter(|it| !it.is_empty());
        };
        let operators = self.seen::<ClusterOperator>();
        let updated = operators.clone().filter(|it| it.version.as_ref() == Some(&update.version));
        let awaited =
            operators.clone().map(|it| it.name.as_str()).filter(|it| version.waits_for(it));
        let (updated, all) = (updated.count(), operators.count());
        Some(format!(
            "{updated} of {all} operators are at {}{}",
            update.version,
            waiting_for(awaited)
        ))
    }
}

fn waiting_for<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    match (names.by_ref().take(3).join(", "), names.count()) {
        (named, _) if named.is_empty() => named,
        (named, 0) => format!(", waiting for {named}"),
        (named, more) => format!(", waiting for {named} and {more} more"),
    }
}
