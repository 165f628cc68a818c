//! The files on a node that the sync pod and Calico depend on.

use super::reader::Reader;
use crate::{
    formats::mask,
    model::{
        BOOTSTRAP_VARIABLE, Bootstrap, CALICO_NETWORK_MANAGER_FILE, CalicoSetup, Excerpt, Fact,
        Host, Located, NODE_UNITS,
    },
};

const NAME_OVERRIDE: &str = "/etc/sysconfig/KUBELET_HOSTNAME_OVERRIDE";
const LEGACY_CALICO_FILE: &str = "/lib/systemd/system/calico.service";

/// As the sync pod reads it: the first file that exists, its first such line, quotes and all.
pub fn read_bootstrap(host: &mut Host, reader: &Reader) {
    let files = NODE_UNITS
        .map(|unit| format!("/etc/sysconfig/{unit}"))
        .map(|path| (reader.file(&path), path));
    let name_override = reader.file(NAME_OVERRIDE);
    let Some((text, path)) = files.into_iter().find(|(text, _)| !text.is_absent()) else {
        host.bootstrap = Fact::Absent;
        return;
    };
    host.bootstrap = text.map(|text| {
        let prefix = format!("{BOOTSTRAP_VARIABLE}=");
        let setting = (1..).zip(text.split('\n')).find_map(|(line, text)| {
            Some(Located { value: mask::line(text.strip_prefix(&prefix)?), line })
        });
        let shown =
            setting.iter().map(|setting| (setting.line, format!("{prefix}{}", setting.value)));
        host.excerpts.insert(path.clone(), Excerpt(shown.collect()));
        let name_override = name_override
            .known()
            .map(|name| name.trim_end_matches('\n').to_owned())
            .filter(|name| !name.is_empty());
        Bootstrap { path, config_name: setting, name_override }
    });
}

pub fn read_calico_setup(reader: &Reader) -> Fact<CalicoSetup> {
    let file = reader.file(CALICO_NETWORK_MANAGER_FILE);
    let is_excluded = |text: &String, device| {
        text.lines()
            .any(|line| line.trim_start().starts_with("unmanaged-devices") && line.contains(device))
    };
    let spares_interfaces = file.known().is_some_and(|text| {
        is_excluded(text, "interface-name:cali*") && is_excluded(text, "interface-name:tunl")
    });
    let setup = |has_legacy_unit| CalicoSetup {
        has_legacy_unit,
        spares_interfaces,
        has_settings_file: !file.is_absent(),
    };
    match reader.exists(LEGACY_CALICO_FILE) {
        Fact::Absent => Fact::Known(setup(false)),
        unit => unit.map(|()| setup(true)),
    }
}
