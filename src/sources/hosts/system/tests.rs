//! Reading a RHEL 7 host, from what its files and programs say.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use regex::Regex;

use super::*;
use crate::{
    access::{Machine, Probe, Reply, Request},
    checks::testing::{self, CATALOG},
    engine::Selection,
    model::*,
};

const CONFIG: &str = "dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
networkConfig:
   mtu: 1450
   networkPluginName: redhat/openshift-ovs-subnet
";
const ROUTES: &str = "\
Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT
ens224\t00000000\t0100000A\t0003\t0\t0\t101\t00000000\t0\t0\t0
ens192\t00000000\t010200C0\t0003\t0\t0\t100\t00000000\t0\t0\t0
tun0\t0000800A\t00000000\t0001\t0\t0\t0\t0000FCFF\t0\t0\t0
";
const RESOLVER: &str = "# nameserver updated by /etc/NetworkManager/dispatcher.d/99-origin-dns.sh
search cluster.local example.com
nameserver 192.0.2.21
";
const INTERFACE: &str = "/etc/sysconfig/network-scripts/ifcfg-ens192";
const UPSTREAM: &str = "/etc/origin/node/resolv.conf";
const DEVICEMAPPER: &str = "Containers: 41
Storage Driver: devicemapper
 Pool Name: docker--vg-docker--pool
 Backing Filesystem: xfs
 Data file: 
 Data Space Used: 9.5 GB
 Data Space Total: 10 GB
 Metadata Space Used: 73.73 kB
 Metadata Space Total: 25.17MB
Cgroup Driver: cgroupfs
Kernel Version: 3.10.0-957.el7.x86_64
Operating System: Red Hat Enterprise Linux Server 7.6 (Maipo)
Docker Root Dir: /var/lib/docker
Http Proxy: http://me:planted-secret@proxy:3128
";

#[derive(Default)]
struct Rhel {
    files: BTreeMap<String, String>,
    outputs: Vec<(Request, Reply)>,
    round_trips: AtomicUsize,
}

impl Machine for Rhel {
    fn call(&self, requests: &[Request]) -> anyhow::Result<Vec<Reply>> {
        self.round_trips.fetch_add(1, Ordering::Relaxed);
        let matching = |pattern: &str| {
            let pattern = Regex::new(&format!("^{}$", pattern.replace('*', "[^/]*"))).unwrap();
            self.files.iter().filter(move |(path, _)| pattern.is_match(path))
        };
        let reply = |request: &Request| {
            if let Some((_, reply)) = self.outputs.iter().find(|(known, _)| known == request) {
                return reply.clone();
            }
            let text = match request {
                Request::File(path) | Request::Exists(path) => self.files.get(path).cloned(),
                Request::List(pattern) => Some(matching(pattern).map(|(path, _)| path).join("\n")),
                Request::Files(pattern) => Some(
                    matching(pattern).map(|(path, text)| format!("\u{1e}{path}\n{text}")).join(""),
                ),
                _ => None,
            };
            text.map_or(Reply::Absent, |text| Reply::Output(text.into()))
        };
        Ok(requests.iter().map(reply).collect())
    }
}

impl Rhel {
    fn node() -> Self {
        let links = [("ens192", 1500), ("lo", 65536), ("tun0", 8950), ("vxlan_sys_4889", 65470)];
        let node = links.iter().fold(Self::default(), |node, (link, mtu)| {
            node.with(&format!("/sys/class/net/{link}/mtu"), &format!("{mtu}\n"))
        });
        node.with(NODE_CONFIG, CONFIG)
            .with("/proc/net/route", ROUTES)
            .with("/etc/NetworkManager/dispatcher.d/99-origin-dns.sh", "")
            .with(RESOLV_CONF, RESOLVER)
            .with(UPSTREAM, "nameserver 192.0.2.1\n")
            .with(INTERFACE, "BOOTPROTO=none\nDEVICE=ens192\nPEERDNS=no\nDNS1=192.0.2.1\n")
            .with("/etc/sysconfig/network-scripts/ifcfg-ens224", "NM_CONTROLLED=no\n")
    }

    fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.to_owned(), text.to_owned());
        self
    }

    fn answering(mut self, request: Request, reply: Reply) -> Self {
        self.outputs.insert(0, (request, reply));
        self
    }

    fn printing(self, probe: Probe, output: &str) -> Self {
        self.answering(Request::Probe(probe), Reply::Output(output.into()))
    }

    fn read_as(&self, name: &str) -> System {
        let needs = CATALOG.needs(&Selection::default());
        let look = |reader: &Reader| {
            let mut host = testing::host(name);
            read(&mut host, &needs, reader);
            host.system
        };
        read_in_batches(self, look).unwrap()
    }

    fn read(&self) -> System {
        self.read_as("node1")
    }

    fn probed(&self, aspect: Aspect) -> System {
        let host = Host { hostname: Some("master1".into()), ..testing::host("master1") };
        read_in_batches(self, |reader| probe(&Facts::default(), &host, &[aspect], reader)).unwrap()
    }
}

#[track_caller]
fn known<T: std::fmt::Debug>(fact: Fact<T>) -> T {
    let Fact::Known(value) = fact else { panic!("{fact:?}") };
    value
}

#[test]
fn a_healthy_node_is_read_in_one_round_trip() {
    let node = Rhel::node();
    let system = node.read();
    assert_eq!(node.round_trips.into_inner(), 1);
    let dns = known(system.dns);
    assert!(dns.opt_outs.is_empty() && dns.unusable_upstream.is_none() && !system.is_new);
    assert!(!dns.resolver.unwrap().is_upstream);
    let overlay = known(system.overlay);
    assert_eq!(overlay.mtu, Some(Located { value: 1450, line: 3 }));
    assert_eq!((overlay.widest_link, overlay.port), (Some(("ens192".into(), 1500)), 4889));
    assert!(
        Rhel::node()
            .with(NODE_CONFIG, "networkConfig: {networkPluginName: cni}")
            .read()
            .overlay
            .is_absent()
    );
}

#[test]
fn only_the_default_routes_interface_can_opt_out() {
    let mut node = Rhel::node().with(UPSTREAM, "");
    node.files.remove(INTERFACE);
    let node = node.with(&format!("{INTERFACE}.bak"), "DEVICE=ens192\n").with(
        &format!("{INTERFACE}_1"),
        "DEVICE=ens192\nBOOTPROTO=dhcp\nPEERDNS=NO\nNM_CONTROLLED=\"no\"\n",
    );
    let dns = known(node.read().dns);
    let opt_outs = dns.opt_outs.iter().map(|it| (it.line, it.variable.as_str())).collect_vec();
    assert_eq!(opt_outs, [(3, "PEERDNS"), (4, "NM_CONTROLLED")]);
    assert!(dns.unusable_upstream.is_some_and(|it| it.exists && !it.is_beyond_dispatcher));
    let node = node.with("/etc/NetworkManager/conf.d/99-origin.conf", "[main]\ndns=none\n");
    assert!(known(node.read().dns).unusable_upstream.unwrap().is_beyond_dispatcher);
}

#[test]
fn a_copy_of_either_resolv_conf_is_told_from_the_original() {
    let looping = known(Rhel::node().with(UPSTREAM, RESOLVER).read().dns);
    assert!(looping.unusable_upstream.is_some() && !looping.resolver.unwrap().is_upstream);
    let bypassing = known(Rhel::node().with(RESOLV_CONF, "nameserver 192.0.2.1\n").read().dns);
    assert!(bypassing.unusable_upstream.is_none() && bypassing.resolver.unwrap().is_upstream);
}

