//! The end of a journal or a log. Months of old failures say nothing about the host as it is now.

use std::{
    collections::{HashMap, VecDeque},
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use itertools::Itertools;
use jiff::{SignedDuration, civil::DateTime};

use crate::formats::pattern;

const KEPT_BYTES: usize = 56 << 10;
const LONGEST_LINE: u64 = 16 << 10;
/// A failure that lasts is logged again within this time.
const RECENT: SignedDuration = SignedDuration::from_mins(5);

pub struct Journal {
    /// Such as `etcd`, `atomic-openshift-node` or `master-logs_api_api`.
    pub label: String,
    /// Each with its number in the file.
    lines: VecDeque<(u64, String)>,
}

impl Journal {
    /// Of a log of the whole system, only OpenShift's own lines are kept.
    pub fn read(path: &Path, content: impl Read, is_of_whole_system: bool) -> io::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let unit = pattern!("--unit_([^_]+)").captures(&name).map(|found| found[1].to_owned());
        let is_wanted = |line: &str| {
            !is_of_whole_system
                || writer_of(line).is_some_and(|(name, _)| name.starts_with("origin-"))
        };
        let (mut content, mut lines) = (BufReader::new(content), VecDeque::new());
        let (mut bytes, mut size, mut number) = (Vec::new(), 0, 1);
        while content.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? > 0 {
            if !bytes.ends_with(b"\n") {
                content.skip_until(b'\n')?;
            }
            let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
            if is_wanted(&line) {
                size += line.len() + 1;
                lines.push_back((number, line));
            }
            while let Some((_, oldest)) = lines.pop_front_if(|_| size > KEPT_BYTES) {
                size -= oldest.len() + 1;
            }
            bytes.clear();
            number += 1;
        }
        Ok(Self { label: unit.unwrap_or_else(|| name.into_owned()), lines })
    }

    /// What each program's latest process has written just before `now`, the host's local time.
    /// Every other line is left empty, so that the line numbers are those of the file.
    pub fn recent(&self, now: Option<DateTime>) -> Option<impl Read> {
        let latest: HashMap<_, _> =
            self.lines.iter().filter_map(|(_, line)| writer_of(line)).collect();
        // What systemd says of a unit is in the unit's state.
        let is_current = |(name, pid)| name != "systemd" && latest[name] == pid;
        let mut is_recent = false;
        let recent = self.lines.iter().filter(|(_, line)| {
            // A line with no time of its own continues the one before.
            if let Some(age) = now.map_or(Some(SignedDuration::ZERO), |now| age_of(line, now)) {
                is_recent = age.abs() < RECENT && writer_of(line).is_none_or(is_current);
            }
            is_recent
        });
        let recent = recent.collect_vec();
        let (first, _) = recent.first()?;
        let mut previous = *first;
        let spaced = recent.iter().map(|(number, line)| {
            let gap = number - std::mem::replace(&mut previous, *number);
            format!("{}{line}", "\n".repeat(usize::try_from(gap).unwrap_or(1)))
        });
        let text = spaced.chain(["\n".to_owned()]).collect::<String>();
        Some(io::repeat(b'\n').take(first - 1).chain(io::Cursor::new(text)))
    }

    /// What a unit has written, without the time and the name before each line.
    pub fn messages_of(&self, unit: &str) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().map(|(_, line)| line.as_str());
        let own = lines.filter(move |line| writer_of(line).is_some_and(|(name, _)| name == unit));
        own.filter_map(|line| Some(line.split_once(": ")?.1))
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|(_, line)| line).join("\n")
    }
}

/// The name and, if the line has it, the process id.
fn writer_of(line: &str) -> Option<(&str, &str)> {
    let word = line.split_whitespace().nth(4)?.strip_suffix(':')?;
    let is_of_syslog = line.as_bytes().get(3) == Some(&b' ');
    is_of_syslog.then(|| word.split_once('[').unwrap_or((word, "")))
}

/// Neither syslog nor Kubernetes writes the year.
fn age_of(line: &str, now: DateTime) -> Option<SignedDuration> {
    let parse = |format, time| {
        DateTime::strptime(format, format!("{} {}", now.year(), line.get(time)?)).ok()
    };
    let time = parse("%Y %b %e %T", 0..15).or_else(|| parse("%Y %m%d %T", 1..14))?;
    Some(now.duration_since(time))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_latest_process_has_just_written_counts() {
        let text = "-- Logs begin --
Oct  8 08:00:00 n1 origin-node[2]: an hour ago
Oct  8 08:58:00 n1 origin-node[1]: an earlier process
Oct  8 08:59:00 n1 origin-node[2]: now
 and more
Oct  8 08:59:01 n1 sshd[3]: another program
E1008 08:00:00.1 1 a.go:1] an hour ago
E1008 08:59:59.1 1 a.go:1] now
";
        let recent = |is_of_whole_system| {
            let journal = Journal::read("a".as_ref(), text.as_bytes(), is_of_whole_system).unwrap();
            let text = io::read_to_string(journal.recent("2019-10-08T09:00".parse().ok()).unwrap())
                .unwrap();
            (1..)
                .zip(text.lines())
                .filter(|(_, line)| !line.is_empty())
                .map(|(it, _)| it)
                .collect_vec()
        };
        assert_eq!((recent(false), recent(true)), (vec![4, 5, 6, 8], vec![4]));
    }
}
