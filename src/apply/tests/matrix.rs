use std::collections::BTreeMap;

use super::{
    bench::{Bench, Fault, Moment},
    unreadable::{is_fixed_only_with_proof, is_never_hidden},
    world::{API_UNIT, Host, MASTERS, World},
};
use crate::{
    apply::{self, UndoOptions},
    engine::PlanOptions,
    formats::pki::serial,
    journal::{Journal, RunStatus, Summary},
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

    fn masters(&self) -> impl Iterator<Item = &'static str> {
        MASTERS.into_iter().filter(|name| self.world.hosts.contains_key(*name))
    }

    fn last_serial(&self) -> Option<u64> {
        Some(serial::parse(&self.world.hosts.get("m1")?.files[CA_SERIAL]).unwrap())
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
    /// Knows only the check for services on old files. `None` if the fix restarts nothing.
    scanner: Option<Bench>,
}

pub const FILES_NOT_LOADED: &str = "service-files-not-loaded";

pub fn undo(context: apply::Context, journal: Journal) -> Summary {
    apply::undo(context, journal, &UndoOptions::default())
}

/// A renewal, an approval or a restart alone leaves nothing that `undo` could restore.
fn has_nothing_to_undo(summary: &Summary) -> bool {
    summary.refusal.as_ref().is_some_and(|it| it.contains("nothing that can be undone"))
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
    let restarts =
        summary.fixes.iter().filter_map(|fix| fix.plan.as_ref()).any(|it| !it.restarts.is_empty());
    let scanner = restarts.then(|| bench.clone().knowing_only(FILES_NOT_LOADED));
    let matrix =
        Matrix { bench, original: broken.description(), fixed: done.description(), scanner };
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
    let undone = bench.take_up(undo).unwrap();
    assert_eq!(undone.is_success(), summary.can_be_undone, "{undone:#?}");
    let kills = std::mem::take(&mut bench.state().moments);
    for (number, moment) in kills.iter().enumerate() {
        matrix.reaches(
            &matrix.original,
            undo,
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
        self.bench.go_to(moment, Fault::None);
        self.scan_and_record_agree_with(moment, cause);
        self.reaches(&self.fixed, apply::resume, moment, &format!("resume after {cause}"));
        self.reaches(&self.original, undo, moment, &format!("undo after {cause}"));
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
        let end = self.bench.now();
        self.scan_and_record_agree_with(&end, case);
        if summary.as_ref().is_some_and(has_nothing_to_undo) {
            return assert_eq!(end.settings(), moment.settings(), "{case}");
        }
        assert!(summary.as_ref().is_none_or(Summary::is_success), "{case}: {summary:#?}");
        // A run that leaves no journal must have left nothing else.
        let wanted = if summary.is_some() { wanted } else { &self.original };
        let actual = end.description();
        let keys =
            actual.keys().chain(wanted.keys()).filter(|key| actual.get(*key) != wanted.get(*key));
        let differences: Vec<_> = keys.map(|key| (key, actual.get(key), wanted.get(key))).collect();
        assert!(differences.is_empty(), "{case}: {differences:#?}");
        assert!(end.last_serial() >= moment.last_serial(), "{case}: the serial went back");
    }

    /// The masters on which NodeRestriction is off, although it is on before the fix and after it.
    fn left_open(&self, moment: &Moment) -> Vec<&'static str> {
        let is_temporary = |master: &&str| {
            let states = [&self.original, &self.fixed].into_iter();
            let mut settings = states.flat_map(|state| {
                [MASTER_CONFIG, API_UNIT].map(|it| &state[&format!("{master}:{it}")])
            });
            settings.all(|setting| !setting.contains("disable: true"))
        };
        moment.masters().filter(is_temporary).filter(|it| moment.has_admission_off(it)).collect()
    }

    /// The bench must be at `moment`. The scan reads no journal.
    fn scan_and_record_agree_with(&self, moment: &Moment, case: &str) {
        if let Some(scanner) = &self.scanner {
            let findings = scanner.findings(FILES_NOT_LOADED);
            for (name, _) in moment.world.hosts.iter().filter(|(_, it)| it.runs_on_old_files()) {
                assert!(
                    findings.iter().any(|it| it.subject == *name),
                    "{case}: the scan misses {name}"
                );
            }
            let is_at_rest = [&self.original, &self.fixed].contains(&&moment.description());
            let is_loaded = !moment.world.hosts.values().any(Host::runs_on_old_files);
            assert!(!(is_at_rest && is_loaded) || findings.is_empty(), "{case}: {findings:#?}");
        }
        let Some(record) = self.bench.record() else { return };
        let loosened = record.loosened();
        for master in self.left_open(moment) {
            assert!(
                loosened.iter().any(|it| it == master),
                "{case}: `runs` hides that {master} is open"
            );
        }
        match record.status {
            RunStatus::Done => assert_eq!(moment.settings(), self.fixed, "{case}: listed as done"),
            RunStatus::Undone => {
                assert_eq!(moment.settings(), self.original, "{case}: listed as undone")
            }
            RunStatus::Unfinished | RunStatus::PartlyUndone => return,
        }
        assert_eq!(loosened, [""; 0], "{case}");
    }

    fn has_told_the_truth(&self, summary: &Summary, moment: &Moment, fault: Fault) {
        for master in self.left_open(moment) {
            assert!(
                summary.loosened.iter().any(|name| name == master) && !summary.is_success(),
                "{fault:?} left {master} open in silence: {summary:#?}"
            );
        }
        if let Fault::Signal(_) = fault {
            let was_loaded = |master: &&str| {
                let [loaded, file] =
                    [API_UNIT, MASTER_CONFIG].map(|it| &self.original[&format!("{master}:{it}")]);
                loaded == file
            };
            for host in moment.masters().filter(was_loaded).map(|it| &moment.world.hosts[it]) {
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
