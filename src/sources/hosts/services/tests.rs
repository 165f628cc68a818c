//! A master of 3.11 as RHEL 7 shows it, with static pods that the lab does not have.

use std::collections::BTreeMap;

use super::*;
use crate::{
    access::{Machine, Reply},
    model::{MASTER_CONFIG, MasterConfig, NODE_CONFIG, NodeConfig},
    sources::{hosts::read::read_units, read_in_batches},
};

const NOW: i64 = 1_600_000_000;
/// The host has been up for 1000 s. The API started 900 s ago, and the controllers 800 s ago.
const PROCESSES: &str = "1600000000.25 1000.25 1900.11
11 S 10000 openshift start master api
12 S 20000 /usr/bin/openshift start master controllers
13 S 5000 etcd
14 S 5000 openshift start network
";
const ROTATED: &str = "/etc/origin/node/certificates/kubelet-client-current.pem";

struct Master {
    processes: String,
    /// How many seconds ago.
    modified: BTreeMap<String, i64>,
    has_sync_folder: bool,
    health: &'static str,
}

impl Machine for Master {
    fn call(&self, requests: &[Request]) -> anyhow::Result<Vec<Reply>> {
        let unit = |name: &String| match name.as_str() {
            "origin-node.service" | "docker.service" => {
                "LoadState=loaded\nActiveState=active\nExecMainStartTimestamp=Sun 2020-09-13 12:10:00 UTC"
            }
            "etcd.service" => "LoadState=loaded\nActiveState=inactive",
            _ => "LoadState=not-found",
        };
        let answer = |request: &Request| match request {
            Request::Units(names) => Some(names.iter().map(unit).join("\n\n")),
            Request::Clock => Some(NOW.to_string()),
            Request::Exists(path) => {
                (!path.ends_with("/tmp") || self.has_sync_folder).then(String::new)
            }
            Request::HttpsGet { .. } => Some(self.health.to_owned()),
            Request::Probe(Probe::ControlPlaneProcesses) => Some(self.processes.clone()),
            Request::Probe(Probe::ChangeTimes(_)) => Some(
                self.modified.iter().map(|(path, age)| format!("{} {path}\n", NOW - age)).join(""),
            ),
            Request::Probe(Probe::StaticPodLog(_)) => {
                Some("first\n--token=planted-secret\n".to_owned())
            }
            Request::Probe(_) => Some(String::new()),
            _ => None,
        };
        Ok(requests
            .iter()
            .map(|it| answer(it).map_or(Reply::Absent, |it| Reply::Output(it.into())))
            .collect())
    }
}

fn services_of(change: impl FnOnce(&mut Master)) -> Vec<HostService> {
    services_with(Fact::Known(NodeConfig { bootstraps: true, ..NodeConfig::default() }), change)
}

fn services_with(
    node_config: Fact<NodeConfig>,
    change: impl FnOnce(&mut Master),
) -> Vec<HostService> {
    let mut master = Master {
        processes: PROCESSES.to_owned(),
        modified: BTreeMap::new(),
        has_sync_folder: true,
        health: "HTTP/1.0 200 OK",
    };
    change(&mut master);
    let held = vec![crate::model::Held {
        path: ROTATED.into(),
        duty: Duty::RotatedClient,
        ..Default::default()
    }];
    let host = Host {
        roles: [Role::Master, Role::Node].into(),
        node_config,
        master_config: Fact::Known(MasterConfig::default()),
        certificates: Fact::Known(crate::model::Certificates { held, ..Default::default() }),
        ..Host::default()
    };
    let services =
        read_in_batches(&master, |it| read(&Host { units: read_units(it), ..host.clone() }, it));
    services.unwrap().known().unwrap().clone()
}

fn those(services: &[HostService], test: fn(&HostService) -> bool) -> Vec<Component> {
    services.iter().filter(|it| test(it)).map(|it| it.component).collect()
}

#[test]
fn static_pods_are_known_by_their_processes_and_not_by_a_leftover_unit() {
    let services = services_of(|_| ());
    assert_eq!(services.len(), 5);
    assert!(services.iter().all(|it| it.works() && !it.is_outdated() && !it.is_settling));

    let services = services_of(|it| {
        it.processes = it.processes.replace("12 S", "12 T").replace(" etcd", " etcdctl")
    });
    assert_eq!(those(&services, |it| !it.works()), [Component::Etcd, Component::Controllers]);
    assert_eq!(services[2].log, ["first", "--token=********"]);
}

#[test]
fn a_node_that_has_only_its_bootstrap_config_has_a_runtime_and_a_kubelet() {
    let services = services_with(Fact::Absent, |_| ());
    assert_eq!(those(&services, |_| true)[..2], [Component::Runtime, Component::Kubelet]);
}

#[test]
fn an_api_that_refuses_anonymous_requests_has_answered() {
    let failure = |health| services_of(|it| it.health = health).remove(3).health_failure;
    assert_eq!(failure("HTTP/1.0 403 Forbidden"), None);
    let failing =
        "HTTP/1.0 500 Internal Server Error\r\n\r\n[+]ping ok\n[-]etcd failed: reason withheld\n";
    assert_eq!(failure(failing).unwrap(), "/healthz answers 500 for etcd");
    assert!(failure("").unwrap().contains("does not answer"));
}

#[test]
fn only_a_file_that_changed_after_its_service_started_counts() {
    let outdated = |files: &[(&str, i64)], has_sync_folder| {
        let modified = files.iter().map(|(path, age)| ((*path).to_owned(), *age)).collect();
        let services =
            services_of(|it| (it.modified, it.has_sync_folder) = (modified, has_sync_folder));
        those(&services, HostService::is_outdated)
    };
    assert_eq!(outdated(&[(MASTER_CONFIG, 900)], true), []);
    assert_eq!(outdated(&[(MASTER_CONFIG, 899)], true), [Component::Api]);
    assert_eq!(outdated(&[(MASTER_CONFIG, 100)], true), [Component::Api, Component::Controllers]);
    assert_eq!(outdated(&[(MASTER_CONFIG, -100)], true), []);
    assert_eq!(outdated(&[(NODE_CONFIG, 100)], true), [Component::Kubelet]);
    // An older sync pod writes the same text every three minutes.
    assert_eq!(outdated(&[(NODE_CONFIG, 100)], false), []);
    let link = format!("link:{ROTATED}");
    assert_eq!(outdated(&[(ROTATED, 100), (&link, 100)], true), []);
    assert_eq!(outdated(&[(ROTATED, 100), (&link, 5000)], true), [Component::Kubelet]);
}

#[test]
fn a_restart_that_is_under_way_is_settling() {
    let rewritten = services_of(|it| it.modified = [(NODE_CONFIG.into(), 2)].into());
    assert_eq!(those(&rewritten, |it| it.is_settling), [Component::Kubelet]);
    let started = services_of(|it| it.processes = it.processes.replace("20000", "99900"));
    assert_eq!(those(&started, |it| it.is_settling), [Component::Controllers]);
}
