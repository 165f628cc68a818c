//! Edits a text file.

use std::fmt;

use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::{
    model::Excerpt,
    plan::{
        Action, Diff, Edit, FileRef, Risk,
        by_hand::{
            Commands, Function, RunbookWriter,
            common::{DRAFT, RESTORE},
            rewrite::{self, REWRITE},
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
        let (diff, pieces) = match writer.texts.files.get_mut(file) {
            Some(text) => {
                let old = text.as_ref().map(|text| text.expose_secret().to_owned());
                let new = edit.apply(&file.path, old.as_deref()).ok();
                let found = new.as_deref().map(|new| in_whole(old.as_deref(), new));
                *text = new.or(old).map(Into::into);
                found.unzip()
            }
            None => in_excerpt(writer.facts.excerpt(host, &file.path), file, edit).unzip(),
        };
        let pieces = pieces.flatten();
        let note = match (&pieces, writer.texts.files.contains_key(file)) {
            (Some(_), true) => None,
            (Some(_), false) => Some(
                "Only excerpts of the file are available, so the command compares just the lines that it changes.",
            ),
            (None, true) => Some(
                "No exact command can be given without printing a secret, or after the steps above. \
                 The step makes the backup and stops: then make the change with an editor.",
            ),
            (None, false) => Some(
                "Only excerpts of the file are available, so no exact command can be given, and line numbers and \
                 indentation may differ. The step makes the backup and stops: then make the change with an editor.",
            ),
        };
        let function = if pieces.is_some() { &EDIT } else { &EDIT_BY_HAND };
        Commands {
            // Without a diff, nothing else would say what to change.
            note: note.map(|note| {
                if diff.is_some() { note.to_owned() } else { format!("{self}. {note}") }
            }),
            diff: diff.map(|diff| diff.to_string()),
            run: writer.call(
                host,
                function,
                [file.path.clone()].into_iter().chain(pieces.into_iter().flatten()),
            ),
            way_back: Some(writer.call(host, &RESTORE, [&file.path])),
        }
    }
}

/// `edit FILE PIECE...`
const EDIT: Function = Function::new(r#"edit() { rewrite "$@" >/dev/null; open_draft "$1"; rewrite "$@" >"$draft"; install_draft; }"#).using(&[&REWRITE, &DRAFT]);

/// `edit_by_hand FILE`
const EDIT_BY_HAND: Function = Function::new(r#"
edit_by_hand() {
  open_draft "$1"
  [[ $(<"$file") != "$(<"$backup")" ]] || stop "the backup is made; now edit $file, and paste this block again"
  sha256sum <"$file" >"$backup.after"
}
"#).using(&[&DRAFT]);

fn in_whole(old: Option<&str>, new: &str) -> (Diff, Option<Vec<String>>) {
    (Diff::between(old.unwrap_or_default(), new, |index| index + 1), rewrite::of_whole(old, new))
}

fn in_excerpt(
    excerpt: Option<Excerpt>,
    file: &FileRef,
    edit: &Edit,
) -> Option<(Diff, Option<Vec<String>>)> {
    let Some(excerpt) = excerpt else {
        return Some(in_whole(None, &edit.apply(&file.path, None).ok()?));
    };
    let old = excerpt.text();
    let new = edit.apply(&file.path, Some(&old)).ok()?;
    let diff = Diff::between(&old, &new, |index| excerpt.source_line(index));
    Some((diff, rewrite::of_excerpt(&excerpt, &new)))
}
