use crate::{
    engine::{Check, Evidence, Finding, Severity},
    model::{Aspect, Cx, ETCD_CONFIG_PATH, EtcdDatabase, Host, Need, Unknown},
};

/// An upgrade rewrites every object, so it needs this much room.
const NEAR_PERCENT: f64 = 80.0;
/// etcd refuses the write that would pass the quota, so the file may stay a little under it.
const FULL_PERCENT: f64 = 95.0;
const MIB: u64 = 1 << 20;

pub struct EtcdQuotaExceeded;

impl Check for EtcdQuotaExceeded {
    fn needs(&self) -> &'static [Need] {
        &[Need::System(Aspect::EtcdDatabase)]
    }

    fn can_judge(&self, cx: Cx) -> bool {
        cx.release().is_none_or(|release| release.major() == 3)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        Ok(cx.hosts().iter().filter_map(finding).collect())
    }
}

fn finding(host: &Host) -> Option<Finding> {
    let EtcdDatabase { data_dir, of_quota, quota_line } = host.system.etcd_database.known()?;
    let (summary, severity) = match of_quota.percent() {
        FULL_PERCENT.. => {
            ("has reached its quota, where the cluster turns read-only", Severity::Critical)
        }
        NEAR_PERCENT.. => ("is near its quota", Severity::Warning),
        _ => return None,
    };
    let size = format!("{} of {} MiB", of_quota.used / MIB, of_quota.size / MIB);
    let quota = quota_line.map(|line| {
        let setting = format!("ETCD_QUOTA_BACKEND_BYTES={}", of_quota.size);
        Evidence::in_file(host, ETCD_CONFIG_PATH, setting).at(line)
    });
    let finding = Finding::new(host.subject(), format!("etcd's database {summary}"))
        .with([Evidence::in_file(host, &EtcdDatabase::path_in(data_dir), size)])
        .with(quota)
        .advising("Back etcd up, defragment one member at a time, then disarm the alarm.");
    Some(finding.at_most(severity))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        checks::testing::Case,
        model::{Fact, Usage},
    };

    fn with_database(release: &str, used: u64) -> Case {
        let mut case = Case::healthy("etcd-quota-exceeded", release);
        let of_quota = Usage { used: used * MIB, size: 4096 * MIB };
        case.host("master1").system.etcd_database =
            Fact::Known(EtcdDatabase { of_quota, ..EtcdDatabase::default() });
        case
    }

    #[test]
    fn the_size_is_judged_against_the_members_own_quota() {
        with_database("3.11", 2100).is_silent();
        assert_eq!(with_database("3.11", 3400).finds("near"), "master1 warning confirmed manual");
        assert_eq!(
            with_database("3.6", 4095).finds("reached"),
            "master1 critical confirmed manual"
        );
        with_database("4.12", 4095).is_silent();
    }
}
