//! Random values, from a fixed seed.

use lockstep_diff::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn document(value: &Value) -> Document<'static> {
    Document::from_serialize(value).unwrap()
}

pub(crate) fn text() -> impl Strategy<Value = String> + Clone {
    prop::collection::vec(prop::sample::select(Vec::from_iter("ab\"\\{}[],:. \n\u{0}é🙂-".chars())), 0..5)
        .prop_map(String::from_iter)
}

/// Any JSON, with text that is awkward to scan.
pub(crate) fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<i16>().prop_map(|whole| json!(f64::from(whole) + 0.5)),
        text().prop_map(Value::from),
    ];
    nested(leaf, text())
}

/// JSON from so few keys and values that two draws often mean the same under `laws::SHAPE`.
pub(crate) fn colliding_json() -> impl Strategy<Value = Value> {
    let leaves = [
        json!(null),
        json!(1),
        json!(1.0),
        json!("1"),
        json!("1000m"),
        json!("60s"),
        json!("1m"),
        json!("TCP"),
        json!([]),
        json!({}),
    ];
    let keys =
        ["name", "cpu", "wait", "protocol", "keyed", "set", "map", "optional", "skipped"].map(String::from);
    nested(prop::sample::select(leaves.to_vec()), prop::sample::select(keys.to_vec()))
}

fn nested(
    leaf: impl Strategy<Value = Value> + 'static,
    key: impl Strategy<Value = String> + Clone + 'static,
) -> impl Strategy<Value = Value> {
    leaf.prop_recursive(4, 32, 4, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            2 => prop::collection::vec((key.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}
