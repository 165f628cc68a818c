//! What `docker info` says. Its text is the same from 1.12 on, unlike its `--format`.

use itertools::Itertools;

use super::NodeFile;
use crate::{
    access::Probe,
    model::{CgroupDrivers, DockerStorage, Fact, Runtime, ThinPool, Usage},
    sources::hosts::reader::Reader,
};

/// OpenShift passes this to the kubelet unless its config says otherwise.
const KUBELET_DRIVER: &str = "systemd";
const FLAG_FILES: [&str; 4] = [
    "/etc/sysconfig/docker",
    "/etc/systemd/system/docker.service.d/*.conf",
    "/etc/systemd/system/docker.service",
    "/usr/lib/systemd/system/docker.service",
];

struct Info(String);

impl Info {
    fn read(reader: &Reader) -> Fact<Self> {
        reader.probe(Probe::DockerInfo).map(Self)
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0
            .lines()
            .find_map(|line| Some(line.trim().strip_prefix(key)?.strip_prefix(':')?.trim()))
    }

    fn require(&self, key: &str) -> Result<String, String> {
        let value = self.get(key).map(str::to_owned);
        value.ok_or_else(|| format!("`docker info` shows no {key}; check that Docker works"))
    }

    fn usage(&self, space: &str, room_to_grow: u64) -> Option<Usage> {
        let bytes = |which| parse_size(self.get(&format!("{space} Space {which}"))?);
        Some(Usage { used: bytes("Used")?, size: bytes("Total")?.saturating_add(room_to_grow) })
    }
}

/// Such as `19.92 MB` or `107.4GB`, in powers of ten.
fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let power = ["B", "kB", "MB", "GB", "TB", "PB"].iter().position(|it| *it == unit)?;
    Some((number.trim().parse::<f64>().ok()? * 1000_f64.powi(power as i32)).round() as u64)
}

pub fn read_storage(reader: &Reader) -> Fact<DockerStorage> {
    Info::read(reader).and_then(|info| {
        let is_on_loopback = info.get("Data loop file").is_some();
        let pool = info.get("Pool Name").filter(|_| !is_on_loopback);
        let room = pool.map_or(Fact::Known(0), |pool| room_to_grow(pool, reader));
        let is_enterprise_linux = info.get("Operating System").is_some_and(|name| {
            name.contains("Red Hat Enterprise Linux") || name.contains("CentOS")
        });
        room.try_map(|room| {
            let usages = info.usage("Data", room).zip(info.usage("Metadata", room));
            info.require("Storage Driver").map(|driver| DockerStorage {
                driver,
                root: info.get("Docker Root Dir").unwrap_or("/var/lib/docker").to_owned(),
                backing_filesystem: info.get("Backing Filesystem").unwrap_or("unknown").to_owned(),
                is_on_loopback,
                kernel: info
                    .get("Kernel Version")
                    .filter(|_| is_enterprise_linux)
                    .map(str::to_owned),
                thin_pool: usages.map(|(data, metadata)| ThinPool { data, metadata }),
            })
        })
    })
}

/// A pool is named after its volume group, with the hyphens of that name doubled.
fn room_to_grow(pool: &str, reader: &Reader) -> Fact<u64> {
    let free_if_holder = |line: &str| {
        let (group, free) = line.split_whitespace().collect_tuple()?;
        let volume = pool.strip_prefix(&group.replace('-', "--"))?.strip_prefix('-')?;
        free.parse().ok().filter(|_| !volume.starts_with('-'))
    };
    let groups = reader.probe(Probe::VolumeGroups).optional();
    groups.map(|groups| groups.unwrap_or_default().lines().find_map(free_if_holder).unwrap_or(0))
}

/// Absent where the kubelet does not use Docker.
pub fn read_cgroup_drivers(reader: &Reader) -> Fact<CgroupDrivers> {
    let config = NodeFile::read(reader);
    let config = config.and_then(|it| (it.runtime() == Runtime::Docker).then_some(it).into());
    config.and_then(|config| {
        let files = FLAG_FILES.map(|pattern| reader.files(pattern));
        let has_flag = |line: &str| line.contains("--exec-opt") && !line.trim().starts_with('#');
        let mut files = files.iter().filter_map(Fact::known).flatten();
        let flagged = files.find(|(_, text)| text.lines().any(has_flag));
        let argument = config.kubelet_argument("cgroup-driver");
        Info::read(reader).try_map(|info| info.require("Cgroup Driver")).map(|docker| {
            CgroupDrivers {
                docker,
                docker_flag_in: flagged.map(|(path, _)| path.clone()),
                kubelet: argument.and_then(|it| it.as_str()).unwrap_or(KUBELET_DRIVER).to_owned(),
                config: config.path.to_owned(),
                line: argument.map(|it| it.line()),
            }
        })
    })
}
