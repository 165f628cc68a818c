use itertools::Itertools;

use crate::{
    engine::{Check, Evidence, Finding},
    model::{AnsibleVersion, Cx, Need, Release, Unknown},
};

const SUBJECT: &str = "ansible";

/// What the last playbooks of a release accept.
struct Accepted {
    release: Release,
    from: &'static [u32],
    below: Option<&'static [u32]>,
}

const ACCEPTED: [Accepted; 5] = [
    Accepted { release: Release::new(3, 6), from: &[2, 2, 2], below: None },
    Accepted { release: Release::new(3, 7), from: &[2, 3, 2], below: None },
    Accepted { release: Release::new(3, 9), from: &[2, 4, 3], below: Some(&[2, 8]) },
    Accepted { release: Release::new(3, 10), from: &[2, 4, 3], below: Some(&[2, 8]) },
    Accepted { release: Release::new(3, 11), from: &[2, 5, 7], below: None },
];

pub struct AnsibleVersionUnsupported;

impl Check for AnsibleVersionUnsupported {
    fn needs(&self) -> &'static [Need] {
        &[Need::AnsibleVersion]
    }

    /// The log may be from another control host, or the version may not have been looked up.
    fn refutes_logs(&self) -> bool {
        false
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(version) = cx.ansible_version() else {
            return Ok(Vec::new());
        };
        let refusing = ACCEPTED.iter().filter(|it| it.will_be_run(cx) && !it.includes(version));
        let demands = refusing.map(Accepted::demand).join("; ");
        let finding = Finding::new(SUBJECT, format!("is {version}, and {demands}"))
            .with([Evidence::new("control host", format!("ansible {version}"))])
            .advising(
                "If another host runs the playbooks, give its version with --ansible-version.",
            );
        Ok(Vec::from_iter((!demands.is_empty()).then_some(finding)))
    }
}

impl Accepted {
    /// An upgrade runs the playbooks of the later releases only.
    fn will_be_run(&self, cx: Cx) -> bool {
        cx.releases_at_stake().is_some_and(|at_stake| {
            self.release == at_stake.last
                || (at_stake.first < self.release && self.release < at_stake.last)
        })
    }

    fn includes(&self, version: &AnsibleVersion) -> bool {
        version.is_at_least(self.from) && !self.below.is_some_and(|it| version.is_at_least(it))
    }

    fn demand(&self) -> String {
        let below = self.below.map(|below| format!(", below {}", below.iter().join(".")));
        let (release, from) = (self.release, self.from.iter().join("."));
        format!("the playbooks of {release} need {from} or later{}", below.unwrap_or_default())
    }
}
