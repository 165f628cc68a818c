//! What `host.sh` does, in memory.

use std::{collections::BTreeMap, sync::Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use regex::Regex;

use super::{
    etcd::ETCD_UNIT,
    system::DANGLING_LINK,
    world::{API_UNIT, CA, World},
};
use crate::{
    access::{Digest, Probe, Reply, Request},
    formats::pki::Bundle,
    model::HOSTS_FILE,
};

fn output(text: impl Into<String>) -> Reply {
    Reply::Output(text.into().into_bytes())
}

fn glob(pattern: &str, anchor: &str) -> Regex {
    static COMPILED: Mutex<BTreeMap<String, Regex>> = Mutex::new(BTreeMap::new());
    let source = format!("^{}{anchor}", regex::escape(pattern).replace(r"\*", "[^/]*"));
    let mut compiled = COMPILED.lock().unwrap();
    compiled.entry(source).or_insert_with_key(|source| Regex::new(source).unwrap()).clone()
}

fn is_at_or_below(path: &str, folder: &str) -> bool {
    std::path::Path::new(path).starts_with(folder)
}

impl World {
    pub fn answer(&mut self, name: &str, request: &Request) -> Reply {
        let others_down =
            self.hosts.iter().filter(|(other, host)| *other != name && host.is_starting).count();
        let host = self.host(name);
        let digest = |path: &String| host.files.get(path).map(|text| Digest::of(text.as_bytes()));
        let is_misdirected = host.files.get(HOSTS_FILE).is_some_and(|text| text.contains("e1"));
        match request {
            Request::File(path) => return host.files.get(path).map_or(Reply::Absent, output),
            Request::Exists(path) if host.files.keys().any(|file| is_at_or_below(file, path)) => {}
            Request::Exists(_) | Request::OpenshiftVersion => return Reply::Absent,
            Request::Modified(path) => return output(host.time_of(path).as_second().to_string()),
            Request::Probe(Probe::ChangeTimes(paths)) => {
                let existing = paths.iter().filter(|path| host.files.contains_key(*path));
                let line = |path: &String| format!("{} {path}\n", host.time_of(path).as_second());
                return output(existing.map(line).join(""));
            }
            Request::Probe(Probe::EtcdHealth { .. }) => {
                return output(format!(r#"{{"health": "{}"}}"#, self.is_in_quorum(name)));
            }
            Request::Probe(Probe::ServedCertificate(_)) => {
                return output(host.logins.get(API_UNIT).cloned().unwrap_or_default());
            }
            // This is a scan's. Only a guard or a wait finds a starting API down.
            Request::HttpsGet { path, .. } if path.contains('?') => {
                return output("HTTP/1.0 200 OK");
            }
            Request::List(pattern) => {
                let pattern = glob(pattern, "");
                return output(
                    host.files
                        .keys()
                        .filter_map(|path| Some(pattern.find(path)?.as_str()))
                        .unique()
                        .join("\n"),
                );
            }
            Request::Files(pattern) => {
                let pattern = glob(pattern, "$");
                let files = host
                    .files
                    .iter()
                    .filter(|(path, text)| pattern.is_match(path) && *text != DANGLING_LINK);
                return output(files.map(|(path, text)| format!("\u{1e}{path}\n{text}")).join(""));
            }
            Request::Probe(probe) => return host.probe(probe).map_or(Reply::Absent, output),
            Request::Clock => return output(jiff::Timestamp::now().as_second().to_string()),
            Request::Hostname => return output(name),
            Request::Units(units) => {
                let state = |unit: &String| {
                    if host.units.contains_key(unit.trim_end_matches(".service")) {
                        "loaded"
                    } else {
                        "not-found"
                    }
                };
                let show = |unit: &String| {
                    let has_failed = host.has_failed(unit.trim_end_matches(".service"));
                    let activity = if has_failed { "failed" } else { "active" };
                    let start =
                        host.time_of(unit.trim_end_matches(".service")).strftime("%a %F %T UTC");
                    format!(
                        "LoadState={}\nActiveState={activity}\nExecMainStartTimestamp={start}",
                        state(unit)
                    )
                };
                return output(units.iter().map(show).join("\n\n"));
            }
            Request::PublicKey(_) => return output(CA.key.public_key_pem()),
            Request::Sign { message, .. } => {
                return output(BASE64_STANDARD.encode(CA.sign(message).unwrap()));
            }
            Request::HttpsGet { .. } => {
                return output(if std::mem::take(&mut host.is_starting) {
                    ""
                } else {
                    "HTTP/1.0 200 OK"
                });
            }
            Request::Resolve(_) => {
                return output(if is_misdirected { "127.0.0.1" } else { "192.0.2.31" });
            }
            Request::Connect { .. } => {
                return output(if is_misdirected { "Connection refused" } else { "open" });
            }
            Request::WaitForLock { .. } => {}
            Request::Replace { path, before, backup, time_of, content, .. }
                if digest(path) == *before =>
            {
                let has_expired = |it: Bundle| it.first().not_after < jiff::Timestamp::now();
                let is_expired = |text: &[u8]| Bundle::parse(text).is_ok_and(has_expired);
                let had_expired = host.files.get(path).is_some_and(|it| is_expired(it.as_bytes()));
                assert!(had_expired || !is_expired(content), "{path} was rolled back");
                let old =
                    host.files.insert(path.clone(), String::from_utf8(content.clone()).unwrap());
                host.files.extend(backup.clone().zip(old));
                let time = |path: &String| host.times.get(path).copied().unwrap_or_default();
                let kept = [
                    backup.clone().map(|it| (it, time(path))),
                    time_of.as_ref().map(|it| (path.clone(), time(it))),
                ];
                host.touch(path);
                host.times.extend(kept.into_iter().flatten());
            }
            Request::Remove { path, before, .. } if digest(path).as_ref() == Some(before) => {
                drop(host.files.remove(path))
            }
            Request::Replace { .. } | Request::Remove { .. } => {
                return Reply::Failed("it was changed by someone else".into());
            }
            Request::Rename { from, to, .. } => {
                let rename = |(path, text): (String, _)| {
                    (
                        if is_at_or_below(&path, from) { path.replacen(from, to, 1) } else { path },
                        text,
                    )
                };
                host.files = std::mem::take(&mut host.files).into_iter().map(rename).collect();
            }
            Request::SetFirewallRule { is_open, .. } => host.set_opening(*is_open),
            Request::NewKey { path, .. } => {
                let key = || rcgen::KeyPair::generate().unwrap().serialize_pem();
                return output(host.files.entry(path.clone()).or_insert_with(key).as_str());
            }
            Request::BackUpEtcd { to, .. } => host.write(to, ""),
            Request::UpdateTrust { .. } => {}
            Request::RestartUnit { unit, .. } if unit == ETCD_UNIT => self.restart_etcd(name),
            Request::RestartUnit { unit, .. } | Request::ReloadUnit { unit, .. } => {
                assert!(
                    unit != API_UNIT || others_down == 0,
                    "{name} was restarted while another master was down"
                );
                host.is_starting |= unit == API_UNIT;
                host.start(unit);
            }
            Request::RestartStaticPod { .. } => panic!("these masters have units"),
        }
        output("")
    }
}
