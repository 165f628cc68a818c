//! The release that a text shows.

use itertools::Itertools;

use super::pattern;
use crate::model::{Release, TextLine};

const OF_3: [&str; 14] = [
    "openshift-ansible",
    "OSEv3",
    "origin-node",
    "origin-master",
    "atomic-openshift",
    "/etc/origin/",
    "cluster up",
    "minishift",
    "TASK [openshift_",
    "docker-registry.default",
    "openshift_deployment_type",
    "master-config.yaml",
    "node-config",
    "openshift.local.",
];
const OF_4: [&str; 18] = [
    "openshift-install",
    "install-config",
    "gnition",
    "machine-config",
    "machineconfig",
    "luster operator",
    "lusteroperator",
    "lusterversion",
    "api-int.",
    "bootkube",
    "coreos.com",
    "openshift-release-dev",
    "okd-content",
    "kubenswrapper",
    "oc get co",
    "rendered-worker",
    "rendered-master",
    "ClusterOperator",
];
/// A version says more than a word.
const WEIGHT_OF_A_VERSION: usize = 3;

/// The major release, and the whole one where every version in the text agrees.
pub fn shown_in(lines: &[TextLine]) -> (Option<u16>, Option<Release>) {
    let text = lines.iter().map(|it| &it.text).join("\n");
    let versions = pattern!(concat!(
        r"(?m-u)(?:Server Version: |Cluster version is |OpenShift Installer v?|openshift-install v?|OpenShift version: v?",
        r"|^\s*openshift v|^version +|(?:origin|atomic-openshift)(?:-node|-master|-hyperkube)?(?:\.x86_64 +|-)(?:0:)?",
        r"|(?:origin|ose)[a-z-]*:v)([345]\.[0-9]+)\.",
        r"|\b([45]\.[0-9]+)\.(?:0-0?\.?okd|[0-9]+ +(?:True|False) +(?:True|False) )",
    ));
    let named = versions
        .captures_iter(&text)
        .filter_map(|it| it.get(1).or(it.get(2))?.as_str().parse().ok());
    let kubelets = pattern!(r"(?m)Ready\S* .* v(1\.[0-9]+\.[0-9]+)\S*(?: |$)").captures_iter(&text);
    let kubelets = kubelets
        .filter_map(|it| Release::under_kubernetes(&it[1]).or(Release::four_on_kubernetes(&it[1])));
    let releases: Vec<Release> = named.chain(kubelets).unique().collect();
    let weight = |words: &[&str], is_4: bool| {
        let has_version = releases.iter().any(|it| (it.major() > 3) == is_4);
        words.iter().filter(|it| text.contains(*it)).count()
            + usize::from(has_version) * WEIGHT_OF_A_VERSION
    };
    let (three, four) = (weight(&OF_3, false), weight(&OF_4, true));
    let major = (three != four).then_some(if three > four { 3 } else { 4 });
    let release = releases.into_iter().exactly_one().ok();
    (major, release.filter(|it| major == Some(it.major().min(4))))
}
