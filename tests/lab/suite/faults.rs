//! One run on three masters, taken through one real fault after another.

use std::{fs, io::Write, path::PathBuf, process::Command};

use rustix::process::Signal;

use crate::{
    common::{Ran, eventually},
    harness::{Lab, MASTER_CONFIG, NODE_CONFIG},
    terminal::Person,
};

const MASTERS: [&str; 3] = ["master1", "master2", "master3"];
const API: &str = "atomic-openshift-master-api";
const STANZA: &str = "    NodeRestriction:\n      configuration:\n        kind: DefaultAdmissionConfig\n        apiVersion: v1\n        disable: true\n";

struct Ordeal {
    /// A file system of its own, so that it can be filled.
    state: tempfile::TempDir,
    configs: [String; 3],
    lab: Lab,
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_run_survives_one_fault_after_another() {
    let lab = Lab::up("uppercase-ha");
    let ordeal = Ordeal {
        state: tempfile::tempdir().unwrap(),
        configs: MASTERS.map(|master| lab.file(master, MASTER_CONFIG)),
        lab,
    };
    assert!(
        Command::new("mount")
            .args(["-t", "tmpfs", "-o", "size=1m", "tmpfs"])
            .arg(ordeal.state.path())
            .status()
            .unwrap()
            .success()
    );
    ordeal.lab.shell(
        "for _ in {1..3000}; do
            for master in master{1,2,3}.example.com; do : 2>/dev/null <>/dev/tcp/$master/8443 || printf x; done
            echo; sleep 0.2
        done >down 2>/dev/null &",
    );
    ordeal.the_wrong_kubeconfig();
    ordeal.a_master_that_is_down_from_the_start();
    ordeal.a_file_edited_between_plan_and_apply();
    ordeal.a_full_disk_on_a_master();
    ordeal.ssh_cut_in_the_middle_of_a_write();
    ordeal.an_api_server_that_does_not_come_back();
    ordeal.signals_while_admission_is_off();
    ordeal.a_kubelet_that_does_not_come_back();
    ordeal.a_kill_a_second_operator_and_a_torn_record();
    ordeal.a_full_disk_under_the_journal();

    let lab = &ordeal.lab;
    ordeal.checked(lab.run(&ordeal.resume()).exits(0).says("fixed"));
    lab.run("scan -i hosts --skip uppercase-hostname").exits(0);
    assert!(lab.is_ready("node2") && lab.is_ready("node3"));
    let down = lab.read("down");
    assert!(
        down.contains("x\n") && !down.contains("xx"),
        "one master was seen down, and never two"
    );
}

impl Drop for Ordeal {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.state.path()).status();
    }
}

impl Ordeal {
    fn fix(&self) -> String {
        format!(
            "apply -i hosts --yes --only uppercase-node-cn --state-dir {}",
            self.state.path().display()
        )
    }

    fn resume(&self) -> String {
        format!("resume --yes --state-dir {}", self.state.path().display())
    }

