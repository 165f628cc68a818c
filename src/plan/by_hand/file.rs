//! Editing and renaming files.

use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};

use super::{Author, Commands, Script, rewrite};
use crate::{
    formats::shell::quote,
    model::Excerpt,
    plan::{Diff, Edit, FileRef},
};

const REFUSAL: &str = r#"stop "$file is not as shown; generate the runbook again""#;

const BACK_UP: &str = r#"
umask 077
mkdir -p "${backup%/*}"
cat "$file" >"$backup"
"#;
// The kubelet and Ansible both pass over hidden files.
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

impl Author<'_> {
    pub(super) fn edit(&mut self, file: &FileRef, edit: &Edit) -> Commands {
        let host = file.host.as_deref();
        let start = self.with_backup(host);
        let start = start.then(&format!("file=$(readlink -m -- {})", quote(&file.path)));
        let (diff, rewrite) = match self.texts.files.get_mut(file) {
            Some(text) => {
                let old = text.as_ref().map(|text| text.expose_secret().to_owned());
                let new = edit.apply(&file.path, old.as_deref()).ok();
                let found = new.as_deref().map(|new| in_whole(old.as_deref(), new));
                *text = new.or(old).map(Into::into);
                found.unzip()
            }
            None => in_excerpt(self.facts.excerpt(host, &file.path), file, edit).unzip(),
        };
        let [run, check, way_back] = match rewrite.as_ref().and_then(Option::as_ref) {
            Some(rewrite) => exactly(start, rewrite),
            None => with_an_editor(start),
        };
        let note = match (rewrite.flatten(), self.texts.files.contains_key(file)) {
            (Some(_), true) => None,
            (Some(_), false) => Some(
                "Only excerpts of the file are at hand, so the command compares just the lines that it changes.",
            ),
            (None, true) => Some(
                "No exact command can be given without printing a secret, or after the steps above. \
                 This one only makes the backup: then make the change with an editor.",
            ),
            (None, false) => Some(
                "Only excerpts of the file are at hand, so no exact command can be given, and line numbers and \
                 indentation may differ. This one only makes the backup: then make the change with an editor.",
            ),
        };
        let shell = self.shell(host);
        Commands {
            diff: diff.map(|diff| diff.to_string()),
            note: note.map(str::to_owned),
            run: run.on(&shell),
            check: Some(check.on(&shell)),
            way_back: Some(way_back.on(&shell)),
        }
    }

    pub(super) fn rename(&self, file: &FileRef, to: &str) -> Commands {
        let shell = self.shell(file.host.as_deref());
        let (old, new) = (&file.path, &file.sibling(to).path);
        let names = |from, to| Script::new().set("from", from).set("to", to);
        let rename = r#"
[[ ! -e $to && ! -L $to ]] || stop "$to exists already"
mv -T -- "$from" "$to"
"#;
        let check =
            r#"[[ (-e $to || -L $to) && ! -e $from ]] || stop "$from has not been renamed""#;
        Commands {
            run: names(old, new).then(rename).on(&shell),
            check: Some(names(old, new).then(check).on(&shell)),
            way_back: Some(names(new, old).then(rename).on(&shell)),
            ..Commands::default()
        }
    }
}

/// Stops unless `$file` has this very text.
pub fn expect_text(text: &str) -> String {
    let digest = hex::encode(Sha256::digest(text));
    format!("[[ $(sha256sum <\"$file\") == {digest}* ]] ||\n  {REFUSAL}")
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
