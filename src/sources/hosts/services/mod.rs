//! What runs on a host, whether it is healthy, and whether it has loaded its files.

mod files;
mod instance;
#[cfg(test)]
mod tests;

use itertools::Itertools;

pub use self::instance::{Instance, read_instance};
use super::reader::Reader;
use crate::{
    access::{Probe, Request},
    formats::pki::{Bundle, Profile},
    model::{
        API_STATIC_POD, API_UNITS, BOOTSTRAP_CONFIG, CONTROLLER_UNITS, CRIO_UNITS, Component,
        DOCKER_UNITS, Duty, ETCD_CONFIG_PATH, ETCD_STATIC_POD, ETCD_UNITS, Fact, Host, HostService,
        NODE_UNITS, Role, RunState, Runtime, log_tail,
    },
};

/// Without `verbose`, a healthy API gives no detail and a failing one the same.
const HEALTH_PATH: &str = "/healthz?verbose";

pub fn read(host: &Host, reader: &Reader) -> Fact<Vec<HostService>> {
    files::prefetch(reader);
    expected(host, reader).and_then(|expected| {
        let services: Fact<Vec<_>> = expected
            .into_iter()
            .map(|(component, unit)| examine(host, component, unit, reader))
            .collect();
        services.and_then(|services| match host.is_from_sosreport {
            true => Fact::Known(services),
            false => files::compare(host, services, reader),
        })
    })
}

/// What the host is set up to run, each with its unit. A static pod has no unit.
///
/// A config that cannot be parsed counts too: it is a usual reason for a service to be down.
fn expected(host: &Host, reader: &Reader) -> Fact<Vec<(Component, Option<&'static str>)>> {
    let exists = |path| reader.exists(path).optional().map(|found| found.is_some());
    let files = exists(API_STATIC_POD).zip(exists(ETCD_STATIC_POD)).zip(exists(ETCD_CONFIG_PATH));
    // The upgrade to 3.10 deletes node-config.yaml, and the sync pod writes a new one.
    let is_node = exists(BOOTSTRAP_CONFIG)
        .map(|bootstraps| bootstraps || (host.is(Role::Node) && !host.node_config.is_absent()));
    let is_node = host.units.status().and_then(|()| is_node);
    is_node.zip(files).map(|(is_node, ((has_api_pod, has_etcd_pod), has_etcd_config))| {
        let installed = |names| host.unit_among(names).map(|(name, _)| name);
        let unit_or_pod = |names: &'static [&str], has_pod: bool| {
            let unit = host.control_plane_unit(names, has_pod).map(|(name, _)| name);
            unit.or((!has_pod).then(|| named_like_the_node(host, names, reader)))
        };
        let mut all = Vec::new();
        if is_node {
            let runtime = match host.node_config.known().map(|config| config.runtime) {
                Some(Runtime::Docker) => installed(&DOCKER_UNITS),
                Some(Runtime::Crio) => installed(&CRIO_UNITS),
                // Without the config, only a runtime that has no rival is known to be the one.
                None => installed(&DOCKER_UNITS).xor(installed(&CRIO_UNITS)),
            };
            all.extend(runtime.map(|unit| (Component::Runtime, Some(unit))));
            all.push((Component::Kubelet, unit_or_pod(&NODE_UNITS, false)));
        } else if let Some(unit) = DOCKER_UNITS.into_iter().find(|unit| host.runs(unit)) {
            // A host that is no node may do without Docker. If Docker runs, its files still matter.
            all.push((Component::Runtime, Some(unit)));
        }
        // Masters have etcd's package for its client, also where etcd runs elsewhere.
        let runs_etcd = ETCD_UNITS.iter().any(|unit| host.runs(unit));
        if has_etcd_pod || runs_etcd || (host.is(Role::Etcd) && has_etcd_config) {
            all.push((Component::Etcd, unit_or_pod(&ETCD_UNITS, has_etcd_pod)));
        }
        if host.is(Role::Master) && !host.master_config.is_absent() {
            let api = unit_or_pod(&API_UNITS, has_api_pod);
            all.push((Component::Api, api));
            let is_all_in_one = api.is_some_and(|unit| unit.ends_with("-master"));
            if !is_all_in_one {
                all.push((Component::Controllers, unit_or_pod(&CONTROLLER_UNITS, has_api_pod)));
            }
        }
        all
    })
}

