//! Reads `etcd_info/`. It only adds to what the operator says, so a file that cannot be parsed is left out.

use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    model::{ReportedMember, quotable},
    sources::bundle::files::Content,
};

pub const FILES: [&str; 4] =
    ["member_list.json", "endpoint_health.json", "endpoint_status.json", "alarm_list.json"];
const NOSPACE: u8 = 1;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lists {
    members: Vec<Member>,
    alarms: Vec<Alarm>,
}

#[derive(Deserialize)]
struct Member {
    #[serde(rename = "ID")]
    id: u64,
    /// A member that has not started has neither of these.
    #[serde(default)]
    name: String,
    #[serde(rename = "clientURLs", default)]
    urls: Vec<String>,
}

#[derive(Deserialize)]
struct Alarm {
    #[serde(rename = "memberID")]
    member: u64,
    alarm: u8,
}

#[derive(Deserialize)]
struct Health {
    endpoint: String,
    health: bool,
    #[serde(default)]
    error: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Endpoint {
    endpoint: String,
    status: Status,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    db_size: u64,
    db_size_quota: Option<u64>,
}

pub fn members_in(files: &[Content]) -> Vec<ReportedMember> {
    let members = read::<Lists>(files, FILES[0]).members;
    let healths = read::<Vec<Health>>(files, FILES[1]);
    let endpoints = read::<Vec<Endpoint>>(files, FILES[2]);
    let alarms = read::<Lists>(files, FILES[3]).alarms;
    let report = |Member { id, name, urls }| {
        // Some releases also list a `unixs://` URL, which fails on a healthy member.
        let is_own = |url: &String| url.starts_with("https://") && urls.contains(url);
        let failed = healths.iter().find(|it| is_own(&it.endpoint) && !it.health);
        let status = endpoints.iter().find(|it| is_own(&it.endpoint)).map(|it| &it.status);
        ReportedMember {
            name,
            failure: failed.map(|it| quotable(&format!("{}: {}", it.endpoint, it.error))),
            database_bytes: status.map(|it| it.db_size),
            quota_bytes: status.and_then(|it| it.db_size_quota).filter(|bytes| *bytes > 0),
            is_full: alarms.iter().any(|it| (it.member, it.alarm) == (id, NOSPACE)),
        }
    };
    members.into_iter().filter(|member| !member.name.is_empty()).map(report).collect()
}

fn read<T: DeserializeOwned + Default>(files: &[Content], name: &str) -> T {
    let file = files.iter().find(|file| file.path.ends_with(name));
    file.and_then(|file| serde_json::from_str(&file.text().ok()?).ok()).unwrap_or_default()
}
