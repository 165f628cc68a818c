//! The marks that a fix leaves on a cluster while a policy is set aside.

use serde::{Deserialize, Serialize};

/// As an annotation, it says what is set aside. As a label, it finds the copies that have one.
pub const REMINDER: &str = "ocp-fix/set-aside";
pub const ORIGINAL_ANNOTATION: &str = "ocp-fix/copy-of";
pub const COPY_NAMESPACE: &str = "kube-system";
pub const COPY_KEY: &str = "manifest.json";

/// A deleted object whose copy waits to be restored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetAside {
    pub original: String,
    pub copy: String,
    pub reminder: String,
}
