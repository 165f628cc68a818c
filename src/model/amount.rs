//! Amounts of processor time and memory.

use std::{collections::BTreeMap, fmt, iter::Sum};

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

const MIB: f64 = 1_048_576.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub millicores: u32,
    pub mebibytes: u32,
}

impl Amount {
    pub fn of(quantities: Option<&BTreeMap<String, Quantity>>) -> Self {
        let value = |key| quantities.and_then(|it| number(&it.get(key)?.0)).unwrap_or_default();
        Self {
            millicores: (value("cpu") * 1000.0).round() as u32,
            mebibytes: (value("memory") / MIB) as u32,
        }
    }

    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    pub fn less(self, other: Self) -> Self {
        self.zip(other, u32::saturating_sub)
    }

    pub fn fits_in(self, room: Self) -> bool {
        self.less(room).is_zero()
    }

    fn zip(self, other: Self, join: fn(u32, u32) -> u32) -> Self {
        Self {
            millicores: join(self.millicores, other.millicores),
            mebibytes: join(self.mebibytes, other.mebibytes),
        }
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |sum, next| sum.zip(next, u32::saturating_add))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}m of CPU and {} MiB of memory", self.millicores, self.mebibytes)
    }
}

/// Reads `250m`, `2Gi` or `1e3`.
fn number(quantity: &str) -> Option<f64> {
    let digits = quantity.trim_end_matches(char::is_alphabetic);
    let power = |prefix| Some("kMGTPE".find(prefix)? as i32 + 1);
    let factor = match &quantity[digits.len()..] {
        "" => 1.0,
        "m" => 1e-3,
        "Ki" => 1024.0,
        unit => match unit.strip_suffix('i') {
            Some(prefix) => 1024_f64.powi(power(prefix)?),
            None => 1000_f64.powi(power(unit)?),
        },
    };
    Some(digits.parse::<f64>().ok()? * factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form_of_a_quantity() {
        let read = ["2", "250m", "1Ki", "1.5Gi", "3M", "1e3", "1x"].map(number);
        let expected = [2.0, 0.25, 1024.0, 1536.0 * MIB, 3e6, 1e3].map(Some);
        assert_eq!((&read[..6], read[6]), (&expected[..], None));
    }
}
