//! Takes off what mail and Markdown have added, and tells a person's words from a program's.

use itertools::Itertools;

use super::pattern;
use crate::model::{LineKind, TextLine};

/// A terminal or a mail program wraps no shorter line.
const SHORTEST_WRAPPED: usize = 60;
const MOST_WRAPS: usize = 30;
const FEW_WORDS: usize = 4;

pub fn of(text: &str) -> Vec<TextLine> {
    let mut is_fenced = false;
    let line = |(number, raw): (usize, &str)| {
        let plain = console::strip_ansi_codes(raw);
        let unquoted = unquoted(&plain);
        let fences = unquoted.matches("```").count() + unquoted.matches("~~~").count();
        let was_fenced = is_fenced;
        is_fenced ^= fences % 2 == 1;
        let text = match fences {
            0 => unquoted
                .strip_prefix('`')
                .and_then(|it| it.trim_end().strip_suffix('`'))
                .unwrap_or(unquoted)
                .to_owned(),
            _ => pattern!(r"(?-u)(```+|~~~+)([a-z]+\s*$)?").replace_all(unquoted, "").into_owned(),
        };
        // A text that is cut off may have lost the fence that opened it, so the words count too.
        let is_prose = fences == 0 && is_sentence(&text, if was_fenced { 2 } else { 1 });
        let text = if text.contains('\u{a0}') { text.replace('\u{a0}', " ") } else { text };
        TextLine { number, text, kind: if is_prose { LineKind::Prose } else { LineKind::Output } }
    };
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text.split_terminator(line_end).map(|it| it.trim_end_matches('\r'));
    (1..).zip(lines).map(line).collect()
}

