use std::collections::BTreeMap;

use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity, subjects},
    model::{Applicant, Cx, Decision, Kind, Machine, Need, Node, Purpose, SigningRequest, Unknown},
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
    from_unknown_nodes: Vec<&'a SigningRequest>,
}

impl<'a> Queue<'a> {
    fn of(cx: Cx<'a>) -> Self {
        let (mut queue, requests) = (Self::default(), cx.signing_requests());
        if requests.iter().all(|it| it.decision != Decision::Pending) {
            return queue;
        }
        let nodes = cx.seen::<Node>();
        let api_address = cx.api_address().ok().flatten();
        for request in requests.into_iter().filter(|it| it.decision != Decision::Denied) {
            // A kubelet that has got one certificate asks for the next, which refutes no proof.
            let is_due = request.decision == Decision::Pending
                && cx.proving(false).is_past_grace(request.created_at, GRACE_MINUTES);
            let Some(name) = request.node() else {
                let fault = request.claim.as_ref().err().cloned();
                let fault = fault.unwrap_or_else(|| "its subject is not a node".to_owned());
                queue.forged.extend(is_due.then_some((request, fault)));
                continue;
            };
            let applicant = match cx.applicant(name) {
                Ok(Some(applicant)) => applicant,
                Ok(None) => {
                    queue.from_unknown_nodes.extend(is_due.then_some(request));
                    continue;
                }
                // Its Node could not be read, so the request cannot be judged.
                Err(_) => continue,
            };
            match applicant.vet(request, nodes.clone(), api_address) {
                Ok(purpose) => {
                    let entry = queue.waiting.entry(name).or_insert((applicant, BTreeMap::new()));
                    // A kubelet that keeps asking has waited since its first request.
                    if is_due || entry.1.contains_key(&purpose) {
                        entry.1.insert(purpose, request);
                    }
                    entry
                        .1
                        .retain(|_, it| it.decision == Decision::Pending && !is_left_over(it, cx));
                }
                Err(why) => queue.forged.extend(is_due.then(|| (request, why.to_string()))),
            }
        }
        queue.waiting.retain(|_, (_, newest)| !newest.is_empty());
        queue
    }
}

/// The node has turned Ready since, with a request that has been deleted.
fn is_left_over(request: &SigningRequest, cx: Cx) -> bool {
    let node = request.node().and_then(|name| cx.seen_node(name));
    request.is_from_bootstrapper()
        && node.is_some_and(|node| node.ready && node.changed_at > Some(request.created_at))
}

/// Any node could have made it, and this one was logged in even afterwards.
fn is_needless(request: &SigningRequest, cx: Cx) -> bool {
    let node = request.node().and_then(|name| cx.seen_node(name));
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
        &[SigningRequest::NEED, Node::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Machine::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Queue { waiting, forged, from_unknown_nodes } = Queue::of(cx);
        let waiting = waiting.into_iter().map(|(name, (applicant, newest))| {
            let purposes = newest.keys().join(" and ");
            let finding =
                Finding::new(name, format!("its kubelet waits for its {purposes} certificate"))
                    .with(newest.values().copied().map(evidence));
            let is_vouched_for = cx.major() == 3 || applicant.machine_addresses.is_some();
            if newest.contains_key(&Purpose::Serving) && !is_vouched_for {
                return finding.suspected().advising(
                    "No Machine has this node, so only the kubelet itself vouches for these names. \
                     Confirm that each is the host's own, then approve it with --interactive.",
                );
            }
            if !newest.values().any(|request| is_needless(request, cx)) {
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
        let from_unknown_nodes = from_unknown_nodes.into_iter().map(|request| {
            Finding::new(request.object(), "this request is for a node that is not known")
                .with([evidence(request)])
                .at_most(Severity::Info)
                .advising("ocp-fix never approves it. A new node of yours is known once the inventory lists it.")
        });
        Ok(waiting.chain(forged).chain(from_unknown_nodes).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let chosen = subjects(findings);
        let waiting = Queue::of(cx).waiting.into_iter().filter(|(name, _)| chosen.contains(name));
        let all = cx.signing_requests();
        let tasks = waiting.map(|(name, (applicant, newest))| {
            let approve = |purpose| {
                let request = Wanted::Named(newest.get(&purpose)?.name.clone());
                Some(Approval { applicant: applicant.clone(), purpose, request })
            };
            let client = approve(Purpose::Client);
            // A kubelet that was logged out asks for its serving certificate once it is logged in.
            let is_logged_out = client.is_some() && cx.seen_node(name).is_none_or(|it| it.silent);
            let serving = approve(Purpose::Serving).or_else(|| {
                (is_logged_out && (cx.major() == 3 || applicant.machine_addresses.is_some()))
                    .then(|| Approval::of_next(applicant.clone(), Purpose::Serving, &all, true))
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
