//! Restarts a service, if that is safe now.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{DirectStep, Peers};
use crate::{
    access::{Probe, Request},
    apply::{StopRequest, places::Places, runner::Runner},
    model::{Component, Fact, MemberHealth, NODE_UNITS, RunState},
    plan::{Endpoint, EtcdEndpoint, Restart, Service},
    sources::{Instance, etcd_health_in, http_status, read_in_batches, read_instance, read_units},
};

impl DirectStep for Restart {
    fn guard(&self, places: Places, needed: Peers) -> Result<()> {
        places.guard_restart(&self.host, &self.service, needed)
    }

    fn run(&self, runner: &Runner, _: &StopRequest) -> Result<()> {
        let Self { host, service } = self;
        let Some((component, unit)) = service.to_prove() else {
            runner.mark_changed();
            return runner.places.restart(host, service);
        };
        let look = || runner.places.instance(host, component, unit);
        let old = look()?.pid;
        runner.mark_changed();
        runner.places.restart(host, service)?;

        // A signal must not leave the restart unproven.
        let never = &StopRequest::default();
        let goal = format!("{service} has a new process");
        if let Some(pid) = old {
            let mut has_stayed = false;
            let ended = runner.poll(&goal, runner.timeout_for(true), never, || {
                let now = look();
                has_stayed = now.as_ref().is_ok_and(|it| it.pid == old);
                ensure!(!has_stayed, "the old one still runs");
                now
            });
            ensure!(
                !has_stayed,
                NotRestarted { host: host.clone(), service: service.to_string(), pid }
            );
            ended?;
        }
        runner.poll(&goal, runner.timeout_for(false), never, || {
            let new = look()?;
            ensure!(new.state == RunState::Running, "it is not running; see its log on {host}");
            ensure!(!new.may_yet_crash, "it has only just started");
            Ok(())
        })
    }
}

/// `master-restart` exits 0 if it finds no pod, as when it was installed for another runtime.
#[derive(Debug, thiserror::Error)]
#[error(
    "`master-restart` did not restart {service} on {host}: process {pid} still runs. Check that the script is the one for this master's container runtime"
)]
pub struct NotRestarted {
    host: String,
    service: String,
    pid: u32,
}

impl Places<'_> {
    fn instance(&self, host: &str, component: Component, unit: Option<&str>) -> Result<Instance> {
        let read = |reader: &_| read_instance(reader, component, unit);
        match read_in_batches(&*self.site.machine(host)?, read)? {
            Fact::Known(instance) => Ok(instance),
            Fact::Unknown(reason) => bail!("the processes of {host} could not be read: {reason}"),
            Fact::Absent | Fact::NotCollected => bail!("{host} did not list its processes"),
        }
    }

    fn guard_restart(&self, host: &str, service: &Service, needed: Peers) -> Result<()> {
        match service {
            // These have no precondition: systemd or the pod's controller starts them again.
            Service::Unit(_) | Service::WaitingUnit(_) | Service::Pod(_) => {}
            Service::StaticPod(component) => {
                let units = read_in_batches(&*self.site.machine(host)?, read_units)?;
                let kubelet_runs = units.known().is_some_and(|units| {
                    NODE_UNITS.iter().any(|name| units.get(*name).is_some_and(|unit| unit.active))
                });
                ensure!(
                    kubelet_runs,
                    "the node service on {host} is not running, so a stopped {component} pod would stay down; start it first"
                );
                // Without this list, the restart could not be proven.
                if let Some((component, unit)) = service.to_prove() {
                    self.instance(host, component, unit)?;
                }
            }
            Service::Etcd { runs_as, own, peers } => {
                self.guard_restart(host, runs_as, needed)?;
                for peer in peers {
                    // A member that is out of the quorum may always restart. It is asked twice.
                    ensure!(
                        self.is_healthy(peer)?
                            || !(self.is_healthy(own)? || self.is_healthy(own)?),
                        "etcd on {host} is not restarted while the member on {} is unhealthy; repair that first",
                        peer.host
                    );
                }
            }
            Service::Api { runs_as, own, peers } => {
                self.guard_restart(host, runs_as, needed)?;
                let down: Vec<_> = peers
                    .iter()
                    .filter_map(|peer| Some((&peer.host, self.probe(peer).err()?)))
                    .collect();
                let enough = down.is_empty() || (needed == Peers::Any && down.len() < peers.len());
                // A master that is already down may always restart.
                if !enough && !self.is_down(own)? {
                    let reasons =
                        down.iter().map(|(peer, why)| format!("{peer}: {why:#}")).join("; ");
                    let waiver = if down.len() < peers.len() {
                        ", or start a run that goes on without it (--waive)"
                    } else {
                        ""
                    };
                    bail!(
                        "{host} is not restarted while another master is unhealthy ({reasons}); repair that first{waiver}"
                    );
                }
            }
        }
        Ok(())
    }

    fn restart(&self, host: &str, service: &Service) -> Result<()> {
        match service {
            Service::Unit(unit) | Service::WaitingUnit(unit) => self
                .perform(Some(host), |state| Request::RestartUnit {
                    state,
                    unit: unit.clone(),
                    waits: matches!(service, Service::Unit(_)),
                })
                .with_context(|| {
                    format!("{unit} did not start on {host}; see `journalctl -u {unit}` there")
                }),
            Service::StaticPod(component) => self
                .perform(Some(host), |state| Request::RestartStaticPod {
                    state,
                    component: component.clone(),
                })
                .with_context(|| format!("`master-restart {component}` failed on {host}")),
            Service::Pod(pod) => self.delete(pod),
            Service::Api { runs_as, .. } | Service::Etcd { runs_as, .. } => {
                self.restart(host, runs_as)
            }
        }
    }

    pub fn is_healthy(&self, member: &EtcdEndpoint) -> Result<bool> {
        let request = Request::Probe(Probe::etcd_health(&member.access));
        let answer = self.site.machine(&member.host)?.ask_one(request)?.text()?;
        Ok(etcd_health_in(&answer) == MemberHealth::Healthy)
    }

    /// An API that refuses the request is up. One slow answer proves nothing, so it is asked twice.
    fn is_down(&self, endpoint: &Endpoint) -> Result<bool> {
        let fails = |(health, readiness): (Option<u16>, Option<u16>)| {
            [health, readiness].iter().any(|code| code.is_none_or(|code| code >= 500))
        };
        Ok(fails(self.health_of(endpoint)?) && fails(self.health_of(endpoint)?))
    }

    pub fn probe(&self, endpoint: &Endpoint) -> Result<()> {
        match self.health_of(endpoint)? {
            (Some(200), Some(200..500)) => Ok(()),
            (Some(200), _) => bail!("its API is not ready yet"),
            (Some(code), _) => bail!("its /healthz answers {code}"),
            (None, _) => bail!("its API does not answer on {}", endpoint.address),
        }
    }

    /// OpenShift answers `/healthz` before it is ready to serve; plain Kubernetes has no second path.
    fn health_of(&self, endpoint: &Endpoint) -> Result<(Option<u16>, Option<u16>)> {
        let get = |path: &str| Request::HttpsGet {
            address: endpoint.address.clone(),
            path: path.to_owned(),
        };
        let [health, readiness] =
            self.site.machine(&endpoint.host)?.ask([get("/healthz"), get("/healthz/ready")])?;
        Ok((http_status(&health.text()?), http_status(&readiness.text()?)))
    }
}

