//! `ca.serial.txt`, which holds the last serial number that the CA used.

use anyhow::{Context, Result};

pub fn parse(text: &str) -> Result<u64> {
    u64::from_str_radix(text.trim(), 16).ok().filter(|last| *last < u64::MAX).context(
        "it does not hold a hexadecimal number; write the highest serial that this CA has issued into it",
    )
}

/// Serial number 1 belongs to the CA's own certificate.
pub fn after(last: u64) -> u64 {
    last.max(1) + 1
}

/// No newline: OpenShift's parser would treat it as an error and start again at 2.
pub fn format(serial: u64) -> String {
    hex::encode_upper(&serial.to_be_bytes()[serial.leading_zeros().min(63) as usize / 8..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_on_in_the_installers_format() {
        for (last, next) in [("00", "02"), ("09", "0A"), ("ff\n", "0100"), ("0FFF", "1000")] {
            assert_eq!(format(after(parse(last).unwrap())), next);
        }
    }

    #[test]
    fn refuses_to_guess_at_a_damaged_file() {
        for text in ["", "zz", "FFFFFFFFFFFFFFFF"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
