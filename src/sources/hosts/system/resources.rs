//! Memory, file systems, and the size of etcd's database.

use itertools::Itertools;

use super::docker;
use crate::{
    access::Probe,
    formats::env_file,
    model::{
        DOCKER_UNIT, ETCD_CONFIG_PATH, EtcdDatabase, Fact, Filesystem, Host, Resources, Usage,
    },
    sources::hosts::reader::Reader,
};

const DEFAULT_QUOTA: u64 = 2 << 30;

pub fn read(host: &Host, with_docker: bool, reader: &Reader) -> Fact<Resources> {
    let memory = reader.file("/proc/meminfo").try_map(|text| {
        let total =
            text.lines().find_map(|line| line.strip_prefix("MemTotal:")?.strip_suffix("kB"));
        let kibibytes = total.and_then(|total| total.trim().parse::<u64>().ok());
        kibibytes.map(|it| it.saturating_mul(1024)).ok_or("/proc/meminfo has no MemTotal")
    });
    let filesystems = reader.probe(Probe::Filesystems).try_map(|output| {
        let filesystems = output.lines().filter_map(parse_filesystem).collect_vec();
        let has_root = filesystems.iter().any(|it| it.mount == "/");
        has_root
            .then_some(filesystems)
            .ok_or("`df --local` hangs, or does not list /; try it there")
    });
    // Asking a Docker that is stopped could start it.
    let asks_docker = with_docker && host.has_active(&[DOCKER_UNIT]);
    let docker = if asks_docker { docker::read_storage(reader) } else { Fact::Absent };
    memory.zip(filesystems).map(|(memory, filesystems)| Resources { memory, filesystems, docker })
}

/// Like the installer, this passes over what is on no device, such as a pod's secrets.
fn parse_filesystem(line: &str) -> Option<Filesystem> {
    let mut words = line.split_whitespace();
    let (source, size, available, inodes) = words.next_tuple()?;
    let mount = words.join(" ");
    (source.starts_with('/') || mount == "/").then_some(Filesystem {
        mount,
        size: size.parse().ok()?,
        available: available.parse().ok()?,
        inodes_used_percent: inodes.trim_end_matches('%').parse().ok(),
    })
}

/// Absent on a host that is no member of etcd.
pub fn read_etcd(reader: &Reader) -> Fact<EtcdDatabase> {
    reader.file(ETCD_CONFIG_PATH).and_then(|config| {
        let data_dir =
            env_file::get(&config, "ETCD_DATA_DIR").map_or("/var/lib/etcd", |it| it.value);
        let quota = env_file::get(&config, "ETCD_QUOTA_BACKEND_BYTES").and_then(|setting| {
            Some((setting.value.parse().ok().filter(|bytes| *bytes > 0)?, setting.line))
        });
        let length = reader.probe(Probe::Size(EtcdDatabase::path_in(data_dir)));
        length.try_map(|length| length.trim().parse()).map(|used| EtcdDatabase {
            data_dir: data_dir.to_owned(),
            of_quota: Usage { used, size: quota.map_or(DEFAULT_QUOTA, |(bytes, _)| bytes) },
            quota_line: quota.map(|(_, line)| line),
        })
    })
}
