use crate::{
    checks::testing::{Case, known},
    model::*,
};

const GB: u64 = 1_000_000_000;

fn filesystem(mount: &str, available_gb: u64) -> Filesystem {
    Filesystem {
        mount: mount.into(),
        size: 100 * GB,
        available: available_gb * GB,
        inodes_used_percent: None,
    }
}

/// With the given room in `/var`, and plenty of all else.
fn with_room(name: &str, is_new: bool, var_gb: u64) -> Case {
    let mut case = Case::healthy("preflight-host-resources", "3.10");
    let docker = DockerStorage {
        driver: "overlay2".into(),
        root: "/docker".into(),
        backing_filesystem: "xfs".into(),
        kernel: Some("3.10.0-514.el7.x86_64".into()),
        ..DockerStorage::default()
    };
    let system = &mut case.host(name).system;
    system.is_new = is_new;
    system.resources = Fact::Known(Resources {
        memory: 15 << 30,
        filesystems: vec![filesystem("/", 50), filesystem("/var", var_gb)],
        docker: Fact::Known(docker),
    });
    case
}

fn resources(case: &mut Case) -> &mut Resources {
    known(&mut case.host("node2").system.resources)
}

#[test]
fn the_threshold_follows_the_role_and_the_occasion() {
    for (name, install, upgrade) in [("master1", 40, 10), ("node2", 15, 5)] {
        let verdict = format!("{name} critical confirmed manual");
        with_room(name, true, install).is_silent();
        assert_eq!(
            with_room(name, true, install - 1).finds("disk_availability for an install"),
            verdict
        );
        let mut case = with_room(name, false, upgrade - 1);
        case.is_silent();
        case.facts.upgrade_to = "3.11".parse().ok();
        assert_eq!(case.finds("disk_availability for an upgrade"), verdict);
        known(&mut case.host(name).system.resources).filesystems.push(filesystem("/var/log", 1));
        case.is_silent();
    }
}

#[test]
fn the_inventory_moves_a_threshold_or_turns_a_check_off() {
    let mut case = with_room("node2", true, 12);
    for lenient in [
        "openshift_disable_check=memory_availability, disk_availability",
        "openshift_disable_check=['disk_availability']",
        "openshift_disable_check=*",
        "openshift_check_min_host_disk_gb=11.5",
        "openshift_check_min_host_disk_gb={'/var': {'oo_nodes_to_config': 12}}",
    ] {
        case.with_inventory(lenient, "");
        case.is_silent();
    }
    for beside_the_point in [
        "openshift_disable_check=docker_storage",
        "openshift_check_min_host_disk_gb={'/var': {'oo_masters_to_config': 1}}",
    ] {
        case.with_inventory(beside_the_point, "");
        case.finds("disk_availability");
    }
}

#[test]
fn memory_may_be_one_gibibyte_short() {
    let mut case = with_room("node2", true, 50);
    resources(&mut case).memory = 7 << 30;
    case.is_silent();
    resources(&mut case).memory -= 1;
    case.finds("memory_availability");
    case.with_inventory("", "openshift_check_min_host_memory_gb=4");
    case.is_silent();
}

#[test]
fn unsupported_storage_stops_an_install_and_not_an_upgrade() {
    let changes: [fn(&mut DockerStorage); 4] = [
        |docker| docker.driver = "btrfs".into(),
        |docker| (docker.driver, docker.is_on_loopback) = ("devicemapper".into(), true),
        |docker| docker.backing_filesystem = "extfs".into(),
        |docker| docker.kernel = Some("3.10.0-327.36.el7.x86_64".into()),
    ];
    for change in changes {
        let mut case = with_room("node2", true, 50);
        change(known(&mut resources(&mut case).docker));
        assert_eq!(case.finds("docker_storage"), "node2 critical confirmed manual");
        (case.host("node2").system.is_new, case.facts.upgrade_to) = (false, "3.11".parse().ok());
        assert_eq!(case.finds("docker_storage"), "node2 info confirmed manual");
        case.with_inventory("", "openshift_use_crio_only=true");
        case.is_silent();
    }
}

#[test]
fn storage_may_be_nine_tenths_full_or_what_its_variable_says() {
    type Fill = fn(&mut Case, u64);
    let cases: [(&str, &str, Fill); 3] = [
        ("docker_storage", "max_overlay_usage_percent", |case, used| {
            resources(case).filesystems.push(filesystem("/docker", 100 - used));
        }),
        ("docker_storage", "max_thinpool_data_usage_percent", |case, used| {
            let pool = ThinPool { data: Usage { used, size: 100 }, ..ThinPool::default() };
            known(&mut resources(case).docker).thin_pool = Some(pool);
        }),
        ("etcd_volume", "etcd_device_usage_threshold_percent", |case, used| {
            case.host("node2").roles.insert(Role::Etcd);
            resources(case).filesystems.push(filesystem("/var/lib/etcd", 100 - used));
        }),
    ];
    for (check, variable, fill) in cases {
        let mut case = with_room("node2", false, 50);
        case.facts.upgrade_to = "3.11".parse().ok();
        fill(&mut case, 90);
        case.is_silent();
        fill(&mut case, 91);
        assert_eq!(case.finds(check), "node2 warning confirmed manual");
        case.with_inventory(&format!("{variable}=95"), "");
        case.is_silent();
    }
}
