//! The one way in which checks, guards and proofs read facts.

use std::{cell::RefCell, collections::BTreeSet};

use jiff::{SignedDuration, Timestamp};

use super::{
    AnsibleVersion, Collection, Document, Fact, Facts, Gap, Host, Kind, KindId, Need, ObjectRef,
    Query, Release, Releases, Requested, Scope, Source, Unknown,
};
use crate::formats::inventory::{InventoryFacts, InventoryHost, SyntaxError, Variable};

/// A view of the facts that never gives an empty answer for an unknown one.
///
/// It records every gap that it meets, whatever the caller does with the answer. So a check that
/// drops an [`Unknown`] is still listed as not checked, and its plan is still refused.
#[derive(Clone, Copy)]
pub struct Cx<'a> {
    pub(super) facts: &'a Facts,
    gaps: Option<&'a RefCell<BTreeSet<Gap>>>,
    upgrade_to: Option<Release>,
    assumed_release: Option<Release>,
    is_proof: bool,
}

impl Facts {
    /// What `read` returns, and every gap that it met.
    pub fn recording<T>(&self, read: impl FnOnce(Cx) -> T) -> (T, BTreeSet<Gap>) {
        let gaps = RefCell::default();
        (read(Cx { gaps: Some(&gaps), ..self.cx() }), gaps.into_inner())
    }

    /// For code that judges nothing, such as a report, or that handles each [`Unknown`] itself.
    pub fn cx(&self) -> Cx<'_> {
        let upgrade_to = self.upgrade_to;
        Cx { facts: self, gaps: None, upgrade_to, assumed_release: None, is_proof: false }
    }
}

/// API objects.
impl<'a> Cx<'a> {
    /// Every object of the kind. Only this can show that there is none.
    pub fn all<K: Kind>(self) -> Result<impl Iterator<Item = &'a K> + Clone, Unknown> {
        self.require(K::NEED)?;
        Ok(self.objects::<K>().into_iter().flat_map(Collection::iter))
    }

    /// The objects that were read. They can show a fault, and never that there is none.
    pub fn seen<K: Kind>(self) -> impl Iterator<Item = &'a K> + Clone {
        self.record(self.gaps(K::NEED));
        self.objects::<K>().into_iter().flat_map(Collection::iter)
    }

    /// A cluster-scoped object. `None` only if it is known not to exist.
    pub fn get<K: Kind>(self, name: &str) -> Result<Option<&'a K>, Unknown> {
        self.get_in(None, name)
    }

    /// As [`Self::get`], for an object that may have a namespace.
    pub fn find<K: Kind>(self, object: &ObjectRef) -> Result<Option<&'a K>, Unknown> {
        self.get_in(object.namespace.as_deref(), &object.name)
    }

    /// The objects of a namespace that a label selector matches. It fails if that list was not
    /// read. A malformed object in the list is only recorded, so that it hides no other.
    pub fn selected<K: Kind>(self, scope: &Scope) -> Result<Vec<&'a K>, Unknown> {
        self.check(self.unread(&K::query(scope.clone())))?;
        Ok(self.seen_in(scope))
    }

    /// As [`Self::seen`], for the objects of a namespace that a label selector matches.
    pub fn seen_in<K: Kind>(self, scope: &Scope) -> Vec<&'a K> {
        self.record(self.query_gaps(&K::query(scope.clone())));
        let (namespace, selects) = (scope.namespace.as_deref(), scope.label_filter());
        let objects = self.objects::<K>().into_iter();
        let objects = objects.flat_map(|all| all.in_namespace(namespace.unwrap_or_default()));
        objects.filter(|object| object.labels().is_none_or(&selects)).collect()
    }

    /// As [`Self::selected`], and it also fails if one of them is malformed.
    pub fn all_selected<K: Kind>(self, scope: &Scope) -> Result<Vec<&'a K>, Unknown> {
        self.check(self.query_gaps(&K::query(scope.clone())))?;
        self.selected(scope)
    }

    /// As [`Self::seen`], for the objects that a rule reads.
    pub fn documents(self, kind: KindId) -> impl Iterator<Item = &'a Document> {
        self.record(self.gaps(Need::Objects(kind)));
        let namespace = kind.declaration().and_then(|it| it.documents?.namespace.as_deref());
        let all = self.facts.cluster.objects.documents(kind).into_iter().flat_map(Collection::iter);
        all.filter(move |it| namespace.is_none_or(|namespace| it.is_in(namespace)))
    }

    fn get_in<K: Kind>(
        self,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<&'a K>, Unknown> {
        if let Some(object) = self.objects::<K>().and_then(|all| all.get(namespace, name)) {
            return Ok(Some(object));
        }
        let (namespace, name) = (namespace.map(str::to_owned), Some(name.to_owned()));
        self.check(self.query_gaps(&K::query(Scope { namespace, name, ..Scope::default() })))?;
        Ok(None)
    }

    fn objects<K: Kind>(self) -> Option<&'a Collection<K>> {
        self.facts.cluster.objects.collection()
    }

    fn unread(self, query: &Query) -> Option<Gap> {
        let major = self.facts.cluster.major();
        let is_read = query.kind.declaration().is_none_or(|kind| kind.is_read_on(major));
        let in_store = || {
            let gap = self.facts.cluster.objects.unread(query).filter(|_| is_read)?;
            Some(if major > 3 { gap.settled_by(query.command()) } else { gap })
        };
        self.facts.source_gap(Source::Api).or_else(in_store)
    }

    pub(super) fn query_gaps(self, query: &Query) -> Vec<Gap> {
        self.unread(query).into_iter().chain(self.facts.cluster.objects.malformed(query)).collect()
    }
}

