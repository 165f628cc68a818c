//! Replaces addresses so that two which share a prefix still do. Networks thus keep their members.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// An address from the left of the number, and how many of its bits count.
type Prefix = (u128, u8);

const fn v4(a: u8, b: u8, length: u8) -> Prefix {
    ((a as u128) << 120 | (b as u128) << 112, length)
}

const fn v6(first: u16, length: u8) -> Prefix {
    ((first as u128) << 112, length)
}

struct Family {
    /// The bits after these stay: the host's number within a small network.
    changed_bits: u8,
    /// Their addresses are the same everywhere: loopback, netmasks, and OpenShift's defaults.
    fixed: &'static [Prefix],
    /// Their addresses stay within them.
    private: &'static [Prefix],
}

const V4: Family = Family {
    changed_bits: 24,
    fixed: &[
        v4(0, 0, 8),
        v4(10, 128, 14),
        v4(127, 0, 8),
        v4(169, 254, 16),
        v4(172, 30, 16),
        v4(224, 0, 3),
    ],
    private: &[v4(10, 0, 8), v4(172, 16, 12), v4(192, 168, 16)],
};

const V6: Family = Family {
    changed_bits: 112,
    fixed: &[v6(0, 16), v6(0xfd01, 16), v6(0xfd02, 16), v6(0xff00, 8)],
    private: &[v6(0x2000, 3), v6(0xfd00, 8), v6(0xfe80, 64)],
};

fn first_bits(bits: u128, length: u8) -> u128 {
    bits & !u128::MAX.checked_shr(length.into()).unwrap_or(0)
}

/// `flips` says at random, and always in the same way, whether the bit after a prefix is changed.
/// The address of a network stays one.
pub fn replace(address: IpAddr, prefix: Option<u8>, flips: impl Fn(Prefix) -> bool) -> IpAddr {
    let (family, old) = match address {
        IpAddr::V4(it) => (V4, u128::from(it.to_bits()) << 96),
        IpAddr::V6(it) => (V6, it.to_bits()),
    };
    let mut new = old;
    for at in 0..family.changed_bits {
        let leads_to = |(bits, length): &Prefix| {
            first_bits(old, at.min(*length)) == first_bits(*bits, at.min(*length))
        };
        let stays = family.fixed.iter().any(leads_to)
            || family.private.iter().any(|it| at < it.1 && leads_to(it));
        // The last one always changes, so that no address is replaced by itself.
        if !stays && (at + 1 == family.changed_bits || flips((first_bits(old, at), at))) {
            new ^= 1 << (127 - at);
        }
    }
    if let Some(length) = prefix.filter(|length| first_bits(old, *length) == old) {
        new = first_bits(new, length);
    }
    match address {
        IpAddr::V4(_) => Ipv4Addr::from_bits((new >> 96) as u32).into(),
        IpAddr::V6(_) => Ipv6Addr::from_bits(new).into(),
    }
}
