use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// One thing that may have been learnt about a cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact<T> {
    Known(T),
    /// We looked, and there is no such thing.
    Absent,
    /// We looked and could not tell, for this reason.
    Unknown(String),
    /// Nobody looked. This is also what an older snapshot says of a newer fact.
    #[default]
    NotCollected,
}

impl<T> Fact<T> {
    pub fn known(&self) -> Option<&T> {
        match self {
            Self::Known(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn is_not_collected(&self) -> bool {
        matches!(self, Self::NotCollected)
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Fact<U>) -> Fact<U> {
        match self {
            Self::Known(value) => next(value),
            Self::Absent => Fact::Absent,
            Self::Unknown(reason) => Fact::Unknown(reason),
            Self::NotCollected => Fact::NotCollected,
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Fact<U> {
        self.and_then(|value| Fact::Known(convert(value)))
    }

    pub fn zip<U>(self, other: Fact<U>) -> Fact<(T, U)> {
        self.and_then(|value| other.map(|other| (value, other)))
    }

    /// For things that need not exist, whose absence is an answer.
    pub fn optional(self) -> Fact<Option<T>> {
        match self {
            Self::Absent => Fact::Known(None),
            other => other.map(Some),
        }
    }

    /// A value that cannot be converted is unknown, with the error as the reason.
    pub fn try_map<U, E: Display>(self, convert: impl FnOnce(T) -> Result<U, E>) -> Fact<U> {
        self.and_then(|value| convert(value).map(Some).into())
    }

    /// For things that must exist, whose absence means that we cannot judge.
    pub fn required(self, reason: impl FnOnce() -> String) -> Self {
        match self {
            Self::Absent => Self::Unknown(reason()),
            other => other,
        }
    }

    pub fn as_ref(&self) -> Fact<&T> {
        match self {
            Self::Known(value) => Fact::Known(value),
            Self::Absent => Fact::Absent,
            Self::Unknown(reason) => Fact::Unknown(reason.clone()),
            Self::NotCollected => Fact::NotCollected,
        }
    }

    /// Whether the fact was settled, without its value.
    pub fn status(&self) -> Fact<()> {
        self.as_ref().map(drop)
    }
}

/// Known if all are. Every item is looked at, so that a host is asked for all in one round trip.
impl<T> FromIterator<Fact<T>> for Fact<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = Fact<T>>>(facts: I) -> Self {
        facts.into_iter().fold(Self::Known(Vec::new()), |all, next| {
            all.zip(next).map(|(mut all, next)| {
                all.push(next);
                all
            })
        })
    }
}

impl<T> From<Option<T>> for Fact<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Self::Known)
    }
}

impl<T, E: Display> From<Result<Option<T>, E>> for Fact<T> {
    fn from(result: Result<Option<T>, E>) -> Self {
        result.map_or_else(|error| Self::Unknown(format!("{error:#}")), Self::from)
    }
}
