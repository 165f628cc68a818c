//! The environment files of Docker and the control plane. Proxy logins are never kept.

use std::net::IpAddr;

use itertools::Itertools;

use crate::{
    formats::env_file::{self, Setting},
    model::{
        API_UNITS, CLUSTER_DOMAIN, CONTROLLER_UNITS, DOCKER_UNIT, Fact, Host, Located,
        MASTER_CONFIG, MASTER_ENVIRONMENT, Proxy,
    },
    sources::hosts::{etcd::host_and_port, reader::Reader},
};

const DOCKER_FILE: &str = "/etc/sysconfig/docker";
const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
const EXCEPTION_VARIABLES: [&str; 2] = ["NO_PROXY", "no_proxy"];

/// The names and domains that a service must reach directly.
#[derive(Default)]
struct Direct {
    etcd: Vec<String>,
    others: Vec<String>,
}

pub fn read(host: &Host, reader: &Reader) -> Fact<Vec<Proxy>> {
    let for_docker = Direct { others: cluster_domains(), ..Direct::default() };
    let docker = reader.file(DOCKER_FILE).optional().map(|text| {
        let text = text.filter(|_| host.runs(DOCKER_UNIT))?;
        Some(Proxy { is_for_docker: true, ..proxy(DOCKER_FILE, &text, &for_docker)? })
    });
    let masters = master_files(host).into_iter().map(|path| {
        let text =
            reader.file(&path).optional().map(|text| text.filter(|it| setting(it).is_some()));
        text.map(|text| proxy(&path, &text?, &direct_for_master(host, reader)))
    });
    let all: Fact<Vec<_>> = std::iter::once(docker).chain(masters).collect();
    // The units decide which of the files are in use.
    all.zip(host.units.status()).map(|(all, ())| all.into_iter().flatten().collect())
}

/// Only those in use: an upgrade leaves the older ones behind.
fn master_files(host: &Host) -> Vec<String> {
    match host.master_config.known() {
        None => Vec::new(),
        Some(config) if config.runs_as_static_pod => vec![MASTER_ENVIRONMENT.to_owned()],
        Some(_) => [host.unit_among(&API_UNITS), host.unit_among(&CONTROLLER_UNITS)]
            .into_iter()
            .flatten()
            .map(|(unit, _)| format!("/etc/sysconfig/{unit}"))
            .collect(),
    }
}

fn cluster_domains() -> Vec<String> {
    vec![".svc".to_owned(), format!(".{CLUSTER_DOMAIN}")]
}

/// The etcd client dials by name and by address.
fn direct_for_master(master: &Host, reader: &Reader) -> Direct {
    let members = master.etcd_members.known().into_iter().flatten();
    let etcd = members.flat_map(|member| {
        let addresses = member.addresses.iter().filter(|it| it.is_ipv4()).map(IpAddr::to_string);
        std::iter::once(member.name.clone()).chain(addresses)
    });
    let config = reader.yaml(MASTER_CONFIG);
    // A sosreport has the members' names, and not what they resolve to.
    let urls = config.known().and_then(|config| config.at(&["etcdClientInfo", "urls"]));
    let named = urls.into_iter().flat_map(|urls| urls.items());
    let etcd = etcd.chain(named.filter_map(|url| Some(host_and_port(url.as_str()?, 2379)?.0)));
    let url = config.known().and_then(|config| config.at(&["oauthConfig", "masterURL"])?.as_str());
    let api = url.and_then(|url| host_and_port(url, 443)).map(|(name, _)| name);
    let etcd = etcd.unique().collect_vec();
    let api = api.filter(|name| !etcd.contains(name));
    Direct { etcd, others: api.into_iter().chain(cluster_domains()).collect() }
}

fn first_set<'a>(text: &'a str, names: &[&'static str]) -> Option<(&'static str, Setting<'a>)> {
    let mut settings = names.iter().filter_map(|name| Some((*name, env_file::get(text, name)?)));
    settings.find(|(_, setting)| !setting.value.is_empty())
}

fn setting(text: &str) -> Option<Located<String>> {
    let (name, Setting { value, line, .. }) = first_set(text, &PROXY_VARIABLES)?;
    let address = value.rsplit_once('@').map_or_else(
        || crate::formats::mask::line(value),
        |(_login, address)| format!("{}@{address}", crate::formats::mask::MASK),
    );
    Some(Located { value: format!("{name}={address}"), line })
}

fn proxy(path: &str, text: &str, direct: &Direct) -> Option<Proxy> {
    let exceptions = first_set(text, &EXCEPTION_VARIABLES);
    let list = exceptions.map_or("", |(_, setting)| setting.value);
    let lacking =
        |names: &[String]| names.iter().filter(|it| !is_exempt(it, list)).cloned().collect();
    Some(Proxy {
        path: path.to_owned(),
        is_for_docker: false,
        setting: setting(text)?,
        exceptions: exceptions.map_or(EXCEPTION_VARIABLES[0], |(name, _)| name).to_owned(),
        exceptions_line: exceptions.map(|(_, setting)| setting.line),
        lacks_etcd: lacking(&direct.etcd),
        lacks_others: lacking(&direct.others),
    })
}

/// As Go decided before 1.11, which knows no networks and no wildcards but a lone `*`.
fn is_exempt(name: &str, list: &str) -> bool {
    let name = name.to_lowercase();
    let covers = |entry: &str| {
        let entry = entry.split(':').next().unwrap_or_default().to_lowercase();
        let domain = entry.strip_prefix('.').unwrap_or(&entry);
        name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    list == "*"
        || name == "localhost"
        || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        || env_file::items(list).any(covers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_exempt_by_itself_or_its_domain_and_not_by_a_network() {
        for list in ["E1.example.com", "a, .example.com", "example.com", "e1.example.com:2379", "*"]
        {
            assert!(is_exempt("e1.example.com", list), "{list}");
        }
        for list in ["", "e1", "ample.com", "*.example.com", "a,*"] {
            assert!(!is_exempt("e1.example.com", list), "{list}");
        }
        assert!(is_exempt(".cluster.local", ".local") && is_exempt("127.0.0.1", ""));
        assert!(!is_exempt("10.0.0.1", "10.0.0.0/8,110.0.0.1"));
    }

    #[test]
    fn no_form_of_login_is_kept() {
        for url in ["http://me:pa/ss@proxy:3128", "me:p@ss@proxy:3128", "'https://pass@proxy:3128'"]
        {
            let kept = setting(&format!("#HTTPS_PROXY=x\nhttp_proxy={url}\n")).unwrap();
            assert_eq!((&*kept.value, kept.line), ("http_proxy=********@proxy:3128", 2));
        }
        assert_eq!(setting("HTTP_PROXY=''\nNO_PROXY=a\n"), None);
    }
}
