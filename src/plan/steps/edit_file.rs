//! Edits a text file.

use std::fmt;

use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    formats::shell::quote,
    model::Excerpt,
    plan::{
        Action, Diff, Edit, FileRef, Risk,
        by_hand::{
            Commands, RunbookWriter, Script,
            rewrite::{self, REFUSAL, expect_text},
        },
    },
};

/// Holds the edit and not the new text, so a journal never holds the content of the file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditFile {
    pub file: FileRef,
    pub edit: Edit,
}

impl Action {
    pub fn edit_file(file: FileRef, edit: Edit) -> Self {
        Self::EditFile(EditFile { file, edit })
    }
}

impl fmt::Display for EditFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.edit, self.file.path)
    }
}

impl EditFile {
    /// Applies the edit to `text`, which is `None` for a missing file, and returns the difference.
    pub fn preview(
        &self,
        text: &mut Option<String>,
        line_number: impl Fn(usize) -> usize,
    ) -> anyhow::Result<Diff> {
        let new = self.edit.apply_to(&self.file, text.as_deref())?;
        let diff = Diff::between(text.as_deref().unwrap_or_default(), &new, line_number);
        *text = Some(new);
        Ok(diff)
    }
}

impl StepKind for EditFile {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.file)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("restore {} byte for byte", self.file.path))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { file, edit } = self;
        let host = file.host.as_deref();
        let start = writer.with_backup(host);
        let start = start.then(&format!("file=$(readlink -m -- {})", quote(&file.path)));
        let (diff, rewrite) = match writer.texts.files.get_mut(file) {
            Some(text) => {
                let old = text.as_ref().map(|text| text.expose_secret().to_owned());
                let new = edit.apply(&file.path, old.as_deref()).ok();
                let found = new.as_deref().map(|new| in_whole(old.as_deref(), new));
                *text = new.or(old).map(Into::into);
                found.unzip()
            }
            None => in_excerpt(writer.facts.excerpt(host, &file.path), file, edit).unzip(),
        };
        let [run, check, way_back] = match rewrite.as_ref().and_then(Option::as_ref) {
            Some(rewrite) => exactly(start, rewrite),
            None => with_an_editor(start),
        };
        let note = match (rewrite.flatten(), writer.texts.files.contains_key(file)) {
            (Some(_), true) => None,
            (Some(_), false) => Some(
                "Only excerpts of the file are available, so the command compares just the lines that it changes.",
            ),
            (None, true) => Some(
                "No exact command can be given without printing a secret, or after the steps above. \
                 This one only makes the backup: then make the change with an editor.",
            ),
            (None, false) => Some(
                "Only excerpts of the file are available, so no exact command can be given, and line numbers and \
                 indentation may differ. This one only makes the backup: then make the change with an editor.",
            ),
        };
        let shell = writer.shell(host);
        Commands {
            diff: diff.map(|diff| diff.to_string()),
            note: note.map(str::to_owned),
            run: run.on(&shell),
            check: Some(check.on(&shell)),
            way_back: Some(way_back.on(&shell)),
        }
    }
}

const BACK_UP: &str = r#"
umask 077
mkdir -p "${backup%/*}"
cat "$file" >"$backup"
"#;
// The kubelet and Ansible both ignore hidden files.
const OPEN_DRAFT: &str = r#"
draft=$(mktemp "${file%/*}/.by-hand.XXXXXX")
trap 'rm -f "$draft"' EXIT
"#;
const KEEP_ATTRIBUTES: &str = r#"cp -a "$file" "$draft""#;
const NEW_ATTRIBUTES: &str = r#"
chmod 644 "$draft"
(umask 077 && mkdir -p "${backup%/*}")
"#;
const INSTALL: &str = r#"
sha256sum <"$draft" >"$backup.after"
mv -f "$draft" "$file"
"#;
const IS_AS_LEFT: &str = r#"
[[ $(sha256sum <"$file") == "$(<"$backup.after")" ]] || stop "$file is not as this step leaves it"
"#;
const RESTORE: &str = r#"
cat "$backup" >"$draft"
mv -f "$draft" "$file"
"#;

/// A file's next text, as far as it can be put into commands.
struct Rewrite {
    existed: bool,
    guard: String,
    printer: String,
}

fn expect_no_file() -> String {
    format!("[[ ! -e $file ]] || {REFUSAL}")
}

fn in_whole(old: Option<&str>, new: &str) -> (Diff, Option<Rewrite>) {
    let rewrite = rewrite::of_whole(old.unwrap_or_default(), new).map(|printer| Rewrite {
        existed: old.is_some(),
        guard: old.map_or_else(expect_no_file, expect_text),
        printer,
    });
    let diff = Diff::between(old.unwrap_or_default(), new, |index| index + 1);
    (diff, rewrite)
}

fn in_excerpt(
    excerpt: Option<Excerpt>,
    file: &FileRef,
    edit: &Edit,
) -> Option<(Diff, Option<Rewrite>)> {
    let Some(excerpt) = excerpt else {
        return Some(in_whole(None, &edit.apply(&file.path, None).ok()?));
    };
    let old = excerpt.text();
    let new = edit.apply(&file.path, Some(&old)).ok()?;
    let expect_line = |(number, text): &(usize, String)| {
        format!("[[ $(sed -n {number}p \"$file\") == {} ]] ||\n  {REFUSAL}\n", quote(text))
    };
    let rewrite = rewrite::of_excerpt(&excerpt, &new).map(|(expected, printer)| Rewrite {
        existed: true,
        guard: expected.0.iter().map(expect_line).collect(),
        printer,
    });
    Some((Diff::between(&old, &new, |index| excerpt.source_line(index)), rewrite))
}

fn exactly(start: Script, rewrite: &Rewrite) -> [Script; 3] {
    let run = start.clone().then(&rewrite.guard);
    let check = start.then(IS_AS_LEFT);
    let (run, way_back) = if rewrite.existed {
        let way_back = check.clone().then(OPEN_DRAFT).then(KEEP_ATTRIBUTES);
        (run.then(BACK_UP).then(OPEN_DRAFT).then(KEEP_ATTRIBUTES), way_back.then(RESTORE))
    } else {
        (run.then(OPEN_DRAFT).then(NEW_ATTRIBUTES), check.clone().then(r#"rm "$file""#))
    };
    let run = run.then(&format!("{} >\"$draft\"", rewrite.printer));
    [run.then(INSTALL), check, way_back]
}

fn with_an_editor(start: Script) -> [Script; 3] {
    let run = start
        .clone()
        .then(r#"[[ ! -e $backup ]] || stop "there is a backup already; edit $file""#)
        .then(BACK_UP)
        .then(r#"stop "the backup is made; now edit $file, then run the check""#);
    let check = start.clone().then(
        r#"[[ -e $backup && $(<"$file") != "$(<"$backup")" ]] || stop "$file has not been edited""#,
    );
    let way_back = start.then(r#"cat "$file" >"$backup.undone""#).then(OPEN_DRAFT);
    [run, check, way_back.then(KEEP_ATTRIBUTES).then(RESTORE)]
}
