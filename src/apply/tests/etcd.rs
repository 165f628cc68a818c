//! Members of etcd in memory. One is in the quorum if it and most others have loaded valid certificates.

use jiff::Timestamp;

use super::world::{Host, World};
use crate::{formats::pki::Bundle, model::ETCD_CONFIG_PATH};

pub const ETCD_UNIT: &str = "etcd";
pub const PEER: &str = "/etc/etcd/peer.crt";
pub const ETCD_CA: &str = "/etc/etcd/ca.crt";
const CONFIG: &str = "ETCD_LISTEN_CLIENT_URLS=https://0.0.0.0:2379
ETCD_TRUSTED_CA_FILE=/etc/etcd/ca.crt
ETCD_PEER_CERT_FILE=/etc/etcd/peer.crt
ETCD_PEER_KEY_FILE=/etc/etcd/peer.key
";

impl Host {
    pub fn install_etcd(&mut self) {
        self.write(ETCD_CONFIG_PATH, CONFIG);
        self.start(ETCD_UNIT);
    }

    /// Whether each certificate that etcd reads is valid, as text.
    pub fn etcds_files(&self) -> String {
        let is_valid = |path| {
            Bundle::parse(self.files[path].as_bytes()).unwrap().first().not_after > Timestamp::now()
        };
        [PEER, ETCD_CA].into_iter().all(is_valid).to_string()
    }

    fn is_able_member(&self) -> Option<bool> {
        Some(self.units.get(ETCD_UNIT)? == "true")
    }
}

impl World {
    /// True also where the scenario has no members.
    pub fn is_in_quorum(&self, name: &str) -> bool {
        let members = || self.hosts.values().filter_map(Host::is_able_member);
        let has_quorum = members().filter(|it| *it).count() > members().count() / 2;
        members().count() == 0 || (has_quorum && self.hosts[name].is_able_member() != Some(false))
    }

    pub fn restart_etcd(&mut self, name: &str) {
        let is_backed_up = |host: &Host| host.files.keys().any(|path| path.ends_with("/etcd"));
        assert!(self.hosts.values().any(is_backed_up), "etcd has changed with no backup");
        self.host(name).start(ETCD_UNIT);
    }
}
