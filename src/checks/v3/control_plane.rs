//! What every fix that restarts masters has in common.

use anyhow::{Context, Result, bail, ensure};

use crate::{
    engine::PlanOptions,
    model::{API_UNITS, CONTROLLER_UNITS, Cx, Host, MASTER_CONFIG},
    plan::{Action, Condition, Edit, Endpoint, FileRef, Plan, Service, Step, Task},
};

/// The masters that a plan may rely on.
pub struct ControlPlane<'a> {
    members: Vec<(&'a Host, Endpoint)>,
    all: usize,
}

impl<'a> ControlPlane<'a> {
    /// Leaves waived masters out, and makes any other that could not be read an obstacle.
    pub fn of(cx: Cx<'a>, options: &PlanOptions, plan: &mut Plan) -> Self {
        let installed: Vec<_> =
            cx.masters().filter(|master| !master.master_config.is_absent()).collect();
        let mut members = Vec::new();
        for master in installed.iter().filter(|master| !options.waives(master)) {
            if let Some(config) = master.master_config.known() {
                members.push((
                    *master,
                    Endpoint { host: master.name.clone(), address: config.local_address.clone() },
                ));
            } else if let Some(gap) = master.gap(&master.master_config) {
                plan.obstacles.push(format!(
                    "master {0} could not be read: {1}; --waive {0} goes on without it, at the risk that it differs from the others",
                    gap.subject, gap.reason
                ));
            }
        }
        let expected = members
            .iter()
            .filter_map(|(master, _)| master.master_config.known()?.master_count)
            .max();
        if members.is_empty() && plan.obstacles.is_empty() {
            plan.obstacles
                .push("no master was read; name the masters with -i or --master".to_owned());
        } else if let Some(expected) = expected.filter(|count| *count > installed.len() as u64) {
            plan.obstacles.push(format!(
                "masterCount is {expected}, and {} of the masters are known; name them all with -i or --master, or correct masterCount if the cluster has shrunk",
                installed.len()
            ));
        }
        Self { members, all: installed.len() }
    }

    pub fn masters(&self) -> impl Iterator<Item = &'a Host> {
        self.members.iter().map(|(master, _)| *master)
    }

    /// Restarts a master's API and controllers, and waits until the API is healthy. No other master
    /// has to be healthy for the restart of one that `is_down`.
    pub fn restart(&self, master: &Host, is_down: impl Fn(&Host) -> bool) -> Result<Vec<Action>> {
        let name = master.subject();
        let own = self.members.iter().find(|(member, _)| member.name == master.name);
        let (_, own) = own.with_context(|| format!("{name} is waived, so it cannot be changed"))?;
        let peers = self
            .members
            .iter()
            .filter(|(peer, _)| peer.name != master.name && !is_down(peer) && !is_down(master));
        let peers = peers.map(|(_, endpoint)| endpoint.clone()).collect();
        // Controllers that wait for their API have not yet loaded all their files, and prove nothing.
        let api = [restart_api(master, own, peers)?, Condition::ApiHealthy(own.clone()).into()];
        Ok(api.into_iter().chain(restart_controllers(master)).collect())
    }

    /// A task that makes `changes` to a master, restarts its API and waits until that is healthy.
    pub fn reconfigure(
        &self,
        master: &Host,
        changes: impl IntoIterator<Item = Step>,
    ) -> Result<Task> {
        let (own, peers): (Vec<_>, Vec<_>) = self
            .members
            .iter()
            .map(|(_, endpoint)| endpoint.clone())
            .partition(|endpoint| endpoint.host == master.name);
        let name = master.subject();
        let own = own
            .into_iter()
            .next()
            .with_context(|| format!("{name} is waived, so it cannot be changed"))?;
        ensure!(
            self.all == 1 || !peers.is_empty(),
            "{name} is the last of {} masters that is known to work; repair another first",
            self.all
        );
        let restart = restart_api(master, &own, peers)?;
        Ok(Task::new(
            name,
            changes.into_iter().chain([restart.into(), Condition::ApiHealthy(own).into()]),
        ))
    }
}

pub fn edit_master_config(master: &Host, edit: Edit) -> Action {
    Action::edit_file(FileRef::on(master, MASTER_CONFIG), edit)
}

fn restart_api(master: &Host, own: &Endpoint, peers: Vec<Endpoint>) -> Result<Action> {
    if let Some(gap) = master.gap(&master.units) {
        bail!("the services of {} could not be read: {}", gap.subject, gap.reason);
    }
    let runs_as = service(master, &API_UNITS, "api").with_context(|| {
        format!("{} has neither a master unit nor a static pod to restart", master.subject())
    })?;
    let service = Service::Api { runs_as: Box::new(runs_as), own: own.clone(), peers };
    Ok(Action::restart(&master.name, service))
}

pub fn restart_controllers(master: &Host) -> Option<Action> {
    Some(Action::restart(&master.name, service(master, &CONTROLLER_UNITS, "controllers")?))
}

fn service(master: &Host, units: &[&'static str], component: &str) -> Option<Service> {
    let is_static_pod = master.master_config.known()?.runs_as_static_pod;
    let unit = master.control_plane_unit(units, is_static_pod);
    let unit = unit.map(|(name, _)| Service::Unit(name.to_owned()));
    unit.or_else(|| is_static_pod.then(|| Service::StaticPod(component.to_owned())))
}
