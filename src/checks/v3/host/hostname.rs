use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{Aspect, Cx, Host, NODE_CONFIG, Need, OwnName, Release, Unknown},
};

/// The name is also the value of the label `kubernetes.io/hostname`.
const LONGEST_NAME: usize = 63;
const CHECKS_NAMES: &str = "openshift_hostname_check";
/// From here on, the installer looks up only a name that the inventory sets.
const FIRST_LENIENT_RELEASE: Release = Release::new(3, 10);

pub struct HostnameInvalidOrDuplicate;

impl Check for HostnameInvalidOrDuplicate {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::Boot), Need::System(Aspect::OwnName)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Variable(CHECKS_NAMES)]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let claims = cx.node_hosts().filter_map(|host| Claim::of(cx, host)).collect_vec();
        let by_name = claims.iter().into_group_map_by(|claim| &claim.name);
        let finding = |claim: &Claim| {
            (shared(claim, &by_name[&claim.name]))
                .or_else(|| invalid(cx, claim))
                .or_else(|| resolves_elsewhere(cx, claim.host))
        };
        Ok(claims.iter().filter_map(finding).collect())
    }
}

/// The name under which a host registers, or would.
struct Claim<'a> {
    host: &'a Host,
    name: String,
    evidence: Evidence,
    is_from_inventory: bool,
}

impl<'a> Claim<'a> {
    fn of(cx: Cx, host: &'a Host) -> Option<Self> {
        let configured = host.node_config.known().and_then(|config| config.node_name.as_deref());
        let (name, evidence, is_from_inventory) = match (configured, cx.name_override_for(host)) {
            (Some(name), _) => {
                let place = format!("{}:{NODE_CONFIG}", host.name);
                (name, Evidence::new(place, format!("nodeName: {name}")), false)
            }
            (None, Some(variable)) => (variable.as_str()?, variable.into(), true),
            (None, None) => {
                let own = host.hostname.as_deref()?;
                // A cloud provider may have given it another name.
                let name = if is_registered(cx, host.subject()) { host.subject() } else { own };
                (name, Evidence::new(&host.name, format!("hostname: {own}")), false)
            }
        };
        Some(Self { host, name: name.to_lowercase(), evidence, is_from_inventory })
    }
}

fn is_registered(cx: Cx, name: &str) -> bool {
    // Optional: this check must work before an install, when there is no API.
    cx.optional().seen_node(name).is_some()
}

fn shared(claim: &Claim, claimants: &[&Claim]) -> Option<Finding> {
    let boot = |claim: &Claim| claim.host.system.boot.known().cloned();
    let machines = claimants.iter().map(|it| boot(it).unwrap_or_else(|| it.host.name.clone()));
    if machines.unique().count() < 2 {
        return None;
    }
    let finding = Finding::new(
        claim.host.subject(),
        "shares its name with another host, so they would be one node",
    )
    .with(claimants.iter().take(5).map(|it| it.evidence.clone()));
    // Without their boot ids, they may be two names for one machine.
    let is_proven = claimants.iter().filter_map(|it| boot(it)).unique().count() > 1;
    Some(if is_proven { finding } else { finding.suspected() })
}

fn invalid(cx: Cx, claim: &Claim) -> Option<Finding> {
    let Claim { host, name, evidence, is_from_inventory } = claim;
    if is_registered(cx, name) {
        return None;
    }
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let finding = |summary| Finding::new(host.subject(), summary).with([evidence.clone()]);
    if !name.split('.').all(is_label) {
        Some(finding("its name has more than letters, digits, inner hyphens and dots"))
    } else if name.len() > LONGEST_NAME && !is_from_inventory {
        Some(finding("its name is over 63 characters long"))
    } else {
        let is_local = name.split('.').next()?.trim_end_matches(['4', '6']) == "localhost";
        // That name works in a cluster of one host.
        (is_local && cx.hosts().len() > 1)
            .then(|| finding("its name is localhost, so other hosts cannot reach it by that name"))
    }
}

fn resolves_elsewhere(cx: Cx, host: &Host) -> Option<Finding> {
    let OwnName { name, address, .. } =
        host.system.own_name.known().filter(|it| !it.is_own_address)?;
    if cx.variable_for(host, CHECKS_NAMES).and_then(|it| it.as_bool()) == Some(false) {
        return None;
    }
    let answer = address.map_or_else(|| "no address".to_owned(), |address| address.to_string());
    let finding =
        Finding::new(host.subject(), "its name does not resolve to an address of its own")
            .with([Evidence::new(host.subject(), format!("getent ahostsv4 {name}: {answer}"))]);
    let is_refused = cx.name_override_for(host).is_some()
        || cx.release().is_some_and(|release| release < FIRST_LENIENT_RELEASE);
    Some(if is_refused { finding } else { finding.at_most(Severity::Warning) })
}
