//! A read that fails, in each of the ways in which real ones do.

use serde_json::{Value, json};

use crate::access::ApiError;

/// Something that a run reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// A GET of this path, with any query.
    Api(String),
    /// Everything on this host.
    Host(String),
    /// This request, on every host.
    OnHosts(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Forbidden,
    Unavailable,
    Timeout,
    /// A list that the server had before answers 404.
    NoLongerServed,
    /// Each object has fields of the wrong type.
    Malformed,
    /// The list is right, and has one more object, which is malformed.
    OddNeighbour,
}

/// When a read begins to fail. It never recovers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Onset {
    Start,
    FirstChange,
    /// The scan that is to prove the fix. The fault is back by then, so no proof may pass.
    Proof,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FailingRead {
    pub read: Read,
    pub failure: Failure,
    pub onset: Onset,
}

impl Read {
    pub fn failures(&self, onset: Onset) -> impl Iterator<Item = FailingRead> {
        use Failure::{Forbidden, Malformed, NoLongerServed, Timeout, Unavailable};
        let failures: &[_] = match (self, onset) {
            (Self::Api(_), Onset::Start) => &[Forbidden, Unavailable, Timeout, Malformed],
            (Self::Api(_), Onset::FirstChange) => &[Unavailable, Malformed],
            (Self::Api(_), Onset::Proof) => {
                &[Forbidden, Unavailable, Timeout, Malformed, NoLongerServed]
            }
            (Self::Host(_), _) => &[Timeout],
            // Between the first change and the proof, a failed request only fails its step.
            (Self::OnHosts(_), Onset::FirstChange) => &[],
            (Self::OnHosts(_), _) => &[Forbidden],
        };
        failures.iter().map(move |&failure| FailingRead { read: self.clone(), failure, onset })
    }
}

impl Failure {
    /// What the API answers in place of `answer`.
    pub fn spoil(self, answer: Result<Value, ApiError>) -> Result<Value, ApiError> {
        let mut answer = match self {
            Self::Forbidden => return Err(ApiError::Forbidden("403".into())),
            Self::Unavailable => return Err(ApiError::Other("503".into())),
            Self::Timeout => return Err(ApiError::Unreachable("no answer in time".into())),
            Self::Malformed | Self::OddNeighbour | Self::NoLongerServed => answer?,
        };
        match (self, answer.get_mut("items").and_then(Value::as_array_mut)) {
            (Self::NoLongerServed, Some(_)) => return Err(ApiError::NotFound),
            (Self::Malformed, Some(items)) => items.iter_mut().for_each(malform),
            (Self::Malformed, None) => malform(&mut answer),
            (_, Some(items)) => {
                items.insert(0, json!({ "metadata": { "name": "odd" } }));
                malform(&mut items[0]);
            }
            (_, None) => {}
        }
        Ok(answer)
    }
}

fn malform(object: &mut Value) {
    for field in ["gitVersion", "spec", "status", "data", "subsets", "webhooks"] {
        object[field] = json!(7);
    }
    object["metadata"]["labels"] = json!(7);
}
