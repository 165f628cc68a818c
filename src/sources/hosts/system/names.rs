//! What names resolve to on a host.

use std::net::IpAddr;

use anyhow::Context;
use itertools::Itertools;

use super::dns::search_line;
use crate::{
    access::{Probe, Request},
    formats::pki::Kubeconfig,
    model::{
        ApiUrl, BOOTSTRAP_KUBECONFIG_PATH, CLUSTER_DOMAIN, Fact, Facts, Host, Joining, Lookup,
        MASTER_CONFIG, OwnName, RESOLV_CONF,
    },
    sources::hosts::{
        etcd::{host_and_port, parse_addresses, try_to_reach},
        reader::Reader,
        services::http_status,
    },
};

/// A pod tries its search domains first for a name with fewer dots than this.
const POD_NDOTS: usize = 5;

pub fn read_own(facts: &Facts, host: &Host, reader: &Reader) -> Fact<OwnName> {
    let name = facts.cx().name_override_for(host).and_then(|variable| variable.as_str());
    Fact::from(name.or(host.hostname.as_deref())).and_then(|name| {
        let resolved = reader.ask(Request::Resolve(name.to_owned()));
        resolved.zip(reader.probe(Probe::Addresses)).map(|(resolved, interfaces)| {
            let address = parse_addresses(&resolved).into_iter().find(IpAddr::is_ipv4);
            let words = interfaces.split_whitespace().tuple_windows();
            let mut own = words.filter(|(word, _)| *word == "inet").map(|(_, network)| network);
            let is_own_address = address.is_some_and(|address| {
                own.any(|network| network.split('/').next() == Some(&address.to_string()))
            });
            OwnName { name: name.to_owned(), address, is_own_address }
        })
    })
}

/// Absent on a host that does not ask for its certificate, or has not been given the means yet.
pub fn read_joining(reader: &Reader) -> Fact<Joining> {
    let server = reader.parsed(BOOTSTRAP_KUBECONFIG_PATH, |text| {
        let server = host_and_port(&Kubeconfig::parse(text)?.server, 443);
        server.context("its server is not a URL")
    });
    server.and_then(|(server, port)| {
        try_to_reach(&server, port, reader).map(|(_, reach)| Joining { server, port, reach })
    })
}

pub fn read_api_url(reader: &Reader) -> Fact<ApiUrl> {
    let url = reader.yaml(MASTER_CONFIG).and_then(|config| {
        let url = config.at(&["oauthConfig", "masterURL"]);
        url.and_then(|url| Some((host_and_port(url.as_str()?, 443)?, url.line()))).into()
    });
    url.and_then(|((name, port), line)| {
        let request =
            Request::HttpsGet { address: format!("{name}:{port}"), path: "/healthz".into() };
        reader.ask(request).map(|it| ApiUrl {
            name,
            port,
            line,
            answers: http_status(&it).is_some(),
        })
    })
}

/// A pod has the host's search domains, and not its `/etc/hosts`.
pub fn look_up_etcd(master: &Host, reader: &Reader) -> Fact<Vec<Lookup>> {
    let search = reader.file(RESOLV_CONF).map(|text| search_line(&text).unwrap_or_default().value);
    search.zip(master.etcd_members.as_ref()).and_then(|(search, members)| {
        let names = members.iter().map(|it| &it.name).filter(|it| it.parse::<IpAddr>().is_err());
        names.map(|name| look_up(name, &search, reader)).collect()
    })
}

fn look_up(name: &str, search: &str, reader: &Reader) -> Fact<Lookup> {
    let domains = search.split_whitespace().filter(|domain| *domain != CLUSTER_DOMAIN);
    let mut questions = domains.map(|domain| format!("{name}.{domain}")).collect_vec();
    let turn = if name.matches('.').count() < POD_NDOTS { questions.len() } else { 0 };
    questions.insert(turn, name.to_owned());
    let ask = |question: String| {
        let output = reader.probe(Probe::LookUp(question.clone()));
        output.map(|output| Some((question, *parse_addresses(&output).first()?)))
    };
    let answers: Fact<Vec<_>> = questions.into_iter().map(ask).collect();
    answers.map(|answers| Lookup {
        name: name.to_owned(),
        answer: answers.into_iter().flatten().next(),
    })
}
