//! Tells from its form whether a line shows a failure, and whether it shows a recovery.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// How sure it is that a message shows a failure that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Grade {
    /// It only has a word such as "cannot".
    Hint,
    /// A service has logged an error. Healthy ones do that too.
    Logged,
    /// A command has told its user of an error.
    Said,
    Certain,
}

/// In a long log, only the lines with one of these are graded.
pub const CUES: [&str; 16] = [
    ": F0",
    ": F1",
    "goroutine 1 [",
    "level=fatal",
    "\"level\":\"fatal\"",
    "FATAL ",
    "panic: ",
    "Failed to start ",
    "Error from server",
    "dial tcp",
    "x509: ",
    "Successfully registered node",
    "GET result: OK",
    "Install complete",
    "ready to serve client requests",
    "successfully acquired lease",
];

/// The first that matches decides. `None` is for what healthy systems write.
const FORMS: [(Option<Grade>, &str); 15] = [
    (Some(Grade::Certain), r"(^|[ :])F[0-9]{4} [0-9]{2}:[0-9:.]+ "),
    (
        Some(Grade::Certain),
        r#"level=(fatal|panic)|"level":"(fatal|panic)"|(^|\] |: )(FATAL?|panic:) | C \| [a-z]"#,
    ),
    (None, NOISE),
    // Headers of tables, and the footer of a mail.
    (
        None,
        r"^[| ]*(NAME|NAMESPACE|ENDPOINT|ID)\s[A-Z\s|/()_.-]+$|^[RT]X:? |^Failure summary:$|received this .* in error",
    ),
    (
        Some(Grade::Said),
        r"^(Error from server|Unable to connect to the server|The connection to the server)",
    ),
    (
        Some(Grade::Said),
        r"^(?i:error|fatal)[:!] |^\[?ERROR?\b|systemd(\[1\])?: (Failed to start |\S+ Failed with result|Unit \S+ entered failed state)|^level=error |^(FAIL|\[FAILED\])|^(Job for \S+|Failed to (start|restart) \S+\.service:) ",
    ),
    (
        Some(Grade::Said),
        r#"Active: (failed|activating \(auto-restart\))|"(failed|unreachable)": true|\b(Degraded|Failing) is True|\bAvailable is False|[Cc]luster operator \S+ (is|has been) (degraded|not available|unavailable)|[Cc]luster operator \S+ has not been available"#,
    ),
    (
        Some(Grade::Said),
        r"(^|\s)Warning\s+[A-Z][a-z]+[A-Za-z]*\s|\bType:\s*.?Warning|\bFailed[A-Z][a-z]+\s|^Reason:\s+(\w+BackOff|Err\w*|OOMKilled|Evicted|Create\w+Error)",
    ),
    (Some(Grade::Said), r"^[A-Za-z_.]+(Error|Exception): |^(curl|ssh): "),
    (
        Some(Grade::Logged),
        r#"(^|[ :])E[0-9]{4} [0-9]{2}:[0-9:.]+ |level=error|"level":"error"|\bERROR\b| E \| [a-z]"#,
    ),
    (
        Some(Grade::Logged),
        r"Failed to start |[Mm]ain process exited, code=\w+, status=[1-9]|entered failed state|Failed with result|repeated too quickly",
    ),
    (
        Some(Grade::Logged),
        r"\b(dial (tcp|udp)|x509: |[Ee]rror: |Out of memory|[Nn]o space left|I/O error|[Ii]nput/output error|Corruption (of|detected))",
    ),
    (
        None,
        r#"(^|[ :])[IW][0-9]{4} [0-9]{2}:|level=(info|debug|warn)|"level":"(info|debug|warn)| [IWN] \| [a-z]|^(DEBUG?|INFO|WARN(ING)?|#|(ok|changed|skipping): )\b|\[(DEPRECATION )?WARNING\]|^Normal\s"#,
    ),
    (
        None,
        r#"(?i)\b(no|0|without) (errors?|failures?)\b|(failed|errors?|failures?)\w*"?(=|: ?)(0|false|null|<nil>|""|\[\])"#,
    ),
    (
        Some(Grade::Hint),
        r"(?i)(^|[^-\w/.])(errors?|failed|failure|fatal|denied|refused|cannot|can't|could ?n[o']t|unable to|timed out|not found|forbidden|unauthori[sz]ed|invalid|no such|not available|does not exist|CrashLoopBackOff|ImagePullBackOff|expired|unreachable|unhealthy|unavailable|not ready|exit (status|code) [1-9][0-9]*|deadline exceeded)([^-\w=]|$)",
    ),
];

/// Errors that every healthy kubelet, API server, etcd or runtime logs.
const NOISE: &str = concat!(
    "Image garbage collection failed once|Image garbage collection failed: unable to find data",
    "|unable to find data (for container|in memory cache)|Failed to check if disk space is available",
    "|[Ff]ailed to get (system container stats|cgroup stats|the info of the filesystem|summary stats|imageFs info|node info)",
    "|[Ww]atch (of|chan error|error).*(ended with|compacted|closed)|too old resource version",
    "|the object has been modified|not found in pod's containers|No such container|ContainerStatus.*(not found|NotFound)",
    "|TLS handshake error from \\S+ (EOF|.*connection reset)|use of closed network connection|context canceled",
    "|Unable to remove old endpoints|Unable to perform initial Kubernetes service initialization|Found stale data",
    "|failed to apply oom score|ResolvConfPath is empty|Failed to set fd limit|Failed to update statusUpdateNeeded",
    "|no cloud provider provided|failed with : (error storing status|Operation cannot be fulfilled)",
    "|may not have completed yet|has yet to be successful|Failed to read tfstate|Kubelet starting|Operation cannot be fulfilled on (leases|endpoints|nodes)",
);

static FORM: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(FORMS.map(|(_, pattern)| pattern)).expect("valid patterns"));

static RECOVERY: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        "Successfully registered node|Node became ready|NodeReady\\b|status is now: NodeReady",
        "GET result: OK|Ignition finished successfully",
        "API v[0-9.]+\\S* up|Install complete|Bootstrap status: complete|safe to remove the bootstrap|bootkube.service complete",
        "Started the OpenShift cluster|OpenShift server started",
        "ready to serve client requests|[Ss]uccessfully acquired lease|all system priority classes are created",
    ];
    Regex::new(&signs.join("|")).expect("a valid pattern")
});

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"([A-Z][a-z]{2} +[0-9]+ |[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}",
    )
    .expect("a valid pattern")
});

pub fn grade(line: &str) -> Option<Grade> {
    FORMS[FORM.matches(line.trim()).into_iter().next()?].0
}

/// Whether what failed before this line was only a part of a start.
pub fn is_recovery(line: &str) -> bool {
    RECOVERY.is_match(line)
}

/// The time at the start of a line.
pub fn time_of(line: &str) -> Option<&str> {
    Some(TIME.find(&line[..line.floor_char_boundary(60)])?.as_str())
}
