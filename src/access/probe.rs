//! The programs that ocp-fix runs on a host to learn its state. None changes anything.

/// Each gives the program's own output, and is absent where the program is not installed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// The host's IPv4 addresses, from `ip`.
    Addresses,
    /// The ids of all of CRI-O's pod sandboxes.
    CrioSandboxes,
    /// The ids of all of Docker's containers, stopped ones included.
    DockerContainers,
    DockerInfo,
    /// The local file systems, from `df`.
    Filesystems,
    /// The running filter table, from `iptables-save`.
    FilterRules,
    /// What DNS alone says about a full name, from `getent`.
    LookUp(String),
    /// Every version of these packages that is installed or in yum's cache.
    Packages(Vec<String>),
    /// A file's length in bytes.
    Size(String),
    /// The free bytes of each LVM volume group.
    VolumeGroups,
}

impl Probe {
    /// The function of `host.sh`, and its arguments.
    pub(super) fn words(&self) -> Vec<&str> {
        match self {
            Self::Addresses => vec!["addresses"],
            Self::CrioSandboxes => vec!["crio_sandboxes"],
            Self::DockerContainers => vec!["docker_containers"],
            Self::DockerInfo => vec!["docker_info"],
            Self::Filesystems => vec!["filesystems"],
            Self::FilterRules => vec!["filter_rules"],
            Self::LookUp(name) => vec!["look_up", name],
            Self::Packages(names) => {
                std::iter::once("packages").chain(names.iter().map(String::as_str)).collect()
            }
            Self::Size(path) => vec!["size", path],
            Self::VolumeGroups => vec!["volume_groups"],
        }
    }
}
