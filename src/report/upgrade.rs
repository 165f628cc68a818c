//! The upgrade verdict in words, and the plan hop by hop.

use itertools::Itertools;
use serde::Serialize;

use super::{Commands, count, text::name_list};
use crate::{
    engine::{Answer, Answered, Blocker, Reply, UpgradeVerdict},
    model::Release,
};

/// The report's "Not checked" section has the full list.
const MAX_DOUBTS: usize = 5;
const MAX_PER_QUESTION: usize = 3;
const UPGRADE_PLAYBOOKS: &str =
    "/usr/share/ansible/openshift-ansible/playbooks/byo/openshift-cluster/upgrades";

#[derive(Serialize)]
pub struct UpgradePlan {
    pub answer: Answer,
    pub headline: String,
    pub stages: Vec<Stage>,
    pub questions_heading: &'static str,
    pub questions: Vec<QuestionRow>,
    pub commands_heading: &'static str,
    pub commands: Vec<String>,
    pub doubts_heading: &'static str,
    /// Those that no question shows.
    pub doubts: Vec<String>,
}

#[derive(Serialize)]
pub struct QuestionRow {
    pub answer: Reply,
    pub label: &'static str,
    pub question: &'static str,
    pub details: Vec<String>,
}

impl From<&Answered> for QuestionRow {
    fn from(it: &Answered) -> Self {
        let (label, details) = match it.answer {
            Reply::Passed => ("passed", Vec::new()),
            Reply::Failed => ("failed", vec![it.failed_checks.join(", ")]),
            Reply::NotRead => ("not read", first_few(it.not_read.clone(), MAX_PER_QUESTION)),
        };
        Self { answer: it.answer, label, question: it.question, details }
    }
}

fn first_few(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let rest = lines.split_off(most);
        lines.push(format!("and {} more", rest.len()));
    }
    lines
}

#[derive(Serialize)]
pub struct Stage {
    pub kind: StageKind,
    pub title: String,
    /// The release that an upgrade leads to.
    pub to: Option<Release>,
    /// To fix before the stage's steps.
    pub blockers: Vec<Problem>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    Repair,
    Backup,
    Upgrade,
}

#[derive(Serialize)]
pub struct Problem {
    /// It counts through all stages.
    pub number: usize,
    pub text: String,
    #[serde(flatten)]
    pub blocker: Blocker,
}

#[derive(Serialize)]
pub struct Step {
    pub text: String,
    pub command: String,
}

fn step(text: impl Into<String>, command: impl Into<String>) -> Step {
    Step { text: text.into(), command: command.into() }
}

impl UpgradePlan {
    pub fn new(verdict: &UpgradeVerdict, commands: &Commands) -> Self {
        let mut doubts = verdict.doubts.clone();
        doubts.retain(|doubt| !verdict.questions.iter().any(|it| it.not_read.contains(doubt)));
        let open = verdict.questions.iter().filter(|it| it.answer == Reply::NotRead);
        let to_run = open.flat_map(|it| it.commands.iter().cloned()).unique();
        Self {
            answer: verdict.verdict,
            headline: format!("Upgrade to {}: {}", verdict.to, reason(verdict)),
            stages: stages(verdict, commands),
            doubts_heading: "What was not read could hide a blocker:",
            doubts: first_few(doubts, MAX_DOUBTS),
            questions_heading: "The verdict rests on these questions:",
            questions: verdict.questions.iter().map_into().collect(),
            commands_heading: "To settle what was not read, have these run in an empty folder, and add \
                that folder with --from. A list of pods holds their environment variables.",
            commands: to_run.collect(),
        }
    }
}

fn reason(verdict: &UpgradeVerdict) -> String {
    let hops = match verdict.path.as_deref() {
        Some(path @ [_, _, ..]) => {
            format!(" It takes {} upgrades: {}.", path.len(), path.iter().join(", "))
        }
        _ => String::new(),
    };
    match (verdict.verdict, verdict.by_hop.len()) {
        (Answer::Go, _) => match &verdict.next_release {
            Some(release) if hops.is_empty() => format!("GO, to {release}."),
            Some(release) => format!("GO for the first update, to {release}.{hops}"),
            None => "GO. No check that ran stands in its way.".to_owned(),
        },
        (Answer::Unknown, _) => "UNKNOWN. No blocker was found in what could be read.".to_owned(),
        (Answer::NoGo, 0) => format!("NO-GO.{hops}"),
        (Answer::NoGo, number) => {
            format!("NO-GO.{hops} Fix {} in this order:", count(number, "problem"))
        }
    }
}

