//! Repairs with nothing but the commands of a generated runbook.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{
    common::{Ran, eventually},
    harness::{Lab, MASTER_CONFIG, NODE_CONFIG},
};

const SERIAL: &str = "/etc/origin/master/ca.serial.txt";

pub struct Runbook<'a> {
    lab: &'a Lab,
    lines: usize,
    /// The set-up, and then each stage.
    blocks: Vec<String>,
    way_back: Vec<String>,
}

impl<'a> Runbook<'a> {
    fn generate(lab: &'a Lab) -> Self {
        Self::generate_with(lab, "")
    }

    pub fn generate_with(lab: &'a Lab, options: &str) -> Self {
        let command = format!("apply --dry-run -o markdown -i hosts {options}");
        let text = lab.run(&command).exits(0).holds_no_secret().stdout;
        lab.shell(
            r#"mkdir -p bin; printf '#!/bin/sh\nexec kubectl "$@"\n' >bin/oc; chmod +x bin/oc"#,
        )
        .exits(0);
        let (forward, way_back) = text.split_once("\n## Way back\n").unwrap();
        Self {
            lab,
            lines: text.lines().count(),
            blocks: blocks(forward),
            way_back: blocks(way_back),
        }
    }

    /// Into a shell's standard input, where a command that read on would swallow what follows.
    fn paste(&self, block: &str) -> Ran {
        fs::write(self.lab.path("pasted"), format!("{block}echo \"status $?\"\n")).unwrap();
        self.lab.shell("PATH=$PWD/bin:$PATH bash <pasted").exits(0)
    }

    #[track_caller]
    fn succeeds(&self, block: &str) {
        let ran = self.paste(block).holds_no_secret();
        assert!(ran.stdout.ends_with("status 0\n"), "{block}\n{}\n{}", ran.stdout, ran.stderr);
    }

    pub fn follow(&self) {
        self.blocks.iter().for_each(|block| self.succeeds(block));
    }

    pub fn take_back(&self) {
        self.way_back.iter().for_each(|block| self.succeeds(block));
    }
}

fn blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(markdown);
    while let Some(event) = events.next() {
        if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) if &*kind == "bash")
            && let Some(Event::Text(text)) = events.next()
        {
            blocks.push(text.into_string());
        }
    }
    blocks
}

/// The serial number never goes back.
fn files(lab: &Lab, hosts: &[&str], paths: &str) -> Vec<String> {
    let trees = hosts.iter().map(|host| lab.tree(host, paths));
    let lines = trees.flat_map(|tree| tree.lines().map(str::to_owned).collect::<Vec<_>>());
    lines.filter(|line| !line.contains(SERIAL)).collect()
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn the_runbook_repairs_the_lockout_and_takes_the_repair_back() {
    let lab = Lab::up("uppercase");
    let state = || {
        let hosts = ["master1", "node2", "node3"];
        (files(&lab, &hosts, "/etc/origin"), lab.read("hosts"))
    };
    let before = state();
    let found = lab.run("scan -i hosts -o json").exits(1).findings();
    let master_config = lab.file("master1", MASTER_CONFIG);
    // The serial file is about to grow a digit.
    lab.on("master1", &format!("printf FF >{SERIAL}"));
    let runbook = Runbook::generate(&lab);

    assert!(runbook.lines <= 388 && runbook.blocks.len() <= 12, "{} lines", runbook.lines);

    let [set_up, first, ..] = &runbook.blocks[..] else { panic!() };
    runbook.paste(&format!("export KUBECONFIG=/dev/null\n{set_up}")).says("oc is not logged in");
    runbook.paste(first).says("the set-up has not passed").says("status 1");
    runbook.succeeds(set_up);
    lab.while_changed("master1", MASTER_CONFIG, "echo '# later' >>$file", || {
        runbook.paste(first).says("is not as shown").says("status 1")
    });
    runbook.take_back();
    assert_eq!(lab.api_starts("master1"), 1, "nothing was done, so nothing is reversed");

    runbook.follow();
    assert!(lab.is_ready("node2") && lab.is_ready("node3"));
    assert!(lab.enforces_node_restriction("master1"));
    assert_eq!(lab.file("master1", MASTER_CONFIG), master_config);
    assert_eq!(lab.file("master1", SERIAL), "0101");
    assert!(lab.file("node2", NODE_CONFIG).contains("system:node:node2.example.com.kubeconfig"));
    assert_eq!(lab.on("node2", "find /var/lib/ocp-fix -perm /077"), "");
    assert_eq!(lab.run("scan -i hosts -o json").exits(0).findings(), [""; 0]);

    runbook.take_back();
    assert_eq!(state(), before);
    eventually("the nodes are locked out again", || {
        lab.run("scan -i hosts -o json").findings() == found
    });
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn the_runbook_repairs_objects_and_inventories_as_a_user_with_sudo() {
    let lab = Lab::up("healthy-3.11");
    lab.shell(
        "sed -i s/^ansible_user=root/ansible_user=cloud/ hosts
        echo 'node3.example.com ansible_become_pass=lab-planted-secret openshift_use_crio=true openshift_node_group_name=node-config-compute' >>hosts
        kubectl label node node1.example.com projectcalico.org/ds-ready-
        kubectl annotate namespace kube-proxy-and-dns --overwrite openshift.io/node-selector=a=b",
    )
    .exits(0);
    lab.on("node1", "rm /etc/NetworkManager/conf.d/calico.conf");
    lab.on("master1", "echo 'multi off' >/etc/host.conf; sed -i '1i 127.0.0.1 master1.example.com lab-localhost' /etc/hosts");
    lab.on(
        "node2",
        r#"sed -i -E 's/^(BOOTSTRAP_CONFIG_NAME=)(.*)/\1"\2"/' /etc/sysconfig/origin-node"#,
    );
    eventually("the sync pod has seen the quotes", || {
        lab.on("node2", "journalctl -u lab-sync").contains("Unable to retrieve")
    });
    lab.kubectl("annotate node node2.example.com node.openshift.io/md5sum-");
    let state = || {
        let objects = lab.kubectl(
            "get node node1.example.com -o jsonpath='{.metadata.labels.projectcalico\\.org/ds-ready}'
            kubectl get namespace kube-proxy-and-dns -o jsonpath='{.metadata.annotations.openshift\\.io/node-selector}'
            kubectl -n openshift-node get configmaps -o name",
        );
        let paths = "/etc/NetworkManager /etc/sysconfig /etc/hosts";
        (objects, files(&lab, &["master1", "node1", "node2"], paths), lab.read("hosts"))
    };
    let before = state();
    let scan = || lab.run("scan -i hosts -o json").findings();
    assert_eq!(
        scan(),
        [
            "calico-ds-ready-missing node1.example.com",
            "calico-prerequisite-missing namespace/kube-proxy-and-dns",
            "control-plane-etcd-unreachable master1.example.com",
            "crio-node-group-mismatch node3.example.com",
            "node-config-unsynced node2.example.com",
        ]
    );

    let runbook = Runbook::generate(&lab);
    runbook.follow();
    assert_eq!(scan(), [""; 0]);
    assert!(lab.read("hosts").ends_with("=lab-planted-secret openshift_use_crio=true openshift_node_group_name=node-config-compute-crio\n"));

    runbook.take_back();
    assert_eq!(state(), before);
}
