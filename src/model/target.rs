//! The value of `--upgrade-to`.

use std::{fmt, str::FromStr};

use semver::Version;
use serde::{Deserialize, Serialize};

use super::{Facts, Release, release::LAST_OF_3};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Target {
    Minor(Release),
    /// Only on OpenShift 4.
    Exact(Version),
    /// The newest release that is recommended for the cluster.
    Latest,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an OpenShift release; write it like 3.11, 4.16, 4.16.32 or latest")]
pub struct NotATarget(String);

impl Release {
    pub fn of(version: &Version) -> Option<Self> {
        Some(Self::new(version.major.try_into().ok()?, version.minor.try_into().ok()?))
    }
}

impl Facts {
    /// What `latest` means depends on the facts, so call this again after more are read.
    pub fn aim_at(&mut self, target: Option<&Target>) {
        self.exact_target = match target {
            Some(Target::Exact(version)) => Some(version.clone()),
            Some(Target::Latest) => self.cx().newest_recommended().cloned(),
            Some(Target::Minor(_)) | None => None,
        };
        self.upgrade_to = match target {
            Some(Target::Minor(release)) => Some(*release),
            Some(Target::Latest) if !self.cluster.is_openshift_4 => Some(LAST_OF_3),
            Some(_) => self.exact_target.as_ref().and_then(Release::of).or(self.release()),
            None => None,
        };
    }
}

impl FromStr for Target {
    type Err = NotATarget;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "latest" {
            return Ok(Self::Latest);
        }
        let release: Release = text.parse().map_err(|_| NotATarget(text.to_owned()))?;
        Ok(match text.trim().trim_start_matches('v').parse() {
            Ok(version) if release.major() > 3 => Self::Exact(version),
            _ => Self::Minor(release),
        })
    }
}

impl TryFrom<String> for Target {
    type Error = NotATarget;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minor(release) => release.fmt(f),
            Self::Exact(version) => version.fmt(f),
            Self::Latest => f.write_str("latest"),
        }
    }
}
