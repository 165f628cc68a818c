//! The little of DER that it takes to change single fields of a certificate.

use anyhow::Result;
use jiff::Timestamp;
use yasna::{
    DERWriter, Tag,
    models::{GeneralizedTime, ObjectIdentifier, UTCTime},
};

const EXTENSIONS_TAG: u64 = 3;

pub fn encode(write: impl FnOnce(DERWriter)) -> Vec<u8> {
    yasna::construct_der(write)
}

pub fn sequence(elements: &[Vec<u8>]) -> Vec<u8> {
    encode(|writer| {
        writer.write_sequence(|writer| elements.iter().for_each(|it| writer.next().write_der(it)));
    })
}

pub fn elements(sequence: &[u8]) -> Result<Vec<Vec<u8>>> {
    Ok(yasna::parse_der(sequence, |reader| reader.collect_sequence_of(|it| it.read_der()))?)
}

pub fn identifier(arcs: &[u64]) -> Vec<u8> {
    encode(|writer| writer.write_oid(&ObjectIdentifier::from_slice(arcs)))
}

/// RFC 5280 changes the encoding in 2050.
pub fn time(time: Timestamp) -> Result<Vec<u8>> {
    let time = time::OffsetDateTime::from_unix_timestamp(time.as_second())?;
    Ok(encode(|writer| match UTCTime::from_datetime_opt(time) {
        Some(short) => writer.write_utctime(&short),
        None => writer.write_generalized_time(&GeneralizedTime::from_datetime(time)),
    }))
}

/// A certificate's extensions, each as it is encoded.
pub struct Extensions(Vec<Vec<u8>>);

impl Extensions {
    pub fn parse(field: &[u8]) -> Result<Self> {
        let list = yasna::parse_der(field, |reader| {
            reader.read_tagged(Tag::context(EXTENSIONS_TAG), |it| it.read_der())
        })?;
        elements(&list).map(Self)
    }

    pub fn has(&self, id: &[u64]) -> bool {
        self.position(id).is_some()
    }

    /// Replaces the extension, or adds it. It is not critical.
    pub fn set(&mut self, id: &[u64], value: &[u8]) {
        let extension = sequence(&[identifier(id), encode(|writer| writer.write_bytes(value))]);
        match self.position(id) {
            Some(position) => self.0[position] = extension,
            None => self.0.push(extension),
        }
    }

    pub fn into_field(self) -> Vec<u8> {
        let list = sequence(&self.0);
        encode(|writer| writer.write_tagged(Tag::context(EXTENSIONS_TAG), |it| it.write_der(&list)))
    }

    fn position(&self, id: &[u64]) -> Option<usize> {
        let wanted = identifier(id);
        self.0.iter().position(|it| elements(it).is_ok_and(|parts| parts.first() == Some(&wanted)))
    }
}
