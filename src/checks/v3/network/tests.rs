use crate::{
    checks::testing::{CATALOG, Case, known, minutes_ago, running},
    engine::{Selection, assess},
    model::*,
};

fn at(value: &str) -> Option<Located<String>> {
    Some(Located { value: value.to_owned(), line: 1 })
}

fn with_dns(id: &'static str) -> Case {
    let mut case = Case::healthy(id, "3.11");
    let resolver = Resolver {
        search: at("cluster.local a.test"),
        nameserver: at("192.0.2.21"),
        is_upstream: false,
    };
    let host = case.host("node1");
    host.system.dns = Fact::Known(Dns { resolver: Some(resolver), ..Dns::default() });
    known(&mut host.units).insert(DNSMASQ_UNIT.into(), running());
    case.is_silent();
    case
}

fn dns(case: &mut Case) -> &mut Dns {
    known(&mut case.host("node1").system.dns)
}

fn stop(case: &mut Case, unit: &str) {
    known(&mut case.host("node1").units).insert(unit.into(), Unit::default());
}

fn unmanaged() -> OptOut {
    OptOut { path: "/ifcfg-eth0".into(), line: 2, variable: "NM_CONTROLLED".into() }
}

/// Each finding of the whole catalog that has a cause, as `id < cause`.
fn consequences(case: &Case) -> Vec<String> {
    let all = assess(&CATALOG, &case.facts, &Selection::default()).findings;
    let links = all
        .iter()
        .flat_map(|it| it.caused_by.iter().map(|cause| format!("{} < {}", it.id, cause.id)));
    links.collect()
}

#[test]
fn network_manager_is_required_only_where_something_relies_on_it() {
    let mut case = with_dns("networkmanager-dns-not-managed");
    stop(&mut case, NETWORK_MANAGER_UNIT);
    assert_eq!(case.finds("a reboot"), "node1 warning confirmed manual");
    dns(&mut case).resolver = None;
    case.is_silent();
    case.host("node1").system.is_new = true;
    assert_eq!(case.finds("installer refuses"), "node1 critical confirmed manual");
    case.host("node1").roles = [Role::Etcd].into();
    case.is_silent();
}

#[test]
fn an_unmanaged_interface_is_handed_over_if_the_dispatcher_would_then_work() {
    let mut case = with_dns("networkmanager-dns-not-managed");
    dns(&mut case).opt_outs.push(unmanaged());
    dns(&mut case).unusable_upstream =
        Some(UnusableUpstream { path: "/up".into(), ..Default::default() });
    assert_eq!(case.finds("no upstream"), "node1 critical confirmed disruptive");
    assert_eq!(
        case.steps(),
        [
            "node1: set NM_CONTROLLED in /ifcfg-eth0",
            "node1: restart NetworkManager",
            "node1: wait until /up has \"nameserver\""
        ]
    );
    dns(&mut case).unusable_upstream.as_mut().unwrap().is_beyond_dispatcher = true;
    assert!(case.finds("no upstream").ends_with("manual"));
}

#[test]
fn cluster_dns_takes_the_search_domain_and_the_nodes_own_dnsmasq() {
    let mut case = with_dns("cluster-dns-search-missing");
    stop(&mut case, DNSMASQ_UNIT);
    assert_eq!(case.finds("dnsmasq does not run"), "node1 critical confirmed disruptive");
    assert_eq!(
        case.steps(),
        ["node1: restart dnsmasq", "node1: wait until it reaches 192.0.2.21:53"]
    );
    dns(&mut case).resolver = None;
    case.is_silent();

    let mut case = with_dns("cluster-dns-search-missing");
    dns(&mut case).resolver.as_mut().unwrap().search = at("svc.cluster.local.a.test");
    assert!(case.finds("does not search").ends_with("disruptive"));
    assert_eq!(case.steps()[0], "node1: restart NetworkManager");
    dns(&mut case).resolver.as_mut().unwrap().is_upstream = true;
    dns(&mut case).opt_outs.push(unmanaged());
    assert!(case.finds("does not point").ends_with("manual"));
    assert_eq!(
        consequences(&case),
        ["cluster-dns-search-missing < networkmanager-dns-not-managed"]
    );
}

#[test]
fn a_node_without_cni_gets_time_to_start_and_is_shown_under_its_cause() {
    let mut case = Case::healthy("cni-config-missing", "3.10");
    case.node("node1").ready = false;
    case.is_silent();
    case.node("node1").without_cni_since = Some(minutes_ago(2));
    case.is_silent();
    case.node("node1").without_cni_since = Some(minutes_ago(20));
    case.node("node1").labels.remove("projectcalico.org/ds-ready");
    case.remove_pods_on("node1");
    assert_eq!(case.finds("no CNI configuration"), "node1 critical confirmed manual");
    assert_eq!(case.findings()[0].evidence[1].text, "no pod on this node");
    assert!(consequences(&case).contains(&"cni-config-missing < calico-ds-ready-missing".into()));
}

#[test]
fn a_full_node_is_no_leak_and_each_orphan_is_seen_again_before_it_moves() {
    let mut case = Case::healthy("sdn-ipam-leak", "3.11");
    case.host("node1").system.leases =
        Fact::Known(Leases { held: 510, pod_interfaces: 510, ..Leases::default() });
    case.is_silent();
    known(&mut case.host("node1").system.leases).orphans =
        (2..12).map(|number| ([10, 128, 0, number].into(), "abc".into())).collect();
    assert_eq!(case.finds("are gone"), "node1 warning confirmed disruptive");
    let steps = case.steps();
    assert!(
        steps[0].ends_with("10.128.0.2 has \"abc\"")
            && steps[1].ends_with("orphaned-10.128.0.2-abc")
    );
    assert_eq!(steps[20], "node1: restart origin-node");
}

