use std::collections::BTreeMap;

use super::{
    bench::{Bench, Fault, Moment},
    unreadable::{is_fixed_only_with_proof, is_never_hidden},
    world::{API_UNIT, MASTERS, World},
};
use crate::{
    apply::{self},
    engine::PlanOptions,
    formats::pki::serial,
    journal::{Journal, Summary},
    model::{CA_SERIAL, MASTER_CONFIG},
};

const INVENTORY: &str = "[OSEv3:children]\nmasters\netcd\nnodes\n[OSEv3:vars]\noreg_auth_password=planted-secret\n[masters]\nm[1:3]\n[etcd]\ne1\n\
    [nodes:vars]\nopenshift_node_group_name=node-config-compute\n[nodes]\nn1\nn2\nn3\n";

/// That inventory is too short for the installer, and these checks say so.
pub const FAULTS_OF_THE_INVENTORY: [&str; 3] =
    ["infra-selector-unmatched", "inventory-setting-refused", "master-not-in-nodes"];

type Description = BTreeMap<String, String>;

impl Moment {
    pub fn healthy() -> Self {
        Self { world: World::healthy(), files: [("hosts".into(), INVENTORY.to_owned())].into() }
    }

    pub fn edit_inventory(&mut self, from: &str, to: &str) {
        let text = self.files.get_mut(std::path::Path::new("hosts")).unwrap();
        *text = text.replacen(from, to, 1);
    }

    fn description(&self) -> Description {
        let inventory = self.files.iter().filter(|(path, _)| !path.starts_with("state"));
        self.world
            .description()
            .into_iter()
            .chain(inventory.map(|(path, text)| (path.display().to_string(), text.clone())))
            .collect()
    }

    /// The description without the locks, which a run may fail to release.
    pub fn settings(&self) -> Description {
        self.description().into_iter().filter(|(key, _)| !key.ends_with("lock")).collect()
    }

    fn last_serial(&self) -> u64 {
        serial::parse(&self.world.hosts["m1"].files[CA_SERIAL]).unwrap()
    }

    fn has_admission_off(&self, master: &str) -> bool {
        let host = &self.world.hosts[master];
        host.has_admission_off() || host.files[MASTER_CONFIG].contains("disable: true")
    }
}

struct Matrix {
    bench: Bench,
    original: Description,
    fixed: Description,
}

/// Kills, cuts and signals the fix at every boundary. From each, `resume` must reach the state of an
/// undisturbed run, and `undo` the state before it. Then makes each of its reads fail.
pub fn survives_everything(id: &str, choice: Option<(&str, &str)>, broken: &Moment) {
    let bench = Bench::new();
    let options = || PlanOptions {
        choices: choice
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into_iter()
            .collect(),
        ..PlanOptions::default()
    };
    bench.go_to(broken, Fault::KeepMoments);
    let summary = bench.apply(id, options());
    assert!(summary.is_success() && summary.changed, "{summary:#?}");
    assert_eq!(bench.findings(id).is_empty(), choice != Some(("admission", "relief")));
    let (done, kills) = (bench.now(), std::mem::take(&mut bench.state().moments));
    let (changes, steps) = {
        let state = bench.state();
        (state.changes, state.steps)
    };
    let bench = bench.knowing_only(id);
    let matrix = Matrix { bench, original: broken.description(), fixed: done.description() };
    let bench = &matrix.bench;
    is_never_hidden(bench, broken);
    is_fixed_only_with_proof(bench, id, &options(), broken);

    for (number, moment) in kills.iter().enumerate() {
        matrix.recovers_from(moment, &format!("killed at boundary {number}"));
    }
    let cuts =
        (1..=changes).flat_map(|number| [Fault::RequestLost(number), Fault::ReplyLost(number)]);
    for fault in cuts.chain((1..=steps).map(Fault::Signal)) {
        bench.go_to(broken, fault);
        let summary = bench.apply(id, options());
        let moment = bench.now();
        matrix.has_told_the_truth(&summary, &moment, fault);
        matrix.recovers_from(&moment, &format!("{fault:?}"));
    }

    bench.go_to(&done, Fault::KeepMoments);
    assert!(bench.take_up(apply::undo).unwrap().is_success());
    let kills = std::mem::take(&mut bench.state().moments);
    for (number, moment) in kills.iter().enumerate() {
        matrix.reaches(
            &matrix.original,
            apply::undo,
            moment,
            &format!("undo, killed at boundary {number}"),
        );
    }
}

impl Matrix {
    fn recovers_from(&self, moment: &Moment, cause: &str) {
        let journals = moment.files.iter().filter(|(path, _)| path.starts_with("state/runs"));
        for (_, journal) in journals {
            assert!(
                !["planted-secret", "PRIVATE KEY", "LS0tLS1CRUdJTi"]
                    .iter()
                    .any(|secret| journal.contains(secret)),
                "{journal}"
            );
        }
        self.reaches(&self.fixed, apply::resume, moment, &format!("resume after {cause}"));
        self.reaches(&self.original, apply::undo, moment, &format!("undo after {cause}"));
    }

    fn reaches(
        &self,
        wanted: &Description,
        command: fn(apply::Context, Journal) -> Summary,
        moment: &Moment,
        case: &str,
    ) {
        self.bench.go_to(moment, Fault::None);
        let summary = self.bench.take_up(command);
        assert!(summary.as_ref().is_none_or(Summary::is_success), "{case}: {summary:#?}");
        // A run that leaves no journal must have left nothing else.
        let wanted = if summary.is_some() { wanted } else { &self.original };
        let end = self.bench.now();
        let actual = end.description();
        let keys =
            actual.keys().chain(wanted.keys()).filter(|key| actual.get(*key) != wanted.get(*key));
        // No undo takes an approval back.
        let is_final = |key: &&String| wanted == &self.original && key.contains("signingrequests/");
        let keys = keys.filter(|key| !is_final(key));
        let differences: Vec<_> = keys.map(|key| (key, actual.get(key), wanted.get(key))).collect();
        assert!(differences.is_empty(), "{case}: {differences:#?}");
        assert!(end.last_serial() >= moment.last_serial(), "{case}: the serial went back");
    }

    fn has_told_the_truth(&self, summary: &Summary, moment: &Moment, fault: Fault) {
        let is_temporary = |master: &&str| {
            [&self.original, &self.fixed]
                .iter()
                .all(|state| !state[&format!("{master}:{MASTER_CONFIG}")].contains("disable: true"))
        };
        for master in MASTERS
            .into_iter()
            .filter(is_temporary)
            .filter(|master| moment.has_admission_off(master))
        {
            assert!(
                summary.loosened.iter().any(|name| name == master) && !summary.is_success(),
                "{fault:?} left {master} open in silence: {summary:#?}"
            );
        }
        if let Fault::Signal(_) = fault {
            for host in MASTERS.map(|master| &moment.world.hosts[master]) {
                assert_eq!(
                    host.units[API_UNIT], host.files[MASTER_CONFIG],
                    "{fault:?} left a config that is not the one in effect"
                );
            }
        }
        if summary.is_success() {
            assert_eq!(moment.settings(), self.fixed, "{fault:?} was reported as a success");
        }
    }
}
