//! The Kubernetes API as plain JSON, which is the same from 1.6 to today.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

pub use http::Method;

const PAGE_SIZE: &str = "500";

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the API has no such object")]
    NotFound,
    #[error("the object was changed by someone else")]
    Conflict,
    #[error("the API rejected the credentials; log in again, or pass a valid --kubeconfig")]
    Unauthorized,
    #[error("{0}; use a cluster-admin's kubeconfig")]
    Forbidden(String),
    #[error("{0}")]
    Unreachable(String),
    #[error("the API answered: {0}")]
    Other(String),
}

pub trait Api: Send + Sync {
    /// A PATCH is a merge patch. There is no dry run: old servers ignore the flag and make the change.
    fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<String, ApiError>;

    /// A GET with the user's token, from a host whose certificate one of `authorities` has signed.
    /// `None` if the user has no token.
    fn get_from_route(
        &self,
        _host: &str,
        _authorities: &str,
        _path: &str,
    ) -> Result<Option<String>, ApiError> {
        Ok(None)
    }
}

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(default)]
    metadata: PageMetadata,
    /// It may be `null`. An answer without this key is no list, and must not pass for an empty one.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
struct PageMetadata {
    r#continue: Option<String>,
}

impl dyn Api + '_ {
    /// `None` if the server answers 404.
    pub fn get_text(&self, path: &str) -> Result<Option<String>, ApiError> {
        match self.call(Method::GET, path, None) {
            Err(ApiError::NotFound) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, ApiError> {
        self.get_text(path)?.map(|body| parse(&body, path)).transpose()
    }

    /// Hands over each item as JSON, page by page, so that a large list is never held whole.
    /// False if the server does not serve the resource.
    pub fn list(
        &self,
        path: &str,
        filters: &[(&str, &str)],
        mut each: impl FnMut(&str),
    ) -> Result<bool, ApiError> {
        let mut next: Option<String> = None;
        loop {
            let query = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(filters)
                .append_pair("limit", PAGE_SIZE)
                .extend_pairs(next.iter().map(|token| ("continue", token)))
                .finish();
            let body = match self.get_text(&format!("{path}?{query}"))? {
                Some(body) => body,
                None if next.is_none() => return Ok(false),
                None => return Err(ApiError::Other(format!("404 for a later page of {path}"))),
            };
            let page: Page = parse(&body, path)?;
            page.items.into_iter().flatten().for_each(|item| each(item.get()));
            next = page.metadata.r#continue.filter(|token| !token.is_empty());
            if next.is_none() {
                return Ok(true);
            }
        }
    }
}

/// The parser's own message may quote the body, which may hold a secret.
fn parse<'a, T: Deserialize<'a>>(body: &'a str, path: &str) -> Result<T, ApiError> {
    serde_json::from_str(body)
        .map_err(|_| ApiError::Other(format!("something other than the expected JSON at {path}")))
}
