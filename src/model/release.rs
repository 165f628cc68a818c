//! OpenShift releases, such as 3.11, and spans of them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::formats::inventory::Variable;

const LAST_MINOR: u16 = u16::MAX;
const FIRST_KNOWN: Release = Release::new(3, 6);
/// The playbook for 3.9 takes the masters through it, and no cluster stays on it.
const PASSED_THROUGH: Release = Release::new(3, 8);
pub const LAST_OF_3: Release = Release::new(3, 11);
/// It has the same Kubernetes as 5.0, and both follow 4.22.
const LAST_OF_4: Release = Release::new(4, 23);
const FIRST_OF_5: Release = Release::new(5, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Release {
    major: u16,
    minor: u16,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an OpenShift release; write it like 3.11")]
pub struct NotARelease(String);

impl Release {
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }

    pub fn major(self) -> u16 {
        self.major
    }

    pub fn minor(self) -> u16 {
        self.minor
    }

    /// The release built on a Kubernetes `gitVersion`: 1.N lies under 3.N, up to 3.11.
    pub fn under_kubernetes(version: &str) -> Option<Self> {
        let (major, minor) = leading_numbers(version)?;
        (major == 1 && minor <= 11).then_some(Self::new(3, minor))
    }

    /// The release of OpenShift 4 or 5 on this Kubernetes: 4.3 has 1.16, and they move in step since.
    pub fn four_on_kubernetes(version: &str) -> Option<Self> {
        let (major, minor) = leading_numbers(version)?;
        let own = Self::new(4, minor.checked_sub(13)?);
        let own = if own > LAST_OF_4 { Self::new(5, own.minor - LAST_OF_4.minor) } else { own };
        (major == 1 && minor >= 16).then_some(own)
    }

    /// Its place among the releases since 4.0. Releases with the same Kubernetes have the same.
    pub fn rank(self) -> u32 {
        u32::from(self.minor) + if self.major > 4 { u32::from(LAST_OF_4.minor) } else { 0 }
    }

    pub fn next_minor(self) -> Self {
        match self {
            LAST_OF_4 => FIRST_OF_5,
            _ => Self::new(self.major, self.minor.saturating_add(1)),
        }
    }

    /// By how many minors a kubelet may be older than this release's API server.
    pub fn kubelet_skew(self) -> u32 {
        match self.major {
            4 => 2 - u32::from(self.minor % 2),
            _ => u32::from(self.minor.min(2)) + 1,
        }
    }

    /// Whether the control plane can go to `target` while the other nodes wait and reboot once.
    pub fn is_eus_step_to(self, target: Self) -> bool {
        self >= Self::new(4, 8)
            && (self.major, target.major) == (4, 4)
            && self.minor.is_multiple_of(2)
            && target.rank() == self.rank() + 2
    }

    /// The same for one of OpenShift's own builds, which end in `+COMMIT`.
    pub fn of_build(version: &str) -> Option<Self> {
        Self::under_kubernetes(version).filter(|_| version.contains('+'))
    }

    /// The releases that an upgrade to `target` stops at, or `None` if there is no way there.
    pub fn path_to(self, target: Self) -> Option<Vec<Self>> {
        if (self.major, target.major) == (4, 5) {
            let last = Self::new(4, LAST_OF_4.minor - 1).max(self);
            return Some(
                [self.path_to(last)?, vec![FIRST_OF_5], FIRST_OF_5.path_to(target)?].concat(),
            );
        }
        let is_stop = |release: &Self| *release != PASSED_THROUGH;
        let exists = target.major > 3 || (FIRST_KNOWN..=LAST_OF_3).contains(&target);
        let steps = (self.minor..=target.minor).skip(1).map(|minor| Self::new(self.major, minor));
        (self.major == target.major && self <= target && exists && is_stop(&target))
            .then(|| steps.filter(is_stop).collect())
    }
}

impl Variable {
    /// The release in a version, an image tag or a package suffix.
    pub fn as_release(&self) -> Option<Release> {
        Release::in_variable(self.value.as_ref()?)
    }
}

impl Release {
    /// A release, an image tag or a package suffix, as an inventory has it.
    pub fn in_variable(value: &serde_json::Value) -> Option<Self> {
        // Unquoted, 3.10 is read as the number 3.1.
        if value.as_f64() == Some(3.1) {
            return Some(Self::new(3, 10));
        }
        crate::formats::inventory::value::as_text(value).trim_matches(['-', '*']).parse().ok()
    }
}

fn leading_numbers(version: &str) -> Option<(u16, u16)> {
    let mut parts = version.trim().trim_start_matches('v').split(['.', '+', '-']);
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

impl FromStr for Release {
    type Err = NotARelease;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match leading_numbers(text) {
            Some((major @ 3.., minor)) => Ok(Self::new(major, minor)),
            _ => Err(NotARelease(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Release {
    type Error = NotARelease;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Every release from `first` to `last`, written `3.7 to 3.11`, `4.8 to 4.x` or `4.x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Releases {
    pub first: Release,
    pub last: Release,
}

impl Releases {
    pub const FOUR: Self = Self { first: Release::new(4, 0), last: Release::new(4, LAST_MINOR) };

    pub fn overlaps(self, other: Self) -> bool {
        self.reaches(other.first) && other.reaches(self.first)
    }

    /// 4 also stands for 5.
    pub fn has_major(self, major: u16) -> bool {
        (self.first.major.min(4)..=self.last.major.min(4)).contains(&major)
    }

    /// OpenShift 5 continues OpenShift 4, so `4.x` includes it.
    fn reaches(self, release: Release) -> bool {
        release <= self.last || self.last == Self::FOUR.last
    }
}

impl TryFrom<String> for Releases {
    type Error = NotARelease;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (first, last) = text.split_once(" to ").unwrap_or((&text, &text));
        let bound = |text: &str, any_minor: u16| match text.strip_suffix(".x") {
            Some(major) => format!("{major}.{any_minor}").parse(),
            None => text.parse(),
        };
        Ok(Self { first: bound(first, 0)?, last: bound(last, LAST_MINOR)? })
    }
}

impl From<Releases> for String {
    fn from(releases: Releases) -> Self {
        releases.to_string()
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = *self;
        match last.minor {
            LAST_MINOR if first == Release::new(last.major, 0) => write!(f, "{}.x", last.major),
            LAST_MINOR => write!(f, "{first} to {}.x", last.major),
            _ if first == last => write!(f, "{first}"),
            _ => write!(f, "{first} to {last}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_versions_as_clusters_write_them() {
        for (text, minor) in
            [("3.10", 10), ("v3.11.272", 11), ("v3.6.0+c4dd4cf", 6), ("3.6.173.0.103", 6)]
        {
            assert_eq!(text.parse::<Release>().unwrap(), Release::new(3, minor));
        }
        for text in ["", "3", "latest", "1.9", "3.x"] {
            assert!(text.parse::<Release>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_span_may_be_open_to_all_later_minors() {
        let span = |text: &str| Releases::try_from(text.to_owned()).unwrap();
        for text in ["4.x", "3.7 to 4.x", "3.6 to 3.11", "3.11"] {
            assert_eq!(span(text).to_string(), text);
        }
        assert!(span("4.8 to 4.x").overlaps(span("5.1")) && !span("3.x").overlaps(span("5.0")));
        assert!(span("4.x").overlaps(span("4.21")) && !span("4.x").overlaps(span("3.x")));
    }

    #[test]
    fn an_upgrade_stops_at_each_minor_but_3_8() {
        let path = |from: &str, to: &str| {
            let path = from.parse::<Release>().unwrap().path_to(to.parse().unwrap())?;
            Some(path.iter().map(Release::to_string).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(path("3.6", "3.11").unwrap(), "3.7 3.9 3.10 3.11");
        assert_eq!(path("3.8", "3.9").unwrap(), "3.9");
        assert_eq!(path("3.11", "3.11").unwrap(), "");
        assert_eq!(path("4.12", "4.14").unwrap(), "4.13 4.14");
        assert_eq!(path("4.22", "5.0").unwrap(), "5.0");
        assert_eq!(path("4.21", "5.1").unwrap(), "4.22 5.0 5.1");
        for (from, to) in [("3.7", "3.8"), ("3.11", "3.12"), ("3.11", "4.1"), ("3.9", "3.7")] {
            assert_eq!(path(from, to), None, "{from} to {to}");
        }
    }

    #[test]
    fn orders_by_number_not_by_text() {
        assert!(Release::new(3, 9) < Release::new(3, 10));
    }

    #[test]
    fn maps_only_the_kubernetes_versions_under_openshift_3() {
        assert_eq!(Release::under_kubernetes("v1.10.0+b81c8f8"), Some(Release::new(3, 10)));
        assert_eq!(Release::under_kubernetes("v1.34.3"), None);
    }
}