/// The name to report for a unit that is missing: with `origin` or `atomic-openshift`, as the others have it.
fn named_like_the_node(host: &Host, names: &[&'static str], reader: &Reader) -> &'static str {
    let is_origin = reader.file("/etc/sysconfig/origin-node").known().is_some()
        || host.units.known().into_iter().flatten().any(|(it, _)| it.starts_with("origin"));
    names.iter().find(|name| is_origin && name.starts_with("origin")).unwrap_or(&names[0])
}

fn examine(
    host: &Host,
    component: Component,
    unit: Option<&str>,
    reader: &Reader,
) -> Fact<HostService> {
    read_instance(reader, component, unit).and_then(|instance| {
        let mut service = HostService {
            component,
            unit: unit.map(str::to_owned),
            state: instance.state,
            started_at: instance.started_at,
            is_settling: instance.may_yet_crash,
            ..HostService::default()
        };
        let address = host.master_config.known().map(|config| &config.local_address);
        let is_running_api = component == Component::Api && service.state == RunState::Running;
        let api = match address.filter(|_| is_running_api && !host.is_from_sosreport) {
            Some(address) => ask_api(host, address, reader),
            None => Fact::Known((None, None)),
        };
        api.map(|answers| {
            (service.health_failure, service.served) = answers;
            if !service.works() {
                service.log = last_lines(&service, reader);
            }
            service
        })
    })
}

/// Why the API is not healthy, and the certificate that it serves if that is not in its files.
fn ask_api(host: &Host, address: &str, reader: &Reader) -> Fact<(Option<String>, Option<Profile>)> {
    let request = Request::HttpsGet { address: address.to_owned(), path: HEALTH_PATH.to_owned() };
    let served = reader.probe(Probe::ServedCertificate(address.to_owned()));
    reader.ask(request).zip(served).map(|(response, served)| {
        let held = host.certificates.known().into_iter().flat_map(|all| &all.held);
        let own = held.filter(|it| matches!(it.duty, Duty::ApiServing | Duty::Named)).collect_vec();
        let is_unknown = |served: &Profile| {
            own.iter().any(|it| it.duty == Duty::ApiServing)
                && !own.iter().map(|it| &it.certificate).any(|it| {
                    (&it.key_id, it.not_before, it.not_after)
                        == (&served.key_id, served.not_before, served.not_after)
                })
        };
        let served = Bundle::parse(served.as_bytes()).ok().and_then(|it| it.profiles().next());
        (health_failure(&response, address), served.filter(is_unknown))
    })
}

fn health_failure(response: &str, address: &str) -> Option<String> {
    match http_status(response) {
        // A cluster may refuse anonymous requests. Its API has answered all the same.
        Some(200 | 401 | 403) => None,
        Some(code) => {
            let failed =
                response.lines().filter_map(|line| line.strip_prefix("[-]")?.split(' ').next());
            let failed = failed.take(5).join(", ");
            let detail = if failed.is_empty() { String::new() } else { format!(" for {failed}") };
            Some(format!("/healthz answers {code}{detail}"))
        }
        None => Some(format!("/healthz does not answer on {address}")),
    }
}

pub fn http_status(response: &str) -> Option<u16> {
    response.split_whitespace().nth(1)?.parse().ok()
}

/// A log only adds detail, so one that cannot be read is no gap.
fn last_lines(service: &HostService, reader: &Reader) -> Vec<String> {
    let pod = || Some(Probe::StaticPodLog(service.component.static_pod()?.to_owned()));
    let log =
        service.unit.clone().map(Probe::UnitLog).or_else(pod).map(|probe| reader.probe(probe));
    log.and_then(|log| log.known().map(|text| log_tail(text))).unwrap_or_default()
}
