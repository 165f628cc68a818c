//! `ocp-fix inventory`: shows an inventory as it is read.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::Value;

#[derive(clap::Args)]
pub struct Args {
    /// An inventory file, folder or program; may be repeated
    #[arg(short, long, value_name = "PATH", required = true)]
    inventory: Vec<PathBuf>,

    /// Print it as `ansible-inventory --list` does, with secrets masked
    #[arg(long, required = true)]
    list: bool,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let inventory = crate::formats::inventory::load(&args.inventory)?;
    match print(&inventory.list()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        outcome => outcome.context("cannot write to standard output")?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print(list: &Value) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, list)?;
    writeln!(out)?;
    out.flush()
}
