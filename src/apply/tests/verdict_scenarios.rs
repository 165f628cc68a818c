//! Upgrade verdicts on the states of the OpenShift 4 lab, with each read failing in turn.

use std::fs;

use super::{
    bench::{Bench, Fault, Moment},
    matrix::FAULTS_OF_THE_INVENTORY,
    platform_scenarios::lab_state,
    states::{LabFix, STATES},
    unreadable::{is_never_hidden, raises_doubt_and_no_alarm},
};

#[test]
fn no_failed_read_hides_a_fault_of_openshift_4() {
    let (bench, fixes) = (Bench::new(), LabFix::all());
    for file in fs::read_dir(format!("{STATES}/faults")).unwrap() {
        let path = file.unwrap().path();
        let fault = path.file_stem().unwrap().to_str().unwrap();
        let mut moment = lab_state(&[fault]);
        if fixes.iter().any(|fix| fix.fault == fault && fix.upgrade_to.is_none()) {
            moment.world.next_release = None;
        }
        // The other checks find nothing, so they could only add doubts.
        bench.go_to(&moment, Fault::None);
        let found = bench.scan().0.findings;
        is_never_hidden(&bench.clone().knowing(|id| found.iter().any(|it| it.id == id)), &moment);
    }
}

#[test]
fn a_healthy_openshift_4_gets_go_only_if_every_read_works() {
    raises_doubt_and_no_alarm(&Bench::new(), &lab_state(&[]), &[]);
}

#[test]
fn a_healthy_openshift_3_gets_go_only_if_every_read_works() {
    let mut healthy = Moment::healthy();
    healthy.world.next_release = "3.11".parse().ok();
    // The hosts also tell the release and the cluster's CA.
    let client_ca = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
    // It only explains a node that is not Ready, and that node blocks by itself.
    let sdn = "/apis/extensions/v1beta1/namespaces/openshift-sdn/daemonsets/sdn";
    let bench = Bench::new().knowing(|id| !FAULTS_OF_THE_INVENTORY.contains(&id));
    raises_doubt_and_no_alarm(&bench, &healthy, &["/version/openshift", client_ca, sdn]);
}
