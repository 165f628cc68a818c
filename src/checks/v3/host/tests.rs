use crate::{
    checks::testing::{Case, known, minutes_ago},
    formats::pki::Claim,
    model::*,
};

const ENTERPRISE: &str = "openshift_deployment_type=openshift-enterprise";
const ORIGIN: &str = "openshift_deployment_type=origin";

/// `node2` is in the inventory, and has only its operating system.
fn with_new_node(id: &'static str, release: &str, variables: &str) -> Case {
    let mut case = Case::healthy(id, release);
    case.with_inventory(variables, "");
    case.objects::<Node>().retain(|node| node.name != "node2");
    let host = case.host("node2");
    (host.node_config, host.units) = (Fact::Absent, Fact::Known([].into()));
    (host.hostname, host.system.is_new) = (Some("node2".into()), true);
    case.is_silent();
    case
}

fn offer(case: &mut Case, name: &str, versions: &[&str]) {
    let package =
        |version: &&str| Package { name: name.into(), version: format!("{version}-1.el7") };
    case.host("node2").system.packages = Fact::Known(versions.iter().map(package).collect());
}

#[test]
fn an_install_needs_its_own_release_and_no_later_one() {
    let mut case = with_new_node("package-version-unavailable", "3.10", ORIGIN);
    offer(&mut case, "origin-node", &["3.9.0", "3.10.0"]);
    case.is_silent();
    offer(&mut case, "origin-node", &["3.10.0", "3.11.0"]);
    assert_eq!(case.finds("above 3.10"), "node2 critical confirmed manual");
    offer(&mut case, "origin-node", &[]);
    assert_eq!(case.finds("origin-node 3.10"), "node2 info suspected manual");
    known(&mut case.host("node2").units).insert(DOCKER_UNIT.into(), Unit::default());
    assert_eq!(case.finds("origin-node 3.10"), "node2 critical suspected manual");
    case.with_inventory("openshift_disable_check=a, package_version", "");
    case.is_silent();

    case.with_inventory(ENTERPRISE, "");
    offer(&mut case, "atomic-openshift-node", &["3.9.99", "3.10.14"]);
    assert_eq!(case.finds("several releases"), "node2 critical confirmed manual");
}

#[test]
fn an_upgrade_needs_the_next_release_at_the_pinned_build() {
    let mut case = Case::healthy("package-version-unavailable", "3.7");
    case.with_inventory(ENTERPRISE, "");
    offer(&mut case, "atomic-openshift-node", &["3.7.119", "3.8.44"]);
    case.is_silent();
    case.facts.upgrade_to = "3.11".parse().ok();
    assert_eq!(case.finds("atomic-openshift-node 3.9"), "node2 critical suspected manual");
    offer(&mut case, "atomic-openshift-node", &["3.7.119", "3.8.44", "3.9.41"]);
    for pin in ["-3.9.41", "-3.9*", "-3.9.41-1.el7", "-3.7.5"] {
        case.with_inventory(ENTERPRISE, &format!("openshift_pkg_version={pin}"));
        case.is_silent();
    }
    case.with_inventory(ENTERPRISE, "openshift_pkg_version=-3.9.4");
    assert_eq!(case.finds("node-3.9.4"), "node2 critical suspected manual");
}

#[test]
fn selinux_is_demanded_only_of_a_new_enterprise_node_on_docker() {
    let mut case = with_new_node("selinux-not-enforcing", "3.11", ENTERPRISE);
    let selinux =
        |mode: &str| Fact::Known(Selinux { mode: mode.into(), policy: "targeted".into() });
    case.host("node2").system.selinux = selinux("enforcing");
    case.host("node1").system.selinux = selinux("permissive");
    case.is_silent();
    case.host("node2").system.selinux = selinux("permissive");
    assert_eq!(case.finds("SELinux"), "node2 critical confirmed manual");
    for (variables, own) in [(ORIGIN, ""), (ENTERPRISE, "openshift_use_crio=true")] {
        case.with_inventory(variables, own);
        case.is_silent();
    }
}

#[test]
fn a_name_is_judged_until_a_node_is_registered_under_it() {
    let mut case = with_new_node("hostname-invalid-or-duplicate", "3.11", "");
    let long = "a".repeat(64);
    for (name, words) in [
        ("n_2", "letters"),
        ("n-.a", "letters"),
        (&long, "63"),
        ("localhost.localdomain", "is localhost"),
    ] {
        case.host("node2").hostname = Some(name.into());
        assert_eq!(case.finds(words), "node2 critical confirmed manual");
    }
    case.with_inventory("", "openshift_kubelet_name_override=Node2.example.com");
    case.is_silent();

    let mut case = Case::healthy("hostname-invalid-or-duplicate", "3.11");
    let host = case.host("node2");
    (host.hostname, known(&mut host.node_config).node_name) =
        (Some("named_by_a_cloud".into()), None);
    case.is_silent();
}

#[test]
fn a_clone_shares_a_name_and_an_alias_does_not() {
    let mut case = with_new_node("hostname-invalid-or-duplicate", "3.11", "");
    case.host("node2").hostname = Some("NODE1".into());
    case.host("node2").node_name = Some("node1".into());
    assert_eq!(case.finds("shares its name"), "node1 critical suspected manual");
    case.host("node1").system.boot = Fact::Known("a".into());
    case.host("node2").system.boot = Fact::Known("b".into());
    assert_eq!(case.finds("shares its name"), "node1 critical confirmed manual");
    case.host("node2").system.boot = Fact::Known("a".into());
    case.is_silent();
}

