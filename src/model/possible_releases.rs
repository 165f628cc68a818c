//! The releases that an inventory could be for, where nothing names the release.

use itertools::Itertools;

use super::{Facts, RELEASES_WITH_NODE_GROUPS, Release, release::LAST_OF_3};
use crate::formats::inventory::InventoryFacts;

/// No cluster stays on 3.8.
const MINORS: [u16; 5] = [6, 7, 9, 10, 11];
const OLD_LABELS: &str = "openshift_node_labels";

/// The images of OpenShift itself. Those of logging and metrics often have another release's tag.
const IMAGES: [&str; 3] = ["oreg_url", "osm_image", "osn_image"];

/// Each with the first minor that it is written for, the newest first. A removed variable is no
/// such sign: to keep one for too long is the most common fault.
const INTRODUCED: [(&str, u16); 9] = [
    ("openshift_console_install", 11),
    ("openshift_enable_olm", 11),
    ("openshift_metrics_server_install", 11),
    ("openshift_cluster_monitoring_operator_install", 10),
    ("openshift_cockpit_deployer_image", 10),
    ("openshift_kubelet_name_override", 10),
    ("openshift_node_groups", 10),
    ("openshift_web_console_install", 9),
    ("openshift_use_crio", 7),
];

/// The variables that [`Facts::possible_releases`] reads.
pub fn release_signs() -> impl Iterator<Item = &'static str> {
    INTRODUCED.into_iter().map(|(name, _)| name).chain(IMAGES).chain([OLD_LABELS])
}

#[derive(Debug)]
pub struct PossibleReleases {
    /// The oldest first. Never empty.
    pub releases: Vec<Release>,
    /// What the inventory has that rules the others out, as in "it sets openshift_use_crio".
    pub signs: Vec<String>,
}

impl Facts {
    /// `None` if the release is known, if `--upgrade-to` says which rules apply, or if there is no
    /// inventory of OpenShift.
    pub fn possible_releases(&self) -> Option<PossibleReleases> {
        if self.cluster.is_openshift_4 || self.upgrade_to.or_else(|| self.release()).is_some() {
            return None;
        }
        let inventory = self.inventory.known()?;
        if self.uses_node_groups() {
            let base = Sign::since(RELEASES_WITH_NODE_GROUPS.first.minor(), "uses node groups");
            let newer = tag(inventory).or_else(|| newest_variable(inventory));
            return Some(agreeing(&[newer.filter(|it| it.first > base.first).unwrap_or(base)]));
        }
        let signs = match tag(inventory) {
            Some(tag) => vec![tag],
            None => newest_variable(inventory).into_iter().chain(old_labels(inventory)).collect(),
        };
        inventory.has_group("OSEv3").then(|| agreeing(&signs))
    }
}

/// Something in the inventory that suits only the minors from `first` to `last`.
struct Sign {
    first: u16,
    last: u16,
    text: String,
}

impl Sign {
    fn since(first: u16, text: &str) -> Self {
        Self { first, last: LAST_OF_3.minor(), text: text.to_owned() }
    }
}

/// Signs that contradict each other rule nothing out.
fn agreeing(signs: &[Sign]) -> PossibleReleases {
    let suits = |minor: &u16| signs.iter().all(|sign| (sign.first..=sign.last).contains(minor));
    let releases = MINORS.into_iter().filter(suits).map(|it| Release::new(3, it)).collect_vec();
    if releases.is_empty() {
        return agreeing(&[]);
    }
    PossibleReleases { releases, signs: signs.iter().map(|sign| sign.text.clone()).collect() }
}

fn tag(inventory: &InventoryFacts) -> Option<Sign> {
    IMAGES.into_iter().find_map(|name| {
        let (_, tag) = inventory.definitions(name).next()?.as_str()?.rsplit_once(':')?;
        let release = tag.parse::<Release>().ok().filter(|it| it.major() == 3)?;
        let (minor, text) = (release.minor(), format!("has a tag of {release} in {name}"));
        MINORS.contains(&minor).then_some(Sign { first: minor, last: minor, text })
    })
}

fn newest_variable(inventory: &InventoryFacts) -> Option<Sign> {
    let (name, first) =
        INTRODUCED.into_iter().find(|(name, _)| inventory.definitions(name).next().is_some())?;
    Some(Sign::since(first, &format!("sets {name}")))
}

fn old_labels(inventory: &InventoryFacts) -> Option<Sign> {
    let groups_from = RELEASES_WITH_NODE_GROUPS.first;
    inventory.definitions(OLD_LABELS).next().map(|_| Sign {
        first: 0,
        last: groups_from.minor() - 1,
        text: format!("has {OLD_LABELS} and not the node groups that {groups_from} requires"),
    })
}

/// Some of the possible releases, as in `3.6 to 3.9` or `3.6 and 3.11`.
pub fn release_list(releases: &[Release]) -> String {
    let place = |release: &Release| MINORS.iter().position(|minor| *minor == release.minor());
    let runs = releases.chunk_by(|a, b| place(a).map(|it| it + 1) == place(b));
    let words = runs.map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run.iter().join(""),
    });
    words.collect_vec().join(" and ")
}
