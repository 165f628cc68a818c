use std::collections::BTreeMap;

use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity, subjects},
    model::{Applicant, Decision, Facts, Need, Purpose, SigningRequest},
    plan::{Action, Approval, Condition, Plan, StageKind, Task, Wanted},
};

/// An approver that works takes seconds.
pub const GRACE_MINUTES: i64 = 1;

pub struct NodeCsrPending;

/// The pending requests, sorted by what is to be done with them.
#[derive(Default)]
struct Queue<'a> {
    /// By node, the newest verified request for each purpose. The kubelet waits for no other.
    waiting: BTreeMap<&'a str, (Applicant, BTreeMap<Purpose, &'a SigningRequest>)>,
    forged: Vec<(&'a SigningRequest, String)>,
    from_strangers: Vec<&'a SigningRequest>,
}

impl<'a> Queue<'a> {
    fn of(facts: &'a Facts) -> Self {
        let mut queue = Self::default();
        // Without the nodes, every request would look like a stranger's.
        let Some((requests, _)) =
            facts.cluster.signing_requests.known().zip(facts.cluster.nodes.known())
        else {
            return queue;
        };
        for request in requests.all.iter().filter(|it| it.decision != Decision::Denied) {
            let is_due = request.decision == Decision::Pending
                && facts.has_lasted(request.created_at, GRACE_MINUTES);
            let Some(name) = request.node() else {
                let fault = request.claim.as_ref().err().cloned();
                let fault = fault.unwrap_or_else(|| "its subject is not a node".to_owned());
                queue.forged.extend(is_due.then_some((request, fault)));
                continue;
            };
            let Some(applicant) = facts.applicant(name) else {
                queue.from_strangers.extend(is_due.then_some(request));
                continue;
            };
            match applicant.vet(request, facts.cluster.all_nodes(), requests.api_address.as_deref())
            {
                Ok(purpose) => {
                    let entry = queue.waiting.entry(name).or_insert((applicant, BTreeMap::new()));
                    // A kubelet that keeps asking has waited since its first request.
                    if is_due || entry.1.contains_key(&purpose) {
                        entry.1.insert(purpose, request);
                    }
                    entry.1.retain(|_, it| {
                        it.decision == Decision::Pending && !is_left_over(it, facts)
                    });
                }
                Err(why) => queue.forged.extend(is_due.then(|| (request, why.to_string()))),
            }
        }
        queue.waiting.retain(|_, (_, newest)| !newest.is_empty());
        queue
    }
}

/// The node has turned Ready since, with a request that has been cleaned away.
fn is_left_over(request: &SigningRequest, facts: &Facts) -> bool {
    let node = request.node().and_then(|name| facts.cluster.node(name));
    request.is_from_bootstrapper()
        && node.is_some_and(|node| node.ready && node.changed_at > Some(request.created_at))
}

/// Any node could have made it, and this one was logged in even afterwards.
fn is_needless(request: &SigningRequest, facts: &Facts) -> bool {
    let node = request.node().and_then(|name| facts.cluster.node(name));
    request.is_from_bootstrapper()
        && node.is_some_and(|node| !node.silent && node.heartbeat > Some(request.created_at))
}

fn evidence(request: &SigningRequest) -> Evidence {
    let claim = request.claim.iter().flat_map(|claim| {
        let groups = claim.groups.iter().map(|group| format!("O={group}"));
        let users = claim.common_names.iter().map(|name| format!("CN={name}"));
        groups.chain(users).chain(claim.names.iter().cloned())
    });
    let text = format!(
        "pending since {}; {} asks for {} ({})",
        request.created_at.strftime("%F %R UTC"),
        request.requestor,
        claim.format(", "),
        request.usages.join(", ")
    );
    Evidence::new(request.object(), text)
}

impl Check for NodeCsrPending {
    fn needs(&self) -> &'static [Need] {
        &[Need::SigningRequests, Need::Nodes]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Queue { waiting, forged, from_strangers } = Queue::of(facts);
        let waiting = waiting.into_iter().map(|(name, (_, newest))| {
            let purposes = newest.keys().join(" and ");
            let finding =
                Finding::new(name, format!("its kubelet waits for its {purposes} certificate"))
                    .with(newest.values().copied().map(evidence));
            if !newest.values().any(|request| is_needless(request, facts)) {
                return finding;
            }
            finding.suspected().at_most(Severity::Warning).advising(
                "The node has reported since the bootstrap request was made, so another machine \
                 may have made it. Look for the request's name in the node service's journal.",
            )
        });
        let forged = forged.into_iter().map(|(request, why)| {
            Finding::new(request.object(), format!("this request may be forged: {why}"))
                .with([evidence(request)])
                .at_most(Severity::Warning)
                .advising("ocp-fix never approves it. Find out who made it, then deny it.")
        });
        let from_strangers = from_strangers.into_iter().map(|request| {
            Finding::new(request.object(), "this request is for a node that is not known")
                .with([evidence(request)])
                .at_most(Severity::Info)
                .advising("ocp-fix never approves it. A new node of yours is known once the inventory lists it.")
        });
        waiting.chain(forged).chain(from_strangers).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let chosen = subjects(findings);
        let waiting =
            Queue::of(facts).waiting.into_iter().filter(|(name, _)| chosen.contains(name));
        let tasks = waiting.map(|(name, (applicant, newest))| {
            let approve = |purpose| {
                let request = Wanted::Named(newest.get(&purpose)?.name.clone());
                Some(Approval { applicant: applicant.clone(), purpose, request })
            };
            let client = approve(Purpose::Client);
            // A kubelet that was logged out asks for its serving certificate once it is logged in.
            let is_logged_out =
                client.is_some() && facts.cluster.node(name).is_none_or(|it| it.silent);
            let serving = approve(Purpose::Serving).or_else(|| {
                let all = &facts.cluster.signing_requests.known()?.all;
                is_logged_out
                    .then(|| Approval::of_next(applicant.clone(), Purpose::Serving, all, true))
            });
            // Last, since an older kubelet reports nothing until it has both certificates.
            let return_of_the_node =
                is_logged_out.then(|| Condition::Heartbeats(vec![name.to_owned()]).into());
            let steps =
                [client.map(Action::Approve), serving.map(Action::Approve), return_of_the_node];
            Task::new(name, steps.into_iter().flatten())
        });
        let mut plan = Plan::new("");
        plan.repair("Approve each node's own requests", StageKind::Batches, tasks.collect());
        plan
    }
}
