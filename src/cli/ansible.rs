//! The version of Ansible on the machine that ocp-fix runs on.

use std::process::{Command, Stdio};

use crate::{formats::trace, model::AnsibleVersion};

/// `None` where there is no Ansible that works, so that this cannot be the control host.
pub fn installed_version() -> Option<AnsibleVersion> {
    let output =
        trace::output(Command::new("ansible").arg("--version").stdin(Stdio::null())).ok()?;
    version_in(&String::from_utf8_lossy(&output.stdout))
}

/// The first line is `ansible 2.6.20` or `ansible [core 2.14.18]`.
fn version_in(output: &str) -> Option<AnsibleVersion> {
    output.lines().next()?.split([' ', ']']).find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_old_and_new_banners() {
        for (output, version) in [
            ("ansible 2.4.6.0\n  python version = 2.7.5", Some("2.4.6.0")),
            ("ansible [core 2.14.18]\n", Some("2.14.18")),
            ("ansible 2.7.0rc1", Some("2.7.0")),
            ("ERROR: no locale\n2.7.5", None),
        ] {
            assert_eq!(version_in(output).map(|it| it.to_string()).as_deref(), version);
        }
    }
}
