//! What a rule sees of a host. Teams' rules depend on these names, so none may change.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    cel::{Data, Entry},
    spec::HostRole,
};
use crate::{
    formats::fields::{EACH, Fields},
    model::{Aspect, Cx, Fact, Host, Need, NodeRestriction, Role},
};

struct Field {
    name: &'static str,
    need: Option<Need>,
    value: fn(&Host) -> Fact<Value>,
}

const fn field(name: &'static str, need: Option<Need>, value: fn(&Host) -> Fact<Value>) -> Field {
    Field { name, need, value }
}

const RESOURCES: Option<Need> = Some(Need::System(Aspect::Resources));

const FIELDS: [Field; 15] = [
    field("name", None, |host| Fact::Known(json!(host.subject()))),
    field("roles", None, |host| Fact::Known(json!(host.roles))),
    field("hostname", None, |host| {
        host.hostname.as_ref().map_or(Fact::NotCollected, |it| Fact::Known(json!(it)))
    }),
    field("release", Some(Need::InstalledRelease), |host| of(&host.release, |it| json!(it))),
    field("runtime", Some(Need::NodeCredentials), |host| {
        of(&host.node_config, |it| json!(it.runtime))
    }),
    field("nodeGroup", Some(Need::Bootstrap), |host| {
        of(&host.bootstrap, |_| json!(host.bootstrap_group()))
    }),
    field("services", Some(Need::Services), |host| {
        of(&host.services, |all| {
            let services = all.iter().map(|it| {
                let name = json!(it.component).as_str().unwrap_or_default().to_owned();
                (
                    name,
                    json!({ "state": it.state, "works": it.works(), "startedAt": it.started_at }),
                )
            });
            services.collect()
        })
    }),
    field("certificates", Some(Need::Certificates), |host| {
        of(&host.certificates, |all| {
            let certificates = all.held.iter().map(|held| {
                let it = &held.certificate;
                json!({
                    "path": held.path, "use": held.duty.name(), "inUse": all.is_in_use(held),
                    "subject": it.subject, "issuer": it.issuer, "names": it.names,
                    "notAfter": it.not_after, "daysLeft": it.days_left(all.clock),
                })
            });
            certificates.collect()
        })
    }),
    field("masterConfig", Some(Need::MasterConfigs), |host| {
        of(&host.master_config, |it| {
            let is_restricted = match it.node_restriction {
                NodeRestriction::Enabled => Some(true),
                NodeRestriction::ConfiguredElsewhere => None,
                NodeRestriction::Disabled { .. } | NodeRestriction::LeftOutOfOrder { .. } => {
                    Some(false)
                }
            };
            json!({
                "defaultNodeSelector": it.default_node_selector,
                "masterCount": it.master_count,
                "nodeRestriction": is_restricted,
            })
        })
    }),
    field("nameserver", Some(Need::System(Aspect::Dns)), |host| {
        of(&host.system.dns, |dns| {
            json!(dns.resolver.as_ref().and_then(|it| Some(&it.nameserver.as_ref()?.value)))
        })
    }),
    field("sdnMtu", Some(Need::System(Aspect::Overlay)), |host| {
        of(&host.system.overlay, |it| json!(it.mtu.as_ref().map(|mtu| mtu.value)))
    }),
    field("proxies", Some(Need::System(Aspect::Proxies)), |host| {
        of(&host.system.proxies, |all| {
            all.iter().map(|it| json!({ "path": it.path, "setting": it.setting.value })).collect()
        })
    }),
    field("etcdDatabase", Some(Need::System(Aspect::EtcdDatabase)), |host| {
        of(
            &host.system.etcd_database,
            |it| json!({ "size": it.of_quota.used, "quota": it.of_quota.size }),
        )
    }),
    field("memory", RESOURCES, |host| of(&host.system.resources, |it| json!(it.memory))),
    field("filesystems", RESOURCES, |host| {
        of(&host.system.resources, |all| {
            let all = all.filesystems.iter();
            all.map(|it| json!({ "mount": it.mount, "size": it.size, "available": it.available }))
                .collect()
        })
    }),
];

fn of<T>(fact: &Fact<T>, value: impl Fn(&T) -> Value) -> Fact<Value> {
    fact.as_ref().map(value)
}

fn fields_in(reads: &Fields) -> impl Iterator<Item = &'static Field> {
    FIELDS.iter().filter(|it| reads.get(it.name).or(reads.get(EACH)).is_some())
}

/// What must be collected for a rule that reads these fields of `host`.
pub fn needs(reads: &Fields) -> Result<Vec<Need>> {
    for (name, _) in reads.named() {
        FIELDS.iter().find(|it| it.name == name).with_context(|| {
            format!(
                "a host has no `{name}`; it has: {}",
                FIELDS.iter().map(|it| it.name).join(", ")
            )
        })?;
    }
    Ok(fields_in(reads).filter_map(|it| it.need).collect())
}

impl HostRole {
    pub fn includes(self, host: &Host) -> bool {
        match self {
            Self::All => !host.roles.is_empty(),
            Self::Masters => host.is(Role::Master),
            Self::Nodes => host.is(Role::Node),
            Self::Etcd => host.is(Role::Etcd),
        }
    }
}

/// The fields that are read, for the rule and as JSON for its evidence.
pub fn read(cx: Cx, host: &Host, reads: &Fields) -> (Data, Value) {
    let mut json = json!({});
    let entries = fields_in(reads).map(|field| {
        let fact = (field.value)(host);
        let entry = match cx.fact(host, &fact) {
            Ok(None | Some(Value::Null)) => Entry::Unset,
            Ok(Some(value)) => {
                json[field.name] = value.clone();
                Entry::Known(value.into())
            }
            Err(_) => Entry::Unknown(None),
        };
        (field.name, entry)
    });
    (Data::record(entries.collect_vec()), json)
}
