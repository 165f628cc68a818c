//! Ordinary mistakes with inputs and outputs, and `-v`, which helps to find them.
#![allow(clippy::unwrap_used)]

use std::{
    fs::{self, Permissions},
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
    sync::mpsc::{self, Receiver},
    thread,
};

use crate::common::{BINARY, Ran, Sandbox};
use serde_json::json;

const INVENTORY: &str = "[OSEv3:children]\nnodes\n[nodes]\nn1\n";

/// Runs `script` in bash, where `$0` is the binary.
fn bash(sandbox: &Sandbox, script: &str) -> Ran {
    let mut bash = Command::new("bash");
    bash.args(["-c", script, BINARY]).current_dir(sandbox.path("")).env_clear();
    bash.env("HOME", sandbox.path("")).env("PATH", std::env::var_os("PATH").unwrap());
    bash.output().unwrap().into()
}

fn write_program(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.write(name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o755)).unwrap();
}

/// An API on a loopback port that has a version and forbids everything else.
struct Server {
    port: u16,
    authorizations: Receiver<String>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, authorizations) = mpsc::channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                for value in head.iter().filter_map(|line| line.strip_prefix("authorization: ")) {
                    sender.send(value.to_owned()).unwrap();
                }
                let (status, body) = if head[0].starts_with("GET /version ") {
                    (200, json!({ "gitVersion": "v1.11.0", "note": "planted-secret" }))
                } else {
                    (403, json!({ "kind": "Status", "code": 403, "message": "body-of-an-error" }))
                };
                write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n{body}").unwrap();
            }
        });
        Self { port, authorizations }
    }

    /// A sandbox with the file `kubeconfig`. `user` is YAML.
    fn sandbox(&self, user: &str) -> Sandbox {
        let (sandbox, port) = (Sandbox::new(), self.port);
        let kubeconfig = format!(
            "current-context: a
contexts: [{{name: a, context: {{cluster: a, user: a}}}}]
clusters: [{{name: a, cluster: {{server: 'http://127.0.0.1:{port}'}}}}]
users:
- name: a
  user:
    {user}
"
        );
        sandbox.write("kubeconfig", kubeconfig);
        sandbox
    }

    #[track_caller]
    fn got_only(&self, token: &str) {
        let mut seen: Vec<_> = self.authorizations.try_iter().collect();
        seen.dedup();
        assert_eq!(seen, [format!("Bearer {token}")]);
    }
}

#[test]
fn space_around_a_token_is_ignored() {
    let server = Server::start();
    for (user, file) in [
        ("token: |\n      planted-secret", ""),
        ("token: \" planted-secret\\r\\n\"", ""),
        ("tokenFile: token", "planted-secret\n"),
        ("tokenFile: token", "\u{feff}planted-secret\r\n"),
        ("token: ''\n    tokenFile: token", "planted-secret\n"),
    ] {
        let sandbox = server.sandbox(user);
        sandbox.write("token", file);
        sandbox.run("scan --no-ssh --kubeconfig kubeconfig").exits(3).holds_no_secret();
        server.got_only("planted-secret");
    }
}

#[test]
fn a_token_that_cannot_be_sent_is_blamed_and_not_quoted() {
    let server = Server::start();
    let plugin = "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin}";
    for (user, words) in [
        ("token: |\n      planted-secret\n      more", "its token: it has a line break"),
        ("token: \"planted-secret\\e\"", "its token: it has a line break or a control character"),
        ("tokenFile: two", "two: it has a line break"),
        ("tokenFile: blank", "blank: it is empty"),
        ("tokenFile: gone", "gone: No such file"),
        (plugin, "plugin has a line break"),
        ("auth-provider: {name: oidc, config: {id-token: \"planted-secret\\nx\"}}", "line break"),
    ] {
        let sandbox = server.sandbox(user);
        sandbox.write("two", "planted-secret\nmore\n").write("blank", "\n");
        let credential = json!({ "status": { "token": "planted-secret\nmore" } });
        write_program(&sandbox, "plugin", &format!("printf %s '{credential}'"));
        let ran = sandbox.run("scan -vv --no-ssh --kubeconfig kubeconfig").exits(3).says(words);
        ran.says("log in again").never_says("masters").never_says("panicked").holds_no_secret();
    }
    assert_eq!(server.authorizations.try_iter().count(), 0);
}

