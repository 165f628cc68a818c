use itertools::Itertools;

use super::{DEPLOYMENT_TYPES, is_enterprise};
use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{
        Aspect, CONTAINERIZED_VARIABLE, Cx, DISABLED_CHECKS_VARIABLE, DOCKER_UNIT, Host,
        NODE_UNITS, Need, Release, Unknown,
    },
};

const PINNED: &str = "openshift_pkg_version";
/// With one of these, the installer enables repositories itself.
const REPOSITORY_VARIABLES: [&str; 2] = ["openshift_additional_repos", "rhsub_pool"];
const ORIGIN_REPOSITORY: &str = "openshift_enable_origin_repo";

pub struct PackageVersionUnavailable;

impl Check for PackageVersionUnavailable {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Packages)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Variable(DEPLOYMENT_TYPES[0]),
            Need::Variable(DEPLOYMENT_TYPES[1]),
            Need::Variable(DISABLED_CHECKS_VARIABLE),
            Need::Variable(CONTAINERIZED_VARIABLE),
            Need::Variable(REPOSITORY_VARIABLES[0]),
            Need::Variable(REPOSITORY_VARIABLES[1]),
            Need::Variable(ORIGIN_REPOSITORY),
        ]
    }

    fn can_judge(&self, cx: Cx) -> bool {
        cx.hosts_concerned_by(Aspect::Packages).next().is_some()
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let offers = cx.hosts_concerned_by(Aspect::Packages).filter_map(|it| Offer::on(cx, it));
        Ok(offers
            .filter_map(|offer| offer.missing_version().or_else(|| offer.extra_releases()))
            .collect())
    }
}

/// What yum has of the node's package on one host, and what the installer will ask for.
struct Offer<'a> {
    cx: Cx<'a>,
    host: &'a Host,
    is_enterprise: bool,
    package: &'static str,
    versions: Vec<&'a str>,
    wanted: Release,
}

impl<'a> Offer<'a> {
    fn on(cx: Cx<'a>, host: &'a Host) -> Option<Self> {
        let is_enterprise = is_enterprise(cx, host)?;
        let [enterprise, origin] = NODE_UNITS;
        let package = if is_enterprise { enterprise } else { origin };
        let packages = host.system.packages.known()?.iter().filter(|it| it.name == package);
        let versions = packages.map(|it| it.version.as_str()).collect();
        let running = cx.release()?;
        let wanted = match cx.upgrade_to() {
            Some(target) if !host.system.is_new => {
                running.path_to(target)?.first().copied().unwrap_or(running)
            }
            _ => running,
        };
        Some(Self { cx, host, is_enterprise, package, versions, wanted })
    }

    fn releases(&self) -> Vec<Release> {
        self.versions.iter().filter_map(|version| version.parse().ok()).sorted().dedup().collect()
    }

    fn finding(&self, summary: String) -> Finding {
        let offered = match self.releases() {
            releases if releases.is_empty() => "no version".to_owned(),
            releases => releases.iter().join(", "),
        };
        let listing = format!("yum's cache has {offered} of {}", self.package);
        Finding::new(self.host.subject(), summary)
            .with([Evidence::new(self.host.subject(), listing)])
    }

    fn missing_version(&self) -> Option<Finding> {
        let Self { cx, host, package, wanted, .. } = self;
        let finding = if self.releases().contains(wanted) {
            let variable = cx.variable_for(host, PINNED)?;
            let pin = variable.as_str()?.strip_prefix('-')?.trim_end_matches(['*', '.']);
            let is_pinned = |version: &&str| {
                version.strip_prefix(pin).is_some_and(|rest| !rest.starts_with(char::is_numeric))
            };
            // A pin for another release is changed along with the playbooks.
            if pin.parse().ok() != Some(*wanted) || self.versions.iter().any(is_pinned) {
                return None;
            }
            self.finding(format!("no repository offers {package}-{pin}")).with([variable.into()])
        } else {
            let finding = self.finding(format!("no repository offers {package} {wanted}"));
            if self.awaits_repositories() {
                let advice =
                    "The installer adds repositories first. Check that one of them has it.";
                return Some(finding.suspected().at_most(Severity::Info).advising(advice));
            }
            finding
        };
        let advice = "Enable that release's repository, run `yum makecache`, and scan again.";
        Some(finding.suspected().advising(advice))
    }

    /// Whether the installer has yet to add repositories. On a new host with Docker, it has added them.
    fn awaits_repositories(&self) -> bool {
        let variable = |name| self.cx.variable_for(self.host, name);
        let adds_origin = variable(ORIGIN_REPOSITORY).and_then(|it| it.as_bool()) != Some(false);
        let adds_some = (adds_origin && !self.is_enterprise)
            || REPOSITORY_VARIABLES.into_iter().any(|name| variable(name).is_some());
        adds_some && !(self.host.system.is_new && self.host.unit_among(&[DOCKER_UNIT]).is_some())
    }

    /// The installer refuses these in an install, and not in an upgrade.
    fn extra_releases(&self) -> Option<Finding> {
        let releases = Some(self.releases()).filter(|_| self.host.system.is_new)?;
        let summary = if releases.last()? > &self.wanted {
            format!("a repository offers a release above {}", self.wanted)
        } else if self.is_enterprise && releases.len() > 1 {
            "the repositories offer several releases".to_owned()
        } else {
            return None;
        };
        let advice = format!("Leave only the repository of {} enabled.", self.wanted);
        Some(self.finding(format!("{summary}, which the installer refuses")).advising(advice))
    }
}
