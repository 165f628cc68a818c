//! Three masters, each with a member of etcd.

use super::{plans::short_steps, *};
use crate::{
    checks::testing::{known, service},
    model::{Component, Host, RunState},
    plan::{Action, Restart, Service},
};

const EXPIRED: &str = "cluster-certs-expired";
const EXPIRING: &str = "cluster-certs-expiring";

/// For each member, the days left of its certificate and whether it is healthy.
fn members(id: &'static str, states: [(i32, bool); 3]) -> Case {
    let mut cluster = Cluster::healthy();
    let mut case = cluster.case(id);
    case.facts.hosts_mut().retain(|host| host.name != "master1");
    for (number, (days, is_healthy)) in (1..).zip(states) {
        cluster.master.pair("/etc/etcd/server", &cluster.etcd.issue("member", days));
        cluster.master.etcd_is_down = !is_healthy;
        let name = format!("master{number}");
        let mut host = Host {
            node_name: Some(name.clone()),
            name,
            ..cluster.case(id).host("master1").clone()
        };
        known(&mut host.services).retain(|it| it.component != Component::Etcd);
        known(&mut host.services).push(service(Component::Etcd, "etcd"));
        case.facts.hosts_mut().push(host);
    }
    case
}

fn restarts_and_waits(case: &Case) -> Vec<String> {
    let plan = case.plan();
    assert_eq!(plan.obstacles, [""; 0]);
    let steps = plan.tasks().flat_map(|task| task.steps.iter().map(move |it| (&task.subject, it)));
    let of_etcd = steps.filter_map(|(host, step)| match &step.action {
        Action::Restart(Restart { service: Service::Etcd { peers, .. }, .. }) => {
            Some(format!("restart {host}, sparing {}", peers.len()))
        }
        _ => step.to_string().contains("etcd reports").then(|| format!("wait for {host}")),
    });
    of_etcd.collect()
}

#[test]
fn members_with_no_quorum_are_all_restarted_before_any_is_waited_for() {
    let case = members(EXPIRED, [(-1, false); 3]);
    let [restarts, waits] = ["restart master{}, sparing 0", "wait for master{}"]
        .map(|text| ["1", "2", "3"].map(|number| text.replace("{}", number)));
    assert_eq!(restarts_and_waits(&case), [restarts, waits].concat());
    assert!(short_steps(&case)[..3].iter().all(|step| step.contains("back up etcd")));
}

#[test]
fn a_quorum_is_kept() {
    assert_eq!(
        restarts_and_waits(&members(EXPIRED, [(-1, true), (999, true), (-1, false)])),
        [
            "restart master3, sparing 2",
            "wait for master3",
            "restart master1, sparing 1",
            "wait for master1"
        ]
    );
    members(EXPIRING, [(9, true), (9, true), (999, false)]).is_hindered_by("would end the quorum");
    members(EXPIRING, [(9, false); 3]).is_hindered_by("no certificate of etcd has expired");
}

#[test]
fn static_pods_of_etcd_get_their_kubelets_back_before_any_api_is_waited_for() {
    let mut case = members(EXPIRED, [(-1, false); 3]);
    for master in case.facts.hosts_mut().iter_mut().filter(|it| it.name.starts_with("master")) {
        let etcd = known(&mut master.services).last_mut().unwrap();
        (etcd.unit, etcd.state) = (None, RunState::Stopped);
        known(&mut master.units).values_mut().for_each(|unit| unit.active = false);
    }
    let steps = short_steps(&case);
    let restarts = steps.iter().filter(|it| it.starts_with("master3: restart")).collect_vec();
    assert_eq!(restarts, ["master3: restart origin-node", "master3: restart the etcd static pod"]);
    let position = |text| steps.iter().position(|it| it.contains(text)).unwrap();
    assert!(position("master3: restart origin-node") < position("wait until"));
}

#[test]
fn a_ca_is_extended_once_after_the_backup_and_reaches_every_copy() {
    let mut cluster = Cluster::healthy();
    cluster.ca.certificate = cluster.ca.ending_in(-1);
    let ca = cluster.ca.certificate.clone();
    cluster.master_ends_in(99);
    for name in ["master/ca.crt", "master/ca-bundle.crt", "node/client-ca.crt"] {
        cluster.master.write(name, &ca);
    }
    cluster.node.write("node/client-ca.crt", &ca);
    cluster.node.write("/etc/pki/ca-trust/source/anchors/openshift-ca.crt", &ca);
    let mut case = cluster.case(EXPIRED);
    known(&mut case.host("master1").services).retain(|it| it.component != Component::Etcd);
    case.is_hindered_by("etcd has to be backed up first");

    known(&mut case.host("master1").services).push(service(Component::Etcd, "etcd"));
    let steps = short_steps(&case);
    assert!(
        steps[0].contains("back up etcd") && steps[1].contains("extend the CA in master/ca.crt")
    );
    let updated = steps
        .iter()
        .filter_map(|it| Some(it.split_once(" from ")?.0.replace("update the CA in ", "")));
    assert_eq!(
        updated.collect_vec(),
        [
            "master1: master/ca-bundle.crt",
            "master1: master/admin.kubeconfig",
            "master1: /root/.kube/config",
            "master1: node/client-ca.crt",
            "master1: node/bootstrap.kubeconfig",
            "node1: node/client-ca.crt",
            "node1: node/bootstrap.kubeconfig",
            "node1: /etc/pki/ca-trust/source/anchors/openshift-ca.crt",
        ]
    );
}

#[test]
fn embedded_etcd_is_backed_up_and_restarts_with_its_master() {
    let mut cluster = Cluster::healthy();
    cluster.master.files.retain(|path, _| !path.starts_with("/etc/etcd"));
    let embedded = "etcdConfig:
  servingInfo: {certFile: etcd.server.crt, keyFile: etcd.server.key}
  storageDirectory: /var/lib/origin/openshift.local.etcd";
    cluster.master.write("master/master-config.yaml", &format!("{MASTER_CONFIG}{embedded}"));
    cluster.master.pair("master/etcd.server", &cluster.ca.issue("etcd", -1));
    let steps = short_steps(&cluster.case(EXPIRED));
    assert_eq!(
        steps[..3],
        [
            "master1: back up etcd's data in /var/lib/origin/openshift.local.etcd",
            "master1: renew master/etcd.server.crt for up to 1825 master1:master/ca.crt",
            "master1: restart origin-master-api",
        ]
    );
}

#[test]
fn a_host_that_the_inventory_no_longer_lists_for_etcd_gets_no_new_login() {
    let mut cluster = Cluster::healthy();
    cluster.master.pair("/etc/etcd/server", &cluster.etcd.issue("member", -1));
    cluster.case(EXPIRED).finds("for etcd have expired");
    cluster.has_inventory = true;
    cluster.case(EXPIRED).is_silent();
}
