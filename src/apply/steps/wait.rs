//! Waits for a sign that a service works.

use std::{
    collections::HashMap,
    fmt::Display,
    slice, thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Error, Result, ensure};
use itertools::{Itertools, izip};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ConfigMap, Endpoints};
use serde_json::{Value, json};

use super::DirectStep;
use crate::{
    access::Request,
    apply::{RunEvent, StopRequest, runner::Runner, signals::Stopped},
    model::{Kind, LEADER_ANNOTATION, LEADER_LOCKS, Node, NodeGroup, Pod, Resource, Scope},
    plan::{Condition, Wait},
};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const REPORT_EVERY: Duration = Duration::from_secs(15);
/// A kubelet retries its registration every 7 s at most, and reports every 10 s.
const TIME_TO_RETURN: Duration = Duration::from_secs(30);

impl DirectStep for Wait {
    fn run(&self, runner: &Runner, stop: &StopRequest) -> Result<()> {
        runner.wait(&self.condition, stop)
    }
}

impl Runner<'_> {
    pub fn wait(&self, condition: &Condition, stop: &StopRequest) -> Result<()> {
        let mut seen = Seen::default();
        let timeout = self.timeout_for(condition.is_optional());
        let look = || self.look(condition, &mut seen).or_else(|why| self.log_in_again(why));
        match self.poll(condition, timeout, stop, look) {
            Err(error) if condition.is_optional() && !error.is::<Stopped>() => Ok(()),
            result => result,
        }
    }

    /// Logs in again if `failure` was a rejected login, for the next attempt. Always returns an error.
    fn log_in_again(&self, failure: Error) -> Result<()> {
        let spare = self.journal.with(|it| it.plans().find_map(|plan| plan.spare_login.clone()));
        spare.map_or(Ok(()), |master| self.places.site.log_in_again(&failure, &master))?;
        Err(failure)
    }

    pub(super) fn timeout_for(&self, is_optional: bool) -> Duration {
        if is_optional { self.settings.timeout.min(TIME_TO_RETURN) } else { self.settings.timeout }
    }

    /// Tries `look` until it succeeds. Its error says what is still missing.
    pub(super) fn poll<T>(
        &self,
        goal: &impl Display,
        timeout: Duration,
        stop: &StopRequest,
        mut look: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let started = Instant::now();
        let mut next_report = REPORT_EVERY;
        let mut pause = FIRST_PAUSE;
        loop {
            let reason = match look() {
                Ok(found) => return Ok(found),
                Err(reason) => reason,
            };
            ensure!(
                started.elapsed() < timeout,
                "gave up after {} s of waiting until {goal}: {reason:#}",
                timeout.as_secs()
            );
            if started.elapsed() >= next_report {
                self.prompter.on_event(RunEvent::Step {
                    subject: &format!("  after {} s", next_report.as_secs()),
                    description: &format!("{reason:#}"),
                });
                next_report += REPORT_EVERY;
            }
            stop.check()?;
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 4);
        }
    }

    fn look(&self, condition: &Condition, seen: &mut Seen) -> Result<()> {
        let site = self.places.site;
        match condition {
            Condition::ApiHealthy(endpoint) => self
                .places
                .probe(endpoint)
                .with_context(|| format!("see the API's journal on {}", endpoint.host))?,
            Condition::EtcdHealthy(member) => {
                ensure!(self.places.is_healthy(member)?, "see etcd's log on {}", member.host);
            }
            Condition::ControllersLead => {
                let leases: Vec<_> = LEADER_LOCKS.iter().map(|it| self.leases(it)).try_collect()?;
                let first = seen.leases.get_or_insert_with(|| leases.clone());
                for (name, first, now) in izip!(LEADER_LOCKS, first, leases) {
                    ensure!(
                        now.is_empty() || *first != now,
                        "none renews the lease {name}; see their log"
                    );
                }
            }
            Condition::Heartbeats(names) => seen.heartbeats.look(names, self.nodes(names)?)?,
            Condition::ChanceToReturn(names) => {
                let back = self.nodes(names)?.iter().filter(|node| node.ready).count();
                ensure!(back == names.len(), "{back} of {} are Ready", names.len());
            }
            Condition::PodReady { namespace, labels, node } => {
                let scope = Scope::namespace(namespace).with_labels(labels);
                let scope = scope.with_fields(&format!("spec.nodeName={node}"));
                let facts = site.look_up([Pod::query(scope.clone())])?;
                let pods = Pod::by_node(facts.cx().selected(&scope)?);
                let pod = pods.get(node.as_str()).context("there is no such pod")?;
                ensure!(pod.is_ready(), "{} {}", pod.name, pod.state);
            }
            Condition::PodsReplaced { namespace, labels, old, remaining } => {
                let scope = Scope::namespace(namespace).with_labels(labels);
                let facts = site.look_up([Pod::query(scope.clone())])?;
                let pods = facts.cx().selected::<Pod>(&scope)?.into_iter();
                let new =
                    pods.filter(|pod| pod.unready_since.is_none() && !old.contains(&pod.name));
                let (ready, wanted) = (new.count(), old.len().saturating_sub(*remaining));
                ensure!(ready >= wanted, "{ready} of {wanted} are; see their events");
            }
            Condition::ConfigSynced { node, is_predictable, group, name_override } => {
                let node = self
                    .nodes(slice::from_ref(node))?
                    .pop()
                    .context("it is no longer registered")?;
                ensure!(
                    node.config_hash.is_some(),
                    "it has no md5 annotation; see the sync pod's log"
                );
                if *is_predictable {
                    let facts = site.look_up(NodeGroup::NEED.queries())?;
                    let is_expected = facts.cx().seen::<NodeGroup>().any(|it| {
                        group.as_ref().is_none_or(|group| *group == it.name)
                            && it.is_synced_on(&node, name_override.as_deref())
                    });
                    ensure!(
                        is_expected,
                        "its md5 annotation is not that of its group; see the sync pod's log"
                    );
                }
            }
            Condition::FileHas { file, text } => {
                let content = self.places.read(file)?.context("it does not exist")?;
                ensure!(String::from_utf8_lossy(&content).contains(text), "it says something else");
            }
            Condition::Reported(field) => {
                let object = self.places.existing_object(&field.object)?;
                let nothing = [json!(0), json!(false), json!("")];
                let is_set = field.value_in(&object).is_some_and(|value| !nothing.contains(value));
                ensure!(is_set, "it is not; see the log of its controller");
            }
            Condition::Connects { host, address, port } => {
                let attempt = site
                    .machine(host)?
                    .ask_one(Request::Connect { address: address.clone(), port: *port })?;
                ensure!(
                    attempt.text()? == "open",
                    "it cannot connect; check the name in DNS, and the firewall"
                );
            }
        }
        Ok(())
    }

    /// OpenShift keeps the lease on a ConfigMap, and Kubernetes of that time on Endpoints.
    fn leases(&self, name: &str) -> Result<Vec<Value>> {
        let locks = [Resource::built_in::<ConfigMap>(), Resource::built_in::<Endpoints>()];
        let locks = locks.map(|it| self.places.object(&it.object(Some("kube-system"), name)));
        let lease =
            |lock: Option<Value>| lock?["metadata"]["annotations"].get(LEADER_ANNOTATION).cloned();
        locks.into_iter().filter_map_ok(lease).collect()
    }

    fn nodes(&self, names: &[String]) -> Result<Vec<Node>> {
        let scope = match names {
            [name] => Scope::object(&Node::named(name)),
            _ => Scope::everything(),
        };
        let facts = self.places.site.look_up([Node::query(scope)])?;
        let nodes = names.iter().filter_map(|name| facts.cx().get::<Node>(name).transpose());
        Ok(nodes.map_ok(Node::clone).try_collect()?)
    }
}

