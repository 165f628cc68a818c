//! A person at a pseudo-terminal.

use rexpect::{process::WaitStatus, session::PtySession};

use crate::harness::Lab;

pub struct Person(PtySession);

impl Person {
    pub fn types(lab: &Lab, arguments: &str) -> Self {
        let mut command = lab.command(arguments);
        command.env("TERM", "xterm").env("NO_COLOR", "1");
        Self(rexpect::session::spawn_command(command, Some(240_000)).unwrap())
    }

    /// All that was shown up to `text`.
    #[track_caller]
    pub fn sees(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    /// Waits for a menu's last item, moves down and presses Enter.
    #[track_caller]
    pub fn picks(&mut self, last_item: &str, steps_down: usize) -> String {
        let shown = self.sees(last_item);
        self.0.send_line(&"j".repeat(steps_down)).unwrap();
        shown
    }

    #[track_caller]
    pub fn answers(&mut self, question: &str, answer: &str) {
        self.sees(question);
        self.0.send_line(answer).unwrap();
    }

    #[track_caller]
    pub fn ends_with(mut self, code: i32) -> String {
        let rest = self.0.exp_eof().unwrap();
        let status = self.0.process().wait().unwrap();
        assert!(
            matches!(status, WaitStatus::Exited(_, actual) if actual == code),
            "{status:?}\n{rest}"
        );
        rest
    }
}
