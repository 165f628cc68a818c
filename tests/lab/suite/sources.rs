//! The ways into a cluster, and what is said when one of them is broken.

use crate::{
    common::eventually,
    harness::{Lab, NODE_CONFIG},
};

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_healthy_cluster_is_silent_by_every_way_in() {
    let lab = Lab::up("healthy");
    let logins = || {
        lab.on("node1", "journalctl -o cat | grep -c 'Accepted publickey' || true")
            .trim()
            .parse::<usize>()
            .unwrap()
    };
    let before = logins();
    lab.run("scan -i hosts")
        .exits(0)
        .says("OpenShift 3.9")
        .says("3 of 3 read")
        .says("No findings.");
    eventually("the journal has the login", || logins() > before);
    assert_eq!(logins(), before + 1, "one connection for each host");

    lab.run("scan").exits(0).says("3 of 3 read");
    lab.shell("unset KUBECONFIG; $ocp_fix scan --master master1.example.com")
        .exits(0)
        .says("master1.example.com:/etc/origin/master/admin.kubeconfig")
        .says("3 of 3 read");
    lab.run("apply -i hosts --yes").exits(0).says("Nothing to do");
    lab.run("runs").says("No runs");
    let without_ssh =
        lab.run("scan -i hosts --no-ssh -o json").exits(0).says("left out by --no-ssh");
    assert_eq!(without_ssh.json()["complete"], true);

    let on_master = lab.shell(
        "ssh root@master1.example.com 'cat >ocp-fix; chmod +x ocp-fix' <$ocp_fix
        ssh root@master1.example.com ./ocp-fix scan --limit master1",
    );
    on_master.exits(0).says("OpenShift 3.9").says("admin.kubeconfig").says("No findings.");
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn each_kind_of_bad_input_is_named_and_changes_nothing() {
    let lab = Lab::up("uppercase");
    crate::sosreports::show(&lab, &["node2"], &["uppercase-node-cn", "uppercase-hostname"]);
    let state = || ["master1", "node2", "node3"].map(|host| lab.tree(host, "/etc/origin"));
    let before = state();
    let scan = "scan -i hosts --only uppercase-node-cn --fail-on never --connect-timeout 2";
    let fix = "apply -i hosts --yes --only uppercase-node-cn --connect-timeout 2";

    lab.run("scan --kubeconfig nowhere").exits(2).says("the kubeconfig nowhere does not exist");
    lab.shell(
        "openssl req -new -newkey rsa:2048 -nodes -keyout old.key -subj /CN=admin -out old.csr
        openssl x509 -req -in old.csr -signkey old.key -days -1 -out old.crt 2>/dev/null
        sed -E 's/client-certificate-data:.*/client-certificate: old.crt/; s/client-key-data:.*/client-key: old.key/' admin.kubeconfig >expired
        sed -E 's/client-certificate-data:.*/token: stale/; /client-key-data/d' admin.kubeconfig >logged-out",
    )
    .exits(0);
    lab.run(&format!("{scan} --kubeconfig expired"))
        .exits(3)
        .says("its client certificate expired on")
        .says("node2.example.com");
    lab.run(&format!("{fix} --kubeconfig expired")).exits(1).says("cannot be checked or proven");
    lab.run(&format!("{scan} --kubeconfig logged-out"))
        .exits(3)
        .says("the API rejected the credentials; log in again");

    lab.on("node1", "systemctl stop ssh");
    lab.run(scan)
        .exits(3)
        .says("node1.example.com: the SSH connection was refused")
        .says("3 of 4 read");
    lab.on("node1", "systemctl start ssh; systemctl kill --kill-whom=main --signal=STOP ssh");
    lab.run(scan).exits(3).says("node1.example.com: the SSH connection timed out");
    lab.on("node1", "systemctl kill --kill-whom=main --signal=CONT ssh");

    lab.shell("sed s/ansible_user=root/ansible_user=guest/ hosts >as-guest").exits(0);
    lab.run("scan -i as-guest --only uppercase-node-cn").exits(3).says("sudo wants a password");
    lab.run("apply -i as-guest --yes --only uppercase-node-cn")
        .exits(1)
        .says("sudo wants a password");

    lab.shell("cp ~/.ssh/known_hosts known; : >~/.ssh/known_hosts").exits(0);
    lab.run(scan).exits(3).says("host key is unknown").says("--accept-new-host-keys");
    lab.run(&format!("{scan} --accept-new-host-keys")).exits(0);
    lab.shell("ssh-keygen -q -t ed25519 -N '' -f other; echo \"*.example.com $(cat other.pub)\" >~/.ssh/known_hosts").exits(0);
    lab.run(&format!("{scan} --accept-new-host-keys")).exits(3).says("host key has changed");
    lab.shell("cp known ~/.ssh/known_hosts").exits(0);

    let kubeconfig = "/etc/origin/node/system:node:node1.example.com.kubeconfig";
    lab.while_changed("node1", NODE_CONFIG, "echo 'a: [' >>$file", || {
        lab.run(scan).exits(3).says("node-config.yaml is malformed")
    });
    lab.while_changed(
        "node1",
        kubeconfig,
        "sed -i 's/client-certificate-data:.*/client-certificate-data: AAAA/' $file",
        || lab.run(scan).exits(3).says("its client certificate cannot be read").holds_no_secret(),
    );
    let ca_key = "/etc/origin/master/ca.key";
    lab.while_changed("master1", ca_key, "rm $file", || {
        lab.run(fix).exits(1).says("ca.key is missing; restore the key")
    });
    lab.while_changed("master1", ca_key, "cp /etc/origin/master/admin.key $file", || {
        lab.run(fix).exits(1).says("ca.key is not the key of")
    });

    lab.on("master1", "systemctl stop origin-master-api");
    lab.run(scan)
        .exits(3)
        .says("cannot reach https://")
        .says("locked out whenever NodeRestriction is on");
    assert_eq!(state(), before);
    lab.run("runs").says("No runs");
}
