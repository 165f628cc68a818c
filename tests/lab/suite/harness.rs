use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, ChildStderr, Command, Stdio},
    sync::{Condvar, LazyLock, Mutex},
    thread,
};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::common::{BINARY, Ran};

const LAB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/lab");

pub const MASTER_CONFIG: &str = "/etc/origin/master/master-config.yaml";
pub const NODE_CONFIG: &str = "/etc/origin/node/node-config.yaml";

/// The names of the labs that are not up. Two labs are as many as two cores can carry.
static FREE_NAMES: LazyLock<Mutex<Vec<&str>>> = LazyLock::new(|| vec!["test2", "test1"].into());
static NAME_FREED: Condvar = Condvar::new();

/// The right to one lab's name, until this is dropped.
struct Name {
    text: &'static str,
    /// Keeps other test runs off the name. The kernel frees it when a run is killed.
    _lock: File,
}

impl Name {
    fn take() -> Self {
        let free = FREE_NAMES.lock().unwrap();
        let text = NAME_FREED.wait_while(free, |free| free.is_empty()).unwrap().pop().unwrap();
        let lock = File::create(format!("/run/lock/ocp-fix-{text}")).unwrap();
        lock.lock().unwrap();
        Self { text, _lock: lock }
    }

    fn script(&self) -> Command {
        let mut script = Command::new(LAB);
        script.env("OCP_FIX_LAB_NAME", self.text);
        script
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        self.script().args(arguments).output().unwrap().into()
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        FREE_NAMES.lock().unwrap().push(self.text);
        NAME_FREED.notify_one();
    }
}

/// A scenario that is up until this is dropped.
pub struct Lab {
    name: Name,
}

impl Lab {
    pub fn up(scenario: &str) -> Self {
        Self::up_as(Name::take(), scenario)
    }

    fn up_as(name: Name, scenario: &str) -> Self {
        // No living run has this name, so a lab that has it was left by a killed run.
        name.run(&["down"]).exits(0);
        let lab = Self { name };
        lab.name.run(&["up", scenario]).exits(0);
        // What RHEL 7 agrees on. Debian's default takes most of a login's processor time.
        lab.shell("echo KexAlgorithms curve25519-sha256 >~/.ssh/config").exits(0);
        lab
    }

    pub fn bastion_network(&self) -> File {
        File::open(format!("/run/netns/ocp-{}-bastion", self.name.text)).unwrap()
    }

    /// ocp-fix on the bastion, with `arguments` as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.name.script();
        command.args(["bastion", BINARY]).args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn start(&self, arguments: &str) -> Running {
        Self::watch(&mut self.command(arguments))
    }

    pub fn watch(command: &mut Command) -> Running {
        let mut child =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
        Running {
            progress: BufReader::new(child.stderr.take().unwrap()),
            child,
            seen: String::new(),
        }
    }

    /// A script on the bastion, which finds the binary in `$ocp_fix`.
    pub fn shell(&self, script: &str) -> Ran {
        self.name.run(&["bastion", "env", &format!("ocp_fix={BINARY}"), "bash", "-ec", script])
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.shell(&format!("kubectl {arguments}")).exits(0).stdout
    }

    /// A script on a host, as root and without SSH.
    #[track_caller]
    pub fn on(&self, host: &str, script: &str) -> String {
        self.name.run(&["on", host, "bash", "-ec", script]).exits(0).stdout
    }

    pub fn expire(&self, host: &str, paths: &[&str]) {
        self.name.run(&[&["expire", host], paths].concat()).exits(0);
    }

    /// Every certificate and CA ends in so many days, and the services have been told to restart.
    pub fn age(&self, days: i32) {
        self.name.run(&["age", &days.to_string()]).exits(0);
    }

    /// Leaves the archive in the bastion's folder `sos`.
    pub fn sosreport(&self, host: &str) {
        self.name.run(&["sosreport", host]).exits(0);
    }

    pub fn file(&self, host: &str, path: &str) -> String {
        self.on(host, &format!("cat '{path}'"))
    }

