//! Faults in the hosts' operating systems, several at once: found, fixed, fixed again and undone.

use crate::{
    common::eventually,
    harness::{Lab, NODE_CONFIG},
    runbook::Runbook,
    sosreports,
};

const NODE_UNIT: &str = "atomic-openshift-node";
const LEASES: &str = "/var/lib/cni/networks/openshift-sdn";
const FIXABLE: [&str; 6] = [
    "cgroup-driver-mismatch",
    "cluster-dns-search-missing",
    "networkmanager-dns-not-managed",
    "proxy-no-proxy-incomplete",
    "redhat-registry-ca-missing",
    "sdn-ipam-leak",
];
const BEFORE_THE_INSTALLER: [&str; 4] = [
    "hostname-invalid-or-duplicate",
    "networkmanager-dns-not-managed",
    "package-version-unavailable",
    "preflight-host-resources",
];

/// Its one container is number 2.
const DOCKER: &str = r#"
printf '%s\n' '#!/bin/bash' '[[ $1 == ps ]] && printf "%064d\n" 2 || cat /etc/docker-info' \
    >/usr/bin/docker
chmod +x /usr/bin/docker
printf 'Storage Driver: overlay2\nCgroup Driver: systemd\n' >/etc/docker-info
printf '[Service]\nExecStart=/bin/sleep infinity\n' >/etc/systemd/system/docker.service
systemctl start docker
"#;

fn only(ids: &[&str]) -> String {
    ids.iter().map(|id| format!(" --only {id}")).collect()
}

