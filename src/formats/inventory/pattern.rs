//! Host patterns: a name with optional ranges and a port, such as `node[01:20].example.com:2222`.

use std::net::Ipv6Addr;

const MAX_HOSTS: usize = 50_000;
const MAX_LENGTH: usize = 1024;
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub struct Pattern {
    pub text: String,
    pub hosts: Vec<String>,
    pub port: Option<u64>,
    pub is_range: bool,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() || text.len() > MAX_LENGTH {
            return Err(format!("give the host a name of 1 to {MAX_LENGTH} bytes"));
        }
        let (name, port) = split_port(text).map_or((text, None), |(name, port)| (name, Some(port)));
        Ok(Self { text: text.to_owned(), hosts: expand(name)?, port, is_range: name.contains('[') })
    }

    /// One host, whatever its name looks like.
    pub fn verbatim(name: &str) -> Self {
        Self { text: name.to_owned(), hosts: vec![name.to_owned()], port: None, is_range: false }
    }

    pub fn lists(&self, host: &str) -> bool {
        self.hosts.iter().any(|name| name == host)
    }

    /// Patterns for the same hosts in the same order, of which one is `host` alone.
    pub fn isolate(&self, host: &str) -> Option<Vec<String>> {
        if !self.is_range {
            return Some(vec![self.text.clone()]);
        }
        let range = Range::first_in(&self.text).ok()?;
        let (index, inner) = range.labels.iter().enumerate().find_map(|(index, label)| {
            let inner = Self::parse(&range.with(label)).ok()?;
            inner.lists(host).then_some((index, inner))
        })?;
        let part = |labels: &[String]| match labels {
            [] => None,
            [only] => Some(range.with(only)),
            [first, .., last] if range.step == 1 => Some(range.with(&format!("[{first}:{last}]"))),
            [first, .., last] => Some(range.with(&format!("[{first}:{last}:{}]", range.step))),
        };
        let (before, after) = (part(&range.labels[..index]), part(&range.labels[index + 1..]));
        Some(before.into_iter().chain(inner.isolate(host)?).chain(after).collect())
    }
}

/// A port counts only after a well-formed name; otherwise it is part of the name.
fn split_port(text: &str) -> Option<(&str, u64)> {
    let (name, digits) = text.rsplit_once(':')?;
    let port = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
    let bracketed = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
    let name = bracketed.unwrap_or(name);
    let sample = expand(name).ok()?.into_iter().next()?;
    let is_label = |label: &str| {
        label.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
            && !label.starts_with('-')
            && label.ends_with(char::is_alphanumeric)
    };
    let is_ipv6 = bracketed.is_some() && sample.parse::<Ipv6Addr>().is_ok();
    (is_ipv6 || sample.split('.').all(is_label)).then_some((name, port))
}

fn expand(pattern: &str) -> Result<Vec<String>, String> {
    let mut hosts = vec![String::new()];
    let mut rest = pattern;
    while rest.contains('[') {
        let range = Range::first_in(rest)?;
        if hosts.len() * range.labels.len() > MAX_HOSTS {
            return Err(too_many());
        }
        let pairs = itertools::iproduct!(&hosts, &range.labels);
        hosts = pairs.map(|(host, label)| [host, range.head, label].concat()).collect();
        rest = range.tail;
    }
    Ok(hosts.into_iter().map(|host| host + rest).collect())
}

fn too_many() -> String {
    format!("the range stands for more than {MAX_HOSTS} hosts; narrow it")
}

struct Range<'a> {
    head: &'a str,
    labels: Vec<String>,
    step: usize,
    tail: &'a str,
}

impl<'a> Range<'a> {
    fn first_in(pattern: &'a str) -> Result<Self, String> {
        const FORM: &str =
            "a bracket must hold a whole [section] line, or a range like [1:5] or [a:f]";
        let (head, rest) = pattern.split_once('[').ok_or(FORM)?;
        let (bounds, tail) = rest.split_once(']').ok_or(FORM)?;
        let (first, last, step) = match bounds.split(':').collect::<Vec<_>>()[..] {
            [first, last] => (first, last, 1),
            [first, last, step] => (first, last, step.parse().map_err(|_| FORM)?),
            _ => return Err(FORM.into()),
        };
        if step == 0 || last.is_empty() {
            return Err(FORM.into());
        }
        let first = if first.is_empty() { "0" } else { first };
        let width = if first.starts_with('0') { first.len() } else { 1 };
        if width > 1 && last.len() != width {
            return Err("pad both ends of the range to the same length, as in [01:10]".into());
        }
        let labels = if let (Some(first), Some(last)) = (LETTERS.find(first), LETTERS.find(last)) {
            if first > last {
                return Err("the range runs backwards; swap its ends".into());
            }
            LETTERS[first..=last].chars().step_by(step).map(String::from).collect()
        } else {
            let bound = |text: &str| text.parse::<usize>().map_err(|_| FORM);
            let (first, last) = (bound(first)?, bound(last)?);
            if last.saturating_sub(first) / step >= MAX_HOSTS {
                return Err(too_many());
            }
            (first..=last).step_by(step).map(|number| format!("{number:0width$}")).collect()
        };
        Ok(Self { head, labels, step, tail })
    }

    fn with(&self, middle: &str) -> String {
        [self.head, middle, self.tail].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_ranges_and_takes_ports() {
        for (text, hosts, port) in [
            ("n[08:10].x:22", "n08.x n09.x n10.x", Some(22)),
            ("[a:b]-[1:5:4]", "a-1 a-5 b-1 b-5", None),
            ("[2001:db8::1]:22", "2001:db8::1", Some(22)),
            ("2001:db8::1", "2001:db8::1", None),
            ("bad_:22", "bad_:22", None),
        ] {
            let pattern = Pattern::parse(text).unwrap();
            assert_eq!((pattern.hosts.join(" ").as_str(), pattern.port), (hosts, port));
        }
    }

    #[test]
    fn refuses_broken_and_huge_ranges() {
        for text in [
            "n[1]",
            "n[1:",
            "n[01:100]",
            "n[b:a]",
            "n[1:2:0]",
            "n[0:99999999999]",
            "[0:999]-[0:999]",
        ] {
            assert!(Pattern::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn isolates_one_host() {
        let parts = Pattern::parse("r[a:b]n[01:05]:22").unwrap().isolate("ran02").unwrap();
        assert_eq!(parts, ["ran01:22", "ran02:22", "ran[03:05]:22", "rbn[01:05]:22"]);
    }
}
