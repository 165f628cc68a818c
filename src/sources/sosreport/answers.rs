//! What a sosreport can answer in place of its host.
//!
//! A file that it lacks is absent only if sos would have copied it. All else is not collected.

use anyhow::Result;
use itertools::Itertools;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::{Journal, Sosreport, contents::matches};
use crate::{
    access::{Machine, Probe, Reply, Request},
    formats::pattern,
    model::{ETCD_STATIC_POD, Fact, MASTER_CONFIG, NODE_CONFIG, Release},
};

const MTUS: &str = "/sys/class/net/*/mtu";
/// What the origin plugin copies, and what it has added in sos 3.6.
const OF_ORIGIN: [&str; 4] =
    [MASTER_CONFIG, NODE_CONFIG, "/etc/origin/master/*.crt", "/etc/origin/node/*.crt"];
const OF_LATER_ORIGIN: [&str; 6] = [
    "/etc/origin/master/master.env",
    "/etc/origin/node/bootstrap-node-config.yaml",
    "/etc/origin/node/bootstrap.kubeconfig",
    "/etc/origin/node/node.kubeconfig",
    "/etc/origin/node/pods/*.yaml",
    "/etc/origin/node/resolv.conf",
];
/// sos copies these folders whole, or not at all.
const WHOLE_FOLDERS: [&str; 3] =
    ["/etc/sysconfig/", "/etc/NetworkManager/dispatcher.d/", "/etc/etcd/"];

impl Machine for Sosreport {
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        let reply = |request| match self.answer(request) {
            Fact::Known(text) => Reply::Output(text.into()),
            Fact::Absent => Reply::Absent,
            Fact::Unknown(_) | Fact::NotCollected => Reply::NotCollected,
        };
        Ok(requests.iter().map(reply).collect())
    }
}

fn collected(text: Option<String>) -> Fact<String> {
    text.map_or(Fact::NotCollected, Fact::Known)
}

impl Sosreport {
    fn answer(&self, request: &Request) -> Fact<String> {
        match request {
            Request::File(path) if path == "/proc/net/route" => {
                collected(self.in_proc("route").map(Into::into))
            }
            Request::File(path) | Request::Exists(path) => match self.files.get(path) {
                Some(Some(text)) => Fact::Known(text.clone()),
                Some(None) if matches!(request, Request::Exists(_)) => Fact::Known(String::new()),
                None if self.would_have(path) => Fact::Absent,
                _ => Fact::NotCollected,
            },
            Request::Files(pattern) if pattern == MTUS => collected(self.mtus()),
            Request::Files(pattern) if self.would_have(pattern) => Fact::Known(
                self.matching(pattern).map(|(path, text)| format!("\u{1e}{path}\n{text}")).join(""),
            ),
            Request::List(pattern) if self.would_have(pattern) => {
                Fact::Known(self.matching(pattern).map(|(path, _)| path).join("\n"))
            }
            Request::Clock => collected(self.clock().map(|it| it.as_second().to_string())),
            Request::Hostname => collected(
                self.first("/sos_commands/*/hostname")
                    .or(self.hostname())
                    .map(|it| it.trim().into()),
            ),
            Request::OpenshiftVersion => {
                collected(self.release().map(|it| format!("openshift v{it}")))
            }
            Request::Units(names) => collected(self.units(names)),
            Request::Probe(probe) => self.probe(probe),
            _ => Fact::NotCollected,
        }
    }

