//! Finds the commands in a text, and where each ends.

use std::{borrow::Cow, ops::Range};

use super::{
    arguments::{Arguments, base_name, is_known_program, is_program},
    replace,
    vocabulary::{AFTER_A_COMMAND, COMMAND_LABELS, SUBCOMMANDS},
    words::{Form, Quote, Words, skip_blanks},
};

/// How far to look for a sign that words are a command. The limit keeps the search linear.
const LOOK_AHEAD: usize = 160;

struct Command {
    start: usize,
    form: Form,
    /// Where its closing quote is, if it has one of its own. Else a message may follow it.
    end: Option<usize>,
}

pub fn hide(text: &str) -> Cow<'_, str> {
    let (mut hidden, mut at) = (Vec::new(), 0);
    while let Some(word) = next_word(text, at) {
        let command = after_label(text, &word)
            .or_else(|| after_prompt(text, &word))
            .or_else(|| by_program(text, &word, at));
        at = command.map_or(0, |command| command.read(text, &mut hidden)).max(word.end);
    }
    replace(text, hidden)
}

/// The next name or path.
fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./".contains(byte);
    let bytes = text.as_bytes();
    let mut start = from + bytes[from..].iter().position(is_part)?;
    if bytes[..start].ends_with(b"\\") && b"nt".contains(&bytes[start]) {
        start += 1;
    }
    Some(start..start + bytes[start..].iter().take_while(|it| is_part(it)).count())
}

/// `"cmd": …`, `ExecStart=…`, `Running: …` or `Command '…'`.
fn after_label(text: &str, label: &Range<usize>) -> Option<Command> {
    let name = text[label.clone()].to_ascii_lowercase();
    if !COMMAND_LABELS.has(&name) {
        return None;
    }
    let bytes = text.as_bytes();
    let key_end = label.end + Quote::at(bytes, label.end).map_or(0, Quote::length);
    let key_end = key_end + if text[key_end..].starts_with("[]=") { 2 } else { 0 };
    let has_separator = matches!(bytes.get(key_end), Some(b':' | b'='));
    let mut start = skip_blanks(bytes, key_end + usize::from(has_separator));
    start += usize::from(bytes[start..].starts_with(b"u'"));

    let quote = Quote::at(bytes, start).filter(|_| has_separator || key_end == label.end);
    let inner = start + quote.map_or(0, Quote::length);
    if bytes.get(inner) == Some(&b'[') {
        let first = skip_blanks(bytes, inner + 1);
        let is_list = Quote::at(bytes, first).is_some() || bytes[first..].starts_with(b"u'");
        let form = if is_list { Form::List } else { Form::Shell };
        return (is_list || has_flag(text, first, form)).then_some(Command {
            start: first,
            form,
            end: None,
        });
    }
    if let Some(quote) = quote {
        let end = Some(quote.end(bytes, inner).start);
        return Some(Command { start: inner, form: Form::Shell, end });
    }
    // `error executing command: exit status 1` and `exec: not found` hold none.
    let first = ahead(text, start, Form::Shell).next()?;
    let is_sure =
        name == "_raw_params" || name.starts_with("execst") || &text[label.clone()] == "Running";
    let is_command = has_separator
        && (is_sure && is_program(first) || first.starts_with('/') || first == "-")
        || has_flag(text, start, Form::Shell) && (has_separator || name != "command");
    let is_another_label = COMMAND_LABELS.has(first.trim_end_matches(':'));
    (is_command && !is_another_label).then_some(Command { start, form: Form::Shell, end: None })
}

/// `$ …`, `[root@host ~]# …`, `root@host:~# …`, or the `+ …` of `set -x`.
fn after_prompt(text: &str, word: &Range<usize>) -> Option<Command> {
    let before = text[..word.start].strip_suffix(' ')?;
    let lead = before.strip_suffix(['$', '#', '+'])?;
    let is_prompt = match before.as_bytes().last()? {
        b'$' => true,
        b'#' => {
            let prompt = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(LOOK_AHEAD))..];
            let prompt = prompt.rsplit(' ').next().unwrap_or_default();
            prompt.ends_with(']') || prompt.contains('@') || prompt.contains("sh-")
        }
        _ => has_flag(text, word.start, Form::Shell),
    };
    is_prompt.then_some(Command { start: word.start, form: Form::Shell, end: None })
}

