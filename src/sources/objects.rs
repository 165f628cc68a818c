//! Decides which API objects to read. Every source of objects fills the store through this.

use std::collections::BTreeSet;

use crate::model::{Cluster, Declaration, Intake, Kind, Need, Node, Query, Scope, Store};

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
        let kinds = Declaration::all().filter(|kind| kind.is_read_on(major));
        for kind in kinds.clone() {
            let scopes = open_scopes(store, &queries, kind);
            if scopes.is_empty() {
                continue;
            }
            // One list serves every rule that asks for it.
            let sharers = kinds.clone().filter(|other| {
                other.documents.is_some()
                    && other.id != kind.id
                    && other.id.resource == kind.id.resource
                    && other.must_be_served() == kind.must_be_served()
                    && open_scopes(store, &queries, other) == scopes
            });
            let sharers = Vec::from_iter(sharers);
            read(kind, &scopes, &mut store.shared_intake(kind, &sharers))?;
            has_asked = true;
        }
        if !has_asked {
            return Ok(());
        }
        queries = store.references();
    }
}

fn open_scopes(store: &Store, queries: &[Query], kind: &Declaration) -> Vec<Scope> {
    let mut scopes = Vec::new();
    for query in queries.iter().filter(|query| query.kind == kind.id) {
        if !scopes.contains(&query.scope) && !store.was_asked(query) {
            scopes.push(query.scope.clone());
        }
    }
    scopes
}
