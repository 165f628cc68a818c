//! Dynamic inventories: programs that print their groups as JSON.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::{
    Location, error,
    model::{Content, Definition, Inventory, Variables},
    pattern::Pattern,
};
use crate::formats::trace;

const TIMEOUT: Duration = Duration::from_secs(300);
const MAX_OUTPUT: u64 = 256 << 20;

impl Inventory {
    /// The file names of the programs that were run to read it.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        let dynamic = self.files.iter().filter(|(_, content)| matches!(content, Content::Dynamic));
        // A list of hosts is dynamic too, and has no path.
        dynamic.filter_map(|(file, _)| Some(file.rsplit_once('/')?.1))
    }
}

pub fn read(inventory: &mut Inventory, file: &Arc<str>) -> Result<(), String> {
    let at = Location::new(file, 1);
    let mut groups = json_object(&run(file, &["--list"])?)?;
    let meta = groups.shift_remove("_meta").unwrap_or_default();
    let mut hosts = IndexSet::new();
    for (name, data) in groups {
        hosts.extend(read_group(inventory, &at, &name, data)?);
    }
    for host in &hosts {
        let variables = match &meta["hostvars"] {
            Value::Null => match run(file, &["--host", host])? {
                output if output.trim_ascii().is_empty() => Map::new(),
                output => json_object(&output)?,
            },
            all => all[host].as_object().cloned().unwrap_or_default(),
        };
        for (name, value) in variables {
            inventory.set_variable(host, &name, Definition::new(value, at.clone()))?;
        }
    }
    Ok(())
}

/// Returns the group's hosts.
fn read_group(
    inventory: &mut Inventory,
    at: &Location,
    name: &str,
    data: Value,
) -> Result<Vec<String>, String> {
    let data = if !data.is_object() {
        json!({"hosts": data})
    } else if ["hosts", "vars", "children"].iter().all(|key| data.get(key).is_none()) {
        json!({"hosts": [name], "vars": data})
    } else {
        data
    };
    let data: GroupData = serde_json::from_value(data).map_err(|_| {
        format!("make it print group `{name}` with `hosts` and `children` as lists of names and `vars` as an object")
    })?;
    let group = inventory.add_group(name, &at.file);
    for host in &data.hosts {
        inventory.add_hosts(group, &Pattern::verbatim(host), at, &Variables::new())?;
    }
    for (variable, value) in data.vars {
        inventory.set_variable(name, &variable, Definition::new(value, at.clone()))?;
    }
    for child in &data.children {
        let child = inventory.add_group(child, &at.file);
        inventory.add_child(group, child)?;
    }
    Ok(data.hosts)
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct GroupData {
    hosts: Vec<String>,
    vars: Map<String, Value>,
    children: Vec<String>,
}

fn json_object(output: &[u8]) -> Result<Map<String, Value>, String> {
    serde_json::from_slice(output).map_err(|error| {
        let line = error.line();
        format!("it printed no JSON object (output line {line}); run it with --list to see why")
    })
}

fn run(program: &str, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let typed = arguments.join(" ");
    let what = format_args!("run {program} {typed}");
    trace::timed(what, || capture(program, arguments), trace::ok_or_failed)
        .map_err(|error| format!("{error}; run it with {typed} to see why"))
}

fn capture(program: &str, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let mut stderr = tempfile::tempfile()?;
    let (stdout, writer) = io::pipe()?;
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(writer)
        .stderr(stderr.try_clone()?)
        .spawn()?;

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(super::load::read_limited(stdout, MAX_OUTPUT)).is_ok());
    let output = receiver.recv_timeout(TIMEOUT).unwrap_or_else(|_| {
        let message = format!("it did not finish in {} seconds", TIMEOUT.as_secs());
        Err(io::Error::other(message))
    });
    if output.is_err() {
        child.kill()?;
    }
    let (status, output) = (child.wait()?, output?);
    if status.success() {
        return Ok(output);
    }

    let mut complaints = Vec::new();
    stderr.rewind()?;
    stderr.take(1 << 20).read_to_end(&mut complaints)?;
    let complaints = String::from_utf8_lossy(&complaints);
    let last = error::quote(complaints.trim_end().lines().last().unwrap_or_default());
    Err(io::Error::other(format!("it failed ({status}), saying {last:?}")))
}