#[test]
fn a_name_that_resolves_elsewhere_is_as_bad_as_the_installer_finds_it() {
    for (release, severity) in [("3.9", "critical"), ("3.11", "warning")] {
        let mut case = with_new_node("hostname-invalid-or-duplicate", release, "");
        case.host("node2").system.own_name = Fact::Known(OwnName::default());
        assert_eq!(case.finds("does not resolve"), format!("node2 {severity} confirmed manual"));
        case.with_inventory("openshift_hostname_check=false", "");
        case.is_silent();
    }
}

#[test]
fn a_host_that_has_asked_or_joined_is_not_reported() {
    let mut case = Case::healthy("node-csr-not-found", "3.11");
    let joining = |reach| Fact::Known(Joining { server: "api".into(), port: 8443, reach });
    case.host("node2").system.joining = joining(Reach::Filtered);
    case.is_silent();
    case.objects::<Node>().retain(|node| node.name != "node2");
    assert_eq!(case.finds("filtered"), "node2 critical confirmed manual");
    case.host("node2").system.joining = joining(Reach::Open);
    assert_eq!(case.finds("its name or its login"), "node2 critical suspected manual");
    known(&mut case.host("node2").units).remove("origin-node");
    assert_eq!(case.finds("does not stay up"), "node2 critical confirmed manual");

    case.add(
        &SigningRequest::named("node-csr-a"),
        SigningRequest {
            name: "node-csr-a".into(),
            api_version: String::new(),
            created_at: minutes_ago(1),
            requestor: String::new(),
            signer: None,
            usages: Vec::new(),
            claim: Ok(Claim { common_names: vec!["system:node:node2".into()], ..Claim::default() }),
            decision: Decision::Pending,
        },
    );
    case.is_silent();
}

fn with_drivers(name: &str, docker: &str) -> Case {
    let mut case = Case::healthy("cgroup-driver-mismatch", "3.11");
    let drivers =
        CgroupDrivers { docker: docker.into(), kubelet: "systemd".into(), ..Default::default() };
    case.host(name).system.cgroup_drivers = Fact::Known(drivers);
    case
}

#[test]
fn the_kubelet_is_changed_unless_the_sync_pod_owns_its_config() {
    with_drivers("node1", "systemd").is_silent();
    let mut case = with_drivers("node1", "cgroupfs");
    assert_eq!(case.finds("Docker has cgroupfs"), "node1 critical confirmed disruptive");
    assert_eq!(case.steps()[1..3], ["node1: restart docker", "node1: restart origin-node"]);
    known(&mut case.host("node1").system.cgroup_drivers).docker_flag_in = Some("unit".into());
    assert!(case.finds("Docker has").ends_with("manual"));
    case.host("node1").bootstrap = Fact::Absent;
    assert!(case.steps()[0].contains("set kubeletArguments.cgroup-driver"));
    assert!(with_drivers("master1", "cgroupfs").finds("Docker has").ends_with("manual"));
}

#[test]
fn docker_is_asked_for_its_driver_only_on_a_node_that_is_down() {
    let mut case = with_drivers("node1", "systemd");
    assert_eq!(case.facts.cx().hosts_concerned_by(Aspect::CgroupDrivers).count(), 0);
    case.node("node1").ready = false;
    known(&mut case.host("node2").units).insert("origin-node".into(), Unit::default());
    assert_eq!(case.facts.cx().hosts_concerned_by(Aspect::CgroupDrivers).count(), 2);
}

#[test]
fn disk_pressure_needs_only_the_api_and_a_host_adds_evidence() {
    for release in ["3.6", "4.14"] {
        let mut case = Case::healthy("node-disk-pressure", release);
        let full = Filesystem {
            mount: "/var".into(),
            size: 100,
            available: 9,
            inodes_used_percent: Some(3),
        };
        case.host("node1").system.resources =
            Fact::Known(Resources { filesystems: vec![full], ..Resources::default() });
        case.is_silent();
        case.node("node1").disk_pressure_since = Some(minutes_ago(1));
        assert_eq!(case.findings()[0].evidence[1].text, "91% used, and 3% of its inodes");
        case.facts.hosts_mut().clear();
        assert_eq!(case.finds("short of disk"), "node1 critical confirmed manual");
    }
}

#[test]
fn only_a_link_that_dangles_is_renamed() {
    let mut case = Case::healthy("redhat-registry-ca-missing", "3.9");
    case.host("node1").system.registry_ca_dangles = Fact::Known(false);
    case.is_silent();
    case.host("node1").system.registry_ca_dangles = Fact::Known(true);
    assert_eq!(case.finds("cannot pull"), "node1 warning confirmed safe");
}

#[test]
fn no_driver_is_changed_unless_the_files_that_decide_how_were_read() {
    let faults: [fn(&mut Host); 3] = [
        |host| host.node_config = Fact::Unknown("denied".into()),
        |host| host.bootstrap = Fact::Unknown("denied".into()),
        |host| host.master_config = Fact::Unknown("denied".into()),
    ];
    for fault in faults {
        let mut case = with_drivers("node1", "cgroupfs");
        fault(case.host("node1"));
        assert!(case.finds("Docker has").ends_with("manual"));
    }
}
