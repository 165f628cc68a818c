//! OpenShift SDN's tunnel, and the addresses that it has leased.

use std::{
    collections::{BTreeMap, HashSet},
    net::Ipv4Addr,
};

use super::{NodeFile, firewall, links};
use crate::{
    access::{Probe, Request},
    formats::{
        firewall::{IPTABLES_FILE, filter_table},
        mask,
    },
    model::{Fact, Firewall, LEASE_DIR, Leases, Located, Overlay, Runtime},
    sources::hosts::reader::Reader,
};

const USUAL_PORT: u16 = 4789;
/// Between leases and pod interfaces. Pods come and go, so a smaller one says nothing.
const TELLING_GAP: usize = 10;
const ID_LENGTH: usize = 64;
const SHORT_ID_LENGTH: usize = 12;

/// Absent under another network plugin.
fn with_sdn(config: Fact<&NodeFile>) -> Fact<&NodeFile> {
    config.and_then(|config| {
        let plugin = config.text(&["networkConfig", "networkPluginName"]);
        plugin.filter(|name| name.starts_with("redhat/openshift-ovs-")).map(|_| config).into()
    })
}

pub fn read_overlay(config: Fact<&NodeFile>, reader: &Reader) -> Fact<Overlay> {
    let links = links::read_mtus(reader).zip(links::read_routes(reader));
    let table = reader.probe(Probe::FilterRules).optional();
    with_sdn(config).zip(links).zip(table).map(|((config, (mtus, routes)), table)| {
        let port = mtus.keys().find_map(|name| name.strip_prefix("vxlan_sys_")?.parse().ok());
        let port = port.unwrap_or(USUAL_PORT);
        let routed = routes.iter().filter_map(|route| mtus.get_key_value(&route.interface));
        let widest =
            routed.filter(|(name, _)| !links::is_internal(name)).max_by_key(|(_, mtu)| *mtu);
        let barred_by = table.as_deref().and_then(|table| firewall::barring_rule(table, port));
        let at_boot = barred_by.and(table.as_deref()).map(|it| barred_at_boot_by(it, port, reader));
        Overlay {
            mtu: config.document.at(&["networkConfig", "mtu"]).and_then(|mtu| {
                Some(Located { value: mtu.to_json().as_u64()?.try_into().ok()?, line: mtu.line() })
            }),
            tun0_mtu: mtus.get("tun0").copied(),
            widest_link: widest.map(|(name, mtu)| (name.clone(), *mtu)),
            port,
            barred_by: barred_by.map(mask::line),
            barred_at_boot_by: at_boot.flatten(),
        }
    })
}

/// Saved rules that cannot be read count as barring, so that the fix does not pass them over.
fn barred_at_boot_by(running: &str, port: u16, reader: &Reader) -> Option<Firewall> {
    if running.contains(":INPUT_direct ") {
        return Some(Firewall::Firewalld);
    }
    let bars = |saved: String| {
        filter_table(&saved).is_some_and(|table| firewall::barring_rule(table, port).is_some())
    };
    let is_barred = reader.file(IPTABLES_FILE).map(bars);
    matches!(is_barred, Fact::Known(true) | Fact::Unknown(_)).then_some(Firewall::Iptables)
}

pub fn read_leases(config: Fact<&NodeFile>, reader: &Reader) -> Fact<Leases> {
    let pattern = format!("{LEASE_DIR}/*");
    let counts = reader.ask(Request::List(pattern.clone())).zip(links::read_mtus(reader));
    with_sdn(config).zip(counts).and_then(|(config, (paths, mtus))| {
        let held = paths.lines().filter_map(leased_address).count();
        let pod_interfaces = mtus.keys().filter(|name| name.starts_with("veth")).count();
        if held < pod_interfaces + TELLING_GAP {
            return Fact::Known(Leases { held, pod_interfaces, orphans: BTreeMap::new() });
        }
        // In this order: a container is older than its lease, so a new pod is never an orphan.
        let leases = reader.files(&pattern);
        let containers = reader.probe(match config.runtime() {
            Runtime::Docker => Probe::DockerContainers,
            Runtime::Crio => Probe::CrioSandboxes,
        });
        let containers = containers.required(|| {
            format!("{LEASE_DIR} looks too full, and {} has no client to ask", config.runtime())
        });
        leases.zip(containers).try_map(|(leases, containers)| {
            let orphans = orphans(&leases, &containers);
            let in_use = held.saturating_sub(orphans.len());
            if in_use + TELLING_GAP <= pod_interfaces {
                return Err(format!(
                    "{} knows the containers of only {in_use} leases, though there are \
                    {pod_interfaces} pod interfaces; check that the kubelet uses this runtime",
                    config.runtime()
                ));
            }
            Ok(Leases { held, pod_interfaces, orphans })
        })
    })
}

fn leased_address(path: &str) -> Option<Ipv4Addr> {
    path.rsplit('/').next()?.parse().ok()
}

fn orphans(leases: &BTreeMap<String, String>, containers: &str) -> BTreeMap<Ipv4Addr, String> {
    let containers: HashSet<_> = containers.split_whitespace().collect();
    let orphan = |(path, text): (&String, &String)| {
        let id = text.split_whitespace().next()?;
        let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let address = leased_address(path).filter(|_| is_id && !containers.contains(id))?;
        Some((address, id[..SHORT_ID_LENGTH].to_owned()))
    };
    leases.iter().filter_map(orphan).collect()
}