    fn journal(&self) -> PathBuf {
        fs::read_dir(self.state.path().join("runs"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .max()
            .unwrap()
    }

    /// The masters that have the plugin off. Each config is whole: as it was, or with just the stanza.
    #[track_caller]
    fn open_masters(&self) -> Vec<&'static str> {
        let is_open = |(master, original): &(&str, &String)| {
            let config = self.lab.file(master, MASTER_CONFIG);
            assert_eq!(&config.replace(STANZA, ""), *original, "on {master}");
            config.contains(STANZA) || !self.lab.enforces_node_restriction(master)
        };
        MASTERS.into_iter().zip(&self.configs).filter(is_open).map(|(master, _)| master).collect()
    }

    /// A run that ends with admission off says so, and where, and how to go on.
    #[track_caller]
    fn checked(&self, ran: Ran) -> Ran {
        let open: Vec<_> =
            self.open_masters().iter().map(|master| format!("{master}.example.com")).collect();
        let ran = ran.holds_no_secret();
        if open.is_empty() {
            ran.never_says("STILL LOOSENED")
        } else {
            ran.exits(1)
                .says(&format!("STILL LOOSENED: {}", open.join(", ")))
                .says("ocp-fix resume")
        }
    }

    fn the_wrong_kubeconfig(&self) {
        let ran = self.lab.shell(&format!(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=other -keyout other.key -out other.crt 2>/dev/null
            PATH=$(dirname $(readlink $(command -v kubectl))):$PATH
            etcd --data-dir other-etcd >/dev/null 2>&1 & etcd=$!
            kube-apiserver --etcd-servers http://127.0.0.1:2379 --client-ca-file other.crt --tls-cert-file other.crt \
                --tls-private-key-file other.key --advertise-address 192.0.2.1 >other.log 2>&1 & trap \"kill -9 $! $etcd\" EXIT
            sed -E 's|server: .*|server: http://127.0.0.1:8080|' admin.kubeconfig >other
            for _ in {{1..60}}; do
                kubectl --server http://127.0.0.1:8080 -n kube-system get configmap extension-apiserver-authentication 2>/dev/null && break
                sleep 0.2
            done
            $ocp_fix {} --kubeconfig other",
            self.fix()
        ));
        self.checked(
            ran.exits(1).says("is another cluster: its CA is not the one on master1.example.com"),
        );
    }

    fn a_master_that_is_down_from_the_start(&self) {
        self.lab.on("master3", &format!("systemctl stop {API}"));
        self.checked(
            self.lab
                .run(&self.fix())
                .exits(1)
                .says("not restarted while another master is unhealthy (master3.example.com"),
        );
        assert_eq!(self.lab.api_starts("master1"), 1);
        self.lab.on("master3", &format!("systemctl start {API}"));
    }

    fn a_file_edited_between_plan_and_apply(&self) {
        let mut person = Person::types(
            &self.lab,
            "apply -i hosts --only uppercase-node-cn --choose admission=toggle",
        );
        person.sees("Restarts");
        self.lab.while_changed("master1", MASTER_CONFIG, "echo '# theirs' >>$file", || {
            person.picks("  quit", 1);
            assert!(person.ends_with(1).contains("has changed since the plan"));
            assert_eq!(
                self.lab.file("master1", MASTER_CONFIG),
                format!("{}# theirs\n", self.configs[0])
            );
        });
    }

    fn a_full_disk_on_a_master(&self) {
        self.lab.on(
            "master2",
            "cp -a /etc/origin/master /root/master; mount -t tmpfs -o size=1m tmpfs /etc/origin/master
            cp -a /root/master/. /etc/origin/master; ! cat /dev/zero >/etc/origin/master/filler",
        );
        self.checked(self.lab.run(&self.fix()).exits(1).says("No space left on device"));
        self.lab.on("master2", "rm /etc/origin/master/filler; ! ls /etc/origin/master/.ocp-fix*");
    }

    /// A `dd` that stalls half-way through the new config holds the write open.
    fn ssh_cut_in_the_middle_of_a_write(&self) {
        self.lab.on(
            "master2",
            r#"printf '%s\n' '#!/bin/bash' '[[ $1 = of=/etc/* ]] || exec /usr/bin/dd "$@"' 'rm "$0"' \
                '{ head -c 500; touch /run/stalled; until [[ -e /run/go-on ]]; do sleep 0.1; done; cat; } >"${1#of=}"' >/usr/local/bin/dd
            chmod +x /usr/local/bin/dd"#,
        );
        let sockets = self.lab.path("sockets");
        fs::create_dir(&sockets).unwrap();
        let running = Lab::watch(self.lab.command(&self.resume()).env("TMPDIR", &sockets));
        eventually("the write stalls", || self.lab.on("master2", "ls /run").contains("stalled"));
        assert_eq!(self.lab.file("master2", MASTER_CONFIG), self.configs[1]);
        // The config, with its password, is in flight as base64.
        let start = self.lab.on("master2", &format!("head -c 30 {MASTER_CONFIG} | base64"));
        self.lab
            .shell("ps -eww -o args | grep -E 'ocp-fix|ssh|bash -s|base64|dd '")
            .says("bash -s")
            .never_says(start.trim())
            .holds_no_secret();
        self.lab
            .shell("for socket in sockets/*/socket; do ssh -S $socket -O exit host; done")
            .exits(0);
        self.lab.on("master2", "sleep 1; touch /run/go-on");
        self.checked(running.finish().exits(1).says("the connection ended"));
        assert!(
            !self.open_masters().contains(&"master2"),
            "the write that outlived its connection was taken back"
        );
    }

    fn an_api_server_that_does_not_come_back(&self) {
        self.lab.add_to_unit(
            "master2",
            API,
            &format!("ExecStartPre=/bin/sh -c \"! grep -q NodeRestriction {MASTER_CONFIG}\""),
        );
        self.checked(
            self.lab
                .run(&self.resume())
                .exits(1)
                .says(&format!("{API} did not start on master2.example.com")),
        );
        self.lab.on("master2", &format!("systemctl is-active {API}"));
        assert_eq!(self.lab.api_starts("master3"), 2, "the run went no further");
        self.lab.restore_unit("master2", API);
    }

    fn signals_while_admission_is_off(&self) {
        for (signal, moment) in [
            (Signal::INT, "master2.example.com: restart"),
            (Signal::HUP, "node2.example.com: issue"),
        ] {
            let running = self.lab.start(&self.resume()).until(moment);
            running.signal(signal);
            self.checked(
                running.finish().exits(1).says("stopped on request").never_says("connection"),
            );
        }
        assert_eq!(self.open_masters(), MASTERS, "the nodes have come back, so it stays off");
    }

    fn a_kubelet_that_does_not_come_back(&self) {
        let before = self.lab.file("node2", NODE_CONFIG);
        let unit = "atomic-openshift-node";
        self.lab.add_to_unit(
            "node2",
            unit,
            &format!("ExecStartPre=/bin/grep -q NODE2 {NODE_CONFIG}"),
        );
        self.checked(
            self.lab.run(&self.resume()).exits(1).says("did not start on node2.example.com"),
        );
        assert_eq!(self.lab.file("node2", NODE_CONFIG), before);
        eventually("node3 is not locked out again", || self.lab.is_ready("node3"));
        self.lab.restore_unit("node2", unit);
    }

    fn a_kill_a_second_operator_and_a_torn_record(&self) {
        let running = self.lab.start(&self.resume()).until("node2.example.com: restart");
        self.lab.run(&self.resume()).exits(1).says("is still going in another process");
        running.signal(Signal::KILL);
        assert_eq!(running.finish().code, None);
        assert_eq!(self.open_masters(), MASTERS);

        self.lab.run("scan -i hosts").exits(1).says("node-restriction-disabled");
        self.lab
            .run("apply -i hosts --yes --only uppercase-node-cn")
            .exits(1)
            .says("/var/lib/ocp-fix/lock is held by run");
        fs::File::options()
            .append(true)
            .open(self.journal())
            .unwrap()
            .write_all(br#"{"time":"20"#)
            .unwrap();

        let running = self.lab.start(&self.resume()).until("Restore the original settings, once");
        running.signal(Signal::KILL);
        running.finish();
    }

    fn a_full_disk_under_the_journal(&self) {
        // Blanks fill the journal's last page, but for the room to record that the run was resumed.
        let text = fs::read_to_string(self.journal()).unwrap();
        let blanks = " ".repeat((4096 * 2 - 180 - text.len() % 4096) % 4096);
        fs::write(self.journal(), format!("{}{blanks}\n", text.trim_end())).unwrap();
        let filler = self.state.path().join("filler");
        fs::write(&filler, vec![0; 1 << 20]).unwrap_err();

        self.checked(self.lab.run(&self.resume()).exits(1).says("No space left on device"));
        assert!(
            self.open_masters().is_empty(),
            "the masters are put back with no journal to say so"
        );
        fs::remove_file(filler).unwrap();
    }
}
