//! Which files of a sosreport are opened, and what is kept of them.
//!
//! The paths are those of sos 3.4 to 4.0. A command's file is named after the command.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::formats::pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// The host's readers may ask for it.
    HostFile,
    /// The journal of a part of OpenShift.
    Journal,
    /// The whole system's log. sos saves no journal by the units of OKD.
    SystemLog,
    /// The output of `oc get -o json`.
    Objects,
    /// A table or a description from `oc`.
    Table,
}

/// No other file is opened, so no key file is.
const USES: &[(Use, &[&str])] = &[
    (
        Use::HostFile,
        &[
            "/version.txt",
            "/etc/hostname",
            "/etc/hosts",
            "/etc/resolv.conf",
            "/etc/etcd/*.conf",
            "/etc/etcd/*.crt",
            "/etc/NetworkManager/dispatcher.d/*",
            "/etc/origin/*/*-config.yaml",
            "/etc/origin/*/*.crt",
            "/etc/origin/master/master.env",
            "/etc/origin/node/*.kubeconfig",
            "/etc/origin/node/pods/*.yaml",
            "/etc/origin/node/resolv.conf",
            "/etc/selinux/config",
            "/etc/sysconfig/*",
            "/etc/sysconfig/network-scripts/ifcfg-*",
            "/proc/meminfo",
            "/proc/net/route",
            "/proc/*/net/route",
            "/proc/net/ip_tables_names",
            "/proc/*/net/ip_tables_names",
            "/proc/sys/kernel/random/boot_id",
            "/sos_commands/*/date*",
            "/sos_commands/*/hostname*",
            "/sos_commands/docker/docker_info",
            "/sos_commands/etcd/ls_-lR_*",
            "/sos_commands/filesys/df_-al*",
            "/sos_commands/networking/ip_*address",
            "/sos_commands/networking/ip_*link",
            "/sos_commands/*/iptables-save",
            "/sos_commands/process/ps_auxwww",
            "/sos_commands/rpm/sh_-c_rpm_*",
            "/sos_commands/systemd/systemctl_show_service_--all",
        ],
    ),
    (
        Use::Journal,
        &[
            "/sos_commands/*/journalctl_*--unit_atomic-openshift-*",
            "/sos_commands/*/journalctl_*--unit_cri*",
            "/sos_commands/*/journalctl_*--unit_docker*",
            "/sos_commands/*/journalctl_*--unit_etcd*",
            "/sos_commands/origin/master-logs_*",
            "/sos_strings/origin/*.tailed",
        ],
    ),
    (
        Use::SystemLog,
        &[
            "/var/log/messages",
            "/sos_strings/logs/var.log.messages.tailed",
            "/sos_commands/logs/journalctl_*_--boot",
        ],
    ),
    (
        Use::Objects,
        &["/sos_commands/kubernetes/**/*_get_-o_json_*", "/sos_commands/origin/*_get_-o_json_*"],
    ),
    (
        Use::Table,
        &[
            "/sos_commands/kubernetes/**/*_get_nodes",
            "/sos_commands/kubernetes/**/*_get_--all-namespaces_true_pods",
            "/sos_commands/kubernetes/**/*_describe_node_*",
        ],
    ),
];

pub fn matches(pattern: &str, path: &str) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    // Most of an archive's many files differ in the first folders already.
    let start = pattern.split(['*', '?', '[']).next().unwrap_or_default();
    path.starts_with(start) && Pattern::new(pattern).is_ok_and(|it| it.matches_with(path, options))
}

/// `path` starts below the top folder.
pub fn use_of(path: &Path) -> Option<Use> {
    let path = format!("/{}", path.display());
    let fits = |patterns: &[&str]| patterns.iter().any(|pattern| matches(pattern, &path));
    USES.iter().find(|(_, patterns)| fits(patterns)).map(|(it, _)| *it)
}

/// The top folder of the sosreport that a file of an archive belongs to, by that folder's name.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    let is_top = |it: &&Path| {
        it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("sosreport-"))
    };
    let root = path.ancestors().skip(1).find(is_top)?;
    // Someone may have given that name to a folder of archives.
    let is_archive = path.parent() == Some(root) && path.to_string_lossy().contains(".tar");
    (!is_archive).then(|| root.to_owned())
}

/// sos scrubs neither kubeconfigs nor PEM files. Of the units, it also drops what no reader uses.
pub fn without_secrets(path: &str, text: &str) -> String {
    let unwanted = match path {
        _ if path.ends_with(".kubeconfig") => {
            pattern!(r#"(?m)^\s*"?(client-key(-data)?|token|tokenFile|password)"?:.*\n?"#)
        }
        _ if path.ends_with("systemctl_show_service_--all") => {
            let is_used = |line: &&str| {
                pattern!("^(Id=|LoadState=|ActiveState=|ExecMainStartTimestamp=|$)").is_match(line)
            };
            return text.lines().filter(is_used).flat_map(|line| [line, "\n"]).collect();
        }
        _ => pattern!(
            r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)"
        ),
    };
    unwanted.replace_all(text, "").into_owned()
}
