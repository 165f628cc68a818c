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
    /// Absent unless ocp-fix's own firewall rule for this UDP port is there.
    FirewallRule(u16),
    /// Every version of these packages that is installed or in yum's cache.
    Packages(Vec<String>),
    /// A file's length in bytes.
    Size(String),
    /// The free bytes of each LVM volume group.
    VolumeGroups,
}

impl Probe {
    /// The function of `host.sh`, and its arguments.
    pub(super) fn words(&self) -> Vec<String> {
        let (function, arguments) = match self {
            Self::Addresses => ("addresses", Vec::new()),
            Self::CrioSandboxes => ("crio_sandboxes", Vec::new()),
            Self::DockerContainers => ("docker_containers", Vec::new()),
            Self::DockerInfo => ("docker_info", Vec::new()),
            Self::Filesystems => ("filesystems", Vec::new()),
            Self::FilterRules => ("filter_rules", Vec::new()),
            Self::LookUp(name) => ("look_up", vec![name.clone()]),
            Self::FirewallRule(port) => ("has_firewall_rule", vec![port.to_string()]),
            Self::Packages(names) => ("packages", names.clone()),
            Self::Size(path) => ("size", vec![path.clone()]),
            Self::VolumeGroups => ("volume_groups", Vec::new()),
        };
        std::iter::once(function.to_owned()).chain(arguments).collect()
    }
}
