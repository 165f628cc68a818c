//! Restarts a service.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{NODE_UNITS, ObjectRef},
    plan::{
        Action, Risk,
        by_hand::{
            Commands, RunbookWriter, Script, Shell,
            health::{IS_ACTIVE, api_probe},
            object,
        },
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restart {
    pub host: String,
    pub service: Service,
}

impl Action {
    pub fn restart(host: &str, service: Service) -> Self {
        Self::Restart(Restart { host: host.to_owned(), service })
    }
}

impl fmt::Display for Restart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "restart {}", self.service)
    }
}

impl Restart {
    pub fn starts_kubelet(&self) -> bool {
        matches!(&self.service, Service::Unit(unit) if NODE_UNITS.contains(&unit.as_str()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Unit(String),
    /// A kubelet's unit. It finishes starting only after its CSR is approved, so the step does not wait.
    Bootstrapping(String),
    /// A component that `master-restart` knows. Only a running kubelet starts it again.
    StaticPod(String),
    /// Only for old journals, which must still resume and undo. New plans use
    /// [`DeletePod`](super::DeletePod).
    Pod(ObjectRef),
    /// An API server, which is restarted only while the other masters are healthy.
    Api {
        runs_as: Box<Service>,
        own: Endpoint,
        peers: Vec<Endpoint>,
    },
}

/// A master's API as the master itself reaches it, with no load balancer in between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub host: String,
    pub address: String,
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit(name) | Self::Bootstrapping(name) => write!(f, "{name}"),
            Self::StaticPod(component) => write!(f, "the {component} static pod"),
            Self::Pod(pod) => write!(f, "{pod}"),
            Self::Api { runs_as, .. } => write!(f, "{runs_as}"),
        }
    }
}

impl StepKind for Restart {
    fn risk(&self) -> Risk {
        Risk::Disruptive
    }

    fn targets(&self) -> Vec<Target<'_>> {
        let service = Target::Service { host: &self.host, name: self.service.to_string() };
        match self.service {
            Service::Pod(_) => vec![service, Target::Api],
            _ => vec![service],
        }
    }

    fn reverse(&self) -> Reverse {
        Reverse::RunAgain
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { host, service } = self;
        let shell = writer.shell(Some(host));
        let (script, check) = restart_scripts(service);
        let commands = Commands {
            run: script.on(&shell),
            check: check.map(|check| check.on(&shell)),
            ..Commands::default()
        };
        match service {
Service::Pod(_) => Commands { run: script.on(&Shell::Bastion), note: Some(
"Its controller replaces it under another name. On the way back, delete that pod instead.".to_owned()), ..commands },
Service::Api { own, peers, .. } if !peers.is_empty() => {
let guarded = |needed| {
let guard = require_healthy_peers(writer, own, peers, needed);
guard.then(&script.nested_in(&shell.command())).on(&Shell::Bastion)
};
// The fix needs every other master to be healthy. Its rollback needs only one.
Commands { run: guarded(peers.len()), way_back: Some(guarded(1)), ..commands }
}
_ => commands,
}
    }
}

// Without `reset-failed`, a unit that has hit its start limit does not restart.
const RESTART_UNIT: &str = r#"
systemctl reset-failed -- "$unit" 2>/dev/null || true
systemctl restart -- "$unit"
"#;
// With several units, is-active's status differs between releases of systemd.
const RESTART_STATIC_POD: &str = r#"
grep -qx active <<<"$(systemctl is-active "${kubelets[@]}" || true)" ||
  stop "the node service is not running, so a stopped $component pod would stay down"
/usr/local/bin/master-restart "$component" </dev/null
"#;

/// The restart, and its check if no later step is needed for that.
fn restart_scripts(service: &Service) -> (Script, Option<Script>) {
    match service {
        Service::Unit(unit) => {
            let start = Script::new().set("unit", unit);
            (start.clone().then(RESTART_UNIT), Some(start.then(IS_ACTIVE)))
        }
        Service::Bootstrapping(unit) => {
            let restart = RESTART_UNIT.replace("restart --", "restart --no-block --");
            (Script::new().set("unit", unit).then(&restart), None)
        }
        Service::StaticPod(component) => {
            let start = Script::new().set("component", component);
            (start.set_list("kubelets", NODE_UNITS).then(RESTART_STATIC_POD), None)
        }
        Service::Pod(pod) => {
            let start = Script::new().set_list("pod", object::arguments(pod));
            (start.then(r#"oc delete "${pod[@]}" --ignore-not-found"#), None)
        }
        Service::Api { runs_as, .. } => restart_scripts(runs_as),
    }
}

/// Stops unless `needed` peers are healthy. A master that is already down may always restart.
fn require_healthy_peers(
    writer: &RunbookWriter,
    own: &Endpoint,
    peers: &[Endpoint],
    needed: usize,
) -> Script {
    let if_healthy = |endpoint: &Endpoint, condition: &str, consequence: &str| {
        let shell = writer.shell(Some(&endpoint.host)).command();
        let probe = api_probe(endpoint).then("is_healthy");
        let test = probe.nested_in(&format!("if {condition}{shell}"));
        format!("{test}then {consequence}; fi")
    };
    let counted = peers.iter().fold(Script::new().then("healthy=0"), |script, peer| {
        script.then(&if_healthy(peer, "", "healthy=$((healthy + 1))"))
    });
    counted.then(&if_healthy(
        own,
        &format!("((healthy < {needed})) && "),
        r#"stop "only $healthy of the other masters are healthy; repair them first""#,
    ))
}