fn stages(verdict: &UpgradeVerdict, commands: &Commands) -> Vec<Stage> {
    let problems = |hop: Option<Release>| {
        let numbered = (1..).zip(&verdict.by_hop).filter(|(_, blocker)| blocker.hop == hop);
        numbered
            .map(|(number, it)| Problem { number, text: describe(it), blocker: it.clone() })
            .collect_vec()
    };
    let stage = |kind, title: &str, blockers, steps| Stage {
        kind,
        title: title.to_owned(),
        to: None,
        blockers,
        steps,
    };
    let mut stages = Vec::new();
    if !problems(None).is_empty() {
        stages.push(stage(StageKind::Repair, "Repair now", problems(None), Vec::new()));
    }
    let Some((running, path)) = verdict.from.zip(verdict.path.as_ref()) else { return stages };
    // An update within one release has no stop on the way.
    let stops = if path.is_empty() { vec![running] } else { path.clone() };
    stages.push(stage(
        StageKind::Backup,
        "Back up, before each upgrade",
        Vec::new(),
        backup(running),
    ));
    let releases = [&[running], &stops[..]].concat();
    for (position, (from, to)) in releases.iter().copied().tuple_windows().enumerate() {
        let title = if from == to {
            format!("Update within {to}")
        } else {
            format!("Upgrade {from} to {to}")
        };
        let scan = commands.on_live_cluster("scan", to.major());
        let check = match stops.get(position + 1) {
            Some(next) => {
                step("Go on only when this says GO:", format!("{scan} --upgrade-to {next}"))
            }
            None => step("Check the result:", scan),
        };
        let offered = verdict.next_release.as_ref().filter(|_| position == 0);
        let mut steps = upgrade(to, offered, commands);
        if stops.get(position + 1).is_some_and(|next| from.is_eus_step_to(*next)) {
            let text = "For a control-plane-only (EUS) update, in which the workers reboot once, first pause each pool but master:";
            steps.insert(0, step(text, set_paused(true)));
        } else if position > 0 && releases[position - 1].is_eus_step_to(to) {
            steps.push(step("Unpause each pool that you paused:", set_paused(false)));
        }
        steps.push(check);
        stages.push(Stage {
            to: Some(to),
            ..stage(StageKind::Upgrade, &title, problems(Some(to)), steps)
        });
    }
    stages
}

fn set_paused(is_paused: bool) -> String {
    format!(
        r#"oc patch machineconfigpool worker --type merge -p '{{"spec":{{"paused":{is_paused}}}}}'"#
    )
}

fn describe(blocker: &Blocker) -> String {
    let line =
        format!("{}: {}", blocker.id, name_list(blocker.subjects.iter().map(String::as_str)));
    match blocker.follows_from.iter().join(", ") {
        causes if causes.is_empty() => line,
        causes => format!("{line} (follows from {causes})"),
    }
}

fn backup(running: Release) -> Vec<Step> {
    if running.major() > 3 {
        let script = "/usr/local/bin/cluster-backup.sh /home/core/assets/backup";
        return vec![step(
            "Save etcd, and copy the files off the master:",
            format!("oc debug node/MASTER -- chroot /host {script}"),
        )];
    }
    vec![
        step(
            "On one etcd host, in a login shell:",
            "etcdctl3 snapshot save /var/lib/etcd/before-upgrade.db",
        ),
        step(
            "On each master and etcd host. Keep these files and a copy of the inventory off the cluster:",
            "tar --ignore-failed-read -czf /root/before-upgrade.tgz /etc/origin /etc/etcd /etc/sysconfig",
        ),
    ]
}

fn upgrade(to: Release, offered: Option<&semver::Version>, commands: &Commands) -> Vec<Step> {
    if to.major() > 3 {
        let start = match offered {
            Some(release) => step("Start the update:", format!("oc adm upgrade --to={release}")),
            None => step(
                "Start the update to a release that `oc adm upgrade` lists:",
                format!("oc adm upgrade --to={to}.Z"),
            ),
        };
        return vec![
            start,
            step("Follow it:", commands.on_live_cluster("wait update", to.major())),
        ];
    }
    let playbook = format!("{UPGRADE_PLAYBOOKS}/v3_{}/upgrade.yml", to.minor());
    let text = format!(
        "With openshift-ansible {to}, its repositories enabled, and {to} in the inventory's version variables:"
    );
    let mut steps =
        vec![step(text, format!("ansible-playbook {} {playbook}", commands.inventories()))];
    if to == Release::new(3, 9) {
        steps.push(step(
            "The playbook edits master-config.yaml after its last restart, so restart the masters:",
            format!(
                "{} --interactive --only service-files-not-loaded",
                commands.on_live_cluster("apply", 3)
            ),
        ));
    }
    steps
}
