use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{Cx, Host, Kind, Need, Node, Release, Role, Unknown},
};

const SCHEDULABLE_VARIABLE: &str = "openshift_schedulable";
const FIRST_WITH_SCHEDULABLE_MASTERS: Release = Release::new(3, 9);

pub struct UpgradeUnfinished;

/// What one host has installed, and what its kubelet runs.
struct Progress<'a> {
    host: &'a Host,
    installed: Option<Release>,
    running: Option<Release>,
    is_left_cordoned: bool,
}

impl<'a> Progress<'a> {
    fn of(host: &'a Host, cx: Cx) -> Self {
        let node = cx.seen_node(host.subject());
        // The inventory only tells whether a cordon is intended.
        let schedulable =
            cx.optional().listing_of(host).and_then(|it| it.variable(SCHEDULABLE_VARIABLE));
        let is_intended = schedulable.is_some_and(|variable| variable.as_bool() == Some(false))
            || (host.is(Role::Master) && cx.release() < Some(FIRST_WITH_SCHEDULABLE_MASTERS));
        Self {
            host,
            installed: host.release.known().copied(),
            running: node.and_then(|node| node.running_release),
            is_left_cordoned: node.is_some_and(|node| node.unschedulable) && !is_intended,
        }
    }

    fn releases(&self) -> impl Iterator<Item = Release> {
        self.installed.into_iter().chain(self.running)
    }

    fn lag(&self, newest: Release) -> Option<String> {
        match (self.installed, self.running) {
            (Some(installed), Some(running)) if running < installed => {
                Some(format!("{installed} is installed, and {running} still runs"))
            }
            _ => {
                let own = self.releases().max().filter(|own| *own < newest)?;
                Some(format!("it has {own}, and other hosts have {newest}"))
            }
        }
    }

    fn evidence(&self) -> Vec<Evidence> {
        let (name, node) = (self.host.subject(), format!("node/{}", self.host.subject()));
        let all = [
            self.installed.map(|it| Evidence::new(name, format!("`openshift version` says {it}"))),
            self.running.map(|it| Evidence::new(&node, format!("its kubelet is that of {it}"))),
            self.is_left_cordoned.then(|| Evidence::new(&node, "unschedulable: true")),
        ];
        all.into_iter().flatten().collect()
    }
}

impl Check for UpgradeUnfinished {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED, Need::InstalledRelease]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Variable(SCHEDULABLE_VARIABLE)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let members = cx.hosts().iter().filter(|host| host.is(Role::Master) || host.is(Role::Node));
        let hosts: Vec<_> = members.map(|host| Progress::of(host, cx)).collect();
        let of_api = cx.api_release().ok().flatten();
        let Some(newest) = hosts.iter().flat_map(Progress::releases).chain(of_api).max() else {
            return Ok(Vec::new());
        };
        let lagging = || hosts.iter().filter(|it| it.lag(newest).is_some());
        let is_mixed = lagging().next().is_some();
        let masters_lag = lagging().any(|it| it.host.is(Role::Master))
            || of_api.is_some_and(|release| release < newest);
        // Finishing that upgrade is the fix, so the finding must not block it.
        let severity =
            if cx.upgrade_to() == Some(newest) { Severity::Info } else { Severity::Critical };

        let findings = hosts.iter().filter_map(|progress| {
            let name = progress.host.subject();
            let finding = match progress.lag(newest) {
                Some(lag) => Finding::new(name, lag).advising(rerun(newest, masters_lag)),
                None if !progress.is_left_cordoned => return None,
                None => {
                    let finding = Finding::new(name, "it is cordoned").advising(
                        "Unless someone is working on it, run `oc adm uncordon` on it. \
                         The upgrade leaves a node that it finds cordoned as it is.",
                    );
                    if is_mixed {
                        finding.at_most(Severity::Warning)
                    } else {
                        finding.suspected().at_most(Severity::Info)
                    }
                }
            };
            Some(finding.at_most(severity).with(progress.evidence()))
        });
        Ok(findings.collect())
    }
}

fn rerun(release: Release, masters_lag: bool) -> String {
    // 3.8 is only a step of the upgrade to 3.9.
    let minor = if release.minor() == 8 { 9 } else { release.minor() };
    let playbook =
        |part| format!("playbooks/byo/openshift-cluster/upgrades/v3_{minor}/upgrade_{part}.yml");
    match masters_lag {
        true => format!("Run {} again, then upgrade_nodes.yml.", playbook("control_plane")),
        false => format!("Run {} again.", playbook("nodes")),
    }
}
