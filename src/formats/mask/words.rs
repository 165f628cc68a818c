//! Splits a command into words, however it is quoted: for a shell, in JSON, or as a list.
//!
//! `shlex` does not fit: the text is often cut off or escaped twice, and positions are needed.

use std::ops::Range;

/// A quote character, with the number of backslashes that escape it.
#[derive(Clone, Copy, PartialEq)]
pub struct Quote {
    mark: u8,
    escapes: usize,
}

impl Quote {
    pub fn at(text: &[u8], at: usize) -> Option<Self> {
        let escapes = backslashes(text, at);
        let mark = *text.get(at + escapes)?;
        b"'\"`".contains(&mark).then_some(Self { mark, escapes })
    }

    pub fn length(self) -> usize {
        self.escapes + 1
    }

    /// The range of the closing quote. One that is never closed ends with the text.
    pub fn end(self, text: &[u8], mut at: usize) -> Range<usize> {
        while at < text.len() {
            let escapes = backslashes(text, at);
            at += escapes + 1;
            // Each level of escaping doubles the backslashes that the text itself ends with.
            let is_same_level = escapes % (2 * self.length()) == self.escapes;
            if text.get(at - 1) == Some(&self.mark) && is_same_level {
                return at - self.length()..at;
            }
        }
        text.len()..text.len()
    }
}

pub fn backslashes(text: &[u8], at: usize) -> usize {
    text.iter().skip(at).take_while(|byte| **byte == b'\\').count()
}

/// The position after any blanks and line breaks, escaped or not.
pub fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        let escapes = backslashes(text, at);
        match text.get(at + escapes) {
            Some(byte) if byte.is_ascii_whitespace() => at += escapes + 1,
            Some(b'n' | b'r' | b't') if escapes > 0 => at += escapes + 1,
            _ => return at,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `["a", "b"]`, from its first item.
    List,
    /// Words with blanks between them.
    Shell,
}

pub struct Word {
    /// Without the quotes around the whole word.
    pub span: Range<usize>,
    /// A line break stands before it, with no backslash to continue the line.
    pub is_on_new_line: bool,
}

#[derive(Clone)]
pub struct Words<'a> {
    text: &'a [u8],
    form: Form,
    pub at: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, at: usize, form: Form) -> Self {
        Self { text: text.as_bytes(), form, at }
    }

    fn item(&mut self) -> Option<Word> {
        let text = self.text;
        let mut at = self.at;
        loop {
            at = skip_blanks(text, at);
            match text.get(at)? {
                // Between items: mail quoting, numbers, and Python's `u'…'`.
                b',' | b'>' | b'u' | b'b' | b'0'..=b'9' => at += 1,
                _ => break,
            }
        }
        let quote = Quote::at(text, at)?;
        let mut end = quote.end(text, at + quote.length());
        // JSON doubles the backslash of Python's `\'`, which then looks like the item's end.
        while text[..end.start].ends_with(b"\\")
            && text.get(end.end).is_some_and(|next| !b",] \r\n\\".contains(next))
        {
            end = quote.end(text, end.end);
        }
        self.at = end.end;
        Some(Word { span: at + quote.length()..end.start, is_on_new_line: false })
    }

    fn word(&mut self) -> Option<Word> {
        let text = self.text;
        let start = skip_blanks(text, self.at);
        let gap = &text[self.at..start];
        let is_continued = gap.windows(2).any(|it| matches!(it, b"\\\n" | b"\\\r" | br"\\"));
        let is_on_new_line = !is_continued && (gap.contains(&b'\n') || gap.contains(&b'n'));
        let (mut at, mut inside) = (start, None);
        while text.get(at).is_some_and(|byte| !byte.is_ascii_whitespace()) {
            let Some(quote) = Quote::at(text, at) else {
                let escapes = backslashes(text, at);
                let next = text.get(at + escapes);
                if escapes > 0 && self.is_line_break(at + escapes) {
                    break;
                }
                at += escapes + usize::from(next.is_some());
                continue;
            };
            if self.closes_outer_quote(start, at, quote) {
                break;
            }
            let end = quote.end(text, at + quote.length());
            inside = (at == start).then(|| (at + quote.length()..end.start, end.end));
            at = end.end;
        }
        if at == start {
            return None;
        }
        self.at = at;
        let span = inside.filter(|(_, end)| *end == at).map_or(start..at, |(inside, _)| inside);
        Some(Word { span, is_on_new_line })
    }

    /// After backslashes. `\n` may also be in a password, so the next line must look like one.
    fn is_line_break(&self, at: usize) -> bool {
        match &self.text[at..] {
            [b'\n' | b'\r', ..] | [b'n'] | [b'n', b' ' | b'"' | b'\\', ..] => true,
            [b'n', first, second, ..] => first.is_ascii_uppercase() && second.is_ascii_lowercase(),
            _ => false,
        }
    }

    /// Whether the quote at `at` ends the message that holds the command.
    fn closes_outer_quote(&self, start: usize, at: usize, quote: Quote) -> bool {
        let (word, after) = (&self.text[start..at], &self.text[at + quote.length()..]);
        if word.is_empty() {
            return matches!(after, [] | [b',', b' ', b'"', ..] | [b'}']);
        }
        let awaits_value = matches!(word, [b'-', _] | [.., b'=' | b':' | b'\'' | b'"']);
        !awaits_value && after.first().is_none_or(|next| b" \r\n,:;.)]}".contains(next))
            || matches!(after, [] | [b',', b' ', b'"', ..] | [b'}'])
    }
}

impl Iterator for Words<'_> {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        match self.form {
            Form::List => self.item(),
            Form::Shell => self.word(),
        }
    }
}
