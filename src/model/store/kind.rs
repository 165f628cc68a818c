//! How a kind of API object is declared. URLs, paths in a must-gather, snapshot keys and the
//! read-only role all follow from it.

use std::{cmp::Ordering, fmt};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{AnyCollection, Collection, DocumentKind, ObjectRef, Resource, Scope};
use crate::{
    formats::shell,
    model::{KINDS, Labels, Need},
};

/// The fields of an API object that checks use. It never holds a secret.
pub trait Kind: Clone + fmt::Debug + Serialize + DeserializeOwned + Send + Sync + 'static {
    const RESOURCE: Resource;

    /// Tells apart the kinds that keep different objects of one resource, as with ConfigMaps.
    const VIEW: Option<&'static str> = None;

    /// Its subject in `not_checked`. With `None`, the subject is the object or the list.
    const SUBJECT: Option<&'static str> = None;

    /// The only major release of OpenShift on which it is read.
    const MAJOR: Option<u16> = None;

    const GATHERED: Gathered = Gathered::Always;

    const ID: KindId = KindId { resource: &Self::RESOURCE, view: Self::VIEW };

    const NEED: Need = Need::Objects(Self::ID);

    /// The object as the API has it. Use the type of `k8s-openapi` where it fits every release.
    type Raw: DeserializeOwned;

    /// `None` for an object that no check has a use for.
    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self>;

    /// What a scan reads. Empty for a kind that is read only where another object refers to it.
    fn scopes() -> Vec<Scope> {
        vec![Scope::everything()]
    }

    /// Whether a file's text shows that [`Self::trim`] keeps none of it, so that it need not be parsed.
    fn has_nothing_in(_text: &str, _is_one_object: bool) -> bool {
        false
    }

    /// The other objects that are needed to judge this one.
    fn references(&self) -> Vec<Query> {
        Vec::new()
    }

    /// A kind that checks select by label has to keep its labels.
    fn labels(&self) -> Option<&Labels> {
        None
    }

    fn named(name: &str) -> ObjectRef {
        Self::RESOURCE.object(None, name)
    }

    fn named_in(namespace: &str, name: &str) -> ObjectRef {
        Self::RESOURCE.object(Some(namespace), name)
    }

    fn query(scope: Scope) -> Query {
        Query { kind: Self::ID, scope }
    }
}

/// How much of a kind `oc adm must-gather` writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Gathered {
    /// All that a scan reads. If there is no file for it, the must-gather is incomplete.
    Always,
    /// There is no file if the cluster has no such object, or if its namespace was not inspected.
    IfAny,
    /// Only the objects of OpenShift's own namespaces and operators.
    Partly,
    /// Its files are never opened, and `scan` never reads it.
    Never,
}

/// The [`Kind::Raw`] of a custom resource, or of one whose `apiVersion` differs between releases.
#[derive(Deserialize)]
#[serde(bound = "Spec: DeserializeOwned, Status: DeserializeOwned")]
pub struct RawObject<Spec = IgnoredAny, Status = IgnoredAny> {
    pub metadata: ObjectMeta,
    pub spec: Option<Spec>,
    pub status: Option<Status>,
}

/// It displays as its key in a snapshot: `plural.group/view`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KindId {
    pub resource: &'static Resource,
    pub(super) view: Option<&'static str>,
}

impl KindId {
    /// `None` for a kind that is missing from [`KINDS`]. No source reads such a kind.
    pub fn declaration(self) -> Option<&'static Declaration> {
        let is_it = |declared: &&Declaration| declared.id == self;
        KINDS.iter().find(is_it).or_else(|| Declaration::all().find(is_it))
    }

    pub(super) fn is_read_by_reference(self) -> bool {
        self.declaration().is_some_and(|it| it.scopes().is_empty())
    }
}

impl Ord for KindId {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |id: &Self| (id.resource.plural, id.resource.group, id.view);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for KindId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for KindId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.resource.plural)?;
        if !self.resource.group.is_empty() {
            write!(f, ".{}", self.resource.group)?;
        }
        self.view.map_or(Ok(()), |view| write!(f, "/{view}"))
    }
}

/// A [`Kind`] as a value, for the code that handles every kind alike.
pub struct Declaration {
    pub id: KindId,
    pub subject: Option<&'static str>,
    pub major: Option<u16>,
    pub gathered: Gathered,
    pub has_nothing_in: fn(&str, bool) -> bool,
    /// Only for a kind that a rule has declared.
    pub documents: Option<&'static DocumentKind>,
    pub(super) scopes: fn() -> Vec<Scope>,
    pub(super) new_collection: fn() -> Box<dyn AnyCollection>,
}

impl Declaration {
    pub const fn of<K: Kind>() -> Self {
        Self {
            id: K::ID,
            subject: K::SUBJECT,
            major: K::MAJOR,
            gathered: K::GATHERED,
            has_nothing_in: K::has_nothing_in,
            documents: None,
            scopes: K::scopes,
            new_collection: || Box::new(Collection::<K>::default()),
        }
    }

    /// What a scan reads of this kind before it follows references.
    pub fn scopes(&self) -> Vec<Scope> {
        let of_rule =
            |it: &DocumentKind| vec![Scope { namespace: it.namespace.clone(), ..Scope::default() }];
        self.documents.map_or_else(self.scopes, of_rule)
    }

    pub fn must_be_served(&self) -> bool {
        self.documents.is_some_and(|it| it.must_be_served)
    }

    pub fn queries(&self) -> Vec<Query> {
        self.scopes().into_iter().map(|scope| Query { kind: self.id, scope }).collect()
    }

    pub fn is_read_on(&self, major: u16) -> bool {
        self.major.is_none_or(|own| own == major)
    }
}

/// A request for some objects of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub kind: KindId,
    pub scope: Scope,
}

impl Query {
    /// Saves at least these objects, in a file whose name says which they are.
    pub fn command(&self) -> String {
        let Resource { group, plural, is_namespaced, .. } = self.kind.resource;
        let resource = format!("{plural}.{group}");
        let (place, file) = match &self.scope.namespace {
            Some(namespace) => (vec!["-n", namespace], format!("{plural}-in-{namespace}.json")),
            None => (Vec::from_iter(is_namespaced.then_some("-A")), format!("all-{plural}.json")),
        };
        let get =
            shell::join([&["oc", "get", resource.trim_end_matches('.')], &place[..]].concat());
        // After an error, oc still prints an empty list.
        format!("{get} -o json >{0} || rm {0}", shell::join([file]))
    }
}
