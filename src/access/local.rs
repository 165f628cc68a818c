use std::{
    io::Write,
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    thread,
};

use anyhow::{Context, Result};

use super::{Machine, Reply, Request, machine::traced_round_trip, script};

/// The machine that ocp-fix runs on.
pub struct LocalHost {
    pub escalate: bool,
}

impl Machine for LocalHost {
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        traced_round_trip("local bash", requests, || self.run(requests))
    }
}

impl LocalHost {
    fn run(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        let script = script::compose(requests)?;
        let mut shell = Command::new("bash")
            .args(["-c", script::shell_command(self.escalate)])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Ctrl-C must not stop a step half-way.
            .process_group(0)
            .spawn()
            .context("cannot start bash")?;
        let input = shell.stdin.take();
        let output = thread::scope(|scope| {
            // If bash does not take the script, its output says why.
            scope.spawn(|| input.map(|mut input| input.write_all(script.as_bytes())));
            shell.wait_with_output()
        })?;
        script::replies(&output.stdout, &output.stderr, requests.len())
    }
}

#[cfg(test)]
mod tests {
    use std::{
        fs,
        os::unix::fs::{PermissionsExt, symlink},
        path::Path,
    };

    use super::*;
    use crate::access::{Digest, Probe};

    fn ask(request: Request) -> Reply {
        let host: &dyn Machine = &LocalHost { escalate: false };
        host.ask_one(request).unwrap()
    }

    fn replace(folder: &Path, name: &str, before: Option<&str>, content: &str) -> Reply {
        let path = |name: &str| folder.join(name).display().to_string();
        ask(Request::Replace {
            state: path("state"),
            path: path(name),
            before: before.map(|text| Digest::of(text.as_bytes())),
            backup: Some(path("state/backup")),
            time_of: None,
            mode: 0o644,
            content: content.into(),
        })
    }

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn replacing_keeps_the_link_and_the_mode_and_makes_a_private_backup() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("real"), "old").unwrap();
        fs::set_permissions(path("real"), PermissionsExt::from_mode(0o640)).unwrap();
        symlink("real", path("link")).unwrap();

        replace(folder.path(), "link", Some("old"), "new").output().unwrap();

        assert!(path("link").is_symlink());
        assert_eq!(fs::read_to_string(path("real")).unwrap(), "new");
        assert_eq!(mode(&path("real")), 0o640);
        assert_eq!(fs::read_to_string(path("state/backup")).unwrap(), "old");
        assert_eq!((mode(&path("state")), mode(&path("state/backup"))), (0o700, 0o600));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3, "no temporary file is left");
    }

    #[test]
    fn replacing_refuses_a_file_that_is_not_as_expected() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("file"), "theirs").unwrap();
        for before in [Some("old"), None] {
            let error = replace(folder.path(), "file", before, "new").output().unwrap_err();
            assert_eq!(error.to_string(), "it was changed by someone else");
        }
        assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "theirs");
    }

    #[test]
    fn odd_names_and_content_stay_data() {
        let folder = tempfile::tempdir().unwrap();
        let content = "a\\b \u{1}\u{7f} é $(x)\r\n\n";
        for name in
            ["-rf", "a b", "it's \"x\"", "$(touch made)", "`id`;*", "new\nline", "\u{1b}[2J"]
        {
            replace(folder.path(), name, None, content).output().unwrap();
            let path = folder.path().join(name);
            assert_eq!(mode(&path), 0o644);
            assert_eq!(ask(Request::File(path.display().to_string())).text().unwrap(), content);
        }
    }

    #[test]
    fn a_pattern_reads_only_files_and_a_probe_tells_absent_from_empty() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).display().to_string();
        fs::write(path("a b"), "one\n").unwrap();
        fs::write(path("a $(c)"), "").unwrap();
        symlink("nowhere", path("a link")).unwrap();
        let files = ask(Request::Files(path("a *"))).text().unwrap();
        assert_eq!(files, format!("\u{1e}{}\n\u{1e}{}\none\n", path("a $(c)"), path("a b")));
        assert_eq!(ask(Request::Files(path("z*"))).text().unwrap(), "");

        let size = |name| ask(Request::Probe(Probe::Size(path(name)))).optional().unwrap();
        assert_eq!((size("a b"), size("z")), (Some(b"4\n".to_vec()), None));
    }

    #[test]
    fn reading_tells_absent_from_unreadable() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str| {
            ask(Request::File(folder.path().join(name).display().to_string())).optional()
        };
        fs::write(folder.path().join("binary"), b"a\0b").unwrap();
        assert!(read("no/such/file").unwrap().is_none());
        assert!(read("binary").unwrap_err().to_string().contains("not a text file"));
        assert_eq!(read(".").unwrap_err().to_string(), "not a regular file");
    }
}