/// A known program with a subcommand or a flag. Any other needs a flag, and a path or a quote.
fn by_program(text: &str, word: &Range<usize>, done: usize) -> Option<Command> {
    let (bytes, program) = (text.as_bytes(), &text[word.clone()]);
    if !is_program(program) {
        return None;
    }
    let is_quoted = text[..word.start].ends_with(['"', '\'', '`']);
    let (start, form) = match Quote::at(bytes, word.end) {
        Some(quote) if is_quoted && bytes.get(word.end + quote.length()) == Some(&b',') => {
            let is_its_opening = |at: &usize| *at >= done && Quote::at(bytes, *at) == Some(quote);
            (word.start.checked_sub(quote.length()).filter(is_its_opening)?, Form::List)
        }
        _ if bytes.get(word.end) == Some(&b' ') => (word.start, Form::Shell),
        _ => return None,
    };
    let name = base_name(program);
    let is_command = if is_known_program(name) {
        let is_piped = || window(text, start)[start..].contains(['|', '>']);
        ahead(text, start, form).nth(1).is_some_and(|second| {
            second.contains("://") || SUBCOMMANDS.has(second) && !is_prose(text, start, form)
        }) || has_flag(text, start, form)
            || matches!(name, "echo" | "printf") && is_piped()
    } else if form == Form::List {
        let before = text[..start].trim_end_matches('u').trim_end();
        before.ends_with('[') && has_flag(text, start, form)
    } else {
        let is_path = program.contains("bin/") || program.starts_with("./");
        (is_quoted || is_path || name.ends_with(".sh") || name == "login")
            && has_flag(text, start, form)
    };
    // systemd's own advice: `See "systemctl status a" and "journalctl -xe" for details.`
    let is_advice = text[..start].ends_with('"') && matches!(name, "systemctl" | "journalctl");
    let end =
        window(text, start)[start..].find(['"', '\\']).filter(|_| is_advice && form == Form::Shell);
    is_command.then_some(Command { start, form, end: end.map(|length| start + length) })
}

/// As in `the docker registry is down`.
fn is_prose(text: &str, start: usize, form: Form) -> bool {
    let is_noun = |word| ["registry", "images", "version", "config", "build"].contains(&word);
    let mut words = ahead(text, start, form);
    words.next() == Some("docker") && words.next().is_some_and(is_noun)
}

fn window(text: &str, start: usize) -> &str {
    &text[..text.floor_char_boundary(start + LOOK_AHEAD)]
}

fn ahead(text: &str, start: usize, form: Form) -> impl Iterator<Item = &str> {
    let text = window(text, start);
    Words::new(text, start, form).map(|word| &text[word.span])
}

fn is_flag(word: &str) -> bool {
    let name = word.strip_prefix("--").or_else(|| word.strip_prefix('-'));
    name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// Whether a flag follows within a few words, before anything that only a sentence has.
fn has_flag(text: &str, start: usize, form: Form) -> bool {
    let is_prose = |word: &str| {
        word.ends_with([':', ',', '.']) && !is_flag(word)
            || AFTER_A_COMMAND.has(word)
            || ["with", "the", "flag", "option", "use", "requires"].contains(&word)
    };
    ahead(text, start, form).take(4).take_while(|word| !is_prose(word)).skip(1).any(is_flag)
}

impl Command {
    /// Adds what must be hidden, and returns where the command ends.
    fn read(&self, text: &str, hidden: &mut Vec<Range<usize>>) -> usize {
        let text = &text[..self.end.unwrap_or(text.len())];
        let is_open = self.end.is_none() && self.form == Form::Shell;
        let is_yaml_list = text[self.start..].starts_with("- ");
        let mut arguments = Arguments::default();
        let mut words = Words::new(text, self.start, self.form);
        let mut end = self.start;
        while let Some(next) = words.next() {
            let mut word = &text[next.span.clone()];
            let is_quoted = next.span.end < words.at;
            if is_open && end > self.start {
                // A wrapped command goes on with a flag, or with the value that it owes.
                let is_item = is_yaml_list && word == "-";
                let is_wrapped = || {
                    let rest = ahead(text, end, self.form);
                    rest.filter(|it| !it.starts_with('>')).take(2).any(is_flag)
                };
                let ends_here = next.is_on_new_line && !is_item && !is_wrapped()
                    || AFTER_A_COMMAND.has(word.trim_end_matches([':', ',', '.', ';']))
                        && !has_flag(text, next.span.start, self.form);
                if ends_here && !arguments.awaits_value() || word.starts_with("(code=") {
                    return end;
                }
            } else if self.end.is_some() && next.is_on_new_line && !arguments.awaits_value() {
                arguments.end_line();
            }
            // In `cannot run a b: refused`, the colon ends the command.
            let is_last = is_open
                && !is_quoted
                && word.ends_with(':')
                && !ahead(text, words.at, self.form).take(2).any(is_flag);
            if is_last {
                word = &word[..word.len() - 1];
            }
            let start = next.span.start;
            hidden.push(start + arguments.shown(word)..start + word.len());
            end = words.at;
            if is_last {
                break;
            }
        }
        // What the quotes hold and could not be split into words is not known to be harmless.
        if self.end.is_some() {
            hidden.push(skip_blanks(text.as_bytes(), end)..text.len());
        }
        self.end.unwrap_or(end)
    }
}
