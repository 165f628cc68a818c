//! Compares the start of each service with the files that it reads only as it starts.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use crate::{
    access::{Probe, Request},
    model::{
        BOOTSTRAP_VARIABLE, ChangedFile, Component, DOCKER_UNITS, Duty, ETCD_CONFIG_PATH, Fact,
        Held, Host, HostService, MASTER_CONFIG, MASTER_ENVIRONMENT, NODE_CONFIG, NODE_UNITS,
        RunState,
    },
    sources::hosts::reader::Reader,
};

/// The sync pod downloads into this folder. Older ones write `node-config.yaml` every three minutes.
const SYNC_FOLDER: &str = "/etc/origin/node/tmp";
const DOCKER_FILES: [&str; 2] = ["/etc/docker/daemon.json", "/etc/sysconfig/docker"];
const ROTATED_SUFFIX: &str = "-current.pem";
/// Asked for in one go and before the config is known, so that a node takes no further round trip.
const USUAL_FILES: [&str; 8] = [
    "/etc/origin/node/client-ca.crt",
    NODE_CONFIG,
    "/etc/origin/node/node.kubeconfig",
    "/etc/origin/node/certificates/kubelet-client-current.pem",
    "/etc/origin/node/certificates/kubelet-server-current.pem",
    DOCKER_FILES[0],
    DOCKER_FILES[1],
    ETCD_CONFIG_PATH,
];
/// From the sync pod's rewrite of the config until the kubelet runs again.
const TIME_TO_RESTART: SignedDuration = SignedDuration::from_secs(30);
/// A kubelet that rotates its certificate writes the file, and then the link to it.
const TIME_TO_LINK: SignedDuration = SignedDuration::from_secs(1);

pub fn prefetch(reader: &Reader) {
    reader.prefetch(Request::Probe(Probe::ChangeTimes(USUAL_FILES.map(str::to_owned).into())));
    reader.prefetch(Request::Exists(SYNC_FOLDER.to_owned()));
    reader.prefetch(Request::Clock);
    for unit in NODE_UNITS {
        reader.prefetch(Request::File(environment_of(unit)));
    }
}

/// Fills in each service's changed files.
pub fn compare(
    host: &Host,
    mut services: Vec<HostService>,
    reader: &Reader,
) -> Fact<Vec<HostService>> {
    let is_synced = reader.exists(SYNC_FOLDER).known().is_some();
    let loaded = services.iter().map(|it| loaded_files(host, it, is_synced, reader)).collect_vec();
    let times = ChangeTimes::read(loaded.iter().flatten(), reader);
    times.zip(reader.clock()).map(|(times, now)| {
        let mut api_lacks_config = false;
        for (service, mut paths) in services.iter_mut().zip(loaded) {
            // Most settings concern only the API, and it is usual to restart only that for them.
            if service.component == Component::Controllers && api_lacks_config {
                paths.push(MASTER_CONFIG.to_owned());
            }
            let started_at = service.started_at.filter(|_| service.state == RunState::Running);
            let changed = paths.into_iter().filter_map(|path| {
                // No restart would help with a time in the future.
                let modified_at = times.of(&path).filter(|time| *time <= now)?;
                (modified_at > started_at?).then_some(ChangedFile { path, modified_at })
            });
            service.changed_files = changed.collect();
            let lacks = |path: &str| service.changed_files.iter().any(|it| it.path == path);
            api_lacks_config |= service.component == Component::Api && lacks(MASTER_CONFIG);
            if service.component == Component::Kubelet && is_synced {
                let is_new = |time| now.duration_since(time).abs() < TIME_TO_RESTART;
                service.is_settling = times.of(NODE_CONFIG).is_some_and(is_new)
                    && (service.state == RunState::Starting || lacks(NODE_CONFIG));
            }
        }
        services
    })
}

fn environment_of(unit: &str) -> String {
    format!("/etc/sysconfig/{unit}")
}

