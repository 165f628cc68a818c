//! The process that runs a component now: systemd knows it for a unit, and `/proc` for a static pod.

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use crate::{
    access::Probe,
    model::{Component, Fact, RunState},
    sources::hosts::{read::read_units, reader::Reader},
};

/// The controllers have no health check on every release. If they cannot start, they end within this.
const TIME_TO_CRASH: SignedDuration = SignedDuration::from_secs(3);
/// The time and the uptime are read one after the other, and in hundredths of a second.
const START_TOLERANCE: SignedDuration = SignedDuration::from_millis(50);

pub struct Instance {
    pub state: RunState,
    pub started_at: Option<Timestamp>,
    /// Only for a static pod.
    pub pid: Option<u32>,
    /// It has started so recently that its state proves nothing yet.
    pub may_yet_crash: bool,
}

struct Process {
    pid: u32,
    started_at: Timestamp,
    /// The program without its folder, and its subcommands.
    command: String,
    is_suspended: bool,
}

/// `unit` is `None` for a static pod.
pub fn read_instance(reader: &Reader, component: Component, unit: Option<&str>) -> Fact<Instance> {
    let processes = || reader.probe(Probe::ControlPlaneProcesses).try_map(|text| parse(&text));
    // To systemd a suspended process is active, and no health check would show it.
    let is_suspended = component == Component::Controllers
        && processes().known().is_some_and(|all| {
            all.iter().any(|it| {
                it.is_suspended
                    && (it.command.contains("controller") || it.command.contains("scheduler"))
            })
        });
    let found = match unit {
        Some(_) if is_suspended => Fact::Known((RunState::Stopped, None, None)),
        Some(name) => read_units(reader).map(|units| match units.get(name) {
            Some(unit) if unit.active => (RunState::Running, unit.started_at, None),
            Some(unit) if unit.running => (RunState::Starting, None, None),
            Some(_) => (RunState::Stopped, None, None),
            None => (RunState::Missing, None, None),
        }),
        None => processes().map(|all| match process_of(component, &all) {
            Some(it) => (RunState::Running, Some(it.started_at), Some(it.pid)),
            None => (RunState::Stopped, None, None),
        }),
    };
    found.zip(reader.clock()).map(|((state, started_at, pid), now)| {
        let is_young = started_at.is_some_and(|it| now.duration_since(it).abs() < TIME_TO_CRASH);
        let may_yet_crash = component == Component::Controllers && is_young;
        Instance { state, started_at, pid, may_yet_crash }
    })
}

/// OpenShift's own commands, or Kubernetes' programs for the same work.
fn process_of(component: Component, all: &[Process]) -> Option<&Process> {
    let find = |command: &str| {
        let is_it = |it: &&Process| {
            !it.is_suspended && it.command.trim_start_matches("hyperkube ") == command
        };
        all.iter().filter(is_it).max_by_key(|it| it.started_at)
    };
    match component {
        Component::Api => find("openshift start master api").or_else(|| find("kube-apiserver")),
        Component::Controllers => find("openshift start master controllers")
            .or_else(|| find("kube-scheduler").and(find("kube-controller-manager"))),
        Component::Etcd => find("etcd"),
        Component::Kubelet | Component::Runtime => None,
    }
}

/// Leaves out the processes that have ended.
fn parse(text: &str) -> Result<Vec<Process>> {
    let mut lines = text.lines();
    let times = lines.next().unwrap_or_default().split(' ').filter_map(|it| it.parse::<f64>().ok());
    let (now, uptime) = times.into_iter().next_tuple().context("the host gave no uptime")?;
    let process = |line: &str| {
        let (pid, state, ticks, command) = line.splitn(4, ' ').collect_tuple()?;
        let start =
            SignedDuration::try_from_secs_f64(now - uptime + ticks.parse::<f64>().ok()? / 100.0);
        (state != "Z").then_some(Process {
            is_suspended: ["T", "t"].contains(&state),
            pid: pid.parse().ok()?,
            started_at: Timestamp::from_duration(start.ok()?.checked_add(START_TOLERANCE)?).ok()?,
            command: command.rsplit('/').next()?.trim().to_owned(),
        })
    };
    Ok(lines.filter_map(process).collect())
}
