use lockstep_diff::{Document, DocumentError, Kind, MAX_DEPTH, Node, Read};
use proptest::prelude::*;
use serde_json::Value;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::generate::{any_json, seeded};

fn each_place(node: &Node<'_>, value: &Value, visit: &mut dyn FnMut(&Node<'_>, &Value)) {
    visit(node, value);
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| each_place(&node.item(at), item, visit))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| each_place(&node.get(key), field, visit))
        }
        _ => {}
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_place_holds_what_serde_json_reads_there_and_knows_its_path(value in any_json(), pretty: bool) {
        let text = if pretty { format!(" {value:#}\n") } else { value.to_string() };
        let document = Document::parse(&text).unwrap();
        each_place(&document.root(), &value, &mut |node, value| {
            assert_eq!(&node.to_value(), value);
            assert_eq!(&serde_json::from_str::<Value>(node.json()).unwrap(), value);
            assert_eq!(document.root().follow(&node.path()).json().as_ptr(), node.json().as_ptr());
        });
    }

    #[test]
    fn cut_text_is_refused_exactly_when_serde_json_refuses_it(value in any_json(), keep in 0..40_usize) {
        let text: String = value.to_string().chars().take(keep).collect();
        prop_assert_eq!(Document::parse(&text).is_ok(), serde_json::from_str::<Value>(&text).is_ok());
    }
}

/// Pieces of JSON, and of what nearly is.
const PIECES: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\"k\":",
    "\"seven77\"",
    " ",
    "\t\r\n",
    "\u{b}",
    "\0",
    "\u{1f}",
    "\u{7f}",
    "é",
    "0",
    "19",
    "-",
    "+",
    ".",
    "e",
    "E",
    "true",
    "false",
    "null",
    "nul",
    "\\",
    "\\\"",
    "\\\\",
    "\\/",
    "\\n",
    "\\x",
    "\\u00e9",
    "\\ud83d",
    "\\u00g9",
    "\\u0",
    "!#[]plain",
];

#[test]
fn any_three_pieces_are_accepted_exactly_where_serde_json_accepts_them() {
    let mut accepted = 0;
    for (before, after) in [
        ("", ""),
        ("[1", "]"),
        ("[1000", "]"),
        ("{\"a\":", "}"),
        ("{", "1}"),
        ("\"", "\""),
        ("\"a", "and on\" "),
    ] {
        let pieces = || PIECES.iter().chain([&""]);
        for (a, b) in pieces().flat_map(|a| pieces().map(move |b| (a, b))) {
            for c in pieces() {
                let text = [before, a, b, c, after].concat();
                let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
                assert_eq!(Document::parse(&text).is_ok(), is_json, "{text:?}");
                accepted += usize::from(is_json);
            }
        }
    }
    assert!(accepted > 10_000, "{accepted}");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| Document::parse("[".repeat(depth) + &"]".repeat(depth));
    assert!(nested(MAX_DEPTH).is_ok());
    assert!(matches!(nested(MAX_DEPTH + 1), Err(DocumentError::TooDeep)));
    assert!(matches!(nested(100_000), Err(DocumentError::TooDeep)));
}

#[test]
fn neither_an_error_nor_a_debug_print_quotes_the_text() {
    let error = Document::parse(r#"{"password": "hunter2" oops}"#).unwrap_err();
    assert_eq!(error.to_string(), "invalid JSON: expected `,` or `}` at line 1 column 24");
    let document = Document::parse(r#"{"password": "hunter2"}"#).unwrap();
    assert_eq!(
        format!("{document:?} {:?}", document.root().get("password")),
        "Document(23 bytes) Node(password: String)"
    );
}

#[test]
fn the_last_of_a_repeated_key_counts_however_it_is_escaped() {
    let document = Document::parse(r#"{"a": 1, "b": 2, "\u0061": 3}"#).unwrap();
    assert_eq!(document.root().get("a").int(), Ok(Some(3)));
    let entries = document.root().entries().unwrap();
    assert_eq!(
        Vec::from_iter(entries.iter().map(|(key, node)| (&**key, node.json()))),
        [("b", "2"), ("a", "3")]
    );
}

#[test]
fn an_absent_value_knows_its_path_from_its_root() {
    let document = Document::parse(r#"{"request": {"spec": {"list": [null]}}}"#).unwrap();
    let object = document.root().get("request").as_root();
    let absent = object.at("spec.list").item(0).at("a.b").item(2);
    assert_eq!((absent.kind(), absent.int()), (Kind::Absent, Ok(None)));
    assert_eq!(absent.path().to_string(), "spec.list[0].a.b[2]");
}

#[test]
fn a_wrong_type_names_the_value_that_has_it() {
    let document = Document::parse(r#"{"s": "x", "n": 1.5, "l": [1], "big": 1e19, "t": true}"#).unwrap();
    let root = document.root();
    let errors: [(Read<()>, &str); 10] = [
        (root.at("s.a.b").int().map(drop), "s: expected an object, found a string"),
        (root.get("t").item(0).string().map(drop), "t: expected a list, found a boolean"),
        (root.get("s").int().map(drop), "s: expected an integer, found a string"),
        (root.get("n").int().map(drop), "n: expected an integer that fits in 64 bits"),
        (root.get("big").int().map(drop), "big: expected an integer that fits in 64 bits"),
        (root.get("l").strings().map(drop), "l[0]: expected a string, found a number"),
        (root.get("l").entries().map(drop), "l: expected an object, found a list"),
        (root.get("s").quantity().map(drop), "s: expected a quantity such as 500m, 2 or 16Gi"),
        (root.get("s").duration().map(drop), "s: expected a duration such as 90s or 1h30m"),
        (root.get("name").required_text().map(drop), "name: a value is required"),
    ];
    for (read, message) in errors {
        assert_eq!(read.unwrap_err().to_string(), message);
    }
}

#[test]
fn an_error_tells_two_objects_of_one_envelope_apart() {
    let document = Document::parse(r#"{"old": {"a": "x"}, "new": {"a": "x"}}"#).unwrap();
    let [old, new] = ["old", "new"].map(|key| document.root().get(key).as_root());
    let error = old.get("a").bool().unwrap_err();
    assert!(error.is_in(&old) && !error.is_in(&new));
}

#[test]
fn a_key_that_repeats_in_sorted_text_counts_once() {
    for text in [r#"{"a": 1, "a": 2}"#, r#"{"0": 0, "a": 1, "a": 2}"#] {
        let document = Document::parse(text).unwrap();
        let entries = document.root().entries().unwrap();
        let values: Vec<_> =
            entries.iter().filter(|(key, _)| key == "a").map(|(_, value)| value.json()).collect();
        assert_eq!(values, ["2"]);
    }
}

#[test]
fn a_very_long_way_into_nothing_overflows_no_stack() {
    let document = Document::parse("{}").unwrap();
    let lost = (0..200_000).fold(document.root(), |node, _| node.get("a"));
    assert_eq!(lost.path().steps().len(), 200_000);
}