#[test]
fn a_lease_is_orphaned_only_by_the_runtimes_word() {
    let id = |number: u8| format!("{number:02x}").repeat(32);
    let leaky = || {
        let lease =
            |node: Rhel, number| node.with(&format!("{LEASE_DIR}/10.128.0.{number}"), &id(number));
        (2..15)
            .fold(Rhel::node(), lease)
            .with(&format!("{LEASE_DIR}/10.128.0.15"), "")
            .with(&format!("{LEASE_DIR}/last_reserved_ip.0"), "10.128.0.15")
    };
    let leases = known(leaky().printing(Probe::DockerContainers, &id(2)).read().leases);
    assert_eq!((leases.held, leases.orphans.len()), (14, 12));
    assert_eq!(leases.orphans[&[10, 128, 0, 3].into()], "030303030303");
    assert!(matches!(leaky().read().leases, Fact::Unknown(_)), "no client is no proof");

    let pod = |node: Rhel, number| {
        let node = node.with(&format!("{LEASE_DIR}/10.128.1.{number}"), &id(number));
        node.with(&format!("/sys/class/net/veth{number}/mtu"), "1450")
    };
    let wrong_runtime = (20..40).fold(leaky(), pod).printing(Probe::DockerContainers, "");
    assert!(
        matches!(wrong_runtime.read().leases, Fact::Unknown(why) if why.contains("only 1 leases"))
    );
    assert!(known((20..40).fold(Rhel::node(), pod).read().leases).orphans.is_empty());
}

#[test]
fn a_master_must_reach_etcd_by_name_and_address_and_its_login_is_not_kept() {
    let environment =
        "HTTPS_PROXY=http://me:planted-secret@proxy\nNO_PROXY=.svc,etcd1,192.0.2.0/24\n";
    let master = Rhel::node()
        .with(MASTER_CONFIG, "oauthConfig: {masterURL: 'https://api.example.com:8443'}")
        .with("/etc/sysconfig/origin-master", environment)
        .with("/etc/sysconfig/origin-master-api", environment)
        .with("/etc/sysconfig/docker", "#HTTP_PROXY=x\n");
    let proxies = known(master.read_as("master1").proxies);
    let [proxy] = &proxies[..] else { panic!("{proxies:?}") };
    assert_eq!(proxy.path, "/etc/sysconfig/origin-master-api");
    assert_eq!(proxy.lacks_etcd, ["192.0.2.31"]);
    assert_eq!(proxy.lacks_others, ["api.example.com", ".cluster.local"]);
    assert!(!format!("{proxy:?}").contains("planted"));
}

#[test]
fn disks_and_the_thin_pool_are_counted_as_the_installer_does() {
    let df = "Filesystem               1B-blocks       Avail IUse% Mounted on
/dev/mapper/rhel-root  53660876800 30000000000    1% /
tmpfs                   8328179712  8328179712    1% /var/lib/origin/openshift.local.volumes/pods/a
/dev/sda1               1063256064   911458304     - /boot/efi
/dev/mapper/rhel-log   10726932480  2000000000   97% /var/log
";
    let host = Rhel::node()
        .with("/proc/meminfo", "MemTotal:       16265940 kB\nMemFree:  1 kB\n")
        .printing(Probe::Filesystems, df)
        .printing(Probe::DockerInfo, DEVICEMAPPER)
        .printing(Probe::VolumeGroups, "  docker 7\n  docker-vg 9000000000\n");
    let resources = known(host.probed(Aspect::Resources).resources);
    assert_eq!(resources.memory, 16_265_940 * 1024);
    assert_eq!(resources.available_under("/var"), Some(32_000_000_000));
    assert_eq!(resources.filesystem_of("/var/logs").unwrap().mount, "/");
    assert!(!format!("{resources:?}").contains("planted"));
    let docker = known(resources.docker);
    let pool = docker.thin_pool.unwrap();
    assert_eq!((pool.data.percent(), pool.metadata.used), (50.0, 73_730));
    assert!(!docker.is_on_loopback && docker.kernel.is_some());

    let hung = host.answering(Request::Probe(Probe::DockerInfo), Reply::Failed("no answer".into()));
    assert!(matches!(Aspect::Resources.status(&hung.probed(Aspect::Resources)), Fact::Unknown(_)));
}

#[test]
fn the_cgroup_drivers_matter_only_under_docker() {
    let unit = "/usr/lib/systemd/system/docker.service";
    let node = Rhel::node().printing(Probe::DockerInfo, DEVICEMAPPER).with(
        unit,
        "ExecStart=/usr/bin/dockerd-current \\\n  --exec-opt native.cgroupdriver=cgroupfs \\\n",
    );
    let drivers = known(node.probed(Aspect::CgroupDrivers).cgroup_drivers);
    assert_eq!(
        [drivers.docker, drivers.kubelet, drivers.docker_flag_in.unwrap()],
        ["cgroupfs", "systemd", unit]
    );
    let on_crio = node.with(NODE_CONFIG, "kubeletArguments: {container-runtime: [remote]}");
    assert!(on_crio.probed(Aspect::CgroupDrivers).cgroup_drivers.is_absent());
}