fn unquoted(mut line: &str) -> &str {
    while let Some(rest) = line.strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

/// `least` is how many of a person's small words it must have.
fn is_sentence(line: &str, least: usize) -> bool {
    const PERSONAL: [&str; 30] = [
        "I",
        "I'm",
        "I've",
        "i",
        "we",
        "We",
        "my",
        "My",
        "our",
        "me",
        "Hi",
        "Hello",
        "thanks",
        "Thanks",
        "anyone",
        "idea",
        "help",
        "following",
        "below",
        "here",
        "Here",
        "but",
        "However",
        "seems",
        "tried",
        "Any",
        "how",
        "How",
        "just",
        "we're",
    ];
    let is_word = |it: &&str| {
        it.trim_matches(['.', ',', '?', '!', ':', '(', ')', '*'])
            .chars()
            .all(|c| c.is_alphabetic() || c == '\'')
    };
    let words = line.split_whitespace().take(40).collect_vec();
    let personal = words
        .iter()
        .filter(|it| PERSONAL.contains(&it.trim_matches(['.', ',', '?', '!', ':'])))
        .count();
    let is_plain = words.len() >= FEW_WORDS
        && words.iter().copied().filter(is_word).count() * 3 >= words.len() * 2;
    let is_heading =
        line.starts_with("##") || (line.starts_with("**") && line.trim_end().ends_with("**"));
    is_heading || (is_plain && personal >= least && !is_output(line))
}

/// Whether it starts as only programs start a line.
fn is_output(line: &str) -> bool {
    has_journal_head(line)
        || pattern!(r#"(?-u)^\s*((?i:error|fatal|warning|info|debug)[: ]|[EFIW][0-9]{4} |(time|level)=|["{\[]|TASK|FAILED|[a-zA-Z_]+: )"#).is_match(line)
}

/// A line of a person or a heading that speaks of a failure, and does not deny it.
pub fn is_complaint(line: &TextLine) -> bool {
    let failure = pattern!(
        r"(?i-u)\b(errors?|fail|cannot|can't|can not|could ?n[o']t|unable|not (work|start|com|abl|ready|run)|(doesn't|didn't|won't|don't) (work|start|come)|never|stuck|hangs?|crash|broken?|refus|denied|time[sd]? ?out|degraded|problem|issue|bug|(current|actual|observed) (results?|behaviou?r))"
    );
    let is_of_a_person = line.kind == LineKind::Prose
        || (line.kind == LineKind::Output && is_bare_sentence(&line.text));
    is_of_a_person
        && failure.is_match(&line.text)
        && !pattern!(r"(?i)\b(no|without) (errors?|problems?|issues?)\b|received this .* in error")
            .is_match(&line.text)
}

/// Why the text may tell of a failure that its output does not show.
pub fn doubt(lines: &[TextLine]) -> Option<&'static str> {
    let is_over = pattern!(
        r"(?i-u)\b(fixed|(re)?solved|gone|no longer|no (errors?|problems?|issues?)|(it is|it's|all is|everything is|all|works?|working) (now )?(fine|good|ok|healthy|now|again)|close (the|this))\b"
    );
    let prose = || lines.iter().filter(|it| it.kind == LineKind::Prose);
    if lines.iter().any(|it| it.text.starts_with("Content-Transfer-Encoding: base64")) {
        Some("it is a mail with a part in base64, which was not read; save that part as a file")
    } else {
        (prose().any(is_complaint) && !lines.iter().any(|it| is_over.is_match(&it.text))).then_some(
            "its writer speaks of a failure, and its output shows none; ask for the output of the command that fails",
        )
    }
}

/// Nearly every line of a program has a colon, a bracket or an equals sign.
fn is_bare_sentence(line: &str) -> bool {
    !line.contains([':', '[', '=', '{', '"'])
        && !line.starts_with(' ')
        && line.split(' ').count() >= FEW_WORDS
        && !line.contains("  ")
}

pub fn is_prompt(line: &str) -> bool {
    pattern!(r"^\s*(\[[^\]]+@[^\]]+\] ?[#$]|\S+@\S+ ?[#$]|sh-[0-9.]+[#$]|[$%➜❯]|# (oc|kubectl|journalctl|systemctl|cat|ansible)\b|(oc|kubectl) (get|describe) )").is_match(line)
}

fn has_journal_head(line: &str) -> bool {
    pattern!(r"(?-u)([A-Z][a-z]{2} +[0-9]+ |[0-9]{4}-[0-9-]{5}T)[0-9]{2}:[0-9:.+Z-]+ [[:alnum:]._-]+ [[:alnum:]._/@()-]+(\[[0-9]+\])?:")
        .is_match(&line[..line.floor_char_boundary(200)])
}

/// The kinds of output that the diagnoser reads line by line.
pub fn shapes(lines: &[TextLine]) -> Vec<&'static str> {
    let has = |test: &dyn Fn(&str) -> bool| lines.iter().any(|line| test(&line.text));
    let of_ansible = pattern!(
        r"(?-u)TASK:? \[|PLAY (\[|RECAP)|(ok|changed|fatal|failed): \[|FAILED - RETRYING|Failure summary|ERROR! "
    );
    let of_log = pattern!(
        r#"(?-u)^\s*([EFIW][0-9]{4} [0-9:]+|(time=[[:graph:]]+ )?level=|\{"\w+":|(DEBUG?|INFO|WARN|WARNING|ERROR?|FATAL?) |\[ *[0-9.]+\] |\[?[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9]{2}:)"#
    );
    let all = [
        ("Ansible's output", has(&|it| of_ansible.is_match(it))),
        ("a journal", has(&has_journal_head)),
        ("a program's log", has(&|it| of_log.is_match(it) && !has_journal_head(it))),
        ("commands with their output", has(&|it| is_prompt(it) || it.contains("Loaded: loaded"))),
    ];
    all.into_iter().filter(|(_, is_there)| *is_there).map(|(shape, _)| shape).collect()
}

/// Joins a journal's line with the lines that a terminal has wrapped it into.
pub fn join_wrapped(lines: &mut Vec<TextLine>) {
    let mut joined: Vec<TextLine> = Vec::with_capacity(lines.len());
    let mut wraps = None;
    for line in lines.drain(..) {
        let is_head = line.kind == LineKind::Output && has_journal_head(&line.text);
        let is_rest = !is_head
            && !matches!(line.kind, LineKind::Fault(_))
            && !line.text.trim().is_empty()
            && !is_prompt(&line.text);
        let is_full = line.text.len() >= SHORTEST_WRAPPED;
        match joined
            .last_mut()
            .zip(wraps)
            .filter(|(first, _)| is_rest && is_wrapped_into(first, &line))
        {
            Some((first, count)) => {
                first.text = format!("{}\n{}", first.text, line.text);
                wraps = (is_full && count < MOST_WRAPS).then_some(count + 1);
            }
            None => {
                wraps = (is_head && is_full).then_some(0);
                joined.push(line);
            }
        }
    }
    *lines = joined;
}

/// No part of a wrapped line is much longer than its first, and none starts as a line of its own.
fn is_wrapped_into(first: &TextLine, next: &TextLine) -> bool {
    let width = first.text.lines().next().map_or(0, str::len);
    let starts_anew =
        pattern!(r"(?-u)^(TASK|PLAY|fatal: |failed: |ok: |-- |Hint: )").is_match(&next.text);
    next.text.len() <= width + SHORTEST_WRAPPED
        && !starts_anew
        && (next.kind == LineKind::Output || width <= 2 * SHORTEST_WRAPPED)
}
