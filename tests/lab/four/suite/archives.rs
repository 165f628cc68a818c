//! A must-gather or a snapshot in an archive: whole, damaged, or too large.

use std::{
    fs,
    io::{Cursor, Read, Write},
};

use flate2::{Compression, write::GzEncoder};
use tar::{Builder, EntryType, Header};
use zip::{ZipWriter, write::SimpleFileOptions};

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

fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

type Files = Vec<(String, Vec<u8>)>;

fn files_of(tar: &[u8]) -> Files {
    let mut files = Vec::new();
    for mut entry in tar::Archive::new(tar).entries().unwrap().map(Result::unwrap) {
        let mut content = Vec::new();
        entry.read_to_end(&mut content).unwrap();
        if entry.header().entry_type().is_file() {
            files.push((entry.path().unwrap().display().to_string(), content));
        }
    }
    files
}

fn tar_of(files: &Files) -> Vec<u8> {
    let mut archive = Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = header(EntryType::Regular, content.len() as u64);
        archive.append_data(&mut header, name, &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip_of(files: &Files) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A zip archive of one object, with bytes of its entry in the index overwritten.
fn altered_zip(offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut zip = zip_of(&vec![(format!("{NODES}/a.yaml"), vec![b'a'; 1000])]);
    let entry = zip.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    zip[entry + offset..][..bytes.len()].copy_from_slice(bytes);
    zip
}

fn header(kind: EntryType, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

/// From a file. A pipe must give the same exit code and findings.
fn scan(archive: &[u8]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("attachment", archive);
    let mut command = sandbox.command("scan -o json --from attachment");
    let ran: Ran = command.env("TMPDIR", sandbox.path("")).output().unwrap().into();
    let mut command = sandbox.command("scan -o json --from /dev/stdin");
    let piped: Ran =
        command.env("TMPDIR", sandbox.path("")).write_stdin(archive).output().unwrap().into();
    assert_eq!(piped.code, ran.code, "{}", piped.stderr);
    assert_eq!(piped.stderr.replace("/dev/stdin", "attachment"), ran.stderr);
    if !ran.stdout.is_empty() {
        assert_eq!(piped.findings(), ran.findings());
    }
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
    let files = files_of(&archive);
    let renamed = |rename: fn(&str) -> String| -> Files {
        files.iter().map(|(name, content)| (rename(name), content.clone())).collect()
    };
    let mut wrapped = renamed(|name| "case/".repeat(30) + name);
    wrapped.insert(0, ("audit.log.gz".to_owned(), gzip(b"a log")));
    let (first, second) = archive.split_at(100);
    for bytes in [
        gzip(&archive),
        xz(&archive),
        [xz(first), xz(second)].concat(),
        tar_of(&wrapped),
        zip_of(&wrapped),
        zip_of(&renamed(|name| name.replace('/', "\\"))),
        archive,
    ] {
        let found = scan(&bytes).exits(1).json();
        for field in ["findings", "not_checked", "collected_at"] {
            assert_eq!(found[field], expected[field]);
        }
    }
}

#[test]
fn a_folder_may_be_wrapped_in_many_others() {
    let sandbox = Gathered::with(&["ingress-down"]).write();
    let expected = sandbox.run("scan -o json --from gather").findings();
    let deep = sandbox.path(&"case/".repeat(30));
    fs::create_dir_all(&deep).unwrap();
    fs::rename(sandbox.path("gather"), deep.join("gather")).unwrap();
    assert_eq!(sandbox.run("scan -o json --from case").exits(1).findings(), expected);
}

#[test]
fn a_snapshot_may_be_compressed_or_in_an_archive() {
    let sandbox = Gathered::with(&["ingress-down"]).write();
    let text = sandbox.run("collect --from gather --file /dev/stdout").stdout;
    let expected = sandbox.run("scan -o json --from gather").findings();
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let files = vec![
        ("__MACOSX/._snapshot.json".to_owned(), vec![0, 5, 22, 7]),
        ("case/snapshot.json".to_owned(), utf16.collect()),
    ];
    let plain = text.as_bytes();
    for bytes in [plain, &gzip(plain), &xz(plain), &zip_of(&files), &gzip(&tar_of(&files))] {
        assert_eq!(scan(bytes).exits(1).findings(), expected);
    }
    let two = ["a", "b"].map(|name| (name.to_owned(), plain.to_vec())).to_vec();
    scan(&zip_of(&two)).exits(2).says("more than one snapshot");
}

#[test]
fn what_is_not_read_gets_the_next_step() {
    let inner = gzip(&tar(|_| {}));
    let outer =
        vec![("notes.txt".to_owned(), b"hello".to_vec()), ("inner.tgz".to_owned(), inner.clone())];
    for (bytes, words) in [
        (zip_of(&outer), "another archive, inner.tgz; unpack the outer one"),
        (xz(&tar_of(&outer)), "another archive, inner.tgz; unpack the outer one"),
        (gzip(&inner), "compressed twice; decompress it once"),
        (b"BZh91AY&SY".to_vec(), "unpack it with `bzip2 -d`"),
        (b"\x28\xb5\x2f\xfd\x04".to_vec(), "unpack it with `zstd -d`"),
        (altered_zip(8, &[1]), "it needs a password; unpack it"),
        (altered_zip(10, &[9]), "not supported: 9); unpack it"),
        (zip_of(&Vec::new()), "it has no objects"),
        (gzip(&[b'x'; 600]), "is not a snapshot"),
    ] {
        scan(&bytes).exits(2).says(words);
    }
}

#[test]
fn a_damaged_archive_is_refused() {
    let archive = tar(|_| {});
    for whole in [gzip(&archive), xz(&archive), zip_of(&files_of(&archive))] {
        scan(&whole[..whole.len() / 2]).exits(2).says("it is damaged or cut short");
    }
    for mut bytes in [gzip(&archive), xz(&archive)] {
        let in_trailer = bytes.len() - 6;
        bytes[in_trailer] ^= 1;
        scan(&bytes).exits(2).says("it is damaged or cut short");
    }
    let (wrong_checksum, size_too_small) = (altered_zip(16, &[0; 4]), altered_zip(24, &[9, 0]));
    for bytes in [wrong_checksum, size_too_small] {
        scan(&bytes).exits(2).says("get a new copy");
    }
}

#[test]
fn xz_may_not_take_much_memory() {
    let mut bytes = xz(&tar(|_| {}));
    // The first block's header names the size of its dictionary, and ends in a checksum.
    let header = &mut bytes[12..24];
    header[4] = 36;
    let mut checksum = flate2::Crc::new();
    checksum.update(&header[..8]);
    header[8..].copy_from_slice(&checksum.sum().to_le_bytes());
    scan(&bytes).exits(2).says("more than 256 MiB of memory to decompress; unpack it");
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
