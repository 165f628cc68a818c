//! What the installer would refuse, on live masters.

use crate::harness::{Lab, MASTER_CONFIG};

const HTPASSWD: &str = "htpasswd-path-outside-master-dir";
const COPY: &str = "/etc/origin/master/htpasswd";
const MASTERS: [&str; 3] = ["master1", "master2", "master3"];

#[test]
#[ignore = "needs the lab; tests/run runs it"]
fn an_inventory_and_its_masters_are_made_ready_for_3_11() {
    let lab = Lab::up("htpasswd-ha");
    crate::sosreports::show(&lab, &["master3"], &[]);
    let state = || (MASTERS.map(|master| lab.tree(master, "/etc/origin")), lab.read("hosts"));
    let (before, config) = (state(), lab.file("master2", MASTER_CONFIG));
    let options = format!(
        "-i hosts --upgrade-to 3.11 --only {HTPASSWD},removed-inventory-variable,node-group-missing"
    );
    let scan = format!("scan {options},master-config-path-unmounted -o json");
    let audit_log = "master-config-path-unmounted master3.example.com";
    let found = lab.run(&scan).exits(1).holds_no_secret().findings();
    assert_eq!(found.iter().filter(|it| it.starts_with(HTPASSWD)).count(), 4, "{found:?}");

    // Another file in the copy's place stops the fix before any master is touched.
    lab.on("master3", &format!("echo other >{COPY}"));
    let apply_one = format!("apply --yes -i hosts --upgrade-to 3.11 --only {HTPASSWD}");
    lab.run(&apply_one).exits(1).says("exists and differs");
    lab.on("master3", &format!("rm {COPY}"));
    assert_eq!(state(), before);

    lab.run(&format!("apply --yes {options}")).exits(0).holds_no_secret();
    for master in MASTERS {
        lab.on(master, &format!("cmp /etc/origin/users {COPY}; [[ $(stat -c %a {COPY}) == 600 ]]"));
        assert_eq!(lab.api_starts(master), 2, "{master}");
    }
    assert_eq!(lab.file("master2", MASTER_CONFIG), config.replace("/etc/origin/users", COPY));
    assert_eq!(lab.run(&scan).findings(), [audit_log]);
    lab.shell(r#"! grep -r planted-secret "$XDG_STATE_HOME/ocp-fix/runs""#).exits(0);

    lab.run("undo --yes").exits(0);
    assert_eq!(state(), before);
}
