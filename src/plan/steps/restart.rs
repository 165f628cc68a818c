//! Restarts a service.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::{CONTROLLER_UNITS, Component, EtcdAccess, NODE_UNITS, ObjectRef},
    plan::{
        Action, Risk,
        by_hand::{
            Commands, Function, RunbookWriter,
            common::{BOTH, DELETE_POD, IS_HEALTHY, WAIT_FOR},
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
    /// A unit that finishes starting only after a later step, so this step does not wait: a kubelet
    /// whose CSR has to be approved, or a member of etcd that needs others for a quorum.
    #[serde(rename = "bootstrapping")]
    WaitingUnit(String),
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
    /// A member of etcd, which is restarted only while its peers are healthy.
    Etcd {
        runs_as: Box<Service>,
        own: EtcdEndpoint,
        peers: Vec<EtcdEndpoint>,
    },
}

impl Service {
    /// The component and its unit, where the command's success does not show that a new process runs.
    /// An API server's or a kubelet's unit tells systemd when it has started.
    pub fn to_prove(&self) -> Option<(Component, Option<&str>)> {
        match self {
            Self::StaticPod(name) => Some((Component::of_static_pod(name)?, None)),
            Self::Unit(unit) if CONTROLLER_UNITS.contains(&unit.as_str()) => {
                Some((Component::Controllers, Some(unit)))
            }
            Self::Api { runs_as, .. } | Self::Etcd { runs_as, .. } => runs_as.to_prove(),
            Self::Unit(_) | Self::WaitingUnit(_) | Self::Pod(_) => None,
        }
    }
}

/// A master's API as the master itself reaches it, with no load balancer in between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub host: String,
    pub address: String,
}

/// A member of etcd as its own host reaches it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EtcdEndpoint {
    pub host: String,
    pub access: EtcdAccess,
}

impl EtcdEndpoint {
    /// The command that waits until the member is healthy.
    pub(super) fn wait_by_hand(&self, writer: &mut RunbookWriter) -> String {
        let EtcdAccess { address, tls } = &self.access;
        let arguments = std::iter::once(address).chain(tls.iter().flat_map(|it| &it[..2]));
        writer.call(Some(&self.host), &WAIT_FOR_ETCD, arguments)
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit(name) | Self::WaitingUnit(name) => write!(f, "{name}"),
            Self::StaticPod(component) => write!(f, "the {component} static pod"),
            Self::Pod(pod) => write!(f, "{pod}"),
            Self::Api { runs_as, .. } | Self::Etcd { runs_as, .. } => write!(f, "{runs_as}"),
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
        let restart = restart_command(writer, &self.host, &self.service);
        if let Service::Etcd { peers, .. } = &self.service {
            let waits: Vec<_> = peers.iter().map(|peer| peer.wait_by_hand(writer)).collect();
            writer.define(&BOTH);
            let guarded =
                waits.iter().rfold(restart, |rest, wait| format!("both {wait} --and {rest}"));
            return Commands::new(guarded, None);
        }
        let Service::Api { own, peers, .. } = &self.service else {
            return Commands::new(restart, None);
        };
        let mut guarded = |needed: usize| {
            let endpoints = [own].into_iter().chain(peers);
            let endpoints: Vec<_> =
                endpoints.flat_map(|it| [writer.host(&it.host), &it.address]).collect();
            let guard = writer.call(
                None,
                &IF_PEERS_ARE_HEALTHY,
                [&*needed.to_string()].into_iter().chain(endpoints),
            );
            format!("{guard} -- {restart}")
        };
        match peers.len() {
            0 => Commands::new(restart, None),
            // The fix needs every other master to be healthy. Its rollback needs only one.
            all => Commands::new(guarded(all), Some(guarded(1))),
        }
    }
}

fn restart_command(writer: &mut RunbookWriter, host: &str, service: &Service) -> String {
    match service {
        Service::Unit(unit) => writer.call(Some(host), &RESTART_UNIT, [unit]),
        Service::WaitingUnit(unit) => writer.call(Some(host), &RESTART_UNIT, [unit, "--no-block"]),
        Service::StaticPod(name) => writer.call(
            Some(host),
            &RESTART_STATIC_POD,
            [name.as_str()].into_iter().chain(NODE_UNITS),
        ),
        Service::Pod(pod) => writer.call(None, &DELETE_POD, object::arguments(pod)),
        Service::Api { runs_as, .. } | Service::Etcd { runs_as, .. } => {
            restart_command(writer, host, runs_as)
        }
    }
}

/// `restart_unit UNIT [--no-block]`. Without `reset-failed`, a unit that has hit its start limit stays down.
const RESTART_UNIT: Function = Function::new(
    r#"restart_unit() { systemctl reset-failed -- "$1" 2>/dev/null || true; systemctl restart "${@:2}" -- "$1"; [[ ${2-} ]] || systemctl is-active -- "$1"; }"#,
);

/// `restart_static_pod COMPONENT KUBELET_UNIT...`
///
/// With several units, the status of `is-active` differs between releases of systemd.
const RESTART_STATIC_POD: Function = Function::new(r#"
process_of() { pgrep -n -f "^[^ ]*(openshift start master $1 |kube-${1%s}(server|-manager) |$1\$)" || true; }
is_replaced() { [[ $(process_of "$1") != "$2" && $(process_of "$1") ]]; }
restart_static_pod() {
  grep -qx active <<<"$(systemctl is-active "${@:2}" || true)" || stop "the node service is not running, so a stopped $1 pod would stay down"
  old=$(process_of "$1"); /usr/local/bin/master-restart "$1"
  wait_for "master-restart has given $1 no new process" is_replaced "$1" "$old"
}
"#).using(&[&WAIT_FOR]);

/// `if_peers_are_healthy NEEDED HOST ADDRESS [PEER ADDRESS]... -- COMMAND...`
///
/// A master that is already down may always restart.
const IF_PEERS_ARE_HEALTHY: Function = Function::new(r#"
if_peers_are_healthy() {
  local needed=$1 host=$2 address=$3 healthy=0; shift 3
  while [[ $1 != -- ]]; do ! on "$1" is_healthy "$2" || healthy=$((healthy + 1)); shift 2; done
  ((healthy >= needed)) || ! on "$host" is_healthy "$address" || stop "only $healthy of the other masters are healthy; repair them first"
  "${@:2}"
}
"#).using(&[&IS_HEALTHY]);

/// `wait_for_etcd ADDRESS [CERTIFICATE KEY]`
const WAIT_FOR_ETCD: Function = Function::new(r#"
etcd_health() {
  request="GET /health HTTP/1.0\r\nHost: $1\r\n\r\n"
  if (($# > 1)); then printf "$request" | timeout 5 openssl s_client -quiet -connect "$1" -cert "$2" -key "$3"
  else exec 3<>"/dev/tcp/${1/://}" && printf "$request" >&3 && timeout 5 cat <&3; fi
}
is_etcd_healthy() { [[ $(etcd_health "$@" 2>/dev/null | tr -d ' "') == *health:true* ]]; }
wait_for_etcd() { wait_for "etcd is not healthy; see its log" is_etcd_healthy "$@"; }
"#).using(&[&WAIT_FOR]);
