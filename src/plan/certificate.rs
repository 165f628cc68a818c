use std::fmt;

use serde::{Deserialize, Serialize};

use super::FileRef;

/// A client certificate, its key and a kubeconfig that embeds both, named after the user.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClientCertificate {
    pub user: String,
    pub group: String,
    pub days: u32,
    /// The master whose CA key signs, and whose serial file counts.
    pub signer: String,
    /// The kubeconfig that gives the server, its CAs and the folder.
    pub model: FileRef,
}

impl ClientCertificate {
    pub fn file(&self, extension: &str) -> FileRef {
        self.model.sibling(&format!("{}.{extension}", self.user))
    }

    /// The certificate, the key and the kubeconfig, with their modes.
    pub fn files(&self) -> [(FileRef, u32); 3] {
        [("crt", 0o644), ("key", 0o600), ("kubeconfig", 0o600)]
            .map(|(extension, mode)| (self.file(extension), mode))
    }
}

impl fmt::Display for ClientCertificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "issue {}.{{crt,key,kubeconfig}} for {} days, signed on {}",
            self.user, self.days, self.signer
        )
    }
}
