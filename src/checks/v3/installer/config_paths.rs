use super::refusal::{Refusers, minors};
use crate::{
    engine::{Check, Evidence, Finding},
    model::{Cx, Host, MASTER_CONFIG, Need, RELEASES_WITH_NODE_GROUPS, Unknown, UnmountedPath},
};

/// Only 3.11 allows it.
const NULL_DEVICE: &str = "/dev/null";

pub struct ConfigPathUnmounted;

impl Check for ConfigPathUnmounted {
    fn needs(&self) -> &'static [Need] {
        &[Need::ConfigPaths]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |master: &Host| {
            let paths = &master.config_paths.known()?.unmounted;
            let is_null = |it: &UnmountedPath| it.path.value.starts_with(NULL_DEVICE);
            let rule =
                if paths.iter().all(is_null) { minors(10, 10) } else { RELEASES_WITH_NODE_GROUPS };
            let refuses_null = Refusers::among(cx, minors(10, 10)).is_some();
            let lines = paths.iter().filter(|it| refuses_null || !is_null(it)).map(|it| {
                let text = format!("{}: {}", it.key, it.path.value);
                Evidence::in_file(master, MASTER_CONFIG, text).at(it.path.line)
            });
            let fault = "its config names a path outside the folders that its static pods mount";
            let finding = Refusers::among(cx, rule)?.finding(master.subject(), fault);
            Some(finding.with(lines)).filter(|finding| !finding.evidence.is_empty())
        };
        Ok(cx.masters().filter_map(finding).collect())
    }
}
