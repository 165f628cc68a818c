//! NetworkManager, the installer's dispatcher script, and the two `resolv.conf` files they write.

use std::collections::BTreeMap;

use super::{NodeFile, links};
use crate::{
    formats::env_file,
    model::{Dns, Excerpt, Fact, Located, OptOut, RESOLV_CONF, Resolver, UnusableUpstream},
    sources::hosts::reader::Reader,
};

const DISPATCHER: &str = "/etc/NetworkManager/dispatcher.d/99-origin-dns.sh";
/// The script's name in `/etc/resolv.conf` tells it that it has been there.
const WATERMARK: &str = "99-origin-dns.sh";
const INSTALLER_SETTINGS: &str = "/etc/NetworkManager/conf.d/99-origin.conf";
const USUAL_UPSTREAM: &str = "/etc/origin/node/resolv.conf";
const INTERFACE_FILES: &str = "/etc/sysconfig/network-scripts/ifcfg-";
const BACKUP_ENDINGS: [&str; 7] = ["~", ".bak", ".old", ".orig", ".rpmnew", ".rpmorig", ".rpmsave"];

pub fn read(
    config: Fact<&NodeFile>,
    excerpts: &mut BTreeMap<String, Excerpt>,
    reader: &Reader,
) -> Fact<Dns> {
    let named = config.known().and_then(|config| config.text(&["dnsRecursiveResolvConf"]));
    let named = named.filter(|path| !path.is_empty());
    let upstream = reader.file(named.unwrap_or(USUAL_UPSTREAM)).optional();
    let own = reader.file(RESOLV_CONF).optional().map(Option::unwrap_or_default);
    let dispatcher = reader.exists(DISPATCHER).optional();
    let opt_outs = read_opt_outs(excerpts, reader);

    let files = config.optional().zip(upstream.zip(own));
    files.zip(dispatcher.zip(opt_outs)).map(|((_, (upstream, own)), (dispatcher, opt_outs))| {
        // A copy of the host's own file would make dnsmasq ask itself.
        let original = upstream.iter().filter(|text| !text.contains(WATERMARK));
        let forwarders: Vec<_> = original.flat_map(|text| entries(text, "nameserver")).collect();
        let nameserver = entries(&own, "nameserver").next();
        let is_upstream = !own.contains(WATERMARK)
            && nameserver
                .as_ref()
                .is_some_and(|first| forwarders.iter().any(|it| it.value == first.value));
        let keeps_resolver = || {
            let settings = reader.file(INSTALLER_SETTINGS);
            settings
                .known()
                .and_then(|it| env_file::get(it, "dns"))
                .is_some_and(|it| it.value == "none")
        };
        Dns {
            resolver: dispatcher.map(|()| Resolver {
                search: search_line(&own),
                nameserver,
                is_upstream,
            }),
            unusable_upstream: named.filter(|_| forwarders.is_empty()).map(|path| {
                UnusableUpstream {
                    path: path.to_owned(),
                    exists: upstream.is_some(),
                    is_beyond_dispatcher: own.contains(WATERMARK) && keeps_resolver(),
                }
            }),
            opt_outs,
        }
    })
}

/// Of several, the resolver takes the last.
pub fn search_line(resolv_conf: &str) -> Option<Located<String>> {
    entries(resolv_conf, "search").last()
}

fn entries(resolv_conf: &str, keyword: &str) -> impl Iterator<Item = Located<String>> {
    (1..).zip(resolv_conf.lines()).filter_map(move |(line, text)| {
        let (first, rest) = text.split_once([' ', '\t'])?;
        let value = rest.trim().to_owned();
        (first == keyword && !value.is_empty()).then_some(Located { value, line })
    })
}

fn read_opt_outs(excerpts: &mut BTreeMap<String, Excerpt>, reader: &Reader) -> Fact<Vec<OptOut>> {
    let files = reader.files(&format!("{INTERFACE_FILES}*"));
    links::read_routes(reader).zip(files).map(|(routes, files)| {
        let file = links::default_interface(&routes).and_then(|name| file_of(name, &files));
        let Some((path, text)) = file else {
            return Vec::new();
        };
        let opt_out = |variable: &str| {
            let setting = env_file::get(text, variable)?;
            ["no", "n", "false", "f", "0"].contains(&&*setting.value.to_lowercase()).then(|| {
                OptOut { path: path.clone(), line: setting.line, variable: variable.to_owned() }
            })
        };
        // PEERDNS only declines DHCP's servers, which is harmless beside static ones.
        let relies_on_dhcp = env_file::get(text, "DNS1").is_none()
            && env_file::get(text, "BOOTPROTO").is_some_and(|it| it.value == "dhcp");
        let mut opt_outs: Vec<_> = (opt_out("NM_CONTROLLED").into_iter())
            .chain(opt_out("PEERDNS").filter(|_| relies_on_dhcp))
            .collect();
        opt_outs.sort_by_key(|it| it.line);
        if !opt_outs.is_empty() {
            let shown = (1..).zip(text.lines().map(crate::formats::mask::line));
            let shown = shown.filter(|(line, _)| opt_outs.iter().any(|it| it.line == *line));
            excerpts.insert(path.clone(), Excerpt(shown.collect()));
        }
        opt_outs
    })
}

fn file_of<'a>(
    interface: &str,
    files: &'a BTreeMap<String, String>,
) -> Option<(&'a String, &'a String)> {
    files.get_key_value(&format!("{INTERFACE_FILES}{interface}")).or_else(|| {
        files.iter().find(|(path, text)| {
            !BACKUP_ENDINGS.iter().any(|ending| path.ends_with(ending))
                && env_file::get(text, "DEVICE").is_some_and(|it| it.value == interface)
        })
    })
}