#[test]
fn a_kubeconfig_can_come_through_a_pipe() {
    let server = Server::start();
    bash(&server.sandbox("token: a"), "$0 scan --no-ssh --kubeconfig <(cat kubeconfig)").exits(3);
    server.got_only("a");
}

#[test]
fn an_inventory_without_hosts_is_not_a_clean_report() {
    let sandbox = Sandbox::new();
    for text in ["", "\n \n", "# soon\n", "[OSEv3:children]\nnodes\n[nodes]\n", "all:\n  hosts:\n"]
    {
        sandbox.write("hosts", text);
        let ran = sandbox.run("scan -o json --offline -i hosts").exits(3);
        assert_eq!(ran.says("hosts holds no hosts").json()["complete"], false);
        sandbox.run("collect --offline -i hosts --file snapshot").exits(3);
        sandbox.run("scan --from snapshot").exits(3).says("holds no hosts");
        sandbox.run("inventory -i hosts --list").exits(0);
    }
    sandbox.write("more", INVENTORY);
    sandbox.run("scan --offline -i hosts -i more").never_says("holds no hosts");
}

#[test]
fn a_log_of_blank_lines_is_not_a_clean_report() {
    let sandbox = Sandbox::new();
    for text in ["\n\n", " \t\r\n", "\u{feff}\n", "\0\0\0"] {
        sandbox.write("a.log", text);
        sandbox.run("scan --log a.log").exits(3).says("a.log is empty");
    }
    sandbox.write("a.log", "\n".repeat(1 << 20) + "all is well\n");
    sandbox.run("scan --log a.log").exits(0);
}

#[test]
fn collect_replaces_no_input() {
    let sandbox = Server::start().sandbox("tokenFile: token");
    sandbox
        .write("hosts", format!("{INVENTORY}n2 ansible_ssh_private_key_file=n2.key\n"))
        .write("group_vars/all.yml", "a: 1\n")
        .write("folder/hosts", INVENTORY)
        .write("gather/cluster-scoped-resources/core/nodes.yaml", "items: []\n")
        .write("team/mine.md", "text")
        .write(".kube/config", "{}");
    for name in ["token", "key", "n2.key", "a.log", "ocp-fix.toml", "ansible.cfg", "linked"] {
        sandbox.write(name, "# text\n");
    }
    sandbox.run("collect --demo --file snapshot");
    symlink("hosts", sandbox.path("link")).unwrap();
    symlink("../linked", sandbox.path("folder/linked")).unwrap();
    fs::hard_link(sandbox.path("hosts"), sandbox.path("hard")).unwrap();

    for (options, file) in [
        ("-i hosts", "hosts"),
        ("-i hosts", "./folder/../hosts"),
        ("-i hosts", "link"),
        ("-i link", "hosts"),
        ("-i hosts", "hard"),
        ("-i hosts", "group_vars/all.yml"),
        ("-i hosts", "ansible.cfg"),
        ("-i hosts", "n2.key"),
        ("-i hosts", ".kube/config"),
        ("-i hosts --ssh-key key", "key"),
        ("-i folder", "folder/hosts"),
        ("-i folder", "folder/new.json"),
        ("-i folder", "linked"),
        ("--kubeconfig kubeconfig", "kubeconfig"),
        ("--kubeconfig kubeconfig", "token"),
        ("--log a.log", "a.log"),
        ("--log - <a.log", "a.log"),
        ("--demo", "ocp-fix.toml"),
        ("--demo --remediations team", "team/mine.md"),
        ("--from snapshot", "snapshot"),
        ("--from gather", "gather/cluster-scoped-resources/core/nodes.yaml"),
    ] {
        let before = fs::read(sandbox.path(file)).ok();
        let ran = bash(&sandbox, &format!("$0 collect --offline --file {file} {options}"));
        ran.exits(2).says(&format!("--file {file}")).says("choose another path");
        assert_eq!(fs::read(sandbox.path(file)).ok(), before, "{file}");
    }
    for _new_then_older in 0..2 {
        sandbox.run("collect --from gather --file gather/snapshot").says("Wrote");
    }
}