fn loaded_files(
    host: &Host,
    service: &HostService,
    is_synced: bool,
    reader: &Reader,
) -> Vec<String> {
    let certificates = |is_loaded: &dyn Fn(&Held) -> bool| {
        let held = host.certificates.known().into_iter().flat_map(|all| &all.held);
        held.filter(|it| is_loaded(it)).map(|it| it.path.clone()).collect_vec()
    };
    let is_own = |held: &Held| held.loaded_by() == Some(service.component);
    let environment = service.unit.as_deref().map_or(MASTER_ENVIRONMENT.to_owned(), environment_of);
    let files = match service.component {
        Component::Api => {
            [vec![MASTER_CONFIG.to_owned(), environment], certificates(&is_own)].concat()
        }
        Component::Controllers => {
            let is_login = |held: &Held| {
                held.duty == Duty::MasterClient && held.embedded && held.loaded_by().is_some()
            };
            [vec![environment], certificates(&|held| is_own(held) || is_login(held))].concat()
        }
        Component::Kubelet => {
            // A kubelet that bootstraps writes its own kubeconfig and certificate after it has started.
            let bootstraps = host.node_config.known().is_some_and(|config| config.bootstraps);
            let login = host.credential.known().filter(|_| !bootstraps).map(|it| it.path.clone());
            // That variable is the sync pod's, so an edit of it needs no restart.
            let is_its_own = |text: &String| !bootstraps && !text.contains(BOOTSTRAP_VARIABLE);
            let environment =
                reader.file(&environment).known().is_some_and(is_its_own).then_some(environment);
            let config = (is_synced || !bootstraps).then(|| NODE_CONFIG.to_owned());
            let is_written = |held: &Held| {
                held.embedded
                    || held.duty.is_authority()
                    || held.path.ends_with("/kubelet-client.crt")
            };
            let own = certificates(&|held| is_own(held) && !(bootstraps && is_written(held)));
            config.into_iter().chain(environment).chain(login).chain(own).collect()
        }
        // etcd 3.2 reads its CA only once, and its certificates again only for some clients.
        Component::Etcd => [vec![ETCD_CONFIG_PATH.to_owned()], certificates(&is_own)].concat(),
        Component::Runtime => {
            let is_docker = service.unit.as_deref().is_some_and(|it| DOCKER_UNITS.contains(&it));
            DOCKER_FILES.into_iter().filter(|_| is_docker).map(str::to_owned).collect()
        }
    };
    files.into_iter().unique().collect()
}

/// The output of [`Probe::ChangeTimes`].
struct ChangeTimes(String);

impl ChangeTimes {
    fn read<'a>(paths: impl Iterator<Item = &'a String>, reader: &Reader) -> Fact<Self> {
        let is_unusual = |path: &&String| !USUAL_FILES.contains(&path.as_str());
        let others = paths.filter(is_unusual).unique().cloned().collect_vec();
        let batches = [USUAL_FILES.map(str::to_owned).into(), others].into_iter();
        let batches = batches.filter(|paths: &Vec<_>| !paths.is_empty());
        let outputs: Fact<Vec<_>> =
            batches.map(|it| reader.probe(Probe::ChangeTimes(it))).collect();
        outputs.map(|outputs| Self(outputs.concat()))
    }

    /// `None` for a missing file, and for a certificate that the kubelet has rotated and loaded itself.
    fn of(&self, path: &str) -> Option<Timestamp> {
        let modified_at = self.find(path)?;
        if path.ends_with(ROTATED_SUFFIX) {
            let linked_at = self.find(&format!("link:{path}"))?;
            return (modified_at.duration_since(linked_at) > TIME_TO_LINK).then_some(modified_at);
        }
        Some(modified_at)
    }

    fn find(&self, name: &str) -> Option<Timestamp> {
        let mut lines = self.0.lines().filter_map(|line| line.split_once(' '));
        let (seconds, _) = lines.find(|(_, other)| *other == name)?;
        Timestamp::from_second(seconds.parse().ok()?).ok()
    }
}
