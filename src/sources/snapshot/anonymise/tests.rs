use std::net::{IpAddr, Ipv4Addr};

use proptest::prelude::*;
use serde_json::json;

use super::*;

fn anonymised(text: &str) -> (String, Mapping) {
    let (mut mapping, wishes) = (Mapping::new().unwrap(), Wishes::default());
    let new = Anonymiser::new(&Facts::default(), &json!(text), &wishes, &mut mapping).text(text);
    (new, mapping)
}

#[test]
fn names_go_and_come_back_with_their_case() {
    let text = "node \"ZORBLAX-master-1.zorblax.com\" cannot reach https://api.example.com:6443, 10.3.7.9/16, \
        [2001:db8:5::7]:443 or ip-10-3-7-9.ec2.internal in namespace quuxpay: https://vc.shell.co.uk api.target.com ec2-54-210-33-17.compute-1.amazonaws.com 0b5e7f3a-1c2d-4e5f-8a9b-0c1d2e3f4a5b";
    let (new, mapping) = anonymised(text);
    for real in [
        "zorblax", "example", "10.3.7", "10-3-7", "db8:5", "quuxpay", "shell", "target", "54-210",
        "0b5e7f3a",
    ] {
        assert!(!new.to_lowercase().contains(real), "{new}");
    }
    let host =
        crate::formats::pattern!(r"([A-Z]{7})-master-1\.([a-z]{7})\.com").captures(&new).unwrap();
    assert_eq!(host[1].to_lowercase(), host[2]);
    assert_eq!(mapping.reveal(&new), text);
}

#[test]
fn what_is_the_same_everywhere_stays() {
    let text = "RequiredPoolsFailed at 2024-05-01T12:00:00Z: an unheralded 172.30.0.1, 127.0.0.1, 10.128.0.0/14, ::1, \
        255.255.255.0, v3.11.0, node-role.kubernetes.io/master, quay.io/openshift@sha256:0123456789abcdefabcdef";
    assert_eq!(anonymised(text).0, text);
}

proptest! {
    #[test]
    fn addresses_share_as_many_bits_as_before(one: u32, difference: u32, shift in 0..32) {
        let mut mapping = Mapping::new().unwrap();
        let other = one ^ (difference >> shift);
        let [new_one, new_other] = [one, other].map(|bits| {
            mapping.address(IpAddr::V4(bits.into()), None).parse::<Ipv4Addr>().unwrap()
        });
        prop_assert_eq!((new_one.to_bits() ^ new_other.to_bits()).leading_zeros(), (one ^ other).leading_zeros());
        prop_assert_eq!(new_one.is_private(), Ipv4Addr::from(one).is_private());
    }

    #[test]
    fn no_text_panics(text in r"[0-9a-fA-Fxİß:./ -]{0,40}") {
        let (new, mapping) = anonymised(&text);
        prop_assert_eq!(mapping.reveal(&new).is_empty(), text.is_empty());
    }
}