/// Gaps.
impl<'a> Cx<'a> {
    /// Fails unless all that the need stands for was read.
    pub fn require(self, need: Need) -> Result<(), Unknown> {
        self.check(self.gaps(need))
    }

    /// A view that records no gap. Use it only where the answer adds detail, or where a fix is
    /// meant to work without it, and say why.
    pub fn optional(self) -> Self {
        Self { gaps: None, ..self }
    }

    pub(super) fn check(self, gaps: impl IntoIterator<Item = Gap>) -> Result<(), Unknown> {
        let gaps = Vec::from_iter(gaps);
        let worst = gaps.iter().max_by_key(|gap| gap.failed).cloned();
        self.record(gaps);
        worst.map_or(Ok(()), |gap| Err(Unknown(gap)))
    }

    /// For a question that the facts leave open, although they were read.
    pub fn unknown(self, gap: Gap) -> Unknown {
        self.record([gap.clone()]);
        Unknown(gap)
    }

    pub(super) fn record(self, gaps: impl IntoIterator<Item = Gap>) {
        if let Some(recorded) = self.gaps {
            recorded.borrow_mut().extend(gaps);
        }
    }
}

/// Hosts. The engine records the gaps of the host facts in a check's `needs` before it runs.
impl<'a> Cx<'a> {
    /// One fact of a host. `None` only if the host is known not to have it.
    pub fn fact<'f, T>(self, host: &Host, fact: &'f Fact<T>) -> Result<Option<&'f T>, Unknown> {
        let gap = host.gap(fact).filter(|_| fact.known().is_none());
        self.check(gap.map(|own| self.facts.source_gap(Source::Hosts).unwrap_or(own)))?;
        Ok(fact.known())
    }

    /// Why the API was not read, if it was not.
    pub fn api_gap(self) -> Option<Gap> {
        self.facts.source_gap(Source::Api)
    }

    /// Those that could not be read are among them.
    pub fn hosts(self) -> &'a [Host] {
        self.facts.hosts()
    }

    pub fn masters(self) -> impl Iterator<Item = &'a Host> {
        self.facts.masters()
    }

    pub fn node_hosts(self) -> impl Iterator<Item = &'a Host> {
        self.facts.node_hosts()
    }

    /// See [`Facts::host`].
    pub fn host(self, name: &str) -> Option<&'a Host> {
        self.facts.host(name)
    }

    /// See [`Facts::host_called`].
    pub fn host_called(self, subject: &str) -> Option<&'a Host> {
        self.facts.host_called(subject)
    }

    pub fn subject_for(self, name: &str) -> String {
        self.facts.subject_for(name)
    }

    pub fn is_name_of(self, name: &str, subject: &str) -> bool {
        self.facts.is_name_of(name, subject)
    }

    /// See [`Facts::authorities`].
    pub fn authorities(self) -> Vec<crate::formats::pki::Fingerprint> {
        self.facts.authorities()
    }

    /// See [`Facts::is_foreign`].
    pub fn is_foreign(self, host: &Host) -> bool {
        self.facts.is_foreign(host)
    }
}

