//! Runs the commands for files on the bastion in a real shell. The lab runs the rest.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
};

use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::{
    model::{Excerpt, Host},
    plan::{Edit, Plan},
};

/// Anything that this ran would show as a missing command.
const AWKWARD: &str = "it's $(missing) `missing` \"a\"\tb!\nEOF\n";

struct Bench {
    home: TempDir,
    file: FileRef,
}

impl Bench {
    fn new(text: Option<&str>) -> Self {
        let home = TempDir::new().unwrap();
        let file = FileRef::own(home.path().join(AWKWARD.trim()).to_str().unwrap());
        text.inspect(|text| fs::write(&file.path, text).unwrap());
        Self { home, file }
    }

    fn text(&self) -> Option<String> {
        fs::read_to_string(&self.file.path).ok()
    }

    /// One fix for each text that the file is to have.
    fn runbook<const N: usize>(&self, texts: [&str; N]) -> Runbook<'_, N> {
        self.runbook_of(
            texts.map(|text| {
                Action::edit_file(self.file.clone(), Edit::Write { text: text.into() })
            }),
        )
    }

    /// One fix for each action. Its set-up has been pasted.
    fn runbook_of<const N: usize>(&self, actions: [Action; N]) -> Runbook<'_, N> {
        let facts = Facts::default();
        let mut writer = RunbookWriter::new(&facts);
        let fixes = actions.map(|action| {
            let mut plan = Plan::default();
            plan.add("Edit", StageKind::OneAtATime, [Task::new("a", [action])]);
            let mut preview = Preview::of(&plan, |_| None);
            preview.originals.files.extend([(self.file.clone(), self.text().map(Into::into))]);
            writer.write(&preview)
        });
        let set_up = writer.set_up();
        self.paste(&set_up.commands).unwrap();
        Runbook { bench: self, set_up, fixes }
    }

    /// The error is what the command complained of.
    fn paste(&self, command: &str) -> Result<(), String> {
        assert!(!command.contains(['\t', '\r']), "{command}");
        let output = Command::new("bash")
            .args(["-c", command])
            .env("HOME", self.home.path())
            .env("XDG_STATE_HOME", self.home.path().join("state"))
            .output()
            .unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        let is_clean = output.status.success() && complaint.is_empty();
        is_clean.then_some(()).ok_or(complaint)
    }

    /// Returns all that the runbook shows.
    fn round_trip(&self, new: &str) -> String {
        let (old, runbook) = (self.text(), self.runbook([new]));
        // The second paste of a block does nothing.
        runbook.run(0).and(runbook.run(0)).unwrap();
        assert_eq!(self.text().as_deref(), Some(new));
        runbook.take_back(0).and(runbook.take_back(0)).unwrap();
        assert_eq!(self.text(), old);
        runbook.shown()
    }
}

struct Runbook<'a, const N: usize> {
    bench: &'a Bench,
    set_up: SetUp,
    fixes: [Procedure; N],
}

impl<const N: usize> Runbook<'_, N> {
    fn paste(&self, block: &str) -> Result<(), String> {
        self.bench.paste(&format!("{} <<'EOF'\n{block}EOF", self.set_up.runner))
    }

    fn run(&self, fix: usize) -> Result<(), String> {
        self.paste(&self.fixes[fix].stages[0].block)
    }

    fn take_back(&self, fix: usize) -> Result<(), String> {
        self.paste(self.fixes[fix].way_back.as_ref().unwrap())
    }

    fn shown(&self) -> String {
        serde_json::to_string(&self.fixes[..]).unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_edit_comes_out_byte_for_byte(
        old in proptest::option::of("([ab'\\\\%$é\t-]{0,2}\r?\n){0,5}a?"),
        new in "([ab'\\\\%$é\t-]{0,2}\r?\n){0,5}b?",
    ) {
        Bench::new(old.as_deref()).round_trip(&new);
    }
}

