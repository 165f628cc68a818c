//! Network interfaces and routes, from the kernel's own files.

use std::collections::BTreeMap;

use crate::{model::Fact, sources::hosts::reader::Reader};

pub struct Route {
    pub interface: String,
    is_default: bool,
    metric: u32,
}

/// Each interface's MTU.
pub fn read_mtus(reader: &Reader) -> Fact<BTreeMap<String, u32>> {
    let link = |(path, mtu): (String, String)| {
        Some((path.rsplit('/').nth(1)?.to_owned(), mtu.trim().parse().ok()?))
    };
    reader.files("/sys/class/net/*/mtu").map(|files| files.into_iter().filter_map(link).collect())
}

pub fn read_routes(reader: &Reader) -> Fact<Vec<Route>> {
    let route = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [interface, _, _, _, _, _, metric, mask, ..] => Some(Route {
            interface: interface.to_owned(),
            is_default: mask == "00000000",
            metric: metric.parse().ok()?,
        }),
        _ => None,
    };
    let table = reader.file("/proc/net/route").optional();
    table.map(|table| table.iter().flat_map(|table| table.lines()).filter_map(route).collect())
}

pub fn default_interface(routes: &[Route]) -> Option<&str> {
    let defaults = routes.iter().filter(|route| route.is_default);
    Some(&defaults.min_by_key(|route| route.metric)?.interface)
}

/// Whether it leads only to this host and its containers.
pub fn is_internal(interface: &str) -> bool {
    ["lo", "tun0", "docker0", "lbr0", "virbr0"].contains(&interface)
}
