//! What the folders and archives that customers send have in common: files of API objects.

pub mod files;
pub mod objects;

use std::{
    collections::BTreeSet,
    convert::Infallible,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use self::files::Content;
use super::{
    hosts::roster::list_nodes_without_reading,
    insights, must_gather,
    objects::{fill, queries_for},
    oc_output,
};
use crate::model::{
    Alerts, Cluster, ClusterOperator, ClusterVersion, Cx, Declaration, Fact, Facts, Gathered,
    InputKind, Intake, Kind, Need, Node, Query, ReportedMember, Resource, Scope, SourceState,
};

pub trait Bundle {
    fn kind(&self) -> InputKind;

    /// The major release of OpenShift, if the files show it.
    fn major(&self) -> Option<u16> {
        Some(4)
    }

    /// The newest version of Kubernetes in the files, where nothing else in them tells the release.
    fn kubernetes_version(&self) -> Option<String> {
        None
    }

    /// For the report's list of sources. `name` is the path that the user gave.
    fn description(&self, name: &Path) -> String;

    /// It must mark each of the scopes as read or as unread.
    fn read_kind(&self, kind: &Declaration, scopes: &[Scope], intake: &mut Intake);

    fn alerts(&self) -> Option<Alerts>;

    fn etcd_members(&self) -> Vec<ReportedMember> {
        Vec::new()
    }

    fn collected_at(&self) -> Option<Timestamp> {
        None
    }
}

impl dyn Bundle {
    pub fn facts(&self, name: &Path, needs: &BTreeSet<Need>, major: u16) -> Facts {
        let mut facts = Facts::default();
        facts.sources.api = SourceState::Read(self.description(name));
        facts.sources.inventory = SourceState::LeftOut("none was given (-i)".to_owned());
        facts.sources.snapshot = Some(name.display().to_string());
        let cluster = &mut facts.cluster;
        cluster.is_openshift_4 = major > 3;
        if let Some(version) = self.kubernetes_version() {
            cluster.kubernetes_version = Fact::Known(version);
        }
        self.read(
            cluster,
            [ClusterVersion::NEED.queries(), queries_for(needs, cluster.major())].concat(),
        );
        cluster.alerts = self
            .alerts()
            .unwrap_or_else(|| Alerts::missing_from(cluster, "none of the files has them"));
        cluster.etcd_members = self.etcd_members();
        facts.collected_at = self.collected_at().unwrap_or_else(|| latest_time_in(facts.cx()));
        list_nodes_without_reading(&mut facts);
        facts
    }

    pub fn read(&self, cluster: &mut Cluster, queries: Vec<Query>) {
        let Ok(()) = fill(cluster, queries, |kind, scopes, intake| {
            self.read_kind(kind, scopes, intake);
            Ok::<_, Infallible>(())
        });
    }
}

/// A time that makes nothing look older than it was.
fn latest_time_in(cx: Cx) -> Timestamp {
    let heartbeats = cx.seen::<Node>().filter_map(|node| node.heartbeat);
    let changes =
        cx.seen::<ClusterOperator>().flat_map(|it| &it.conditions.0).filter_map(|it| it.since);
    heartbeats.chain(changes).max().unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    MustGather,
    Insights,
    OcOutput,
}

/// What a file's path says about it.
pub struct Placement {
    pub layout: Layout,
    /// The top folder of its bundle.
    pub root: PathBuf,
    pub role: Role,
}

pub enum Role {
    Objects(Slot),
    Alerts,
    /// The output of one command of `etcdctl`.
    Etcd,
    Timestamp,
}

/// What a file holds: one object, or the list of a resource in one namespace or in the cluster.
pub struct Slot {
    pub resource: &'static Resource,
    pub scope: Scope,
    /// A whole must-gather that has this single object also has the others of its list.
    pub implies_the_rest: bool,
}

impl Slot {
    pub fn is_of(&self, resource: &Resource) -> bool {
        (self.resource.group, self.resource.plural) == (resource.group, resource.plural)
    }

    /// Whether no kind would keep an object of a file with this text, so that it need not be parsed.
    pub fn has_nothing_in(&self, text: &str) -> bool {
        let mut own = kinds().filter(|kind| self.is_of(kind.id.resource));
        own.all(|kind| (kind.has_nothing_in)(text, self.scope.name.is_some()))
    }
}

/// No file of any other kind is opened. Secrets are among those.
pub fn kinds() -> impl Iterator<Item = &'static Declaration> {
    Declaration::all().filter(|kind| kind.is_read_on(4) && kind.gathered != Gathered::Never)
}

pub fn recognise(path: &Path) -> Option<Placement> {
    let parts: Vec<&str> = path.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    // Archives made on macOS have one of these beside each file.
    if parts.last()?.starts_with("._") {
        return None;
    }
    (0..parts.len()).find_map(|start| {
        let rest = &parts[start..];
        let (layout, role) = (must_gather::role_of(rest).map(|role| (Layout::MustGather, role)))
            .or_else(|| Some((Layout::Insights, insights::role_of(rest)?)))
            .or_else(|| Some((Layout::OcOutput, oc_output::role_of(rest)?)))?;
        let root = parts[..start].iter().filter(|part| **part != ".").collect();
        Some(Placement { layout, root, role })
    })
}

pub fn alerts_in(file: &Content) -> Alerts {
    let origin = file.path.display().to_string();
    match file.text() {
        Ok(text) => Alerts::parse(&text, &origin),
        Err(error) => Alerts::failed(format!("{origin}: {error}")),
    }
}
