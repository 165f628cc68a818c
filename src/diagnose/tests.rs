use std::sync::LazyLock;

use proptest::{prelude::*, test_runner::RngSeed};

use super::{tally::MOST_PER_CLASS, *};
use crate::{checks::testing::CATALOG, sources::logs};

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(CATALOG.signatures()).unwrap());

const LOCKOUT: &str = "node A.test cannot modify node a.test";
const ETCD_DOWN: &str = "F0822 06:45:50.1 1 api.go:6] dial tcp e:2379: connect: connection refused";

fn facts(text: &str) -> LogFacts {
    read_log(logs::text_of("a", text.as_bytes(), &[].into()).unwrap(), &MATCHER).unwrap()
}

/// As if all but its first line came after the start of a long log.
fn searched(source: impl Read, buffer_size: usize) -> LogFacts {
    read(logs::split("a", source, &[].into(), 0).unwrap(), &MATCHER, buffer_size, 40).unwrap()
}

/// Each hit as `line class hosts`, by its first candidate.
fn hits(text: &str) -> Vec<String> {
    let describe = |hit: &crate::model::LogHit| {
        let first = &hit.meaning.candidates[0];
        format!("{} {} {}", hit.line, first.id, first.hosts.join(","))
    };
    facts(text).hits.iter().map(describe).collect()
}