/// What the first look of a wait saw, where later ones have to show a change.
#[derive(Default)]
struct Seen {
    heartbeats: HeartbeatWatch,
    leases: Option<Vec<Vec<Value>>>,
}

/// Compares each node's heartbeats with each other, so clock skew does not matter.
#[derive(Default)]
struct HeartbeatWatch {
    first_seen: HashMap<String, Option<Timestamp>>,
}

impl HeartbeatWatch {
    fn look(&mut self, names: &[String], nodes: Vec<Node>) -> Result<()> {
        let nodes: HashMap<_, _> = nodes.iter().map(|node| (&node.name, node)).collect();
        let mut lagging = names.iter().filter_map(|name| {
            let node = nodes.get(name);
            let heartbeat = node.and_then(|node| node.heartbeat);
            let first = *self.first_seen.entry(name.clone()).or_insert(heartbeat);
            match node {
                None => Some(format!("{name} is not registered")),
                Some(node) if !node.ready => Some(format!("{name} is NotReady")),
                Some(_) => (heartbeat == first).then(|| format!("{name} has not reported")),
            }
        });
        let lagging = lagging.join(", ");
        ensure!(lagging.is_empty(), lagging);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ready_status_counts_only_once_it_is_renewed() {
        let names = ["a".to_owned()];
        let node = |ready, second| {
            vec![Node {
                name: "a".into(),
                ready,
                heartbeat: Timestamp::from_second(second).ok(),
                ..Node::default()
            }]
        };
        let mut watch = HeartbeatWatch::default();
        let mut look = |nodes| watch.look(&names, nodes).map_err(|error| error.to_string());
        assert_eq!(look(node(true, 1)), Err("a has not reported".into()));
        assert_eq!(look(node(true, 1)), Err("a has not reported".into()));
        assert_eq!(look(node(false, 2)), Err("a is NotReady".into()));
        assert_eq!(look(Vec::new()), Err("a is not registered".into()));
        assert_eq!(look(node(true, 3)), Ok(()));
    }
}