#[cfg(test)]
mod tests {
    use std::{
        path::Path,
        sync::{Arc, Mutex},
    };

    use serde_json::Value;

    use super::*;
    use crate::{
        access::{Api, ApiError, ApiLogin, Connector, KubeconfigFiles, Machine, Method},
        formats::inventory::Connection,
        journal::Journal,
        plan::{Action, DeletePod, Plan, Step},
        sources::{Site, Sources},
    };

    /// An API server that accepts every request, and keeps a list of them.
    #[derive(Clone, Default)]
    struct Recorder(Arc<Mutex<Vec<String>>>);

    impl Api for Recorder {
        fn call(&self, method: Method, path: &str, _: Option<&Value>) -> Result<String, ApiError> {
            self.0.lock().unwrap().push(format!("{method} {path}"));
            Ok("{}".to_owned())
        }
    }

    impl Connector for Recorder {
        fn machine(&self, _: &Connection) -> Arc<dyn Machine> {
            panic!("deleting a pod needs no host")
        }

        fn api(&self, _: &ApiLogin) -> Result<(Arc<dyn Api>, String)> {
            Ok((Arc::new(self.clone()), "in memory".to_owned()))
        }
    }

    #[test]
    fn a_pod_restart_in_an_old_journal_acts_like_delete_pod() {
        let state_dir = &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1");
        let history = Journal::read(state_dir, "20261225-223019-034").unwrap();
        let old = history.plans().flat_map(Plan::steps).find(|step| step.uses_api()).unwrap();
        let Action::Restart(Restart { host, service: service @ Service::Pod(pod) }) = &old.action
        else {
            panic!("not a pod restart: {old}")
        };

        let new = Action::DeletePod(DeletePod { pod: pod.clone(), node: host.clone() })
            .with(old.impacts.clone());
        let behaviour = |step: &Step| {
            (step.to_string(), step.risk(), step.uses_api(), step.loads_changes(), step.reverse())
        };
        assert_eq!(behaviour(old), behaviour(&new));
        assert_eq!((old.hosts(), old.restarts()), (new.hosts(), new.restarts()));

        let api = Recorder::default();
        let sources = Sources {
            kubeconfig: Some(KubeconfigFiles::default()),
            forks: 1,
            ..Sources::default()
        };
        let places = Places { site: &Site::new(sources, Arc::new(api.clone())), state_dir };
        // A survey opens the API.
        places.site.survey(&[].into()).unwrap();
        places.guard_restart(host, service, Peers::All).unwrap();
        places.restart(host, service).unwrap();
        assert_eq!(
            api.0.lock().unwrap().last().unwrap(),
            "DELETE /api/v1/namespaces/openshift-node/pods/on-n2"
        );
    }
}
