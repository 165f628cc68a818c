use std::fmt;

use serde::{Deserialize, Serialize};

/// A first rule in a host's running firewall that lets a UDP port in. It is saved to no file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Opening {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Opening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the firewall rule for UDP {} on {}", self.port, self.host)
    }
}