#[test]
fn a_failure_is_read_in_every_callback_format() {
    for result in [
        r#"{"changed": false, "msg": "disk {is} \"full\""}"#,
        "{\n    \"changed\": false,\n    \"msg\": \"disk {is} \\\"full\\\"\"\n}",
        "{\n    \"changed\": false\n}\n\nMSG:\n\ndisk {is} \"full\"\n",
        "changed=false\n  msg: disk {is} \"full\"",
    ] {
        for head in
            ["fatal: [a -> b]: FAILED! =>", "failed: [a] (item={'x': 1}) =>", "failed: [a] =>"]
        {
            let log = facts(&format!("TASK [r : Copy [x]] ***\n{head} {result}\nok: [c]\n"));
            let [hit] = &log.hits[..] else {
                panic!("{log:?}");
            };
            assert!(hit.text.starts_with("TASK [r : Copy [x]] on a: "), "{hit:?}");
            assert!(hit.text.ends_with(r#"disk {is} "full""#), "{hit:?}");
        }
    }
}

#[test]
fn a_failure_counts_whatever_was_done_to_its_host_name() {
    for (head, host) in [("fatal: [[my master]]: ", "my"), ("fatal: <hidden>: ", ""), ("", "")] {
        let log = format!("TASK [t]\n{head}FAILED! => {{\"failed\": true}}\n");
        assert!(hits(&log).contains(&format!("2 unrecognised-failure {host}")), "{log}");
    }
}

fn journal(host: &str, message: &str) -> String {
    format!("Jul  7 20:23:03 {host} {message}\n")
}

#[test]
fn a_long_journal_fails_by_how_it_ends() {
    let calm = journal("a", "kubelet[1]: I0707 20:23:03.1 1 x.go:1] synced the pod").repeat(9_000);
    let error = |n: u8| {
        journal(
            "a",
            &format!("kubelet[1]: E0707 20:23:03.1 1 x.go:1] lost {}", char::from(b'a' + n)),
        )
    };
    let errors: String = (0..20).map(error).collect();
    assert_eq!(hits(&format!("{errors}{calm}{}", error(0))), [""; 0]);
    assert!(!hits(&format!("{calm}{errors}")).is_empty());
    assert!(
        !hits(&(calm + &journal("a", "systemd[1]: Failed to start Kubernetes Kubelet.")))
            .is_empty()
    );
}

#[test]
fn a_recovery_speaks_only_for_its_own_host() {
    let error =
        journal("a", "kubelet[1]: E0707 20:23:03.1 1 x.go:1] x509: certificate has expired");
    let with =
        |host| hits(&(error.clone() + &journal(host, "kubelet[1]: Successfully registered node")));
    assert_eq!((with("a").len(), with("b").len()), (0, 1));
}

#[test]
fn an_error_counts_if_the_text_ends_before_its_task_has_a_result() {
    let log = "TASK [t]\n[ERROR]: Task failed: Module failed: no\n";
    assert_eq!(hits(log), ["2 unrecognised-failure "]);
    assert_eq!(hits(&format!("{log}ok: [a]\n")), [""; 0]);
}

#[test]
fn a_traceback_after_a_result_belongs_to_that_host() {
    let log = "TASK: [t]\nfailed: [a] => {\"parsed\": false}\nTraceback (most recent call last):\n\
        \x20 File \"x\", line 2\nImportError: No module named yaml\n";
    assert_eq!(hits(log), ["2 python-library-missing a"]);
}

#[test]
fn an_ignored_failure_is_forgotten_and_its_neighbour_is_not() {
    let log = "TASK [t]\nfatal: [a]: FAILED! => {}\n\
        failed: [b] (item=1) => {}\nfailed: [b] (item=2) => {}\n...ignoring\n";
    assert_eq!(hits(log), ["2 unrecognised-failure a"]);
}

#[test]
fn what_a_task_prints_counts_only_if_the_run_then_fails() {
    let printed = format!("TASK [debug]\nok: [m] => {{\"msg\": \"{ETCD_DOWN}\"}}\n");
    let retried = format!("TASK [t]\nFAILED - RETRYING: t\n{ETCD_DOWN}\nok: [m]\n");
    let failure = "TASK [u]\nfatal: [m]: FAILED! => {}\n";
    assert_eq!(hits(&printed), [""; 0]);
    assert_eq!(
        hits(&(printed + failure)),
        ["2 control-plane-etcd-unreachable ", "4 unrecognised-failure m"]
    );
    assert_eq!(hits(&(retried + failure)), ["6 unrecognised-failure m"]);
}

#[test]
fn the_summary_adds_only_the_hosts_whose_failure_is_not_in_the_log() {
    let log = "TASK [role : t]\nfatal: [a]: FAILED! => {}\nPLAY RECAP\nFailure summary:\n\n\
        \x20 1. Hosts:    a, b\n     Play:     p\n     Task:     t\n     Message:  no\n";
    assert_eq!(hits(log), ["2 unrecognised-failure a", "6 unrecognised-failure b"]);
}

#[test]
fn ansibles_own_error_is_a_failure_and_a_quoted_one_is_not() {
    assert_eq!(hits("ERROR! no such playbook\n"), ["1 unrecognised-failure "]);
    assert_eq!(hits("ok: [a] => {\"stdout\": \"ERROR! none\"}\n"), [""; 0]);
}

#[test]
fn a_journal_line_blames_its_own_host_even_when_run_together() {
    let line = |head| format!("{head} origin-node[1]: F0727 20:23:03.1 1 server.go:2] no ");
    let log = line("Jul  7 20:23:03 a") + &line("2018-07-27T20:23:03+0000 b");
    assert_eq!(hits(&log), ["1 unrecognised-failure a", "1 unrecognised-failure b"]);
}

#[test]
fn repeats_are_counted_and_a_flood_does_not_hide_another_class() {
    let flood = (0..MOST_PER_CLASS + 5).map(|n| format!("fatal: [h{n}]: FAILED! => {{}}\n"));
    let log = facts(&(flood.collect::<String>() + &format!("{LOCKOUT}\n").repeat(3)));
    assert_eq!((log.hits.len(), log.left_out), (MOST_PER_CLASS + 1, 5));
    assert_eq!(log.hits[MOST_PER_CLASS].times, 3);
}

#[test]
fn a_line_longer_than_the_buffer_is_searched_to_its_end_and_quoted_briefly() {
    let log = facts(&format!("{} {LOCKOUT}\n", "é".repeat(2 * BUFFER_SIZE + 999)));
    assert_eq!((log.lines, log.hits[0].line), (1, 1));
    assert!(log.hits[0].text.len() < 600 && log.hits[0].text.ends_with(LOCKOUT));
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

/// The phrases of a log in any order, among random bytes.
fn jumble() -> impl Strategy<Value = Vec<u8>> {
    let phrases = vec![
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "é",
        "{",
        "}",
        "\"",
        "\\",
        "\x1b[0;31m",
        "TASK [",
        "TASK [t]",
        "fatal: [a]: FAILED! => {",
        "failed: [b] (item=",
        "...ignoring",
        "FAILED - RETRYING",
        "MSG:",
        "PLAY RECAP",
        "1. Hosts: a Play: p Task: t Message:",
        "ERROR! ",
        "Jul 27 20:23:03 c unit[1]: ",
        "last_checked_host: d,",
        "password=",
        LOCKOUT,
        ETCD_DOWN,
    ];
    let part = prop_oneof![
        8 => prop::sample::select(phrases).prop_map(|phrase| phrase.as_bytes().to_vec()),
        1 => prop::collection::vec(14_u8.., 0..8),
    ];
    prop::collection::vec(part, 0..60).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn neither_reads_nor_buffers_change_the_result(log in jumble(), step in 1..50_usize, spare in 1..99_usize) {
        let longest = log.split(|byte| *byte == b'\n').map(<[u8]>::len).max().unwrap_or_default();
        let whole = searched(&log[..], BUFFER_SIZE);
        let trickled = searched(Trickle(&log, step), longest + spare);
        prop_assert_eq!((trickled.lines, trickled.hits), (whole.lines, whole.hits));
    }

    #[test]
    fn lines_cut_anywhere_give_printable_hits_on_real_lines(log in jumble(), size in 1..200_usize) {
        let facts = if size % 2 == 0 { searched(&log[..], size) } else { facts(&String::from_utf8_lossy(&log)) };
        let is_blank = log.iter().all(|byte| *byte <= b' ');
        let lines = log.split_inclusive(|byte| *byte == b'\n').count();
        prop_assert!(facts.lines == lines || (is_blank && facts.lines == 0));
        for hit in facts.hits {
            prop_assert!((1..=facts.lines).contains(&hit.line));
            prop_assert!(!hit.text.contains(char::is_control));
        }
    }
}
