//! Whether the update service offers the release of `--upgrade-to` to this cluster.

use semver::Version;

use super::{ClusterVersion, Cx, Gap, Graph, Pool, Release, RiskyUpdate, Unknown};

pub enum Offer<'a> {
    Recommended(&'a Version),
    Risky(&'a RiskyUpdate),
    /// The channel is right and was read, and has no such update.
    None,
}

impl Graph {
    /// The last minor that the channel leads to. OKD's channels name none.
    pub fn channel_minor(&self) -> Option<Release> {
        self.channel.as_ref()?.rsplit_once('-')?.1.parse().ok()
    }

    pub fn leads_to(&self, release: Release) -> bool {
        self.channel.is_some() && self.channel_minor().is_none_or(|last| last >= release)
    }
}

impl<'a> Cx<'a> {
    /// The minor that the next update on the way to the target ends on.
    pub fn first_stop(self) -> Option<Release> {
        let running = self.release()?;
        Some(running.path_to(self.upgrade_to()?)?.first().copied().unwrap_or(running))
    }

    /// The exact release that was asked for, if the next update is the one to reach it.
    pub fn exact_first_stop(self) -> Option<&'a Version> {
        self.facts.exact_target.as_ref().filter(|it| Release::of(it) == self.first_stop())
    }

    pub fn graph(self) -> Result<Option<&'a Graph>, Unknown> {
        Ok(self.cluster_version()?.and_then(|version| version.graph.as_ref()))
    }

    pub(super) fn newest_recommended(self) -> Option<&'a Version> {
        self.graph().ok()??.recommended.iter().max()
    }

    /// The best that is offered for the next update. `None` if no update was asked about.
    pub fn offer(self) -> Result<Option<Offer<'a>>, Unknown> {
        let Some((stop, version)) = self.first_stop().zip(self.cluster_version()?) else {
            return Ok(None);
        };
        let unknown = |reason| self.unknown(Gap::left_out("updates on offer", reason));
        let graph = version.graph.as_ref();
        let graph =
            graph.ok_or_else(|| unknown("the snapshot lacks them; collect a new one".into()))?;
        let fits = |offered: &Version| match self.exact_first_stop() {
            Some(exact) => offered == exact,
            None => Release::of(offered) == Some(stop),
        };
        let recommended = graph.recommended.iter().filter(|it| fits(it)).max();
        let risky = graph.risky.iter().filter(|it| fits(&it.version)).max_by_key(|it| &it.version);
        match recommended.map(Offer::Recommended).or(risky.map(Offer::Risky)) {
            Some(offer) => Ok(Some(offer)),
            None => match why_not_known(version, graph, stop) {
                Some(reason) => Err(unknown(reason)),
                None => Ok(Some(Offer::None)),
            },
        }
    }

    /// Whether the pool waits on purpose while the control plane goes from one EUS release to the next.
    pub fn waits_for_eus_update(self, pool: &Pool) -> bool {
        let Some(running) = self.release().filter(|_| pool.paused && !pool.is_of_masters()) else {
            return false;
        };
        let graph = self.graph().ok().flatten();
        let in_eus_channel = graph.filter(|it| it.channel.iter().any(|it| it.starts_with("eus-")));
        let ends = [self.facts.upgrade_to, in_eus_channel.and_then(Graph::channel_minor)];
        let kubelets = pool.members(self).into_iter().filter_map(|node| node.kubelet_release);
        let start = kubelets.min().unwrap_or(running);
        ends.into_iter().flatten().any(|end| end > running && start.is_eus_step_to(end))
    }
}

fn why_not_known(version: &ClusterVersion, graph: &Graph, stop: Release) -> Option<String> {
    let Some(channel) = &graph.channel else {
        return Some("the cluster has no channel, so it asks for none".to_owned());
    };
    match version.conditions.get("RetrievedUpdates") {
        _ if !graph.leads_to(stop) => {
            Some(format!("the channel {channel} does not lead to {stop}"))
        }
        Some(retrieval) if retrieval.status == "True" => None,
        Some(failure) => Some(format!("the cluster cannot get them: {failure}")),
        None => Some("the cluster has not asked for them".to_owned()),
    }
}