fn sorted_findings(lab: &Lab, arguments: &str) -> Vec<String> {
    let findings = lab.run(&format!("scan -o json {arguments}")).findings();
    let mut findings: Vec<_> = findings.iter().map(|it| it.replace(".example.com", "")).collect();
    findings.sort();
    findings
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn host_faults_are_found_fixed_and_undone() {
    let lab = Lab::up("healthy");
    lab.run(&format!(
        "scan -i hosts --upgrade-to 3.10 --fail-on info {}",
        only(&BEFORE_THE_INSTALLER)
    ))
    .exits(0);
    faults_that_are_only_reported(&lab);
    a_barred_tunnel_is_opened(&lab);
    faults_with_a_fix(&lab);
    // The kubelet takes a while to notice, so other things are looked at meanwhile.
    let flags = "--eviction-hard=nodefs.available\\\\<1Ei --network-plugin=cni";
    lab.on("node1", &format!("sed -i 's/--eviction-hard=/{flags}/' /opt/lab/bin/start-node"));
    lab.on("node1", &format!("systemctl restart --no-block {NODE_UNIT}"));
    a_host_that_cannot_join(&lab);
    a_host_that_is_not_installed(&lab);
    what_the_kubelet_reports(&lab);
}

fn faults_that_are_only_reported(lab: &Lab) {
    lab.on("node1", "ip link set eth0 mtu 1480");
    let quota = "echo ETCD_QUOTA_BACKEND_BYTES=4096 >>$file";
    lab.while_changed("master1", "/etc/etcd/etcd.conf", quota, || {
        assert_eq!(
            sorted_findings(lab, "-i hosts"),
            [
                "etcd-quota-exceeded master1",
                "sdn-vxlan-or-mtu node1",
                "service-files-not-loaded master1"
            ]
        );
    });
    lab.on("node1", "ip link set eth0 mtu 1500");
}

fn a_barred_tunnel_is_opened(lab: &Lab) {
    let only = "--only sdn-vxlan-or-mtu";
    let rules = || lab.on("node1", "iptables -S INPUT");
    // A rule's counter shows which of them a packet has met.
    let barred_packets = || {
        lab.on("node2", "echo >/dev/udp/node1.example.com/4789");
        lab.on("node1", "iptables -L INPUT -nvx | awk '/DROP/ {print $1}'")
    };
    lab.on(
        "node1",
        "ip link add tun0 mtu 1450 type bridge; iptables -I INPUT -p udp --dport 4789 -j DROP",
    );
    let (before, saved) = (rules(), "/etc/sysconfig/iptables");
    lab.on("node1", &format!("iptables-save >{saved}"));
    let saved_before = lab.file("node1", saved);
    assert_eq!(sorted_findings(lab, "-i hosts"), ["sdn-vxlan-or-mtu node1"]);
    assert_eq!(barred_packets(), "1\n");

    lab.run(&format!("apply -i hosts --yes {only}")).exits(0);
    assert_eq!(barred_packets(), "1\n");
    // As at boot. This also resets the counters.
    let opened = rules();
    lab.on("node1", &format!("iptables-restore <{saved}"));
    assert_eq!((rules(), barred_packets()), (opened, "0\n".to_owned()));
    lab.run("undo --yes").exits(0);
    assert_eq!((rules(), barred_packets()), (before.clone(), "1\n".to_owned()));
    assert_eq!(lab.file("node1", saved), saved_before);

    let runbook = Runbook::generate_with(lab, only);
    runbook.follow();
    assert_eq!(barred_packets(), "1\n");
    runbook.take_back();
    assert_eq!(rules(), before);
    lab.on("node1", "ip link delete tun0");
}

fn break_hosts(lab: &Lab) {
    lab.on(
        "master1",
        "printf '%s\n' HTTPS_PROXY=http://lab:lab-planted-secret@192.0.2.1:3128 \
            NO_PROXY=.example.com,.svc,192.0.2.0/24 >>/etc/sysconfig/atomic-openshift-master-api",
    );
    lab.on(
        "node1",
        &format!(
            "ip route add default dev eth0
            echo NM_CONTROLLED=no >>/etc/sysconfig/network-scripts/ifcfg-eth0
            rm /etc/origin/node/resolv.conf
            echo 'nameserver 192.0.2.1' >/etc/resolv.conf
            echo \"HTTP_PROXY='http://lab:lab-planted-secret@192.0.2.1:3128'\" >/etc/sysconfig/docker
            mkdir -p {LEASES} /etc/docker/certs.d/registry.access.redhat.com
            for n in {{2..12}}; do printf %064d $n >{LEASES}/10.128.0.$n; done
            ln -s /etc/rhsm/ca/redhat-uep.pem \
                /etc/docker/certs.d/registry.access.redhat.com/redhat-ca.crt"
        ),
    );
    // After its settings are written, or it would be reported for running on old ones.
    lab.on("node1", DOCKER);
    lab.on("node2", DOCKER);
    lab.add_to_unit(
        "node2",
        NODE_UNIT,
        &format!("ExecStartPre=/bin/grep -q cgroupfs {NODE_CONFIG}"),
    );
    lab.on(
        "node2",
        &format!("sed -i s/systemd/cgroupfs/ /etc/docker-info; systemctl stop dnsmasq {NODE_UNIT}"),
    );
}

fn faults_with_a_fix(lab: &Lab) {
    break_hosts(lab);
    assert_eq!(
        sorted_findings(lab, "-i hosts"),
        [
            "cgroup-driver-mismatch node2",
            "cluster-dns-search-missing node1",
            "cluster-dns-search-missing node2",
            "kubelet-down node2",
            "networkmanager-dns-not-managed node1",
            "proxy-no-proxy-incomplete master1",
            "proxy-no-proxy-incomplete node1",
            "redhat-registry-ca-missing node1",
            "sdn-ipam-leak node1",
            "service-files-not-loaded master1",
        ]
    );
    let in_files = [
        "cluster-dns-search-missing",
        "kubelet-down",
        "networkmanager-dns-not-managed",
        "proxy-no-proxy-incomplete",
    ];
    sosreports::show(lab, &["master1", "node1", "node2"], &in_files);
    let snapshot = lab.shell("$ocp_fix collect -i hosts --file s.json; cat s.json");
    snapshot.exits(0).holds_no_secret();
    let scan = lab.run("scan --from s.json -o json");
    let consequence = scan.finding("cluster-dns-search-missing", "node1.example.com");
    assert_eq!(consequence["caused_by"][0]["id"], "networkmanager-dns-not-managed");

    let state = || {
        [
            lab.tree("master1", "/etc/sysconfig"),
            lab.tree("node1", &format!("/etc/sysconfig /etc/docker {LEASES}")),
            lab.tree("node2", NODE_CONFIG),
        ]
    };
    let by_hand = lab.run(&format!("apply -i hosts --dry-run -o markdown {}", only(&FIXABLE)));
    by_hand.exits(0).holds_no_secret().says("NO_PROXY=.svc,.cluster.local");
    let broken = state();
    let apply = format!("apply -i hosts --yes --timeout 90 {}", only(&FIXABLE));
    lab.run(&apply).exits(0).holds_no_secret();
    let fixed = state();
    lab.run("scan -i hosts --fail-on info").exits(0);
    assert!(lab.is_ready("node2"));
    assert_eq!(lab.api_starts("master1"), 2);
    let environment = lab.file("master1", "/etc/sysconfig/atomic-openshift-master-api");
    assert!(environment.ends_with(",192.0.2.0/24,192.0.2.11,.cluster.local\n"), "{environment}");
    assert_eq!(lab.on("node1", &format!("cd {LEASES}; echo 10.*")), "10.128.0.2\n");

    assert_eq!(lab.run(&format!("{apply} -o json")).exits(0).json()["changed"], false);
    assert_eq!(state(), fixed);

    lab.on("node1", &format!("printf %064d 99 >{LEASES}/10.128.0.3"));
    lab.run("undo --yes").exits(1).says("10.128.0.3 was changed by someone else");
    lab.on("node1", &format!("rm {LEASES}/10.128.0.3"));
    lab.run("undo --yes").exits(0);
    assert_eq!(state(), broken);
}

fn a_host_that_cannot_join(lab: &Lab) {
    lab.on(
        "node2",
        &format!(
            "systemctl stop {NODE_UNIT}; cd /etc/origin/node
            sed s/:8443/:8444/ system:node:node2.example.com.kubeconfig >bootstrap.kubeconfig"
        ),
    );
    lab.kubectl("delete node node2.example.com");
    let scan = lab.run("scan -i hosts --release 3.11 --only node-csr-not-found");
    scan.exits(1).says("node2.example.com").says("the API's port refuses it");
}

fn a_host_that_is_not_installed(lab: &Lab) {
    lab.on(
        "node2",
        &format!(
            "systemctl stop NetworkManager docker
            rm -r /etc/origin
            hostname localhost
            printf '#!/bin/sh\necho {NODE_UNIT}.x86_64 3.10.14-1.el7 ose\n' >/usr/bin/yum
            chmod +x /usr/bin/yum"
        ),
    );
    lab.shell(
        "sed '/^openshift_disable_check/d
            /^node2/s/$/ openshift_check_min_host_disk_gb=99999 \
                openshift_check_min_host_memory_gb=99999/' \
            hosts >strict",
    )
    .exits(0);
    let arguments = format!("-i strict --limit node2 {}", only(&BEFORE_THE_INSTALLER));
    assert_eq!(
        sorted_findings(lab, &arguments),
        BEFORE_THE_INSTALLER.map(|id| format!("{id} node2"))
    );
    lab.run(&format!("scan {arguments}"))
        .says("GB free, and needs 99999")
        .says("memory, and needs 99999");
    assert_eq!(
        sorted_findings(lab, "-i hosts --release 3.11 --only selinux-not-enforcing"),
        ["selinux-not-enforcing node2"]
    );
    lab.on("node2", "hostname node1.example.com");
    let scan = lab.run("scan -i hosts -o json");
    let clone = scan.finding("hostname-invalid-or-duplicate", "node1.example.com");
    assert_eq!(clone["confidence"], "confirmed");
}

fn what_the_kubelet_reports(lab: &Lab) {
    let checks = only(&["node-disk-pressure", "cni-config-missing"]);
    eventually("node1 reports disk pressure", || {
        sorted_findings(lab, &format!("--no-ssh {checks}"))
            .contains(&"node-disk-pressure node1".into())
    });
    // A node gets five minutes to find its network.
    let later = r#"$ocp_fix collect -i hosts --file now.json
        jq '.facts.collected_at = (now + 600 | todate)' now.json >later.json"#;
    lab.shell(later).exits(0);
    let scan = lab.run(&format!("scan --from later.json {checks}"));
    scan.says("of its inodes").says("node1.example.com:/etc/cni/net.d");
}
