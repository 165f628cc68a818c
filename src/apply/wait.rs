//! Waiting for the signs that a service works.

use std::{
    collections::HashMap,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::{StopRequest, change::Places};
use crate::{
    collect::{read_node, read_nodes},
    facts::Node,
    plan::Condition,
};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A kubelet retries its registration every 7 s at most, and reports every 10 s.
const TIME_TO_RETURN: Duration = Duration::from_secs(30);

impl Places<'_> {
    pub fn wait(&self, condition: &Condition, timeout: Duration, stop: &StopRequest) -> Result<()> {
        match condition {
            Condition::ApiHealthy(endpoint) => poll(timeout, stop, || self.probe(endpoint))?
                .with_context(|| {
                    format!(
                        "the API on {} did not become healthy within {} s; see its journal",
                        endpoint.host,
                        timeout.as_secs()
                    )
                }),
            Condition::Heartbeats(names) => {
                let mut watch = HeartbeatWatch::default();
                poll(timeout, stop, || watch.look(names, self.nodes(names)?))?.with_context(|| {
                    format!(
                        "no fresh heartbeat within {} s; see the node service's journal",
                        timeout.as_secs()
                    )
                })
            }
            Condition::ChanceToReturn(names) => {
                let are_back = || {
                    ensure!(
                        self.nodes(names)?.iter().filter(|node| node.ready).count() == names.len()
                    );
                    Ok(())
                };
                poll(timeout.min(TIME_TO_RETURN), stop, are_back).map(drop)
            }
        }
    }

    fn nodes(&self, names: &[String]) -> Result<Vec<Node>> {
        let api = self.site.api()?;
        Ok(match names {
            [name] => read_node(&*api, name)?.into_iter().collect(),
            _ => {
                let mut all = read_nodes(&*api)?;
                names.iter().filter_map(|name| all.remove(name)).collect()
            }
        })
    }
}

/// The outer error is a request to stop. The inner is the last attempt's, once time is up.
fn poll(
    timeout: Duration,
    stop: &StopRequest,
    mut attempt: impl FnMut() -> Result<()>,
) -> Result<Result<()>> {
    let started = Instant::now();
    let mut pause = FIRST_PAUSE.min(timeout / 100);
    loop {
        let result = attempt();
        if result.is_ok() || started.elapsed() >= timeout {
            return Ok(result);
        }
        stop.check()?;
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Compares each node's heartbeats with each other, so that no two clocks need agree.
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
