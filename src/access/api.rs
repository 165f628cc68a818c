//! The Kubernetes API as plain JSON, which is the same from 1.6 to today.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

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
}

#[derive(Deserialize)]
struct Page<T> {
    #[serde(default)]
    metadata: PageMetadata,
    items: Option<Vec<T>>,
}

#[derive(Default, Deserialize)]
struct PageMetadata {
    r#continue: Option<String>,
}

impl dyn Api + '_ {
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, ApiError> {
        match self.call(Method::GET, path, None) {
            Ok(body) => serde_json::from_str(&body).map(Some).map_err(|_| {
                ApiError::Other(format!("something other than the expected JSON at {path}"))
            }),
            Err(ApiError::NotFound) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// A resource of all namespaces, with the first of `versions` that serves it.
    pub fn list_newest<T: DeserializeOwned>(
        &self,
        versions: &[&'static str],
        resource: &str,
    ) -> Result<Option<(&'static str, Vec<T>)>, ApiError> {
        for version in versions {
            if let Some(items) = self.list::<T, T>(&format!("/apis/{version}/{resource}"), &[])? {
                return Ok(Some((version, items)));
            }
        }
        Ok(None)
    }

    /// Converts page by page, so that a large list is never held whole. `None` if it is not served.
    pub fn list<T: DeserializeOwned, U: From<T>>(
        &self,
        path: &str,
        filters: &[(&str, &str)],
    ) -> Result<Option<Vec<U>>, ApiError> {
        let mut items = Vec::new();
        let mut next: Option<String> = None;
        loop {
            let query = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(filters)
                .append_pair("limit", PAGE_SIZE)
                .extend_pairs(next.iter().map(|token| ("continue", token)))
                .finish();
            let Some(page) = self.get::<Page<T>>(&format!("{path}?{query}"))? else {
                return Ok(None);
            };
            items.extend(page.items.into_iter().flatten().map(U::from));
            next = page.metadata.r#continue.filter(|token| !token.is_empty());
            if next.is_none() {
                return Ok(Some(items));
            }
        }
    }
}
