//! Text for a terminal. All of it passes through here, so that no cluster can send an escape code,
//! and no error or trace can show a secret of a known format.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use console::Style;

use crate::formats::mask;

const WIDTH: usize = 100;

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Caution,
    Bad,
}

impl Tone {
    fn style(self) -> Style {
        let style = Style::new();
        match self {
            Self::Plain => style,
            Self::Strong => style.bold(),
            Self::Faint => style.dim(),
            Self::Good => style.green(),
            Self::Caution => style.yellow(),
            Self::Bad => style.red(),
        }
    }
}

#[derive(Default)]
pub struct Page {
    lines: Vec<Vec<(Tone, String)>>,
}

impl Page {
    pub fn spans(&mut self, indent: usize, spans: &[(Tone, &str)]) {
        let spans =
            spans.iter().map(|(tone, text)| (*tone, printable(&mask::shapes(text)).into_owned()));
        self.lines.push(std::iter::once((Tone::Plain, " ".repeat(indent))).chain(spans).collect());
    }

    /// Never wrapped, so that it can be copied.
    pub fn line(&mut self, indent: usize, tone: Tone, text: &str) {
        self.spans(indent, &[(tone, text)]);
    }

    pub fn prose(&mut self, indent: usize, tone: Tone, text: &str) {
        let options = textwrap::Options::new(WIDTH - indent)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&mask::shapes(text), options) {
            self.line(indent, tone, &line);
        }
    }

    /// A blank line, unless the page is empty or already ends in one.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(Vec::new());
        }
    }

    pub fn render(&self, coloured: bool) -> String {
        let mut text = String::new();
        for line in &self.lines {
            text.extend(line.iter().map(|(tone, span)| {
                tone.style().force_styling(coloured).apply_to(span).to_string()
            }));
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }

    pub fn for_stdout(&self) -> String {
        self.render(console::colors_enabled())
    }

    /// A closed terminal must not stop a run, so write errors are ignored.
    pub fn tell(&self) {
        let _ = io::stderr().write_all(self.render(console::colors_enabled_stderr()).as_bytes());
    }
}

/// Escapes control characters, characters that reverse the direction of text, and those XML
/// forbids.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_line_breaks_are_spelt_out() {
        let mut page = Page::default();
        page.line(2, Tone::Plain, "a\u{1b}[2J\r\nb\u{9b}\u{202e}é");
        assert_eq!(page.render(false), "  a\\u{1b}[2J\\r\\nb\\u{9b}\\u{202e}é\n");
    }
}