/// The inventory.
impl<'a> Cx<'a> {
    pub fn inventory(self) -> Result<&'a InventoryFacts, Unknown> {
        self.facts.inventory.known().ok_or_else(|| {
            let gap = self.facts.source_gap(Source::Inventory);
            self.unknown(gap.unwrap_or_else(|| Gap::not_collected(Source::Inventory.name().into())))
        })
    }

    /// Why Ansible would reject the inventory, if it would.
    pub fn inventory_error(self) -> Option<&'a SyntaxError> {
        self.facts.inventory_error.as_ref()
    }

    /// An inventory variable as the installer's plays on the first master see it.
    pub fn cluster_definition(self, name: &str) -> Option<&'a Variable> {
        let inventory = self.inventory().ok()?;
        match inventory.members("masters").chain(inventory.members("nodes")).next() {
            Some(first) => first.variable(name),
            None => inventory.group_variable("OSEv3", name),
        }
    }

    pub fn cluster_variable(self, name: &str) -> Option<&'a serde_json::Value> {
        self.cluster_definition(name)?.value.as_ref()
    }

    pub fn listing_of(self, host: &Host) -> Option<&'a InventoryHost> {
        self.inventory().ok()?.host(host.inventory_name.as_ref()?)
    }
}

/// The question that was asked, and the time.
impl<'a> Cx<'a> {
    pub fn release(self) -> Option<Release> {
        let release = self.assumed_release.or_else(|| self.facts.release());
        if release.is_none() {
            self.record(self.facts.source_gap(Source::Api).filter(|gap| gap.failed));
        }
        release
    }

    pub fn releases_at_stake(self) -> Option<Releases> {
        if let Some(release) = self.assumed_release {
            return Some(Releases { first: release, last: release });
        }
        // Without the running release, the range lacks its start. This records why.
        self.release();
        self.facts.releases_up_to(self.upgrade_to)
    }

    /// The same facts, as if they were of this release and no upgrade were planned.
    pub fn assuming(self, release: Release) -> Self {
        Self { assumed_release: Some(release), upgrade_to: None, ..self }
    }

    /// Whether [`Self::release`] is only one of the releases that it could be.
    pub fn assumes_release(self) -> bool {
        self.assumed_release.is_some()
    }

    /// 3 unless the API is known to be that of OpenShift 4.
    pub fn major(self) -> u16 {
        self.facts.cluster.major()
    }

    /// The same facts, as if `--upgrade-to` had this value.
    pub fn with_target(self, upgrade_to: Option<Release>) -> Self {
        Self { upgrade_to, ..self }
    }

    /// From `--upgrade-to`.
    pub fn upgrade_to(self) -> Option<Release> {
        self.upgrade_to
    }

    /// The release that `/version/openshift` gave.
    pub fn api_release(self) -> Result<Option<Release>, Unknown> {
        let release = &self.facts.cluster.openshift_release;
        self.check(
            self.facts
                .source_gap(Source::Api)
                .or_else(|| Gap::in_fact("/version/openshift", release).filter(|gap| gap.failed)),
        )?;
        Ok(release.known().copied())
    }

    pub fn ansible_version(self) -> Option<&'a AnsibleVersion> {
        self.facts.ansible_version.as_ref()
    }

    /// When the facts were collected. A check has no other clock.
    pub fn now(self) -> Timestamp {
        self.facts.collected_at
    }

    /// How long ago that was. What has no time counts as long ago.
    pub fn age_of(self, time: impl Into<Option<Timestamp>>) -> SignedDuration {
        self.now().duration_since(time.into().unwrap_or_default())
    }

    /// Whether `time` was at least this many minutes ago.
    pub fn has_lasted(self, time: Timestamp, minutes: i64) -> bool {
        self.age_of(time).as_mins() >= minutes
    }

    /// Whether a fault that began at `time` counts. A grace period keeps a scan quiet during ordinary
    /// change. It never applies to the question whether an upgrade may start, or a fix has worked.
    pub fn is_past_grace(self, time: impl Into<Option<Timestamp>>, minutes: i64) -> bool {
        self.is_proof || self.upgrade_to.is_some() || self.age_of(time).as_mins() >= minutes
    }

    /// Whether these facts are to show that a fix has worked.
    pub fn is_proof(self) -> bool {
        self.is_proof
    }

    pub fn requested(self) -> &'a Requested {
        &self.facts.requested
    }

    /// A fix makes objects anew, so in its proof even a fault that has just begun counts.
    pub fn proving(self, is_proof: bool) -> Self {
        Self { is_proof, ..self }
    }
}
