//! The log lines of the classes that lie in a host's network, disks and packages.

use crate::common::Sandbox;

fn journal(message: &str) -> String {
    format!("Jan  7 17:03:52 n1 origin-node[7]: {message}\n")
}

fn failed(task: &str, message: &str) -> String {
    format!(
        "TASK [{task}] ***\nfatal: [m1]: FAILED! => {}\n",
        serde_json::json!({ "msg": message })
    )
}

#[track_caller]
fn blames(log: &str, findings: &[String]) {
    let ran = Sandbox::new().write("a.log", log).run("scan -o json --log a.log");
    assert_eq!(ran.findings(), findings, "{log}");
}

#[test]
fn a_journal_line_blames_the_host_that_wrote_it() {
    for (id, message) in [
        (
            "networkmanager-dns-not-managed",
            "F0107 17:03:52.5 7 start_node.go:140] could not start DNS, unable to read config \
            file: open /etc/origin/node/resolv.conf: no such file or directory",
        ),
        (
            "cni-config-missing",
            "W0107 17:03:52.5 7 cni.go:172] Unable to update cni config: No networks found in \
            /etc/cni/net.d",
        ),
        ("cni-config-missing", "network plugin is not ready: cni config uninitialized"),
        (
            "cluster-dns-search-missing",
            "Get https://docker-registry.default.svc:5000/v1/_ping: dial tcp: lookup \
            docker-registry.default.svc on 192.0.2.1:53: no such host",
        ),
        (
            "redhat-registry-ca-missing",
            "open /etc/docker/certs.d/registry.access.redhat.com/redhat-ca.crt: no such file \
            or directory",
        ),
        (
            "proxy-no-proxy-incomplete",
            "leaderlease.go:95] unable to check lease openshift.io/leases/controllers: 501: \
            All the given peers are not reachable",
        ),
        (
            "proxy-no-proxy-incomplete",
            "push to docker-registry.default.svc:5000/a/b: error parsing HTTP 403 response \
            body: <!DOCTYPE html>",
        ),
        (
            "hostname-invalid-or-duplicate",
            r#"Unable to register node: Node "n_1" is invalid: metadata.name: Invalid value"#,
        ),
        (
            "hostname-invalid-or-duplicate",
            r#"nodeName: Invalid value: "n_1": must be a DNS subdomain"#,
        ),
        (
            "cgroup-driver-mismatch",
            r#"F0107 17:03:52.5 "systemd" is different from docker cgroup driver: "cgroupfs""#,
        ),
        ("node-disk-pressure", "The node was low on resource: ephemeral-storage."),
        (
            "node-disk-pressure",
            "devmapper: Thin Pool has 827 free data blocks which is less than minimum required",
        ),
        (
            "sdn-ipam-leak",
            "NetworkPlugin cni failed to set up pod: no IP addresses available in range set: \
            10.128.0.1-10.128.1.254",
        ),
    ] {
        blames(&journal(message), &[format!("{id} n1")]);
    }
}

