//! The words of a host line, split as Python's `shlex` splits them, with their positions.

use std::ops::Range;

pub struct Word {
    pub text: String,
    pub span: Range<usize>,
}

/// Unlike in a shell, `#` starts a comment even in the middle of a word.
pub fn split(line: &str) -> Result<Vec<Word>, &'static str> {
    let mut words = Vec::new();
    let mut chars = line.char_indices().peekable();
    loop {
        while chars.next_if(|(_, c)| matches!(c, ' ' | '\t')).is_some() {}
        let Some(&(start, _)) = chars.peek().filter(|(_, c)| *c != '#') else {
            return Ok(words);
        };
        let mut text = String::new();
        let mut quote = None;
        while let Some((_, c)) = chars.next_if(|(_, c)| quote.is_some() || !" \t#".contains(*c)) {
            match (c, quote) {
                ('\'' | '"', None) => quote = Some(c),
                _ if quote == Some(c) => quote = None,
                ('\\', None | Some('"')) => {
                    let (_, escaped) = chars
                        .next()
                        .ok_or("a line cannot be continued with `\\`; join the lines")?;
                    if quote.is_some() && !matches!(escaped, '"' | '\\') {
                        text.push('\\');
                    }
                    text.push(escaped);
                }
                _ => text.push(c),
            }
        }
        if quote.is_some() {
            return Err("a quote is never closed; close it on the same line");
        }
        let span = start..chars.peek().map_or(line.len(), |&(at, _)| at);
        words.push(Word { text, span });
    }
}

/// One word that [`split`] reads back as `text`.
pub fn quote(text: &str) -> String {
    if !text.contains(|c: char| c.is_whitespace() || "#'\"\\".contains(c)) {
        return text.to_owned();
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_as_python_does() {
        let line = r##"h  a="x\"\y #"'\' b=c\ d#e f"##;
        let words = split(line).unwrap();
        let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        assert_eq!(texts, ["h", r#"a=x"\y #\"#, "b=c d"]);
        assert_eq!(&line[words[2].span.clone()], r"b=c\ d");
    }
}
