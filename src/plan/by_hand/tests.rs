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
    fn commands<const N: usize>(&self, texts: [&str; N]) -> [Commands; N] {
        let facts = Facts::default();
        let mut writer = RunbookWriter::new(&facts);
        texts.map(|text| {
            let (file, edit) = (self.file.clone(), Edit::Write { text: text.into() });
            let mut plan = Plan::default();
            let task = Task::new("a", [Action::edit_file(file, edit)]);
            plan.add("Edit", StageKind::OneAtATime, [task]);
            let mut preview = Preview::of(&plan, |_| None);
            let original = (self.file.clone(), self.text().map(Into::into));
            preview.originals.files.extend([original]);
            writer.write(&preview).stages.remove(0).steps.remove(0).commands
        })
    }

    /// The error is what the command complained of.
    fn paste(&self, command: &str) -> Result<(), String> {
        assert!(!command.contains(['\t', '\r']), "{command}");
        let output = Command::new("bash")
            .args(["-c", command])
            .env("XDG_STATE_HOME", self.home.path().join("state"))
            .output()
            .unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        let is_clean = output.status.success() && complaint.is_empty();
        is_clean.then_some(()).ok_or(complaint)
    }

    fn round_trip(&self, new: &str) -> Commands {
        let old = self.text();
        let [commands] = self.commands([new]);
        self.paste(&commands.run).unwrap();
        assert_eq!(self.text().as_deref(), Some(new));
        self.paste(commands.check.as_ref().unwrap()).unwrap();
        self.paste(commands.way_back.as_ref().unwrap()).unwrap();
        assert_eq!(self.text(), old);
        commands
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
        let shown = serde_json::to_string(&bench.round_trip(new)).unwrap();
        assert!(!shown.contains("hunter2"), "{shown}");
    }

    let [commands] = bench.commands(["[a]\nh1 password=hunter2 x=2\n[b]\n[c]\n"]);
    assert!(!serde_json::to_string(&commands).unwrap().contains("hunter2"));
    assert!(commands.note.unwrap().contains("with an editor"));
    assert!(bench.paste(&commands.run).unwrap_err().contains("now edit"));
}

#[test]
fn a_later_fix_builds_on_an_earlier_one_and_refuses_anything_else() {
    let bench = Bench::new(Some("a\n"));
    let [first, second] = bench.commands(["a\nb\n", "a\nb\nc\n"]);
    assert!(bench.paste(&second.run).unwrap_err().contains("not as shown"));
    bench.paste(&first.run).unwrap();
    bench.paste(&second.run).unwrap();
    let refusal = bench.paste(&first.way_back.unwrap()).unwrap_err();
    assert!(refusal.contains("not as this step leaves it"));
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
    assert_eq!(mode("state/ocp-fix/by-hand/19700101-000000"), 0o700);
}

#[test]
fn an_excerpt_allows_only_swapping_lines_that_are_not_masked() {
    let excerpt = Excerpt(vec![(2, "a: 1".into()), (9, "password: ********".into())]);
    let (expected, _) = rewrite::of_excerpt(&excerpt, "a: 2\npassword: ********\n").unwrap();
    assert_eq!(expected.0, [(2, "a: 1".into())]);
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
        let found = Shell::as_root_on("name", &facts).command();
        assert!(found.starts_with(command), "{found}");
    }
}

#[test]
fn a_copy_is_private_and_replaces_nothing() {
    let bench = Bench::new(Some("users"));
    let (from, to) = (bench.file.clone(), bench.file.sibling("copy"));
    let facts = Facts::default();
    let Commands { run, check, way_back, .. } =
        Action::copy_file(from, to.clone()).kind().by_hand(&mut RunbookWriter::new(&facts));
    let (check, way_back) = (check.unwrap(), way_back.unwrap());
    bench.paste(&run).and(bench.paste(&check)).unwrap();
    assert_eq!(fs::metadata(&to.path).unwrap().permissions().mode() & 0o777, 0o600);
    bench.paste(&way_back).unwrap();
    assert!(bench.paste(&check).is_err());

    fs::write(&to.path, "others").unwrap();
    assert!(bench.paste(&run).unwrap_err().contains("differs"));
    assert_eq!(fs::read_to_string(&to.path).unwrap(), "others");
}
