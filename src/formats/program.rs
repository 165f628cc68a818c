//! What a person types to run this binary, which `oc` and `kubectl` can also run as a plugin.

use std::{env, fmt, path::PathBuf};

/// Prints as the start of a suggested command.
pub struct Program;

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let path = PathBuf::from(env::args_os().next().unwrap_or_default());
        formatter.write_str(match path.file_name().and_then(|name| name.to_str()) {
            Some("oc-fix") => "oc fix",
            Some("kubectl-fix") => "kubectl fix",
            _ => "ocp-fix",
        })
    }
}
