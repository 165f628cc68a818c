//! Fills the templates. Every value is escaped, so text from a cluster cannot become markup.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use minijinja::{
    Environment, UndefinedBehavior, Value, escape_formatter, syntax::SyntaxConfig, value::Serde,
};
use serde::Serialize;

use super::{html, markdown, page::printable};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/report/templates");

/// The name's extension chooses the escaping.
pub fn render(name: &str, content: impl Serialize) -> Result<String> {
    let render = || environment(name.ends_with(".md"))?.get_template(name)?.render(Serde(content));
    render().with_context(|| format!("cannot fill {name}; -o json has the same result"))
}

fn environment(is_markdown: bool) -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build()?,
    );
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_loader(|name| {
        let file = TEMPLATES.get_file(name);
        Ok(file.and_then(|file| file.contents_utf8()).map(str::to_owned))
    });
    environment.add_global("version", env!("CARGO_PKG_VERSION"));
    environment.add_filter("code", |text: &str| Value::from_safe_string(markdown::code(text)));
    environment.add_filter("fenced", |text: &str, language: &str| {
        Value::from_safe_string(markdown::fenced(text, language))
    });
    environment
        .add_filter("as_html", |text: &str| Value::from_safe_string(html::from_markdown(text)));
    environment.set_formatter(move |out, state, value| match value.as_str() {
        Some(text) if value.is_safe() => Ok(out.write_str(text)?),
        Some(text) if is_markdown => Ok(out.write_str(&markdown::prose(text))?),
        Some(text) => escape_formatter(out, state, &Value::from(printable(text).as_ref())),
        None => escape_formatter(out, state, value),
    });
    Ok(environment)
}
