use crate::report::{
    page::{Page, Tone},
    record::Record,
};

pub fn record(record: &Record) -> Page {
    let mut page = Page::default();
    page.line(0, Tone::Strong, &format!("Run {}", record.run));
    for (label, text) in &record.summary {
        let label = format!("{label:<11}");
        page.spans(0, &[(Tone::Strong, &label), (Tone::Plain, text)]);
    }
    if !record.loosened.is_empty() {
        let hosts = record.loosened.join(", ");
        page.prose(0, Tone::Bad, &format!("STILL LOOSENED: {hosts}"));
    }
    for turn in record.events.chunk_by(|a, b| a.by == b.by) {
        page.gap();
        page.line(0, Tone::Strong, &format!("By {} (times in UTC)", turn[0].by));
        for event in turn {
            let subject = event.subject.as_ref().map(|name| format!("{name}: "));
            page.spans(
                2,
                &[
                    (Tone::Faint, &event.time.strftime("%F %T  ").to_string()),
                    (Tone::Strong, &subject.unwrap_or_default()),
                    (Tone::Plain, &event.what),
                ],
            );
        }
    }
    page
}
