//! The user's own logins: the check with which a runbook begins, and a new kubeconfig.

use std::path::Path;

use super::{Function, RunbookWriter, script::root_shell_on};
use crate::{
    formats::shell,
    model::{ADMIN_KUBECONFIG, Facts, Kind, Node},
};

/// `check_hosts HOST...`
const CHECK_HOSTS: Function = Function::new(
    r#"check_hosts() { for host; do on "$host" test -w /etc || stop "there is no root login on $host"; done; }"#,
);

/// `check_logins OBJECT TEMPLATE VALUE HOST...`
const CHECK_LOGINS: Function = Function::new(
    r#"
check_logins() {
  [[ $(oc get "$1" -o "jsonpath=$2") == "$3" ]] || stop "oc is not logged in to this cluster, where $2 of $1 is $3"
  [[ $(oc auth can-i '*' '*' --all-namespaces) == yes* ]] || stop "oc is not logged in as a cluster administrator"
  check_hosts "${@:4}"
}
"#,
)
.using(&[&CHECK_HOSTS]);

impl RunbookWriter<'_> {
    /// `oc` is not asked if the API was down, since the steps may be what brings it back.
    pub(super) fn check_logins(&mut self) -> String {
        let id = self
            .facts
            .cluster_id()
            .map(|id| ["clusterversion/version", "{.spec.clusterID}", id].map(str::to_owned));
        // Another cluster may have a node of that name, but not one made in the same second.
        let node = self.facts.cx().seen::<Node>().next().map(|node| {
            let created = node.created_at.strftime("%FT%TZ").to_string();
            [
                Node::named(&node.name).to_string(),
                "{.metadata.creationTimestamp}".to_owned(),
                created,
            ]
        });
        let cluster = id.or(node).filter(|_| self.script.uses_oc());
        let function = if cluster.is_some() { &CHECK_LOGINS } else { &CHECK_HOSTS };
        let hosts: Vec<_> = self.script.hosts().map(str::to_owned).collect();
        self.call(None, function, cluster.into_iter().flatten().chain(hosts))
    }
}

/// Replaces the user's kubeconfig by a master's, and keeps the old one. A failed login changes nothing.
pub fn kubeconfig_command(master: &str, own: Option<&Path>, facts: &Facts) -> String {
    let own = own.map_or("~/.kube/config".to_owned(), |it| shell::join([it.display().to_string()]));
    let fetch = format!("echo cat {ADMIN_KUBECONFIG} | {}", root_shell_on(master, facts));
    format!(r#"new=$({fetch}) && install -D -m 600 --backup=numbered /dev/stdin {own} <<<"$new""#)
}
