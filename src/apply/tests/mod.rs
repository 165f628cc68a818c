//! Every fix, interrupted at every boundary and with every read failing, on the real engine with a cluster in memory.

mod api;
mod bench;
mod certificate_scenarios;
mod disk;
mod etcd;
mod failing_read;
mod guard_scenarios;
mod hosts;
mod installer_scenarios;
mod matrix;
mod object_scenarios;
mod platform_scenarios;
mod scenarios;
#[path = "../../../tests/lab/four/states.rs"]
mod states;
mod stored;
mod system;
mod undo;
mod unreadable;
mod verdict_scenarios;
mod world;

use crate::checks::testing::CATALOG;

#[test]
fn every_fix_has_a_scenario() {
    let scenarios = [
        include_str!("certificate_scenarios.rs"),
        include_str!("installer_scenarios.rs"),
        include_str!("object_scenarios.rs"),
        include_str!("scenarios.rs"),
        include_str!("system.rs"),
    ]
    .concat();
    let of_4 = states::LabFix::all();
    for entry in CATALOG.entries().iter().filter(|entry| entry.remediation.fix.is_some()) {
        let call = format!("survives_everything({:?}", entry.id());
        let has_one = scenarios.contains(&call) || of_4.iter().any(|fix| fix.id == entry.id());
        assert!(has_one, "{} has no scenario", entry.id());
    }
}
