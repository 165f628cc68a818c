//! Whether a master reaches the etcd members that its config names.

use std::net::IpAddr;

use itertools::Itertools;

use super::reader::Reader;
use crate::{
    access::Request,
    facts::{EtcdMember, Excerpt, Fact, HOSTS_FILE, Host, Located, Reach},
    hosts_file, yaml,
};

pub fn read(host: &mut Host, config: &yaml::Node, reader: &Reader) -> Fact<Vec<EtcdMember>> {
    let urls = config.at(&["etcdClientInfo", "urls"]).into_iter().flat_map(yaml::Node::items);
    let hosts_file = reader.file(HOSTS_FILE).known().cloned().unwrap_or_default();
    // Collected before they are looked at, so that all are asked in one round trip.
    let members = urls.map(|url| member(url, &hosts_file, reader)).collect_vec();
    let members = members.into_iter().fold(Fact::Known(Vec::new()), |all, member| {
        all.and_then(|all| member.map(|member| [all, vec![member]].concat()))
    });
    let entries = members.known().into_iter().flatten().flat_map(|member| &member.loopback_entries);
    host.excerpts.insert(
        HOSTS_FILE.to_owned(),
        Excerpt(entries.map(|entry| (entry.line, entry.value.clone())).sorted().dedup().collect()),
    );
    members
}

fn member(url: &yaml::Node, hosts_file: &str, reader: &Reader) -> Fact<EtcdMember> {
    let parsed = url.as_str().and_then(|url| url.parse::<http::Uri>().ok());
    let Some((name, port)) = parsed.as_ref().and_then(|url| {
        Some((url.host()?.trim_matches(['[', ']']), url.port_u16().unwrap_or(2379)))
    }) else {
        return Fact::Unknown(format!(
            "line {} of master-config.yaml is not an etcd URL; correct it",
            url.line()
        ));
    };
    let addresses = reader.ask(Request::Resolve(name.to_owned()));
    let attempt = reader.ask(Request::Connect { address: name.to_owned(), port });
    let addresses = addresses.map(|output| {
        output
            .lines()
            .filter_map(|line| line.split_whitespace().next()?.parse::<IpAddr>().ok())
            .unique()
            .collect_vec()
    });
    addresses.and_then(|addresses| {
        attempt.map(|output| EtcdMember {
            name: name.to_owned(),
            port,
            line: url.line(),
            reach: reach(&output, &addresses),
            addresses,
            loopback_entries: hosts_file::loopback_entries(hosts_file, name)
                .map(|(line, value)| Located { value, line })
                .collect(),
        })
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
