//! Restarts and reloads, and what must be true first.

use super::{Author, Commands, Script, Shell, object, wait};
use crate::{
    model::NODE_UNITS,
    plan::{Endpoint, Service},
};

// A unit that has hit its start limit would refuse.
const RESTART_UNIT: &str = r#"
systemctl reset-failed -- "$unit" 2>/dev/null || true
systemctl restart -- "$unit"
"#;
const IS_ACTIVE: &str = r#"systemctl is-active -- "$unit""#;
// With several units, is-active's status differs between releases of systemd.
const RESTART_STATIC_POD: &str = r#"
grep -qx active <<<"$(systemctl is-active "${kubelets[@]}" || true)" ||
  stop "the node service is not running, so a stopped $component pod would stay down"
/usr/local/bin/master-restart "$component" </dev/null
"#;

impl Author<'_> {
    pub(super) fn restart(&self, host: &str, service: &Service) -> Commands {
        let shell = self.shell(Some(host));
        let (script, check) = restart_scripts(service);
        let mut commands = Commands {
            run: script.on(&shell),
            check: check.map(|check| check.on(&shell)),
            ..Commands::default()
        };
        match service {
            Service::Pod(_) => {
                commands.run = script.on(&Shell::Bastion);
                commands.note = Some(
                    "Its controller replaces it under another name. On the way back, delete that pod instead."
                        .to_owned(),
                );
            }
            Service::Api { own, peers, .. } if !peers.is_empty() => {
                let guarded = |needed| {
                    let guard = self.spare_the_last_masters(own, peers, needed);
                    guard.then(&script.nested_in(&shell.command())).on(&Shell::Bastion)
                };
                // Going forward never adds to an outage. Going back only spares the last master.
                commands.run = guarded(peers.len());
                commands.way_back = Some(guarded(1));
            }
            _ => {}
        }
        commands
    }

    pub(super) fn reload(&self, host: &str, unit: &str) -> Commands {
        let shell = self.shell(Some(host));
        let start = Script::new().set("unit", unit);
        Commands {
            run: start.clone().then(r#"systemctl reload -- "$unit""#).on(&shell),
            check: Some(start.then(IS_ACTIVE).on(&shell)),
            ..Commands::default()
        }
    }

    /// Restarting a master that is down anyway takes nothing away.
    fn spare_the_last_masters(&self, own: &Endpoint, peers: &[Endpoint], needed: usize) -> Script {
        let if_healthy = |endpoint: &Endpoint, condition: &str, consequence: &str| {
            let shell = self.shell(Some(&endpoint.host)).command();
            let probe = wait::api_probe(endpoint).then("is_healthy");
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
}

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
