//! The pods that load a Secret's certificate. They read it only as they start.

use itertools::Itertools;
use jiff::SignedDuration;

use crate::{
    engine::{Evidence, Finding, Severity},
    model::{CertificateSecret, Cx, Kind, Labels, Pod, PodState, Scope, Service, Unknown},
    plan::{Action, Condition, DeletePod},
};

/// The times come from the clocks of different hosts.
const TOLERANCE: SignedDuration = SignedDuration::from_mins(1);

/// The groups of pods, in the order in which they restart.
pub struct Users<'a> {
    secret: &'a CertificateSecret,
    groups: Vec<(Labels, Vec<&'a Pod>)>,
}

impl<'a> Users<'a> {
    /// `None` if ocp-fix does not know them, or may not restart them.
    pub fn of(cx: Cx<'a>, secret: &'a CertificateSecret) -> Result<Option<Self>, Unknown> {
        let service =
            secret.restartable_service().map(|name| cx.find::<Service>(&name)).transpose()?;
        let asks_for_it = |it: &&Service| {
            it.serving_secret.as_ref() == Some(&secret.object.name)
                && it.restartable_pods().is_some()
        };
        let selectors = match (service.flatten().filter(asks_for_it), secret.installed()) {
            (Some(service), _) => vec![service.selector.clone()],
            (None, Some(it)) if secret.generated_for.is_none() => it.pod_labels().collect(),
            (None, _) => return Ok(None),
        };
        let group = |labels: Labels| {
            let pods = cx.all_selected::<Pod>(
                &Scope::namespace(namespace_of(secret)).with_labels(&labels),
            )?;
            Ok((labels, pods.into_iter().filter(|pod| comes_back(cx, pod)).collect()))
        };
        Ok(Some(Self { secret, groups: selectors.into_iter().map(group).try_collect()? }))
    }

    pub fn is_stale(&self, pod: &Pod) -> bool {
        let PodState::Running { since, .. } = pod.state else { return false };
        let changed_at = self.secret.changed_at().unwrap_or_default();
        changed_at.duration_since(since.max(pod.created_at)) > TOLERANCE
    }

    /// One pod at a time, so that the others keep serving.
    pub fn restarts(&self, is_due: impl Fn(&Pod) -> bool) -> Vec<Action> {
        let (namespace, mut steps) = (namespace_of(self.secret), Vec::new());
        for (labels, pods) in &self.groups {
            let old = pods.iter().map(|pod| pod.name.clone()).collect_vec();
            for (done, pod) in (1..).zip(pods.iter().filter(|pod| is_due(pod))) {
                let node = pod.node.clone().unwrap_or_default();
                steps.push(Action::DeletePod(DeletePod {
                    pod: Pod::named_in(namespace, &pod.name),
                    node,
                }));
                steps.push(Action::from(Condition::PodsReplaced {
                    namespace: namespace.to_owned(),
                    labels: labels.clone(),
                    old: old.clone(),
                    remaining: old.len() - done,
                }));
            }
        }
        steps
    }
}

/// For a Secret that is good, and whose pods have started before it had this certificate.
pub fn stale_finding(cx: Cx, secret: &CertificateSecret) -> Option<Finding> {
    let users = Users::of(cx, secret).ok()??;
    let changed_at = secret.changed_at()?.strftime("%F %T UTC");
    let stale = users.groups.iter().flat_map(|(_, pods)| pods).filter(|pod| users.is_stale(pod));
    let evidence = stale.map(|pod| {
        let text = format!("it has run since before the Secret changed at {changed_at}");
        Evidence::new(Pod::named_in(namespace_of(secret), &pod.name), text)
    });
    let finding = Finding::new(&secret.object, "pods still use its old certificate").with(evidence);
    Some(finding.at_most(Severity::Warning)).filter(|it| !it.evidence.is_empty())
}

fn namespace_of(secret: &CertificateSecret) -> &str {
    secret.object.namespace.as_deref().unwrap_or_default()
}

/// Nothing would replace a pod without an owner, nor start one on a node that is down.
fn comes_back(cx: Cx, pod: &Pod) -> bool {
    // If the Node is not known, the wait for the new pod shows whether it works.
    let is_up = |node: &String| cx.optional().seen_node(node).is_none_or(|it| it.ready);
    pod.owner.is_some() && !pod.is_being_deleted && pod.node.as_ref().is_some_and(is_up)
}