fn overlay<'a>(case: &'a mut Case, name: &str) -> &'a mut Overlay {
    known(&mut case.host(name).system.overlay)
}

fn with_overlay() -> Case {
    let mut case = Case::healthy("sdn-vxlan-or-mtu", "3.9");
    for host in case.facts.hosts_mut() {
        host.system.overlay = Fact::Known(Overlay {
            mtu: Some(Located { value: 1450, line: 1 }),
            tun0_mtu: Some(1450),
            widest_link: Some(("eth0".into(), 1500)),
            port: 4789,
            barred_by: None,
            barred_at_boot_by: None,
        });
    }
    case.is_silent();
    case
}

#[test]
fn the_tunnel_needs_fifty_bytes_and_one_mtu_everywhere() {
    let mut case = with_overlay();
    overlay(&mut case, "node1").widest_link = Some(("eth0".into(), 1499));
    assert_eq!(case.finds("over the 1449"), "node1 critical confirmed manual");
    case.facts.hosts_mut().retain(|host| host.name == "node1");
    case.is_silent();

    let mut case = with_overlay();
    overlay(&mut case, "node2").tun0_mtu = Some(1400);
    assert_eq!(case.finds("other nodes have 1450"), "node2 warning confirmed manual");
}

#[test]
fn a_blocked_port_is_reported_only_after_the_sdn_has_started() {
    let mut case = with_overlay();
    overlay(&mut case, "node1").barred_by = Some("-P INPUT DROP".into());
    assert_eq!(case.finds("blocks UDP 4789"), "node1 critical confirmed disruptive");
    assert_eq!(case.steps(), ["node1: insert the firewall rule for UDP 4789 on node1"]);
    overlay(&mut case, "node1").tun0_mtu = None;
    case.is_silent();
}

#[test]
fn no_proxy_is_completed_on_masters_first_and_restarts_what_reads_it() {
    let mut case = Case::healthy("proxy-no-proxy-incomplete", "3.9");
    let proxy = Proxy { path: "/env".into(), exceptions: "NO_PROXY".into(), ..Proxy::default() };
    case.host("node1").system.proxies = Fact::Known(vec![proxy.clone()]);
    case.is_silent();
    let for_docker =
        Proxy { is_for_docker: true, lacks_others: vec![".svc".into()], ..proxy.clone() };
    case.host("node1").system.proxies = Fact::Known(vec![for_docker]);
    assert_eq!(case.finds("cluster's own"), "node1 warning confirmed disruptive");
    case.host("master1").system.proxies =
        Fact::Known(vec![Proxy { lacks_etcd: vec!["192.0.2.31".into()], ..proxy }]);
    assert_eq!(
        case.steps(),
        [
            "master1: add 192.0.2.31 to NO_PROXY in /env",
            "master1: restart origin-master-api",
            "master1: wait until its API reports healthy",
            "master1: restart origin-master-controllers",
            "node1: add .svc to NO_PROXY in /env",
            "node1: restart docker",
            "node1: wait until node1 reports Ready again",
        ]
    );
}

#[test]
fn the_catalog_is_down_once_no_pod_is_ready_and_dns_may_say_why() {
    let mut case = Case::healthy("service-catalog-unhealthy", "3.11");
    case.add_daemon(Daemon::ServiceCatalog);
    let crash = |case: &mut Case, count, age| {
        for node in ["master1", "node1", "node2"].into_iter().take(count) {
            let pod = case.daemon_pod(Daemon::ServiceCatalog, node);
            (pod.state, pod.created_at) = (PodState::Crashing, minutes_ago(age));
        }
    };
    crash(&mut case, 2, 60);
    case.is_silent();
    crash(&mut case, 3, 1);
    case.is_silent();
    crash(&mut case, 3, 60);
    for (last_byte, is_misled) in [(31, false), (80, true)] {
        let answer = Some(("etcd1.apps.test".into(), [192, 0, 2, last_byte].into()));
        case.host("master1").system.etcd_lookups =
            Fact::Known(vec![Lookup { name: "etcd1".into(), answer }]);
        assert_eq!(
            case.finds("is ready"),
            "apiservice/v1beta1.servicecatalog.k8s.io critical confirmed manual"
        );
        assert_eq!(case.findings()[0].summary.contains("DNS"), is_misled);
    }
}

#[test]
fn docker_is_not_restarted_on_a_master_whose_config_was_not_read() {
    let mut case = Case::healthy("proxy-no-proxy-incomplete", "3.11");
    let proxy =
        Proxy { is_for_docker: true, lacks_others: vec![".svc".into()], ..Proxy::default() };
    case.host("master1").system.proxies = Fact::Known(vec![proxy]);
    case.host("master1").master_config = Fact::Unknown("not YAML".into());
    assert!(case.steps().is_empty());
    case.is_hindered_by("not YAML");
}

#[test]
fn dns_is_not_checked_on_a_host_whose_units_were_not_read() {
    for id in ["networkmanager-dns-not-managed", "cluster-dns-search-missing"] {
        let mut case = with_dns(id);
        case.host("node1").units = Fact::Unknown("systemctl failed".into());
        let (findings, gaps) = CATALOG.get(id).unwrap().detect(&case.facts);
        assert!(findings.is_empty() && gaps.iter().any(|gap| gap.failed), "{id}");
    }
}
