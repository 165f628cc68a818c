use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::FileRef;
use crate::{
    formats::pki::{KeyId, Profile},
    model::ObjectRef,
};

/// Gives the first certificate of a file new dates, for good. Its key stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Renewal {
    pub file: FileRef,
    /// The file is a kubeconfig.
    pub embedded: bool,
    /// With `ends`, the certificate that was shown. No other is signed.
    pub key_id: KeyId,
    pub ends: Timestamp,
    /// At most: it never outlasts its issuer.
    pub days: u32,
    /// The CA's certificate on a master, beside its key.
    pub issuer: FileRef,
}

impl Renewal {
    pub fn is_done_by(&self, found: &Profile) -> bool {
        found.not_after > self.ends
    }

    pub fn means(&self, found: &Profile) -> bool {
        (&found.key_id, found.not_after) == (&self.key_id, self.ends)
    }
}

impl fmt::Display for Renewal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, days, issuer, .. } = self;
        write!(f, "renew {} for up to {days} days, signed with {issuer}", file.path)
    }
}

/// Replaces a kubeconfig by a copy of another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KubeconfigCopy {
    pub from: FileRef,
    pub to: FileRef,
    /// The copy keeps only the server and its CAs, and logs in with this service account's token.
    pub token: Option<AccountToken>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AccountToken {
    pub account: String,
    pub secret: ObjectRef,
}

impl fmt::Display for KubeconfigCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.token {
            Some(token) => write!(f, "write {} with the token of {}", self.to.path, token.secret),
            None => write!(f, "copy {} to {}", self.from.path, self.to.path),
        }
    }
}
