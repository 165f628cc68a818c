use std::{
    fs::File,
    process::{Child, Command, Stdio},
    thread,
};

use serde_json::Value;

use crate::common::{BINARY, Ran, Sandbox};

const LAB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/lab4");

/// A cluster of its own, which is up until this is dropped.
pub struct Lab {
    pub home: Sandbox,
}

impl Lab {
    /// Its administrator's kubeconfig is the default one.
    pub fn up(faults: &[&str]) -> Self {
        let lab = Self { home: Sandbox::new() };
        lab.script("up", &[]).exits(0);
        lab.home.write(".kube/config", lab.home.read("lab/admin.kubeconfig"));
        if !faults.is_empty() {
            lab.script("break", faults).exits(0);
        }
        lab
    }

    pub fn script(&self, command: &str, arguments: &[&str]) -> Ran {
        let mut script = Command::new(LAB);
        script.current_dir(self.home.path("")).args([command, "lab"]).args(arguments);
        script.output().unwrap().into()
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.home.run(arguments)
    }

    /// Its output goes to the files `out` and `err`.
    pub fn start(&self, arguments: &str) -> Child {
        let file = |name| File::create(self.home.path(name)).unwrap();
        let mut command = Command::new(BINARY);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.home.path(""));
        command.env_clear().env("HOME", self.home.path(""));
        command.stdin(Stdio::null()).stdout(file("out")).stderr(file("err")).spawn().unwrap()
    }

    /// Runs a line in a shell that has the real `oc`.
    pub fn shell(&self, line: &str) -> Ran {
        let script =
            format!("set -o pipefail; oc() {{ timeout 60 '{LAB}' oc lab \"$@\"; }}; {line}");
        let mut shell = Command::new("bash");
        shell.args(["-c", &script]).current_dir(self.home.path("")).stdin(Stdio::null());
        shell.output().unwrap().into()
    }

    pub fn merge(&self, objects: &str) {
        self.home.write("merged.yaml", objects);
        self.script("merge", &["merged.yaml"]).exits(0);
    }

    pub fn try_kubectl(&self, arguments: &str) -> Ran {
        let arguments = shlex::split(arguments).unwrap();
        self.script("kubectl", &arguments.iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.try_kubectl(arguments).exits(0).stdout
    }

    /// An object without what the server keeps about it.
    #[track_caller]
    pub fn object(&self, name: &str) -> Value {
        let mut object = self.try_kubectl(&format!("get -o json {name}")).exits(0).json();
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata.retain(|key, _| ["name", "labels", "annotations"].contains(&key.as_str()));
        object
    }

    /// Writes a kubeconfig for this cluster with another `user` entry.
    pub fn log_in(&self, file: &str, user: Value) {
        let mut kubeconfig: Value = serde_yaml::from_str(&self.home.read(".kube/config")).unwrap();
        kubeconfig["users"][0]["user"] = user;
        self.home.write(file, serde_yaml::to_string(&kubeconfig).unwrap());
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        let down = self.script("down", &[]);
        assert!(thread::panicking() || down.code == Some(0), "{}", down.stderr);
    }
}
