//! A part of the objects of one kind: what a source is asked for, and what the store says it holds.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::{Deserialize, Serialize};

use super::ObjectRef;
use crate::model::Labels;

/// A field that is `None` does not narrow the scope.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<LabelSelector>,
    /// A field selector. Only an API server applies it, so it must not be needed for a right answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<String>,
}

impl Scope {
    pub fn everything() -> Self {
        Self::default()
    }

    pub fn namespace(namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..Self::default() }
    }

    pub fn object(object: &ObjectRef) -> Self {
        let (namespace, name) = (object.namespace.clone(), Some(object.name.clone()));
        Self { namespace, name, ..Self::default() }
    }

    pub fn with_selector(self, selector: LabelSelector) -> Self {
        Self { labels: Some(selector), ..self }
    }

    pub fn with_labels(self, labels: &Labels) -> Self {
        self.with_selector(LabelSelector {
            match_labels: Some(labels.clone()),
            match_expressions: None,
        })
    }

    pub fn with_fields(self, fields: &str) -> Self {
        Self { fields: Some(fields.to_owned()), ..self }
    }

    /// `None` for a label selector that Kubernetes would reject.
    pub fn selector(&self) -> Option<Selector> {
        self.labels.clone().unwrap_or_default().try_into().ok()
    }

    /// A test of an object's labels against the label selector.
    pub fn label_filter(&self) -> impl Fn(&Labels) -> bool + Clone + use<> {
        let selector = self.selector();
        move |labels| selector.as_ref().is_some_and(|it| it.matches(labels))
    }

    /// Whether every object of `other` is also in this scope.
    pub fn contains(&self, other: &Self) -> bool {
        fn contains<T: PartialEq>(outer: &Option<T>, inner: &Option<T>) -> bool {
            outer.is_none() || outer == inner
        }
        contains(&self.namespace, &other.namespace)
            && contains(&self.name, &other.name)
            && contains(&self.labels, &other.labels)
            && contains(&self.fields, &other.fields)
    }

    /// Whether a gap in this scope is also one in `other`. Each selector is read by itself.
    pub fn overlaps(&self, other: &Self) -> bool {
        fn overlaps<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
            one.is_none() || other.is_none() || one == other
        }
        overlaps(&self.namespace, &other.namespace)
            && overlaps(&self.name, &other.name)
            && overlaps(&self.labels, &other.labels)
    }
}
