//! The phrases that give a log its structure. They are found anywhere in a line, since lines get
//! prefixes and are run together.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// A literal for each marker that matters even when no failure is being read.
pub const CUES: [&str; 11] = [
    "TASK [",
    "TASK: [",
    " unreachable=",
    "HANDLER [",
    "PLAY RECAP",
    "fatal: [",
    "failed: [",
    "ERROR! ",
    "...ignoring",
    "FAILED - RETRYING",
    ". Hosts:",
];

static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
    let markers = [
        r"(?:TASK:?|RUNNING HANDLER) \[(?:[^\[\]]|\[[^\[\]]*\])*\]?",
        // People put anything in place of a host's name.
        r"fatal: \[[^\]]{1,300}\]+:|(?:FAILED|UNREACHABLE)! =",
        r"failed: \[[^\] ]+(?: -> [^\]]+)?\] (?:\([a-z_]+)?=",
        r"PLAY RECAP|ERROR! |\.\.\.ignoring|FAILED - RETRYING(?:: .*? \([0-9]+ retries left\))?|[0-9]+\. Hosts:",
        r"[[:alnum:]._-]+ +: ok=[0-9]+ +changed=[0-9]+ +unreachable=[0-9]+ +failed=[0-9]+",
        r"(?:ok|changed|skipping): \[|PLAY \[|to retry, use|NO MORE HOSTS|INSTALLER STATUS",
        concat!(
            r"(?:[A-Z][a-z]{2} +[0-9]+ |[0-9]{4}-[0-9-]{5}T)[0-9]{2}:[0-9:.+Z-]+",
            r" [[:alnum:]._-]+ [[:alnum:]._/@-]+(?:\[[0-9]+\])?:",
        ),
    ];
    Regex::new(&markers.join("|")).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker<'a> {
    Task(&'a str),
    /// The task failed on this host.
    Failed(&'a str),
    /// The start of a failed result. It follows `Failed`, unless the paste has lost that.
    Result,
    Ignoring,
    /// With the task's name, which may be empty.
    Retrying(&'a str),
    /// The task has ended well on some host.
    Succeeded,
    Recap,
    /// A row of the recap.
    Outcome {
        host: &'a str,
        has_failed: bool,
    },
    /// An entry of openshift-ansible's failure summary.
    Summary,
    /// Ansible itself stopped with an error.
    Error,
    /// The head of a journal line from this host.
    Journal(&'a str),
    /// Other output of Ansible's, which only shows that a failure's text is over.
    Other,
}

impl<'a> Marker<'a> {
    pub fn find_all(line: &'a str) -> impl Iterator<Item = (Range<usize>, Self)> {
        MARKERS.find_iter(line).filter_map(|found| {
            let marker = Self::of(found.as_str());
            // After a quotation mark, it is some command's output inside a task's result.
            let is_quoted = marker == Self::Error && line[..found.start()].contains('"');
            (!is_quoted).then(|| (found.range(), marker))
        })
    }

    fn of(text: &'a str) -> Self {
        if let Some(rest) = text.strip_prefix("FAILED - RETRYING") {
            let name = rest.rsplit_once(" (").map_or("", |(name, _)| name);
            return Self::Retrying(
                name.rsplit_once("]: ").map_or(name, |(_, it)| it).trim_start_matches(": "),
            );
        }
        if let Some((host, counts)) = text.split_once(": ok=").filter(|_| !text.contains('[')) {
            let has_failed = !(counts.contains("unreachable=0 ") && counts.ends_with("failed=0"));
            return Self::Outcome { host: host.trim(), has_failed };
        }
        match text.split_once(" [") {
            Some(("ok:" | "changed:", _)) => Self::Succeeded,
            Some(("TASK" | "TASK:" | "RUNNING HANDLER", name)) => {
                Self::Task(name.strip_suffix(']').unwrap_or(name))
            }
            Some(("fatal:" | "failed:", rest)) => {
                Self::Failed(rest.trim_start_matches('[').split([' ', ']']).next().unwrap_or(rest))
            }
            _ => match text {
                "PLAY RECAP" => Self::Recap,
                "ERROR! " => Self::Error,
                "FAILED! =" | "UNREACHABLE! =" => Self::Result,
                "...ignoring" => Self::Ignoring,
                _ if text.ends_with(". Hosts:") => Self::Summary,
                _ if text.ends_with(':') => {
                    text.rsplit(' ').nth(1).map_or(Self::Other, Self::Journal)
                }
                _ => Self::Other,
            },
        }
    }

    /// Whether it is common in the output that a failed command's result quotes.
    pub fn may_be_quoted(self) -> bool {
        matches!(
            self,
            Self::Journal(_) | Self::Error | Self::Succeeded | Self::Outcome { .. } | Self::Other
        )
    }
}
