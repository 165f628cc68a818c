//! Whether a master reaches the etcd members that its config names.

use std::net::IpAddr;

use itertools::Itertools;

use super::reader::Reader;
use crate::{
    access::{Probe, Request},
    formats::{hosts_file, yaml},
    model::{
        EtcdMember, Excerpt, Fact, HOSTS_FILE, Host, Located, MASTER_CONFIG, MemberHealth, Reach,
        beside,
    },
};

pub fn read(host: &mut Host, config: &yaml::Node, reader: &Reader) -> Fact<Vec<EtcdMember>> {
    let urls = config.at(&["etcdClientInfo", "urls"]).into_iter().flat_map(yaml::Node::items);
    let hosts_file = reader.file(HOSTS_FILE).known().cloned().unwrap_or_default();
    let file = |key| Some(beside(MASTER_CONFIG, config.at(&["etcdClientInfo", key])?.as_str()?));
    let login = ["certFile", "keyFile"].into_iter().filter_map(file).collect_vec();
    let members: Fact<Vec<_>> = urls.map(|url| member(url, &hosts_file, &login, reader)).collect();
    let entries = members.known().into_iter().flatten().flat_map(|member| &member.loopback_entries);
    host.excerpts.insert(
        HOSTS_FILE.to_owned(),
        Excerpt(entries.map(|entry| (entry.line, entry.value.clone())).sorted().dedup().collect()),
    );
    members
}

fn member(
    url: &yaml::Node,
    hosts_file: &str,
    login: &[String],
    reader: &Reader,
) -> Fact<EtcdMember> {
    let Some((name, port)) = url.as_str().and_then(|url| host_and_port(url, 2379)) else {
        return Fact::Unknown(format!(
            "line {} of master-config.yaml is not an etcd URL; correct it",
            url.line()
        ));
    };
    let reached = try_to_reach(&name, port, reader);
    let health = match reached.known() {
        Some((_, Reach::Open)) => {
            let is_tls = url.as_str().is_some_and(|url| url.starts_with("https:"));
            let (address, tls) = (format!("{name}:{port}"), is_tls.then(|| login.to_vec()));
            reader.probe(Probe::EtcdHealth { address, tls }).map(|it| Some(health_in(&it)))
        }
        _ => Fact::Known(None),
    };
    reached.zip(health).map(|((addresses, reach), health)| EtcdMember {
        loopback_entries: hosts_file::loopback_entries(hosts_file, &name)
            .map(|(line, value)| Located { value, line })
            .collect(),
        name,
        port,
        line: url.line(),
        reach,
        health,
        addresses,
    })
}

/// etcd 3.3 answers 200 even if it is not healthy, so the body decides.
pub fn health_in(response: &str) -> MemberHealth {
    if response.replace([' ', '"'], "").contains("health:true") {
        MemberHealth::Healthy
    } else if response.starts_with("HTTP/") {
        MemberHealth::Unhealthy
    } else {
        MemberHealth::Silent
    }
}

pub fn host_and_port(url: &str, default_port: u16) -> Option<(String, u16)> {
    let url = url.parse::<http::Uri>().ok()?;
    Some((url.host()?.trim_matches(['[', ']']).to_owned(), url.port_u16().unwrap_or(default_port)))
}

/// The addresses in the output of `getent ahosts`.
pub fn parse_addresses(output: &str) -> Vec<IpAddr> {
    let addresses = output.lines().filter_map(|line| line.split_whitespace().next()?.parse().ok());
    addresses.unique().collect()
}

pub fn try_to_reach(name: &str, port: u16, reader: &Reader) -> Fact<(Vec<IpAddr>, Reach)> {
    let resolved = reader.ask(Request::Resolve(name.to_owned()));
    let attempt = reader.ask(Request::Connect { address: name.to_owned(), port });
    resolved.zip(attempt).map(|(resolved, attempt)| {
        let addresses = parse_addresses(&resolved);
        let reach = reach(&attempt, &addresses);
        (addresses, reach)
    })
}

/// A firewall that rejects gives "No route to host", and one that drops gives no answer at all.
fn reach(connect_output: &str, addresses: &[IpAddr]) -> Reach {
    match connect_output {
        "open" => Reach::Open,
        _ if addresses.is_empty() => Reach::Unresolved,
        output if output.contains("Connection refused") => Reach::Refused,
        _ => Reach::Filtered,
    }
}
