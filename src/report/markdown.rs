//! Markdown for a ticket, in the CommonMark that GitHub and GitLab read.

use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use regex::{Captures, Regex};

use super::{ScanReport, page::printable, record::Record, template};

pub fn scan(report: &ScanReport) -> Result<String> {
    let mut content = report.digest();
    content["proposals"] = serde_json::json!(report.proposals());
    template::render("scan.md", content)
}

pub fn records(records: &[Record], unreadable: &[String]) -> Result<String> {
    let content = serde_json::json!({ "records": records, "unreadable": unreadable });
    template::render("records.md", content)
}

/// Each match ends in a character that could begin markup or a link.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\\`*\[\]<>|#~&$@]|\b_|_\b|:/|(?i:www)\.|^[-+=]|^[0-9]+[.)]")
        .expect("a valid pattern")
});

pub(super) fn prose(text: &str) -> String {
    let escape = |found: &Captures| {
        let (before, last) = found[0].split_at(found[0].len() - 1);
        format!("{before}\\{last}")
    };
    MARKUP.replace_all(printable(text).trim(), escape).into()
}

/// Not for a table, where a `|` would end the cell.
pub(super) fn code(text: &str) -> String {
    let fence = fence_for(text, 1);
    let needs_room = text.is_empty() || text.contains('`');
    let room = if needs_room { " " } else { "" };
    format!("{fence}{room}{}{room}{fence}", printable(text))
}

pub(super) fn fenced(text: &str, language: &str) -> String {
    let fence = fence_for(text, 3);
    let lines = text.split_terminator('\n').map(printable).join("\n");
    format!("{fence}{language}\n{lines}\n{fence}")
}

/// More backticks than the text has in a row.
fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max();
    "`".repeat(least.max(longest.unwrap_or_default() + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    /// The text of a document that has no markup but paragraphs and code.
    fn read_back(markdown: &str) -> String {
        let text = Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION)
            .map(|event| match event {
                Event::Text(text) | Event::Code(text) => text.into_string(),
                Event::Start(Tag::Paragraph | Tag::CodeBlock(_))
                | Event::End(TagEnd::Paragraph | TagEnd::CodeBlock) => String::new(),
                other => panic!("{other:?} in {markdown}"),
            });
        text.collect()
    }

    proptest! {
        #[test]
        fn any_text_reads_back_as_itself(text in r"[-+=`*_\[\]()<>|#~&$@!:/\\.a1;]{1,6}( [-`*_a1]{1,4})?") {
            prop_assert_eq!(read_back(&prose(&text)), text.clone());
            prop_assert_eq!(read_back(&code(&text)), text.clone());
            prop_assert_eq!(read_back(&fenced(&text, "text")), text + "\n");
        }
    }

    #[test]
    fn names_stay_legible_and_addresses_do_not_become_links() {
        assert_eq!(prose("openshift_use_crio on a-1"), "openshift_use_crio on a-1");
        assert_eq!(prose("https://a www.b @c"), r"https:\//a www\.b \@c");
    }
}
