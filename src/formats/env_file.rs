//! Files of `NAME=value` lines, as in `/etc/sysconfig`.

use anyhow::{Result, ensure};

/// One assignment, without its quotes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting<'a> {
    pub value: &'a str,
    pub line: usize,
    /// Where the value ends in the file.
    end: usize,
}

/// The last assignment, which is the one that takes effect.
pub fn get<'a>(text: &'a str, name: &str) -> Option<Setting<'a>> {
    let mut line_end = 0;
    let settings = (1..).zip(text.split_inclusive('\n')).filter_map(|(line, text)| {
        line_end += text.len();
        let text = text.trim_start();
        let rest = text.strip_prefix("export ").unwrap_or(text).strip_prefix(name)?;
        let rest = rest.strip_prefix('=')?;
        let (rest, value) = match rest.chars().next() {
            Some(quote @ ('\'' | '"')) => (&rest[1..], rest[1..].split(quote).next()?),
            _ => (rest, rest.split(" #").next()?.trim_end()),
        };
        Some(Setting { value, line, end: line_end - rest.len() + value.len() })
    });
    settings.last()
}

pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// `text` with each missing item of `wanted` added to the end of the list `name`.
pub fn with_items(text: &str, name: &str, wanted: &[String]) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-:".contains(c);
    ensure!(wanted.iter().all(|item| item.chars().all(is_plain)), "an entry is not a host name");
    let Some(Setting { value, end, .. }) = get(text, name) else {
        let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        return Ok(format!("{text}{line_break}{name}={}\n", wanted.join(",")));
    };
    ensure!(!value.ends_with(['\\', '\n']), "{name} runs over several lines; edit it by hand");
    let mut edited = text[..end].to_owned();
    for item in wanted.iter().filter(|item| !items(value).any(|old| old == *item)) {
        if !edited.ends_with(['=', ',', '\'', '"']) {
            edited.push(',');
        }
        edited.push_str(item);
    }
    Ok(edited + &text[end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_assignment_counts_whatever_its_quotes() {
        for text in ["N=a\nN=b c\n", "#N=a\nN=\"b c\"\r\n", "NN=a\n export N='b c' # why\n#N=d"] {
            assert_eq!(get(text, "N").map(|it| (it.value, it.line)), Some(("b c", 2)), "{text}");
        }
        assert_eq!(get("# N=a\nMN=b\n", "N"), None);
    }

    #[test]
    fn a_list_grows_in_place_and_only_once() {
        let wanted = [".svc".to_owned(), "e1".to_owned()];
        for (old, new) in [
            ("N='a,b' # c\r\nZ=1\n", "N='a,b,.svc,e1' # c\r\nZ=1\n"),
            ("N=a\nN=e1, b,\n", "N=a\nN=e1, b,.svc\n"),
            ("N=\"\"\n", "N=\".svc,e1\"\n"),
            ("N=\nZ=1", "N=.svc,e1\nZ=1"),
            ("# N=a", "# N=a\nN=.svc,e1\n"),
        ] {
            assert_eq!(with_items(old, "N", &wanted).unwrap(), new);
            assert_eq!(with_items(new, "N", &wanted).unwrap(), new);
        }
    }

    #[test]
    fn what_a_shell_would_read_otherwise_is_refused() {
        for text in ["N=a,\\\nb\n", "N='a,\nb'\n"] {
            assert!(with_items(text, "N", &["c".to_owned()]).is_err(), "{text}");
        }
        assert!(with_items("N=a\n", "N", &["$(b)".to_owned()]).is_err());
    }
}
