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

/// As the sync pod reads it: the first file that exists, its first such line that has a value,
/// quotes and all.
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
        let settings = (1..).zip(text.split('\n')).filter_map(|(line, text)| {
            Some(Located { value: mask::line(text.strip_prefix(&prefix)?), line })
        });
        let shown = settings.clone().map(|it| (it.line, format!("{prefix}{}", it.value)));
        host.excerpts.insert(path.clone(), Excerpt(shown.collect()));
        // The pod's pattern for the value is `[^#].+`.
        let is_taken = |it: &Located<String>| it.value.len() > 1 && !it.value.starts_with('#');
        let setting = (settings.clone().find(is_taken))
            .or_else(|| settings.map(|it| Located { value: String::new(), ..it }).next());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        access::{Machine, Reply, Request},
        sources::read_in_batches,
    };

    struct Sysconfig(&'static str);

    impl Machine for Sysconfig {
        fn call(&self, requests: &[Request]) -> anyhow::Result<Vec<Reply>> {
            Ok(requests.iter().map(|_| Reply::Output(self.0.into())).collect())
        }
    }

    #[test]
    fn the_first_name_with_a_value_counts() {
        for (text, group) in [
            (
                "BOOTSTRAP_CONFIG_NAME=\nBOOTSTRAP_CONFIG_NAME=#no\nBOOTSTRAP_CONFIG_NAME=ab\nBOOTSTRAP_CONFIG_NAME=cd",
                Some("ab"),
            ),
            ("BOOTSTRAP_CONFIG_NAME=\r\nBOOTSTRAP_CONFIG_NAME='ab'", Some("'ab'")),
            ("BOOTSTRAP_CONFIG_NAME=#no\n", None),
        ] {
            let host = read_in_batches(&Sysconfig(text), |reader| {
                let mut host = Host::default();
                read_bootstrap(&mut host, reader);
                host
            });
            assert_eq!(host.unwrap().bootstrap_group(), group, "{text}");
        }
    }
}
