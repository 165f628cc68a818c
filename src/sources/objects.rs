//! Decides which API objects to read. Every source of objects fills the store through this.

use std::collections::BTreeSet;

use crate::model::{Cluster, Declaration, Intake, KINDS, Kind, Need, Node, Query, Scope};

/// What the needs ask of the API. Every scan reads the nodes, because they name the hosts.
pub fn queries_for(needs: &BTreeSet<Need>, major: u16) -> Vec<Query> {
    needs.iter().chain([&Node::NEED]).flat_map(|need| need.queries_on(major)).collect()
}

/// Reads the queries, then what their objects refer to, until nothing is left to ask.
///
/// `read` must mark each scope that it gets as read or as unread.
pub fn fill<E>(
    cluster: &mut Cluster,
    mut queries: Vec<Query>,
    mut read: impl FnMut(&'static Declaration, &[Scope], &mut Intake) -> Result<(), E>,
) -> Result<(), E> {
    let (major, store) = (cluster.major(), &mut cluster.objects);
    loop {
        let mut has_asked = false;
        for kind in KINDS.iter().filter(|kind| kind.is_read_on(major)) {
            let mut scopes = Vec::new();
            for query in queries.iter().filter(|query| query.kind == kind.id) {
                if !scopes.contains(&query.scope) && !store.was_asked(query) {
                    scopes.push(query.scope.clone());
                }
            }
            if !scopes.is_empty() {
                read(kind, &scopes, &mut store.intake(kind))?;
                has_asked = true;
            }
        }
        if !has_asked {
            return Ok(());
        }
        queries = store.references();
    }
}
