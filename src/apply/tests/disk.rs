//! What `host.sh` does to the bastion's own files, without a shell.

use std::{fs, path::Path};

use anyhow::Result;

use crate::access::{Digest, Machine, Reply, Request};

pub struct Disk;

impl Machine for Disk {
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        requests.iter().map(answer).collect()
    }
}

fn answer(request: &Request) -> Result<Reply> {
    let digest = |path: &String| fs::read(path).ok().map(|content| Digest::of(&content));
    match request {
        Request::File(path) => return Ok(fs::read(path).map_or(Reply::Absent, Reply::Output)),
        Request::Exists(path) if !fs::exists(path)? => return Ok(Reply::Absent),
        Request::Exists(_) | Request::WaitForLock { .. } => {}
        Request::Replace { path, before, backup, content, .. } if digest(path) == *before => {
            if let Some(backup) = backup.as_ref().filter(|_| before.is_some()) {
                fs::create_dir_all(Path::new(backup).parent().unwrap())?;
                fs::copy(path, backup)?;
            }
            fs::write(path, content)?;
        }
        Request::Remove { path, before, .. } if digest(path).as_ref() == Some(before) => {
            fs::remove_file(path)?;
        }
        Request::Replace { .. } | Request::Remove { .. } => {
            return Ok(Reply::Failed("it was changed by someone else".into()));
        }
        Request::Rename { from, to, .. } if !fs::exists(to)? => fs::rename(from, to)?,
        _ => panic!("no fix asks this of the bastion"),
    }
    Ok(Reply::Output(Vec::new()))
}
