use crate::{
    checks::testing::{Case, known},
    model::{EtcdMember, Located, Node, Reach, SourceState},
};

fn members(case: &mut Case) -> &mut Vec<EtcdMember> {
    known(&mut case.host("master1").etcd_members)
}

fn healthy() -> Case {
    Case::healthy("control-plane-etcd-unreachable", "3.11")
}

#[test]
fn a_loopback_entry_is_harmless_where_etcd_answers_there() {
    let mut case = healthy();
    members(&mut case)[0].addresses = vec![[127, 0, 0, 1].into()];
    members(&mut case)[0].loopback_entries =
        vec![Located { value: "127.0.0.1 etcd1".into(), line: 1 }];
    case.is_silent();
    members(&mut case)[0].reach = Reach::Refused;
    assert_eq!(case.finds("loopback"), "master1 critical confirmed safe");
    // The real address was tried as well, so the entry is not why.
    members(&mut case)[0].addresses.push([192, 0, 2, 31].into());
    assert_eq!(case.finds("the port is refused"), "master1 critical confirmed manual");
}

#[test]
fn one_member_of_several_is_a_warning() {
    let mut case = healthy();
    let filtered = EtcdMember {
        name: "etcd2".into(),
        reach: Reach::Filtered,
        ..members(&mut case)[0].clone()
    };
    members(&mut case).push(filtered);
    assert_eq!(case.finds("etcd2:2379: the port is filtered"), "master1 warning confirmed manual");
}

#[test]
fn an_etcd_host_that_is_a_registered_node_stays_in_nodes() {
    let mut case = Case::healthy("etcd-host-in-nodes", "3.11");
    case.with_inventory("[etcd]\nmaster1\nnode1\nnode2", "openshift_node_group_name=''");
    assert_eq!(case.finds("no node group"), "node2 critical confirmed manual");
    case.objects::<Node>().retain(|node| node.name != "node2");
    assert_eq!(case.finds("no node group"), "node2 critical confirmed safe");
}

#[test]
fn without_the_api_an_etcd_host_leaves_nodes_only_if_it_runs_no_kubelet() {
    let mut case = Case::healthy("etcd-host-in-nodes", "3.11");
    case.with_inventory("[etcd]\nnode2", "openshift_node_group_name=''");
    case.make_unreadable::<Node>();
    case.facts.sources.api = SourceState::LeftOut("--no-api".into());
    assert!(case.finds("no node group").ends_with("manual"));
    known(&mut case.host("node2").units).clear();
    assert_eq!(case.finds("no node group"), "node2 critical confirmed safe");
    assert_eq!(case.plan().obstacles, [""; 0]);
    case.facts.sources.api = SourceState::Failed("down".into());
    case.is_hindered_by("without api");
}
