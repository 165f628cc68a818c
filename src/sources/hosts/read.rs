//! What every host is asked.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::{certificates, master, node, node_setup, reader::Reader, services, system};
use crate::{
    access::Request,
    model::{
        API_UNITS, CONTROLLER_UNITS, CRIO_UNITS, DNSMASQ_UNIT, DOCKER_UNITS, ETCD_UNITS, Fact,
        Host, LEGACY_CALICO_UNIT, NETWORK_MANAGER_UNIT, NODE_UNITS, Need, Release, Unit,
    },
};

/// `listed` with all that the host says about itself.
pub fn read_host(listed: &Host, needs: &BTreeSet<Need>, reader: &Reader) -> Host {
    let mut host = listed.clone();
    host.hostname = reader.ask(Request::Hostname).known().cloned();
    host.release =
        reader.ask(Request::OpenshiftVersion).and_then(|output| parse_release(&output).into());
    host.units = read_units(reader);
    node::read(&mut host, reader);
    master::read(&mut host, needs, reader);
    if needs.contains(&Need::Certificates) {
        host.certificates = certificates::read(&host, reader);
    }
    if needs.contains(&Need::Services) {
        host.services = services::read(&host, reader);
    }
    system::read(&mut host, needs, reader);
    if needs.contains(&Need::Bootstrap) {
        node_setup::read_bootstrap(&mut host, reader);
    }
    if needs.contains(&Need::CalicoSetup) {
        host.calico = node_setup::read_calico_setup(reader);
    }
    host
}

pub fn read_units(reader: &Reader) -> Fact<BTreeMap<String, Unit>> {
    let names: Vec<String> = [
        &NODE_UNITS[..],
        &API_UNITS,
        &CONTROLLER_UNITS,
        &ETCD_UNITS,
        &DOCKER_UNITS,
        &CRIO_UNITS,
        &[NETWORK_MANAGER_UNIT, DNSMASQ_UNIT, LEGACY_CALICO_UNIT],
    ]
    .concat()
    .into_iter()
    .map(str::to_owned)
    .collect();
    let request = Request::Units(names.iter().map(|name| format!("{name}.service")).collect());
    reader.ask(request).map(|output| {
        let units = names.into_iter().zip(output.split("\n\n"));
        units.filter_map(|(name, properties)| Some((name, parse_unit(properties)?))).collect()
    })
}

fn parse_unit(properties: &str) -> Option<Unit> {
    let property =
        |name: &str| properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    (property("LoadState")? == "loaded").then(|| Unit {
        running: matches!(property("ActiveState"), Some("active" | "activating" | "reloading")),
        active: property("ActiveState") == Some("active"),
        started_at: property("ExecMainStartTimestamp").and_then(parse_systemd_time),
    })
}

fn parse_systemd_time(text: &str) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(DateTime::strptime("%a %F %T UTC", text).ok()?).ok()
}

fn parse_release(output: &str) -> Option<Release> {
    output.lines().find_map(|line| line.strip_prefix("openshift ")?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_unit_and_passes_over_masked_and_missing_ones() {
        let unit = parse_unit("ExecMainStartTimestamp=Tue 2017-10-10 03:40:32 UTC\nLoadState=loaded\nActiveState=activating").unwrap();
        assert!(unit.running && !unit.active);
        assert_eq!(unit.started_at.unwrap().to_string(), "2017-10-10T03:40:32Z");
        assert!(
            !parse_unit("ExecMainStartTimestamp=\nLoadState=loaded\nActiveState=failed")
                .unwrap()
                .running
        );
        assert!(parse_unit("LoadState=masked\nActiveState=inactive").is_none());
        assert!(parse_unit("LoadState=not-found\nActiveState=inactive").is_none());
    }

    #[test]
    fn takes_the_release_from_the_openshift_line() {
        let output =
            "W0101 a warning\nopenshift v3.7.119\nkubernetes v1.7.6+a08f5eeb62\netcd 3.2.8\n";
        assert_eq!(parse_release(output), Some(Release::new(3, 7)));
    }
}
