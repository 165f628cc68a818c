//! A must-gather as a tar archive, whole, damaged, or too large.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};
use tar::{Builder, EntryType, Header};

use crate::{
    common::{Ran, Sandbox},
    gathered::{Gathered, ROOT},
};

const NODES: &str = "cluster-scoped-resources/core/nodes";

/// `more` adds entries after those of a cluster with its ingress down.
fn tar(more: impl FnOnce(&mut Builder<Vec<u8>>)) -> Vec<u8> {
    let mut archive = Builder::new(Vec::new());
    archive
        .append_dir_all("./gather", Gathered::with(&["ingress-down"]).write().path("gather"))
        .unwrap();
    more(&mut archive);
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn header(kind: EntryType, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

fn scan(archive: &[u8]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("attachment", archive);
    let mut command = sandbox.command("scan -o json --from attachment");
    let ran = command.env("TMPDIR", sandbox.path("")).output().unwrap().into();
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1, "something was unpacked");
    ran
}

#[test]
fn an_archive_gives_the_findings_of_its_folder() {
    let expected = Gathered::with(&["ingress-down"]).scan("").json();
    let archive = tar(|archive| {
        let resource_fork = format!("{ROOT}/{NODES}/._worker-0.yaml");
        archive.append_data(&mut header(EntryType::Regular, 1), resource_fork, &b"{"[..]).unwrap();
        let link = format!("{ROOT}/{NODES}/link.yaml");
        archive
            .append_link(&mut header(EntryType::Symlink, 0), link, "../../../../timestamp")
            .unwrap();
    });
    for bytes in [gzip(&archive), archive] {
        let found = scan(&bytes).exits(1).json();
        for field in ["findings", "not_checked", "collected_at"] {
            assert_eq!(found[field], expected[field]);
        }
    }
}

#[test]
fn a_damaged_archive_is_refused() {
    let whole = gzip(&tar(|_| {}));
    let mut wrong_checksum = whole.clone();
    wrong_checksum[whole.len() - 6] ^= 1;
    for bytes in [&whole[..whole.len() / 2], &wrong_checksum, &gzip(&[b'x'; 600])] {
        scan(bytes).exits(2).says("it is damaged, cut short, or no tar archive");
    }
}

#[test]
fn a_size_past_the_limits_is_refused_from_its_header() {
    let huge = tar(|archive| {
        archive.append_data(&mut header(EntryType::Regular, 5 << 30), "a.log", &b""[..]).unwrap();
    });
    scan(&gzip(&huge)).exits(2).says("it unpacks to more than 4 GiB");

    let endless_name = tar(|archive| {
        archive.append(&header(EntryType::GNULongName, 3 << 30), &vec![b'a'; 2 << 20][..]).unwrap();
    });
    scan(&endless_name).exits(2).says("a header is longer than 1 MiB");

    let sandbox = Gathered::with(&[]).write();
    let file = fs::File::create(sandbox.path(&format!("{ROOT}/{NODES}/large.yaml"))).unwrap();
    file.set_len(65 << 20).unwrap();
    sandbox.run("scan --from gather").exits(3).says("large.yaml: it is larger than 64 MiB");
}