#[test]
fn a_failed_task_blames_the_hosts_that_it_is_about() {
    for (id, subjects, message) in [
        (
            "package-version-unavailable",
            "m1",
            "No package matching 'origin-node-3.11*' found available, installed or updated",
        ),
        (
            "package-version-unavailable",
            "m1",
            "Some required package(s) are available at a version\nthat is higher than requested",
        ),
        (
            "package-version-unavailable",
            "m1",
            "Not all of the required packages are available at their requested version",
        ),
        (
            "package-version-unavailable",
            "m1",
            "Multiple minor versions of these packages are available",
        ),
        ("node-csr-not-found", "n1.test n2.test", "Could not find csr for nodes: n1.test, n2.test"),
        (
            "service-catalog-unhealthy",
            "a.log",
            "[+]poststarthook/start-service-catalog-apiserver-informers ok\n[-]etcd failed: \
            reason withheld",
        ),
        (
            "service-catalog-unhealthy",
            "a.log",
            "curl: (7) Failed connect to apiserver.kube-service-catalog.svc:443; Connection \
            refused",
        ),
        ("service-catalog-unhealthy", "a.log", "Catalog install failed."),
        (
            "cluster-dns-search-missing",
            "m1",
            "curl: (6) Could not resolve host: apiserver.kube-service-catalog.svc",
        ),
        (
            "networkmanager-dns-not-managed",
            "m1",
            "Currently, NetworkManager must be installed and enabled prior to installation.",
        ),
        (
            "selinux-not-enforcing",
            "m1",
            "The openshift-enterprise deployment type requires SELinux is 'enforcing'",
        ),
        (
            "hostname-invalid-or-duplicate",
            "m1",
            "The hostname a for b doesn't resolve to an IP address owned by this host.",
        ),
        ("sdn-vxlan-or-mtu", "n2.test", "Node n1.test cannot ping node n2.test."),
        (
            "preflight-host-resources",
            "m1",
            "Available disk space in \"/var\" (9.0 GB) is below minimum recommended (40.0 GB)",
        ),
        (
            "preflight-host-resources",
            "m1",
            "Available memory (3.7 GiB) is too far below recommended value (16.0 GiB)",
        ),
        (
            "preflight-host-resources",
            "m1",
            "Use of loopback devices with the Docker devicemapper storage driver",
        ),
        ("preflight-host-resources", "m1", "Detected unsupported Docker storage driver 'vfs'."),
        (
            "preflight-host-resources",
            "m1",
            "Docker thinpool data usage percentage 93.0 is higher than threshold 90.0.",
        ),
        (
            "preflight-host-resources",
            "m1",
            "etcd storage usage (95.0%) is above threshold (90.0%).",
        ),
        (
            "storage-migration-fails",
            "a.log",
            "errors=0\nerror: exited without processing all resources: no kind",
        ),
        (
            "etcd-quota-exceeded",
            "a.log",
            "Error from server: etcdserver: mvcc: database space exceeded",
        ),
    ] {
        let findings: Vec<_> = subjects.split(' ').map(|it| format!("{id} {it}")).collect();
        blames(&failed("t", message), &findings);
    }
    for (id, task, message) in [
        ("storage-migration-fails", "Upgrade all storage", "errors=2"),
        ("storage-migration-fails", "Migrate storage post policy reconciliation", "errors=2"),
        (
            "service-catalog-unhealthy",
            "wait for api server to be ready",
            "apiserver.kube-service-catalog.svc: 500",
        ),
    ] {
        blames(&failed(task, message), &[format!("{id} a.log")]);
    }
}

#[test]
fn one_message_can_show_two_classes() {
    let log = failed("t", "cni config uninitialized, a. Could not find csr for nodes: n1");
    blames(&log, &["cni-config-missing m1", "node-csr-not-found n1"].map(str::to_owned));
}

#[test]
fn look_alikes_are_left_alone() {
    for message in [
        "The node was low on resource: memory.",
        "Pulling docker-registry.default.svc:5000/a/b",
        "CHECK [memory_availability : n1]",
        "summary: total=1079 errors=0 ignored=0 unchanged=1078 migrated=1",
    ] {
        blames(&journal(message), &[]);
    }
    for message in [
        "[+]ping ok [-]etcd failed: reason withheld",
        "unable to check lease a: dial tcp 192.0.2.31:2379: connection refused",
        r#"Invalid value: "Master1": must be a DNS subdomain"#,
    ] {
        blames(&journal(message), &["unrecognised-failure n1".to_owned()]);
    }
    for (message, id) in [
        ("No package matching 'dnsmasq' found", "yum-repository-unusable"),
        ("origin-node-3.9.0: Could not resolve proxy", "unrecognised-failure"),
    ] {
        blames(&failed("Install packages", message), &[format!("{id} m1")]);
    }
}

#[test]
fn a_log_stands_where_no_state_has_a_say() {
    let sandbox = Sandbox::new();
    let host = serde_json::json!({"name": "m1", "roles": ["node"], "state": {"read": "m1"}});
    for (release, message, id, subject) in [
        ("3.11", "is below minimum recommended", "preflight-host-resources", "m1"),
        ("4.12", "mvcc: database space exceeded", "etcd-quota-exceeded", "a.log"),
    ] {
        let facts = serde_json::json!({
            "stated_release": release, "sources": {"hosts": {"read": "1"}}, "hosts": [host],
        });
        sandbox.write(
            "s.json",
            serde_json::json!({"ocp_fix_snapshot": 1, "facts": facts}).to_string(),
        );
        sandbox.write("a.log", failed("t", message));
        let ran = sandbox.run("scan -o json --from s.json --log a.log");
        assert_eq!(ran.finding(id, subject)["severity"], "critical");
    }
}
