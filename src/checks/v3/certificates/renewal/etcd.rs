//! Backs up and restarts the members of etcd, and keeps their quorum while they have one.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::work::{Work, has_static_pod};
use crate::{
    checks::v3::certificates::expired::expired_in_use,
    engine::PlanOptions,
    model::{Component, Cx, EtcdSetup, Host, HostService, MemberHealth},
    plan::{Action, Condition, EtcdBackup, EtcdEndpoint, Impact, Plan, Service, StageKind, Task},
};

pub struct Members<'a> {
    known: Vec<Member<'a>>,
    /// With those that the masters name, and that were not read.
    all: usize,
}

struct Member<'a> {
    host: &'a Host,
    setup: &'a EtcdSetup,
    /// `None` for the etcd inside a master's process.
    service: Option<&'a HostService>,
    /// Its own host cannot ask it once its peer certificate has expired, and a master still can.
    serves_a_master: bool,
}

/// Restarts the members on these hosts, which have not loaded their certificates.
pub fn restart_etcd(cx: Cx, hosts: &[&Host], options: &PlanOptions, plan: &mut Plan) {
    let mut work = hosts.iter().map(|host| Work::of_restarts(cx, host)).collect_vec();
    Members::of(cx, options).add_stages(cx, &mut work, plan);
}

impl<'a> Members<'a> {
    pub fn of(cx: Cx<'a>, options: &PlanOptions) -> Self {
        let holders = cx.certificate_holders().filter(|(host, _)| !options.waives(host));
        let known = holders.filter_map(|(host, all)| {
            let (setup, service) = (all.etcd.as_ref()?, host.service(Component::Etcd));
            let mut answers = cx.masters().filter_map(|it| it.etcd_members.known()).flatten();
            let serves_a_master = answers.any(|it| {
                it.health == Some(MemberHealth::Healthy) && cx.is_name_of(&it.name, host.subject())
            });
            (service.is_some() || setup.access.is_none()).then_some(Member {
                host,
                setup,
                service,
                serves_a_master,
            })
        });
        let known = known.collect_vec();
        let named = cx.masters().filter_map(|it| Some(it.etcd_members.known()?.len())).max();
        Self { all: known.len().max(named.unwrap_or_default()), known }
    }

    pub fn backups(&self, cx: Cx) -> Result<Vec<Task>> {
        ensure!(
            !self.known.is_empty(),
            "etcd has to be backed up first, and no member was read; name its hosts with -i"
        );
        let backup = |member: &Member| {
            let EtcdSetup { data_dir, access, .. } = member.setup.clone();
            let access =
                access.filter(|_| member.answers_its_host() && !member.may_explain_an_outage(cx));
            let step = EtcdBackup { host: member.host.name.clone(), data_dir, access };
            Task::new(member.host.subject(), [Action::BackUpEtcd(step)])
        };
        Ok(self.known.iter().map(backup).collect())
    }

    /// A member is healthy only as a part of a quorum.
    pub fn lack_quorum(&self) -> bool {
        let is_down = |it: &Member| it.setup.is_healthy == Some(false) && !it.serves_a_master;
        !self.known.is_empty() && self.known.iter().all(is_down)
    }

    /// Takes etcd's part out of `work`. Returns whether a member that is down comes back.
    pub fn add_stages(&self, cx: Cx, work: &mut [Work], plan: &mut Plan) -> bool {
        let (mut down, mut waits, mut rolling) = (Vec::new(), Vec::new(), Vec::new());
        let (mut repaired, mut files, mut all_must_restart) = (Vec::new(), Vec::new(), true);
        for work in work.iter_mut().filter(|it| it.host.service(Component::Etcd).is_some()) {
            let member = self.known.iter().find(|it| it.host.name == work.host.name);
            let needs_kubelet = has_static_pod(work.host, Component::Etcd) && work.restarts_kubelet;
            let is_down = member.is_some_and(|it| !it.is_healthy());
            let subject = work.host.subject();
            if !(work.etcd.restarts || (needs_kubelet && is_down)) {
                rolling.push(Task::new(subject, std::mem::take(&mut work.etcd.steps)));
                continue;
            }
            // A restarted member refuses a peer's expired certificate. From 3.2, etcd serves a new
            // file to each new connection, so all get theirs before any restarts.
            let has_expired = member.is_some_and(|it| it.has_expired(cx));
            if has_expired && !self.lack_quorum() {
                files.push(Task::new(subject, std::mem::take(&mut work.etcd.steps)));
            }
            all_must_restart &= has_expired || is_down;
            let steps = member
                .with_context(|| format!("etcd on {subject} is waived, or its etcd.conf has no ETCD_LISTEN_CLIENT_URLS"))
                .and_then(|member| Ok((self.renewal(cx, member, work, needs_kubelet)?, member.endpoint()?)));
            let Some((mut steps, endpoint)) = plan.unless_hindered(steps) else { continue };
            let wait = Action::from(Condition::EtcdHealthy(endpoint));
            repaired.extend(is_down.then_some(subject));
            // One member alone finds no quorum, so with none, all are restarted before any is waited for.
            match self.lack_quorum() {
                true => waits.push(Task::new(subject, [wait])),
                false => steps.push(wait),
            }
            if is_down { &mut down } else { &mut rolling }.push(Task::new(subject, steps));
        }
        if rolling.iter().flat_map(|task| &task.steps).any(|step| step.loads_changes()) {
            match self.can_spare_one(&repaired) {
                // The member that is down may be unable to join until these are renewed.
                Err(_) if all_must_restart => warn_of_outage(&mut rolling),
                spare => drop(plan.unless_hindered(spare)),
            }
        }
        let stages = [
            ("Renew etcd's expired certificates", files),
            ("Renew etcd's members that are down", down),
            ("Wait for etcd", waits),
            ("Renew etcd's members, one at a time", rolling),
        ];
        for (title, tasks) in stages {
            plan.add(
                title,
                StageKind::OneAtATime,
                tasks.into_iter().map(|it| it.broken_before(true)),
            );
        }
        !repaired.is_empty()
    }

