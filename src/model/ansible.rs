use std::{fmt, str::FromStr};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The numbers of a version such as 2.4.3.0, without a suffix such as `rc1`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnsibleVersion(Vec<u32>);

#[derive(Debug, thiserror::Error)]
#[error("write it like 2.6.20")]
pub struct NotAVersion;

impl AnsibleVersion {
    pub fn is_at_least(&self, other: &[u32]) -> bool {
        self.0.iter().chain(std::iter::repeat(&0)).take(other.len()).ge(other)
    }
}

impl FromStr for AnsibleVersion {
    type Err = NotAVersion;

    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').next();
        let numbers = numbers.unwrap_or_default().split_terminator('.').map(str::parse);
        let numbers: Vec<_> = numbers.try_collect().map_err(|_| NotAVersion)?;
        (numbers.len() >= 2).then_some(Self(numbers)).ok_or(NotAVersion)
    }
}

impl fmt::Display for AnsibleVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0.iter().format("."))
    }
}