#[test]
fn yum_may_wrap_its_lines_have_nothing_or_have_no_cache() {
    let listing = "Installed Packages
atomic-openshift-node.x86_64
            3.9.99-1.git.0.bae1b0d.el7   @rhel-7-server-ose-3.9-rpms
Available Packages
atomic-openshift-node.x86_64 1:3.10.14-1.git.0.ba8ae6d.el7
                                         rhel-7-server-ose-3.10-rpms
";
    let packages = |reply| {
        let request = Request::Probe(Probe::Packages(NODE_UNITS.map(String::from).into()));
        Rhel::node().answering(request, reply).probed(Aspect::Packages).packages
    };
    let versions = known(packages(Reply::Output(listing.into()))).into_iter().map(|it| it.version);
    assert_eq!(
        versions.collect_vec(),
        ["3.9.99-1.git.0.bae1b0d.el7", "3.10.14-1.git.0.ba8ae6d.el7"]
    );
    assert_eq!(known(packages(Reply::Failed("Error: No matching Packages to list".into()))), []);
    let uncached = packages(Reply::Failed("Caching enabled but no local cache".into()));
    assert!(matches!(uncached, Fact::Unknown(why) if why.contains("yum makecache")));
}

#[test]
fn names_are_resolved_as_the_installer_and_a_pod_would() {
    let resolved = |address: &str| Reply::Output(format!("{address}  STREAM name\n").into());
    let interfaces = "1: lo    inet 127.0.0.1/8 scope host lo\\   valid_lft forever\n\
        2: ens192    inet 192.0.2.11/24 brd 192.0.2.255 scope global ens192\\   valid_lft forever\n";
    for (address, is_own) in [("192.0.2.11", true), ("127.0.0.1", true), ("192.0.2.1", false)] {
        let host = Rhel::node()
            .printing(Probe::Addresses, interfaces)
            .answering(Request::Resolve("master1".into()), resolved(address));
        assert_eq!(known(host.probed(Aspect::OwnName).own_name).is_own_address, is_own);
    }
    let master = Rhel::node()
        .printing(Probe::LookUp("etcd1".into()), "192.0.2.31 STREAM")
        .printing(Probe::LookUp("etcd1.example.com".into()), "192.0.2.80 STREAM");
    let lookups = known(master.probed(Aspect::EtcdLookups).etcd_lookups);
    assert_eq!(lookups[0].answer, Some(("etcd1.example.com".into(), [192, 0, 2, 80].into())));
}

#[test]
fn etcds_quota_is_its_own_default_unless_it_is_set() {
    for (config, quota) in [("ETCD_QUOTA_BACKEND_BYTES=4294967296\n", 4 << 30), ("#A=1\n", 2 << 30)]
    {
        let member = Rhel::node()
            .with(ETCD_CONFIG_PATH, &format!("ETCD_DATA_DIR=\"/data/etcd/\"\n{config}"))
            .printing(Probe::Size("/data/etcd/member/snap/db".into()), "4096\n");
        assert_eq!(known(member.read().etcd_database).of_quota, Usage { used: 4096, size: quota });
    }
}

#[test]
fn a_host_that_is_lost_before_a_probe_is_not_taken_for_healthy() {
    let (host, reader) = (testing::host("master1"), Reader::cut_off(&anyhow::anyhow!("timed out")));
    let due = [
        Aspect::Resources,
        Aspect::Packages,
        Aspect::Selinux,
        Aspect::CgroupDrivers,
        Aspect::Joining,
    ];
    let system = probe(&Facts::default(), &host, &due, &reader);
    for aspect in due {
        assert!(matches!(aspect.status(&system), Fact::Unknown(_)), "{aspect:?}");
    }
}