#[test]
fn a_failed_write_leaves_the_older_file() {
    for (command, file) in [
        ("collect --demo --file out/snapshot", "out/snapshot"),
        ("shims --force out", "out/preflight.yml"),
        ("man out", "out/ocp-fix.1"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, "older");
        bash(&sandbox, &format!("trap '' XFSZ; ulimit -f 0; $0 {command}"))
            .exits(2)
            .says("too large");
        assert_eq!(sandbox.read(file), "older");
        assert_eq!(bash(&sandbox, "find . -type f").stdout, format!("./{file}\n"));
    }
}

#[test]
fn collect_keeps_the_link_and_the_mode_of_an_older_file() {
    let sandbox = Sandbox::new();
    sandbox.write("older", "text");
    fs::set_permissions(sandbox.path("older"), Permissions::from_mode(0o600)).unwrap();
    for (target, mode) in [("older", 0o600), ("new", 0o640)] {
        let script = format!("umask 027; ln -sf {target} link; $0 collect --demo --file link");
        bash(&sandbox, &script).says("Wrote link");
        assert!(sandbox.path("link").is_symlink());
        assert!(sandbox.read(target).contains("ocp_fix_snapshot"));
        assert_eq!(sandbox.path(target).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn collect_writes_to_descriptors_and_pipes() {
    let sandbox = Sandbox::new();
    sandbox.run("collect --demo --file expected");
    for script in [
        "$0 collect --demo --file /dev/stdout",
        "$0 collect --demo --file /dev/stdout >out; cat out",
        "exec 3>gone 4<gone; rm gone; $0 collect --demo --file /dev/fd/3; cat <&4",
        "mkfifo fifo; cat fifo & $0 collect --demo --file fifo; wait",
    ] {
        assert!(bash(&sandbox, script).stdout == sandbox.read("expected"), "{script}");
    }
    sandbox.run("collect --demo --file /dev/null").says("Wrote /dev/null");
    sandbox.run("collect --demo --file /dev/full").exits(2).says("No space left");
    sandbox.run("collect --demo --file no/folder").exits(2).says("cannot write no/folder");
    sandbox.run("collect --demo --file folder/").exits(2).says("is a directory");
}

#[test]
fn the_size_limits_hold_for_a_pipe() {
    let sandbox = Sandbox::new();
    let ran = bash(&sandbox, "$0 scan --from <(head -c 1025M /dev/zero)");
    ran.exits(2).says("larger than 1 GiB");
    let ran =
        bash(&sandbox, r"{ printf 'PK\3\4'; head -c 512M /dev/zero; } | $0 scan --from /dev/stdin");
    ran.exits(2).says("save it and pass the file");
    bash(&sandbox, "$0 scan --offline -i <(head -c 65M /dev/zero)").exits(3).says("64 MiB or more");
}

#[test]
fn verbose_shows_each_api_request_and_no_secret() {
    let server = Server::start();
    let sandbox = server.sandbox("token: planted-secret");
    let scan = |flag| sandbox.run(&format!("{flag} scan -o json --no-ssh --kubeconfig kubeconfig"));
    assert_eq!(scan("").stderr, "");

    let once = scan("--verbose").says("API GET /version: ok").says("status 403 (");
    assert_eq!(once.never_says(": started").json()["schema"], 1);

    let twice = scan("-vv").says("API GET /version: started").holds_no_secret();
    assert!(!twice.stderr.contains("body-of-an-error"));
    assert!(twice.stderr.lines().all(|line| line.contains("s API GET /")), "{}", twice.stderr);
}

#[test]
fn verbose_shows_hosts_and_programs_and_no_secret() {
    let sandbox = Sandbox::new();
    let inventory = json!({
        "nodes": ["here", "far"],
        "_meta": { "hostvars": {
            "here": { "ansible_connection": "local", "ansible_become": false },
            "far": { "ansible_ssh_common_args": "-o ProxyJump=planted-secret" },
        } },
    });
    write_program(&sandbox, "new\nline\x1b", &format!("echo '{inventory}'"));
    write_program(&sandbox, "bin/ssh", r#"echo "bad option: $*" >&2; exit 255"#);
    let script =
        "PATH=$PWD/bin:$PATH $0 scan -vv --no-api --only uppercase-node-cn -i new* >report";
    let ran = bash(&sandbox, script)
        .says(r"new\nline\x1b --list: ok (")
        .says("SSH far: connect: started")
        .says("SSH far: connect: failed (")
        .says("local bash: read_file /etc/origin/node/node-config.yaml")
        .says(" answered, ")
        .holds_no_secret();
    assert!(!ran.stderr.contains('\x1b'));
}
