//! `-v` and `-vv`: prints ocp-fix's `tracing` events to standard error.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::report::page::{Page, Tone};

pub fn init(count: u8) {
    let level = match count {
        0 => return,
        1 => Level::INFO,
        _ => Level::DEBUG,
    };
    // Other crates' events can hold headers and bodies.
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let lines = fmt::layer()
        .with_timer(fmt::time::uptime())
        .with_level(false)
        .with_target(false)
        .with_writer(|| EventWriter);
    tracing_subscriber::registry().with(own_events).with(lines).init();
}

/// Gets each event in one write, and prints it as one line with control characters spelt out.
struct EventWriter;

impl Write for EventWriter {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let mut page = Page::default();
        page.line(0, Tone::Faint, String::from_utf8_lossy(event).trim_end_matches('\n'));
        page.tell();
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
