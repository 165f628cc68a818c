//! The `oc` commands of the runbooks, with the real `oc`.

use std::{collections::BTreeMap, fs};

use itertools::Itertools;
use regex::{Captures, Regex};

use crate::{
    harness::Lab,
    states::{LabFix, STATES},
};

const RUNBOOKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/remediations");

/// What a reader would fill in, with `${your_node:?}` written as `NODE`. The first that fits wins.
const PLACEHOLDERS: &[(&str, &str)] = &[
    ("debug node/NODE", "debug node/absent"),
    ("deployment/cluster-version-operator --tail", "deployment/absent --tail"),
    ("delete installplan NAME", "delete installplan absent"),
    (
        r#"NAME -n NAMESPACE --type=merge -p '{"spec":{"max"#,
        r#"other -n shop --type=merge -p '{"spec":{"max"#,
    ),
    ("installplan NAME -n NAMESPACE", "installplan install-backup -n openshift-operators"),
    (
        "machinehealthcheck.machine.openshift.io NAME",
        "machinehealthcheck.machine.openshift.io workers",
    ),
    ("pdb NAME -n NAMESPACE", "pdb web -n shop"),
    ("KIND NAME", "-n shop pdb web"),
    ("apiservice NAME", "apiservice v1.metrics.example.com"),
    ("validatingwebhookconfiguration NAME", "validatingwebhookconfiguration policy"),
    ("clusteroperator NAME", "clusteroperator etcd"),
    ("PODS_MINUS_ONE", "0"),
    ("NAMESPACE", "shop"),
    ("SELECTOR ", "app=web "),
    (" SERVICE\n", " sample\n"),
    (" NAME", " sample"),
    ("/NAME", "/sample"),
    ("=NAME\n", "=rendered-worker-1\n"),
    ("NODE", "worker-0"),
    ("POOL", "worker"),
    (" POD", " absent"),
    ("COPY", "sample"),
    ("CHANNEL", "stable-4.16"),
    ("VERSION", "4.16.0"),
];

/// By id.
fn runbooks(is_wanted: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
    let files = fs::read_dir(RUNBOOKS).unwrap().map(|file| file.unwrap().path());
    let texts = files.map(|path| {
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap())
    });
    let releases = |text: &str| {
        text.lines().find_map(|it| it.strip_prefix("releases: ")).is_some_and(&is_wanted)
    };
    texts.filter(|(_, text)| releases(text)).collect()
}

pub fn only_of_4() -> BTreeMap<String, String> {
    runbooks(|releases| releases.starts_with('4'))
}

/// The lab has no pods that run, no metrics and few objects. A change must still be accepted.
fn may_fail_with(command: &str, error: &str) -> bool {
    let changes = ["patch", "annotate", "label", "scale", "set"].map(|verb| format!("oc {verb} "));
    let lacks_it = ["(NotFound)", "Metrics API not available", "sample\" not found"];
    let found_no_match = error.is_empty() && command.contains("| grep");
    !changes.iter().any(|it| command.starts_with(it))
        && (found_no_match || lacks_it.iter().any(|it| error.contains(it)))
}

#[test]
#[ignore = "needs the lab"]
fn each_command_of_the_runbooks_works_with_the_real_oc() {
    let lab = Lab::up(&["strict-budget", "orphaned-api"]);
    for fix in LabFix::all().iter().filter(|fix| !fix.id.starts_with("mc")) {
        lab.script("break", &[&fix.fault]).exits(0);
    }
    lab.script("merge", &[&format!("{STATES}/samples.yaml")]).exits(0);
    lab.script("break", &["dead-webhook"]).exits(0);
    for file in ["tls.crt", "tls.key", "pull-secret.json"] {
        lab.home.write(file, "{}");
    }
    let texts = runbooks(|releases| releases.ends_with("4.x")).into_values().collect_vec();
    let lines = texts.iter().flat_map(|text| text.lines());
    let commands =
        lines.filter(|it| it.starts_with("    ")).map(str::trim).filter(|it| it.starts_with("oc "));
    let commands = commands.unique().collect_vec();
    assert!(commands.len() > 100, "{commands:?}");
    let placeholder = Regex::new(r"\$\{your_(\w+):\?\}").unwrap();
    let failures = commands.into_iter().filter_map(|command| {
        let bare = placeholder.replace_all(command, |found: &Captures| found[1].to_uppercase());
        let filled =
            PLACEHOLDERS.iter().fold(format!("{bare}\n"), |it, (from, to)| it.replace(from, to));
        let ran = lab.shell(&filled);
        (ran.code != Some(0) && !may_fail_with(command, &ran.stderr))
            .then(|| format!("{filled}{}", ran.stderr))
    });
    let failures = failures.collect_vec();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
