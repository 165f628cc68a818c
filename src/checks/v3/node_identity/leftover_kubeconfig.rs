use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::{
    checks::v3::on_hosts,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{Credential, Cx, Host, Need, Role, Standing, Unknown},
    plan::{Action, FileRef, Impact, Plan, StageKind, Task},
};

pub struct LeftoverKubeconfig;

impl Check for LeftoverKubeconfig {
    fn needs(&self) -> &'static [Need] {
        &[Need::NodeCredentials]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |host: &Host| {
            let evidence =
                unfit(cx, host).map(|(it, fault)| Evidence::in_file(host, &it.path, fault));
            let summary = "the upgrade to 3.10 may copy a wrong kubeconfig to bootstrap.kubeconfig";
            Some(Finding::new(host.subject(), summary).with(evidence))
                .filter(|it| !it.evidence.is_empty())
        };
        Ok(cx.node_hosts().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The upgrade to 3.10 may copy the wrong kubeconfig again.");
        let tasks = on_hosts::tasks(&mut plan, cx, findings, |host| retire(cx, host));
        plan.repair("Move the leftover kubeconfigs away", StageKind::Batches, tasks);
        plan
    }
}

/// The kubeconfigs that the playbook may find first, and that would not get the node a certificate.
fn unfit<'a>(cx: Cx<'a>, host: &'a Host) -> impl Iterator<Item = (&'a Credential, String)> {
    // A master's bootstrap.kubeconfig is overwritten with admin.kubeconfig.
    let is_copied =
        !host.is(Role::Master) && host.node_config.known().is_some_and(|it| !it.bootstraps);
    let all =
        host.spare_credentials.iter().chain(host.credential.known()).filter(move |_| is_copied);
    all.filter_map(move |credential| {
        let in_use = host.credential.known().filter(|in_use| in_use.path != credential.path);
        let is_spare = in_use.is_some() || host.credential.known().is_none();
        let Some(certificate) = &credential.certificate else {
            return is_spare.then(|| (credential, "no certificate can be read from it".to_owned()));
        };
        let is_foreign = in_use.is_some_and(|it| {
            it.signed_by != credential.signed_by
                || !it.server.eq_ignore_ascii_case(&credential.server)
        });
        let fault = match certificate.node_name()? {
            name if host.is_miscased_as(name) || (is_spare && name != host.subject()) => {
                format!("CN={}, but the node is {}", certificate.common_name, host.subject())
            }
            _ if is_spare && !certificate.is_valid_at(cx.now()) => {
                "its certificate has expired".to_owned()
            }
            _ if is_spare && !credential.key_matches => {
                "its key does not fit its certificate".to_owned()
            }
            _ if is_foreign => "it has another CA or server than the one in use".to_owned(),
            _ => return None,
        };
        Some((credential, fault))
    })
}

fn retire(cx: Cx, host: &Host) -> Result<Task> {
    let is_admitted = matches!(host.standing(), Standing::Admitted);
    ensure!(
        is_admitted,
        "Its kubelet may still use the file. Give it a lower-case certificate first."
    );
    let warning = "The CA redeploy playbook of 3.6 to 3.9, legacy Calico, Contiv and flannel may name \
        these files. Apply this just before the upgrade to 3.10.";
    let rename = |(credential, _): (&Credential, _)| {
        let file = FileRef::on(host, &credential.path);
        let to = format!("retired-{}-{}", cx.now().strftime("%Y%m%dT%H%M%S"), file.name());
        Action::rename(file, to).with([Impact::BreaksPlaybooks(warning.to_owned())])
    };
    Ok(Task::new(host.subject(), unfit(cx, host).map(rename).collect_vec()))
}