#[test]
fn a_line_with_a_secret_is_changed_or_moved_without_printing_it() {
    let bench = Bench::new(Some("[a]\nH1 password=hunter2 x=1\n[b]\n[c]\n"));
    for new in [
        "[a]\nh1 password=hunter2 x=1\n[b]\n[c]\n",
        "[a]\nH1 password=hunter2 x=1 y=2\n[b]\n[c]\n",
        "[a]\n[b]\n[c]\nH1 password=hunter2 x=1\n",
        AWKWARD,
    ] {
        let shown = bench.round_trip(new);
        assert!(!shown.contains("hunter2"), "{shown}");
    }

    let (old, new) = (bench.text(), "[a]\nh1 password=hunter2 x=2\n[b]\n[c]\n");
    let runbook = bench.runbook([new]);
    assert!(!runbook.shown().contains("hunter2") && runbook.shown().contains("with an editor"));
    assert!(runbook.run(0).unwrap_err().contains("now edit"));
    fs::write(&bench.file.path, new).unwrap();
    runbook.run(0).and(runbook.take_back(0)).unwrap();
    assert_eq!(bench.text(), old);
}

#[test]
fn a_later_fix_builds_on_an_earlier_one_and_refuses_anything_else() {
    let bench = Bench::new(Some("a\n"));
    let runbook = bench.runbook(["a\nb\n", "a\nb\nc\n"]);
    assert!(runbook.run(1).unwrap_err().contains("not as shown"));
    runbook.run(0).and(runbook.run(1)).unwrap();
    assert!(runbook.take_back(0).unwrap_err().contains("has changed since this step"));
    assert_eq!(bench.text().unwrap(), "a\nb\nc\n");
}

#[test]
fn a_link_and_a_mode_are_kept_and_the_backup_is_private() {
    let bench = Bench::new(None);
    let target = bench.home.path().join("target");
    fs::write(&target, "a\n").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o664)).unwrap();
    symlink(&target, &bench.file.path).unwrap();
    bench.round_trip("b\n");
    assert_eq!(fs::read_link(&bench.file.path).unwrap(), target);
    let mode =
        |path| fs::metadata(bench.home.path().join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("target"), 0o664);
    assert_eq!(mode("state/ocp-fix/by-hand"), 0o700);
}

#[test]
fn an_excerpt_allows_only_swapping_lines_that_are_not_masked() {
    let excerpt = Excerpt(vec![(2, "a: 1".into()), (9, "password: ********".into())]);
    let pieces = rewrite::of_excerpt(&excerpt, "a: 2\npassword: ********\n").unwrap();
    assert_eq!(pieces, ["1,1", "line:2:a: 1", "+a: 2", "3,$"]);
    for new in ["a: 1\nb: 2\npassword: ********\n", "a: 1\nb: 2\n"] {
        assert!(rewrite::of_excerpt(&excerpt, new).is_none(), "{new}");
    }
}

#[test]
fn only_a_plain_login_is_repeated() {
    for (login, command) in [
        ("ssh -l root -p 22 h", "ssh -l root -p 22 h bash"),
        ("ssh -l cloud h", "ssh -l cloud h sudo -n bash"),
        ("ssh h", "ssh h '$([ $EUID = 0 ] || echo sudo -n)' bash"),
        ("ssh -l root 'h;x'", "ssh -l root 'h;x' bash"),
        ("ssh -o Option=x h", "ssh -- name "),
        ("other h", "ssh -- name "),
    ] {
        let mut facts = Facts::default();
        facts.hosts_mut().push(Host {
            name: "name".into(),
            login: login.into(),
            ..Host::default()
        });
        let found = script::root_shell_on("name", &facts);
        assert!(found.starts_with(command), "{found}");
    }
}

#[test]
fn a_copy_is_private_and_replaces_nothing() {
    let bench = Bench::new(Some("users"));
    let (from, to) = (bench.file.clone(), bench.file.sibling("copy"));
    let runbook = bench.runbook_of([Action::copy_file(from, to.clone())]);
    runbook.run(0).unwrap();
    assert_eq!(fs::metadata(&to.path).unwrap().permissions().mode() & 0o777, 0o600);
    runbook.take_back(0).unwrap();
    assert!(!fs::exists(&to.path).unwrap());

    fs::write(&to.path, "others").unwrap();
    assert!(runbook.run(0).unwrap_err().contains("differs"));
    assert_eq!(fs::read_to_string(&to.path).unwrap(), "others");
}
