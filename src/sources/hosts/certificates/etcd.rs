//! The certificates of a member of etcd, and how its own host reaches it.

use super::{
    pair, path_at,
    search::{Key, Search},
};
use crate::{
    access::Probe,
    formats::{env_file, yaml::Node},
    model::{
        Duty, ETCD_CONFIG_PATH, ETCD_STATIC_POD, ETCD_UNITS, EtcdAccess, EtcdSetup, Host,
        MASTER_CONFIG, MemberHealth, Role, beside,
    },
    sources::hosts::{
        etcd::{health_in, host_and_port},
        reader::Reader,
    },
};

const SIGNER: &str = "/etc/etcd/ca/ca.crt";
/// The installer hands these out again when it adds a host.
const GENERATED: &str = "/etc/etcd/generated_certs/*/*.crt";

pub fn read(host: &Host, reader: &Reader, search: &mut Search) -> Option<EtcdSetup> {
    let config = search.text(ETCD_CONFIG_PATH)?;
    search.optional_file(SIGNER, Duty::EtcdSigner, Key::OfSigner);
    search.spares_in(GENERATED);
    if has_left_etcd(host, reader) {
        search.spares_in("/etc/etcd/*.crt");
        return None;
    }
    let setting =
        |name: &str| env_file::get(&config, name).map(|it| it.value).filter(|it| !it.is_empty());
    let path = |side: &str, name: &str| {
        Some(beside(ETCD_CONFIG_PATH, setting(&format!("{side}_{name}"))?))
    };
    let authority = |side| path(side, "TRUSTED_CA_FILE").or_else(|| path(side, "CA_FILE"));
    for side in ["ETCD", "ETCD_PEER"] {
        if let Some(file) = authority(side) {
            search.file(&file, Duty::EtcdCa, Key::None);
        }
        if let Some(file) = path(side, "CERT_FILE") {
            search.file(&file, Duty::EtcdMember, path(side, "KEY_FILE").map_or(Key::None, Key::In));
        }
    }

    let url = setting("ETCD_LISTEN_CLIENT_URLS")?.split(',').next()?;
    let (name, port) = host_and_port(url, 2379)?;
    // As the installer's own commands do, this logs in with the peer certificate.
    let login =
        |side| Some([path(side, "CERT_FILE")?, path(side, "KEY_FILE")?, authority("ETCD")?]);
    let access = EtcdAccess {
        address: format!("{}:{port}", name.replace("0.0.0.0", "127.0.0.1")),
        tls: login("ETCD_PEER").or_else(|| login("ETCD")).filter(|_| url.starts_with("https:")),
    };
    let answer = reader.probe(Probe::etcd_health(&access));
    Some(EtcdSetup {
        data_dir: setting("ETCD_DATA_DIR").unwrap_or("/var/lib/etcd").to_owned(),
        access: Some(access),
        is_healthy: answer.known().map(|it| health_in(it) == MemberHealth::Healthy),
    })
}

/// A former member keeps its files, and must not get a new login. Only an inventory can tell.
fn has_left_etcd(host: &Host, reader: &Reader) -> bool {
    host.inventory_name.is_some()
        && !host.is(Role::Etcd)
        && host.units.known().is_some()
        && !ETCD_UNITS.iter().any(|unit| host.runs(unit))
        && reader.exists(ETCD_STATIC_POD).is_absent()
}

/// A single master of 3.6 may run etcd in its own process, with certificates from the cluster's CA.
pub fn read_embedded(master_config: &Node, search: &mut Search) -> Option<EtcdSetup> {
    let config = master_config.at(&["etcdConfig"])?;
    for section in ["servingInfo", "peerServingInfo"] {
        pair(config.at(&[section]), MASTER_CONFIG, Duty::EtcdMember, search);
    }
    let data_dir = path_at(config, MASTER_CONFIG, &["storageDirectory"])?;
    Some(EtcdSetup { data_dir, ..EtcdSetup::default() })
}