    fn probe(&self, probe: &Probe) -> Fact<String> {
        match probe {
            Probe::ControlPlaneProcesses => collected(self.processes()),
            Probe::DockerInfo => {
                let info = self.first("/sos_commands/docker/docker_info");
                collected(info.filter(|it| it.contains("Storage Driver")).map(Into::into))
            }
            Probe::Filesystems => collected(self.filesystems()),
            Probe::FilterRules => match self.first("/sos_commands/*/iptables-save") {
                Some(saved) => crate::formats::firewall::filter_table(saved).map(Into::into).into(),
                None if self
                    .in_proc("ip_tables_names")
                    .is_some_and(|it| !it.contains("filter")) =>
                {
                    Fact::Absent
                }
                None => Fact::NotCollected,
            },
            Probe::Size(path) => collected(self.size_in_listing(path)),
            Probe::StaticPodLog(name) => {
                let mut logs = self.journals.iter();
                collected(
                    logs.find(|it| it.label.contains(&format!("master-logs_{name}_")))
                        .map(Journal::text),
                )
            }
            Probe::UnitLog(unit) => {
                Fact::Known(self.journals.iter().flat_map(|it| it.messages_of(unit)).join("\n"))
            }
            _ => Fact::NotCollected,
        }
    }

    fn matching<'a>(&'a self, pattern: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let files = self.files.iter().filter(move |(path, _)| matches(pattern, path));
        files.filter_map(|(path, text)| Some((path.as_str(), text.as_deref()?)))
    }

    pub(super) fn first(&self, pattern: &str) -> Option<&str> {
        self.matching(pattern).next().map(|(_, text)| text)
    }

    /// `/proc/net` is a link to the folder of sos's own process.
    fn in_proc(&self, name: &str) -> Option<&str> {
        self.first(&format!("/proc/net/{name}"))
            .or_else(|| self.first(&format!("/proc/*/net/{name}")))
    }

    /// Whether sos would have copied a file of this path or pattern.
    fn would_have(&self, path: &str) -> bool {
        let is_among = |patterns: &[&str]| patterns.iter().any(|pattern| matches(pattern, path));
        let has_any_in = |folder: &str| self.files.keys().any(|it| it.starts_with(folder));
        // A plugin does not run on a host that lacks its software.
        let lacks = |unit: &str| self.all_units().is_some_and(|all| !all.contains(unit));
        let has_no_openshift = || lacks("Id=atomic-openshift-") && lacks("Id=origin-");
        if path.starts_with("/etc/origin/") {
            // A release before 3.10 has none of the later files, except resolv.conf.
            let is_before_them = || self.release().is_some_and(|it| it < Release::new(3, 10));
            let is_copied = is_among(&OF_ORIGIN)
                || is_among(&OF_LATER_ORIGIN)
                    && (self.is_of_sos_3_6() || is_before_them() && !path.ends_with("resolv.conf"));
            return match has_any_in("/etc/origin/") {
                true => is_copied,
                false => has_no_openshift(),
            };
        }
        let is_kept = super::use_of(path.trim_start_matches('/').as_ref()).is_some();
        let is_in_whole = |folder: &&str| path.starts_with(folder) && has_any_in(folder);
        let has_no_etcd = || lacks("Id=etcd") && !self.files.contains_key(ETCD_STATIC_POD);
        (is_kept && WHOLE_FOLDERS.iter().any(is_in_whole))
            || (path.starts_with("/etc/etcd/") && has_no_etcd())
    }

    /// Or of a later one.
    fn is_of_sos_3_6(&self) -> bool {
        self.first("/version.txt")
            .is_some_and(|it| !pattern!(r"^sosreport: (2\.|3\.[0-5]\b)").is_match(it))
    }

    /// Older releases of sos give only the local time, which is taken as UTC.
    pub fn clock(&self) -> Option<Timestamp> {
        TimeZone::UTC
            .to_timestamp(self.time_in("date_--utc").or_else(|| self.time_in("date"))?)
            .ok()
    }

    pub(super) fn time_in(&self, output: &str) -> Option<DateTime> {
        let date = self.first(&format!("/sos_commands/*/{output}"))?;
        let (_weekday, month, day, time, _zone, year) = date.split_whitespace().collect_tuple()?;
        DateTime::strptime("%b %d %T %Y", format!("{month} {day} {time} {year}")).ok()
    }

    fn release(&self) -> Option<Release> {
        let packages = self.first("/sos_commands/rpm/sh_-c_rpm_*")?;
        let package = pattern!(r"(?m)^(?:atomic-openshift|origin)(?:-node)?-(\d+\.\d+)\.")
            .captures(packages)?;
        package[1].parse().ok()
    }

    fn all_units(&self) -> Option<&str> {
        self.first("/sos_commands/systemd/systemctl_show_service_--all")
            .filter(|it| it.contains("Id="))
    }

    /// systemd lists no unit that is both stopped and disabled, so such a one seems to be missing.
    fn units(&self, names: &[String]) -> Option<String> {
        let all = self.all_units()?;
        let unit = |name: &String| {
            let id = format!("Id={name}");
            all.split("\n\n")
                .find(|unit| unit.lines().contains(&id.as_str()))
                .unwrap_or("LoadState=not-found")
                .trim()
        };
        Some(names.iter().map(unit).join("\n\n"))
    }

    /// `ps` has no start times that can be compared, so each process counts as long started.
    fn processes(&self) -> Option<String> {
        let process = |line: &str| {
            let columns = line.split_whitespace().collect_vec();
            let (pid, state, words) =
                (columns.get(1)?, columns.get(7)?.get(..1)?, columns.get(10..)?);
            let command = words.iter().take_while(|word| !word.starts_with('-')).join(" ");
            let is_of_control_plane =
                pattern!(r"^(\S*/)?(openshift|hyperkube|etcd|kube-\S+)( |$)").is_match(&command);
            is_of_control_plane.then(|| format!("{pid} {state} 0 {command}\n"))
        };
        let processes = self.first("/sos_commands/process/ps_auxwww")?.lines().filter_map(process);
        Some(format!("0 0\n{}", processes.collect::<String>()))
    }

    fn mtus(&self) -> Option<String> {
        let listing = self.first("/sos_commands/networking/ip_*link");
        let listing = listing.or_else(|| self.first("/sos_commands/networking/ip_*address"))?;
        let links = pattern!(r"(?m)^\d+: ([^:@ ]+)\S*: <\S*> mtu (\d+)").captures_iter(listing);
        Some(
            links
                .map(|link| format!("\u{1e}/sys/class/net/{}/mtu\n{}", &link[1], &link[2]))
                .join(""),
        )
    }

    /// `df -al` counts in KiB, and `df -ali` has the inodes.
    fn filesystems(&self) -> Option<String> {
        let rows = |text: &str| {
            let rows =
                text.lines().map(|line| line.split_whitespace().map(str::to_owned).collect_vec());
            rows.filter_map(|row| <[String; 6]>::try_from(row).ok()).collect_vec()
        };
        let (of_inodes, of_blocks): (Vec<_>, Vec<_>) = self
            .matching("/sos_commands/filesys/df_-al*")
            .partition(|(path, _)| path.contains("-ali"));
        let inodes = of_inodes.first().map(|(_, text)| rows(text)).unwrap_or_default();
        let line = |[source, size, _, available, _, mount]: [String; 6]| {
            let bytes = |blocks: String| blocks.parse::<u64>().ok()?.checked_mul(1024);
            let used = inodes.iter().find(|row| row[5] == mount).map_or("-", |row| &row[4]);
            Some(format!("{source} {} {} {used} {mount}\n", bytes(size)?, bytes(available)?))
        };
        Some(rows(of_blocks.first()?.1).into_iter().filter_map(line).collect())
    }

    fn size_in_listing(&self, path: &str) -> Option<String> {
        let (folder, name) = path.rsplit_once('/')?;
        let (_, rest) =
            self.first("/sos_commands/etcd/ls_-lR_*")?.split_once(&format!("{folder}:\n"))?;
        let mut entries = rest.lines().take_while(|line| !line.is_empty());
        let entry = entries.find(|line| line.rsplit(' ').next() == Some(name))?;
        entry.split_whitespace().nth(4).map(Into::into)
    }
}
