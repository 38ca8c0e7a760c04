use lockstep_diff::{GoDuration, Quantity};
use proptest::prelude::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::generate::seeded;

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap_or_else(|_| panic!("{text}"))
}

#[test]
fn a_quantity_has_one_spelling_for_each_value() {
    for (spellings, canonical) in [
        (&["1000m", "1", "+1.", "1e0", "0.001k", "1000000000n", "01"][..], "1"),
        (&["1024Mi", "1073741824", "0.0009765625Ti"], "1Gi"),
        (&["1.5Gi", "1536Mi"], "1536Mi"),
        (&[".5", "5E-1", "500000u"], "500m"),
        (&["1E", "1e18", "1E+18"], "1E"),
        (&["-0", "0Gi", "0e999"], "0"),
        (&["0.1n", "1e-2000000000"], "1n"),
        (&["-1.0000000001"], "-1000000001n"),
        (&["8Ei", "9999999999999999999999999999999999999999Ei"], "9223372036854775807"),
    ] {
        for spelling in spellings {
            assert_eq!(quantity(spelling).to_string(), canonical, "{spelling}");
        }
    }
}

#[test]
fn quantities_that_one_float_would_hold_differ() {
    assert!(quantity("9007199254740993") > quantity("9007199254740992"));
    assert!(quantity("1G") < quantity("1Gi"));
}

#[test]
fn a_whole_quantity_rounds_away_from_zero() {
    assert_eq!(["1001m", "2", "-1m", "0"].map(|text| quantity(text).whole()), [2, 2, -1, 0]);
}

#[test]
fn what_is_no_quantity_is_refused() {
    for text in [
        "",
        "Gi",
        "1K",
        "1gi",
        "1GB",
        "1 Gi",
        "1e",
        "1e1.5",
        "1e3Ki",
        "1.2.3",
        "--1",
        "0x10",
        "1e30",
        "1e2000000000",
        "１",
    ] {
        assert!(text.parse::<Quantity>().is_err(), "{text}");
    }
}

#[test]
fn a_duration_is_read_as_go_reads_it() {
    for (text, nanos) in [
        ("0", 0),
        ("-0", 0),
        ("4h0m0s", 14_400_000_000_000),
        ("240m", 14_400_000_000_000),
        ("1.5h30m", 7_200_000_000_000),
        ("-.5s", -500_000_000),
        ("+1.ms", 1_000_000),
        ("1us1\u{b5}s1\u{3bc}s", 3000),
        ("1.9ns", 1),
        ("9223372036854775807ns", i64::MAX),
        ("-9223372036854775808ns", i64::MIN),
    ] {
        assert_eq!(text.parse().map(GoDuration::nanos), Ok(nanos), "{text}");
    }
    for text in [
        "",
        "1",
        "00",
        "h",
        ".s",
        "1d",
        "1h 1m",
        "1h-1m",
        "--1s",
        "1e3s",
        "9223372036854775808ns",
        "3000000h",
    ] {
        assert!(text.parse::<GoDuration>().is_err(), "{text}");
    }
    assert_eq!("5400500ms".parse::<GoDuration>().unwrap().to_string(), "1h30m500ms");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_quantity_is_its_number_times_its_unit(number: i32, unit in 0..8_usize) {
        let (suffix, nanos) =
            [("n", 1), ("m", 1_000_000), ("", 10_i128.pow(9)), ("e2", 10_i128.pow(11)), ("M", 10_i128.pow(15)),
             ("E", 10_i128.pow(27)), ("Ki", 1_000_000_000 << 10), ("Gi", 1_000_000_000 << 30)][unit];
        let read = quantity(&format!("{number}{suffix}"));
        prop_assert_eq!(read.nanos(), i128::from(number) * nanos);
        prop_assert_eq!(quantity(&read.to_string()), read);
    }

    #[test]
    fn a_duration_reads_back_from_its_text(nanos: i64) {
        let duration: GoDuration = format!("{nanos}ns").parse().unwrap();
        prop_assert_eq!(duration.to_string().parse().map(GoDuration::nanos), Ok(nanos));
    }
}