    /// A file in the bastion's work folder.
    pub fn path(&self, name: &str) -> PathBuf {
        PathBuf::from(self.name.run(&["dir"]).stdout.trim()).join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The name, mode, owner and content of all that is under `paths`.
    pub fn tree(&self, host: &str, paths: &str) -> String {
        self.on(
            host,
            &format!("find {paths} -printf '%p %m %U:%G\\n' -type f -exec sha256sum {{}} + | sort"),
        )
    }

    /// The versions of the API's objects. A node's changes with each heartbeat, so it gives its settings.
    pub fn objects(&self) -> String {
        let each = |fields: &str| {
            format!("--all-namespaces -o go-template='{{{{range .items}}}}{fields}{{{{end}}}}'")
        };
        self.kubectl(&format!(
            "get namespaces,configmaps,secrets,daemonsets,csr {}",
            each("{{.metadata.name}} {{.metadata.resourceVersion}} ")
        )) + &self.kubectl(&format!(
            "get nodes {}",
            each("{{range $k, $v := .metadata.labels}}{{$k}}={{$v}} {{end}}{{range .metadata.annotations}}{{.}} {{end}}{{.spec.unschedulable}}")
        ))
    }

    /// Runs `look` while the script `change` has altered `$file`.
    pub fn while_changed<T>(&self, host: &str, path: &str, change: &str, look: impl FnOnce() -> T) {
        self.on(host, &format!("file='{path}'; cp -a $file /root/kept; {change}"));
        look();
        self.on(host, &format!("cp -a /root/kept '{path}'"));
    }

    pub fn add_to_unit(&self, host: &str, unit: &str, setting: &str) {
        let folder = format!("/run/systemd/system/{unit}.service.d");
        self.on(host, &format!("mkdir -p {folder}; printf '[Service]\\n%s\\n' '{setting}' >{folder}/test.conf; systemctl daemon-reload"));
    }

    pub fn restore_unit(&self, host: &str, unit: &str) {
        self.on(
            host,
            &format!("rm -r /run/systemd/system/{unit}.service.d; systemctl daemon-reload"),
        );
    }

    pub fn is_ready(&self, node: &str) -> bool {
        let ready = r#"{.status.conditions[?(@.type=="Ready")].status}"#;
        self.shell(&format!("kubectl get node {node}.example.com -o jsonpath='{ready}'")).stdout
            == "True"
    }

    /// What the running API server was started with, whatever its config says now.
    pub fn enforces_node_restriction(&self, master: &str) -> bool {
        self.on(master, "journalctl -o cat | grep '^admission plugins:' | tail -n 1")
            .contains("NodeRestriction")
    }

    pub fn api_starts(&self, master: &str) -> usize {
        self.on(master, "journalctl -o cat | grep '^admission plugins:'").lines().count()
    }
}

/// ocp-fix at work, in a process group of its own as a shell would start it.
pub struct Running {
    child: Child,
    progress: BufReader<ChildStderr>,
    seen: String,
}

impl Running {
    /// Returns once a further line of progress has `text` in it.
    #[track_caller]
    pub fn until(mut self, text: &str) -> Self {
        loop {
            let start = self.seen.len();
            assert!(
                self.progress.read_line(&mut self.seen).unwrap() > 0,
                "no {text:?} in:\n{}{}",
                self.seen.clone(),
                self.finish().stdout
            );
            if self.seen[start..].contains(text) {
                return self;
            }
        }
    }

    /// To the whole process group, as a terminal sends it.
    pub fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn finish(mut self) -> Ran {
        self.progress.read_to_string(&mut self.seen).unwrap();
        Ran { stderr: self.seen, ..self.child.wait_with_output().unwrap().into() }
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        let down = self.name.run(&["down"]);
        assert!(thread::panicking() || down.code == Some(0), "{}", down.stderr);
    }
}

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn a_lab_that_a_killed_run_left_is_replaced() {
    let name = Name::take();
    name.run(&["down"]).exits(0);
    name.run(&["up", "healthy"]).exits(0);
    name.run(&["bastion", "touch", "left"]).exits(0);

    let lab = Lab::up_as(name, "healthy");

    assert!(!lab.path("left").exists());
    assert!(lab.is_ready("node1"));
}
