//! The programs that ocp-fix runs on a host to learn its state. None changes anything.

use crate::model::EtcdAccess;

/// Each gives the program's own output, and is absent where the program is not installed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// The host's IPv4 addresses, from `ip`.
    Addresses,
    /// For each of these files that exists, when it was modified and its path. For a link, also
    /// when the link was made, and `link:` before its path.
    ChangeTimes(Vec<String>),
    /// The time and the uptime. Then a line for each process that may be a part of the control plane:
    /// its id, its state, its start in hundredths of a second of uptime, and its command without flags.
    ControlPlaneProcesses,
    /// The ids of all of CRI-O's pod sandboxes.
    CrioSandboxes,
    /// The ids of all of Docker's containers, stopped ones included.
    DockerContainers,
    DockerInfo,
    /// The raw response of an etcd member to `GET /health`. With no `tls`, it is plain HTTP.
    EtcdHealth {
        address: String,
        /// Empty, or the paths of a client certificate and its key.
        tls: Option<Vec<String>>,
    },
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
    /// The certificate that the server at this address presents, as PEM. Empty if it does not answer.
    ServedCertificate(String),
    /// The last lines of the log of a component that `master-logs` knows.
    StaticPodLog(String),
    /// The last lines that a systemd unit wrote.
    UnitLog(String),
    /// A file's length in bytes.
    Size(String),
    /// The free bytes of each LVM volume group.
    VolumeGroups,
}

impl Probe {
    pub fn etcd_health(EtcdAccess { address, tls }: &EtcdAccess) -> Self {
        Self::EtcdHealth { address: address.clone(), tls: tls.as_ref().map(|it| it[..2].to_vec()) }
    }

    /// The function of `host.sh`, and its arguments.
    pub(super) fn words(&self) -> Vec<String> {
        let (function, arguments) = match self {
            Self::Addresses => ("addresses", Vec::new()),
            Self::ChangeTimes(paths) => ("change_times", paths.clone()),
            Self::ControlPlaneProcesses => ("control_plane_processes", Vec::new()),
            Self::EtcdHealth { address, tls } => {
                let options = ["-cert", "-key"].into_iter().zip(tls.iter().flatten());
                let options = options.flat_map(|(option, path)| [option, path]);
                let arguments = [address, "/health"].into_iter().chain(options).map(str::to_owned);
                (if tls.is_some() { "https_get" } else { "http_get" }, arguments.collect())
            }
            Self::ServedCertificate(address) => ("served_certificate", vec![address.clone()]),
            Self::StaticPodLog(component) => ("static_pod_log", vec![component.clone()]),
            Self::UnitLog(unit) => ("unit_log", vec![unit.clone()]),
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
