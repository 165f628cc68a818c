//! The real sos on the lab's hosts, against a live scan.

use serde_json::Value;

use crate::harness::Lab;

/// A service that keeps restarting may be up at one look and down at the next.
const MAY_DIFFER: [&str; 2] = ["control-plane-down", "kubelet-down"];

fn id_and_subject(finding: &Value) -> (&str, &str) {
    (finding["id"].as_str().unwrap(), finding["subject"].as_str().unwrap())
}

/// Each live finding of these hosts is also in the scan of their sosreports, or that names what is
/// missing. It confirms no other. Returns the ids that both have.
fn agree_with_the_live_scan(lab: &Lab, hosts: &[&str]) -> Vec<String> {
    hosts.iter().for_each(|host| lab.sosreport(host));
    let saved = lab.run("scan -o json sos hosts").holds_no_secret().json();
    let live = lab.run("scan -o json -i hosts --connect-timeout 2").json();
    let is_of_hosts =
        |it: &&Value| hosts.iter().any(|host| it["subject"] == format!("{host}.example.com"));
    let [saved_findings, live_findings] = [&saved, &live]
        .map(|it| Vec::from_iter(it["findings"].as_array().unwrap().iter().filter(is_of_hosts)));
    let is_among =
        |all: &[&Value], one| all.iter().any(|it| id_and_subject(it) == id_and_subject(one));

    for finding in &live_findings {
        let names_it = |gap: &Value| {
            gap["ids"].as_array().unwrap().contains(&finding["id"])
                && (gap["subject"] == "api" || gap["subject"] == finding["subject"])
        };
        let is_named = saved["not_checked"].as_array().unwrap().iter().any(names_it);
        assert!(
            is_named || is_among(&saved_findings, finding),
            "{finding:#} is missing in {saved:#}"
        );
    }
    let confirmed = saved_findings.iter().filter(|it| it["confidence"] == "confirmed");
    for finding in confirmed.filter(|it| !MAY_DIFFER.contains(&id_and_subject(it).0)) {
        assert!(is_among(&live_findings, finding), "{finding:#} is not in {live:#}");
    }
    let both = saved_findings.iter().filter(|it| is_among(&live_findings, it));
    both.map(|it| id_and_subject(it).0.to_owned()).collect()
}

/// The sosreports of these hosts agree with the live scan, and have at least these findings.
#[track_caller]
pub fn show(lab: &Lab, hosts: &[&str], ids: &[&str]) {
    let found = agree_with_the_live_scan(lab, hosts);
    assert!(ids.iter().all(|id| found.iter().any(|it| it == id)), "{found:?}");
}
