//! The files that a master's config names and its static pods, from 3.10, cannot see.

use serde::{Deserialize, Serialize};

use super::Located;

/// From 3.10 the installer knows no other place for it.
pub const PASSWORD_FILE: &str = "/etc/origin/master/htpasswd";
pub const IDENTITY_PROVIDERS: [&str; 2] = ["oauthConfig", "identityProviders"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConfigPaths {
    /// Those that the installer refuses.
    pub unmounted: Vec<UnmountedPath>,
    /// The file of each htpasswd provider, wherever it is.
    pub password_files: Vec<PasswordFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnmountedPath {
    /// The keys that lead to it, joined by dots.
    pub key: String,
    pub path: Located<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PasswordFile {
    /// Its provider's place among the identity providers.
    pub index: usize,
    /// As the config spells it.
    pub path: Located<String>,
}

/// Whether the text looks like a path, and is outside the folders that the installer allows.
pub fn is_unmounted(text: &str) -> bool {
    const MOUNTED: [&str; 6] = [
        "/etc/origin/master/",
        "/etc/origin/cloudprovider",
        "/etc/origin/kubelet-plugins",
        "/usr/libexec/kubernetes/kubelet-plugins",
        "/var/lib/origin",
        "/var/log/origin",
    ];
    (text.starts_with('/') || text.starts_with("../"))
        && !MOUNTED.iter().any(|folder| text.starts_with(folder))
}
