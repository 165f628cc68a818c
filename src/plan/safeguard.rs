use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};

use crate::model::{Cx, Host, NODE_UNITS, Node, Standing};

/// A question put to fresh facts before something is tightened.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Safeguard {
    /// NodeRestriction would turn no node away. `waived` nodes need not be readable.
    AllNodesAdmitted { waived: BTreeSet<String> },
    /// NodeRestriction would turn away no node that works now. `waived` nodes need not be readable.
    WorkingNodesAdmitted { waived: BTreeSet<String> },
}

impl Safeguard {
    /// What speaks against going on, a line for each host.
    pub fn objections(&self, cx: Cx) -> Vec<String> {
        let (Self::AllNodesAdmitted { waived } | Self::WorkingNodesAdmitted { waived }) = self;
        // Whatever was not read counts against going on, so no gap has to be recorded.
        let cx = cx.optional();
        let covers = |host: &&Host| {
            matches!(self, Self::AllNodesAdmitted { .. }) || may_be_working(cx, host)
        };
        let objection = |host: &Host| match host.standing() {
            Standing::Admitted => None,
            Standing::Unreadable(_) if waived.contains(host.subject()) => None,
            Standing::Rejected(why) => {
                Some(format!("{} would be locked out: {why}", host.subject()))
            }
            Standing::Unreadable(why) => Some(format!(
                "{0} might be locked out, and could not be read: {why}; --waive {0} accepts that risk",
                host.subject()
            )),
        };
        let mut objections: Vec<_> = cx.node_hosts().filter(covers).filter_map(objection).collect();
        if cx.all::<Node>().is_err() && cx.inventory().is_err() {
            objections
                .push("the nodes cannot be listed without the API or an inventory (-i)".to_owned());
        }
        objections
    }

    /// For a person to look at later, when more nodes may be working than now.
    pub fn hosts_to_ask<'a>(&self, cx: Cx<'a>) -> impl Iterator<Item = &'a Host> {
        let (Self::AllNodesAdmitted { waived } | Self::WorkingNodesAdmitted { waived }) = self;
        cx.node_hosts().filter(move |host| {
            let matters = matches!(self, Self::AllNodesAdmitted { .. }) || may_be_working(cx, host);
            let is_due = host.was_read() || (matters && !waived.contains(host.subject()));
            // A host that is only listed as a node has no certificate to ask about.
            is_due && !host.credential.is_absent()
        })
    }
}

fn may_be_working(cx: Cx, host: &Host) -> bool {
    let is_stopped = host.unit_among(&NODE_UNITS).is_some_and(|(_, unit)| !unit.running);
    !is_stopped
        && match cx.node_of(host) {
            // A kubelet that has just started reports NotReady for a moment.
            Ok(Some(node)) => !node.silent,
            Ok(None) => false,
            Err(_) => true,
        }
}

impl fmt::Display for Safeguard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no node would be locked out")
    }
}
