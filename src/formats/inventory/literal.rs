//! Python literals, which is what the values in an INI inventory are when they can be.

use itertools::Itertools;
use serde_json::{Map, Number, Value};

const MAX_DEPTH: usize = 100;

/// The value that `ast.literal_eval` returns for the text. Tuples and sets become lists.
pub fn parse(text: &str) -> Option<Value> {
    let mut reader = Reader { rest: text, depth: 0 };
    let value = reader.tuple("")?;
    reader.rest.is_empty().then_some(value)
}

/// The value as Python would print it.
pub fn write(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => write_string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(write).join(", ")),
        Value::Object(entries) => {
            let entry =
                |(key, value): (&String, _)| format!("{}: {}", write_string(key), write(value));
            format!("{{{}}}", entries.iter().map(entry).join(", "))
        }
    }
}

fn write_string(text: &str) -> String {
    let escape = |c: char| match c {
        '\'' | '\\' => format!("\\{c}"),
        _ if c.is_control() || c.is_whitespace() && c != ' ' => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(escape).join(""))
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Reader<'_> {
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        if self.rest.starts_with('#') {
            self.rest = "";
        }
    }

    /// The empty token is the end of the text.
    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let rest = self.rest.strip_prefix(token);
        let rest = rest.filter(|rest| !token.is_empty() || rest.is_empty());
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let c = chars.next()?;
        self.rest = chars.as_str();
        Some(c)
    }

    fn value(&mut self) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH {
            None
        } else if self.eat("[") {
            self.items(Vec::new(), "]")
        } else if self.eat("{") {
            self.dict_or_set()
        } else if self.eat("(") {
            if self.eat(")") { Some(Value::Array(Vec::new())) } else { self.tuple(")") }
        } else if self.string_prefix().is_some() {
            self.strings()
        } else {
            self.atom()
        };
        self.depth -= 1;
        value
    }

    /// One value, or a list if a comma follows it.
    fn tuple(&mut self, close: &str) -> Option<Value> {
        let first = self.value()?;
        if self.eat(",") {
            return self.items(vec![first], close);
        }
        self.eat(close).then_some(first)
    }

    fn items(&mut self, mut items: Vec<Value>, close: &str) -> Option<Value> {
        while !self.eat(close) {
            items.push(self.value()?);
            if !self.eat(",") {
                return self.eat(close).then(|| items.into());
            }
        }
        Some(items.into())
    }

    fn dict_or_set(&mut self) -> Option<Value> {
        let mut entries = Map::new();
        while !self.eat("}") {
            let key = self.value().filter(|key| !key.is_array() && !key.is_object())?;
            if !self.eat(":") {
                let is_set = entries.is_empty() && (self.eat(",") || self.rest.starts_with('}'));
                return is_set.then(|| self.items(vec![key], "}"))?;
            }
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            entries.insert(key, self.value()?);
            if !self.eat(",") {
                return self.eat("}").then(|| entries.into());
            }
        }
        Some(entries.into())
    }

    fn atom(&mut self) -> Option<Value> {
        for (word, value) in [("True", true.into()), ("False", false.into()), ("None", Value::Null)]
        {
            if self.eat(word) {
                return Some(value);
            }
        }
        let is_negative = !self.eat("+") && self.eat("-");
        self.skip_blanks();
        let length = self.rest.find(|c| " \t#,:)]}".contains(c));
        let (token, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        number(token, if is_negative { -1 } else { 1 }).map(Value::Number)
    }

    /// The length of a prefix such as `u` or `r`, if a string starts here.
    fn string_prefix(&mut self) -> Option<usize> {
        self.skip_blanks();
        let body = self.rest.trim_start_matches(['u', 'U', 'r', 'R', 'b', 'B']);
        let length = self.rest.len() - body.len();
        (length <= 1 && body.starts_with(['\'', '"'])).then_some(length)
    }

    /// Strings side by side are joined.
    fn strings(&mut self) -> Option<Value> {
        let mut text = String::new();
        while let Some(prefix) = self.string_prefix() {
            let is_raw = self.rest.starts_with(['r', 'R']);
            let body = &self.rest[prefix..];
            let is_triple = body.starts_with("'''") || body.starts_with("\"\"\"");
            let quote;
            (quote, self.rest) = body.split_at(if is_triple { 3 } else { 1 });
            while !self.rest.starts_with(quote) {
                match self.next()? {
                    '\\' if is_raw => text.extend(['\\', self.next()?]),
                    '\\' => self.escape(&mut text)?,
                    c => text.push(c),
                }
            }
            self.rest = &self.rest[quote.len()..];
        }
        Some(text.into())
    }

    fn escape(&mut self, text: &mut String) -> Option<()> {
        let octal = self.rest.chars().take(3).take_while(|c| c.is_digit(8)).count();
        let c = if octal > 0 {
            self.code_point(octal, 8)?
        } else {
            match self.next()? {
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                'x' => self.code_point(2, 16)?,
                'u' => self.code_point(4, 16)?,
                'U' => self.code_point(8, 16)?,
                c @ ('\\' | '\'' | '"') => c,
                c => {
                    text.push('\\');
                    c
                }
            }
        };
        text.push(c);
        Some(())
    }

    fn code_point(&mut self, digits: usize, radix: u32) -> Option<char> {
        let add_digit = |code: u32, _| Some(code * radix + self.next()?.to_digit(radix)?);
        char::from_u32((0..digits).try_fold(0, add_digit)?)
    }
}

fn number(token: &str, sign: i8) -> Option<Number> {
    if !token.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let token = token.to_ascii_lowercase();
    let (radix, digits) = match token.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, token.as_str()),
    };
    let is_digit = |c: char| c.is_digit(radix);
    let mut around_underscores = digits.split('_').tuple_windows();
    if !around_underscores
        .all(|(left, right)| left.ends_with(is_digit) && right.starts_with(is_digit))
    {
        return None;
    }
    let digits = digits.replace('_', "");
    if digits.chars().all(is_digit) {
        let magnitude = i128::from_str_radix(&digits, radix).ok()?;
        let has_leading_zero = radix == 10 && digits.starts_with('0') && magnitude != 0;
        Number::from_i128(i128::from(sign) * magnitude).filter(|_| !has_leading_zero)
    } else {
        Number::from_f64(f64::from(sign) * digits.parse::<f64>().ok()?).filter(|_| radix == 10)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_literals_and_writes_them_back() {
        for (text, value) in [
            ("3.10", json!(3.1)),
            ("-0x1_f # note", json!(-31)),
            ("80,443", json!([80, 443])),
            (r#"u'a\n\'' "\x41\d" r'\t'"#, json!("a\n'A\\d\\t")),
            ("[{'a': True, 1: (None,), },]", json!([{"a": true, "1": [null]}])),
        ] {
            assert_eq!(parse(text), Some(value.clone()), "{text}");
            assert_eq!(parse(&write(&value)), Some(value));
        }
    }

    #[test]
    fn everything_else_is_no_literal() {
        for text in [
            "",
            "true",
            "0644",
            "10.0.0.1",
            "Nonesuch",
            "1-2",
            "{'a': true}",
            "['a'",
            "{{ x }}",
            "{{1}}",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
        assert_eq!(parse(&"[".repeat(100_000)), None);
    }
}