    fn renewal(
        &self,
        cx: Cx,
        member: &Member,
        work: &mut Work,
        needs_kubelet: bool,
    ) -> Result<Vec<Action>> {
        let name = member.host.subject();
        member
            .setup
            .is_healthy
            .with_context(|| format!("etcd on {name} could not be asked for its health"))?;
        // If only the probe failed, restarting all members together would end a quorum that works.
        ensure!(
            member.is_healthy() || self.known.iter().any(|it| it.may_explain_an_outage(cx)),
            "etcd on {name} is not healthy, and no certificate of etcd has expired; repair it first"
        );
        let mut steps = std::mem::take(&mut work.etcd.steps);
        // Only its kubelet starts a static pod.
        if needs_kubelet {
            steps.extend(work.take_kubelet()?);
        }
        if work.etcd.restarts {
            let runs_as = Box::new(match member.service.and_then(|it| it.unit.clone()) {
                Some(unit) if member.is_healthy() => Service::Unit(unit),
                Some(unit) => Service::WaitingUnit(unit),
                None => Service::StaticPod("etcd".to_owned()),
            });
            let others = self.known.iter().filter(|it| it.host.name != member.host.name);
            let peers =
                others.filter(|it| it.answers_its_host()).map(Member::endpoint).try_collect()?;
            let service = Service::Etcd { runs_as, own: member.endpoint()?, peers };
            steps.push(Action::restart(&member.host.name, service));
        }
        Ok(steps)
    }

    /// One or two members lose their quorum with any restart, so there all that counts is that all work.
    fn can_spare_one(&self, repaired: &[&str]) -> Result<()> {
        let works = |it: &&Member| it.is_healthy() || repaired.contains(&it.host.subject());
        let working = self.known.iter().filter(works).count();
        ensure!(
            working == self.all || working > self.all / 2 + 1,
            "only {working} of etcd's {} members are known to be healthy, so a restart would end the quorum; \
             repair the others, and name them all with -i",
            self.all
        );
        Ok(())
    }
}

fn warn_of_outage(tasks: &mut [Task]) {
    let warning = "Another member of etcd is down, so etcd has no quorum while this one restarts.";
    let restarts =
        tasks.iter_mut().flat_map(|task| &mut task.steps).filter(|it| it.loads_changes());
    restarts.for_each(|step| step.impacts.push(Impact::Overrules(warning.to_owned())));
}

impl Member<'_> {
    fn answers_its_host(&self) -> bool {
        self.setup.is_healthy == Some(true)
    }

    fn is_healthy(&self) -> bool {
        self.answers_its_host() || self.serves_a_master
    }

    fn has_expired(&self, cx: Cx) -> bool {
        let all = self.host.certificates.known();
        all.is_some_and(|all| {
            expired_in_use(cx, all).any(|it| it.loaded_by() == Some(Component::Etcd))
        })
    }

    fn endpoint(&self) -> Result<EtcdEndpoint> {
        let access = self
            .setup
            .access
            .clone()
            .context("etcd runs inside the master, and as a service too")?;
        Ok(EtcdEndpoint { host: self.host.name.clone(), access })
    }

    fn may_explain_an_outage(&self, cx: Cx) -> bool {
        self.service.is_some_and(|it| !it.works() || it.is_outdated()) || self.has_expired(cx)
    }
}
