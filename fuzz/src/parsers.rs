//! The parsers of single values, and of manifests.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use lockstep_diff::{Document, GoDuration, Path, Quantity};
use lockstep_rules::{Request, Settings, evaluate};
use serde_json::json;

/// What is read prints as text that reads as the same.
fn reads_back<T: FromStr + Display + PartialEq + Debug>(bytes: &[u8]) {
    if let Ok(value) = String::from_utf8_lossy(bytes).parse::<T>() {
        assert_eq!(value.to_string().parse::<T>().ok(), Some(value));
    }
}

pub(crate) fn quantity(bytes: &[u8]) {
    reads_back::<Quantity>(bytes);
}

pub(crate) fn duration(bytes: &[u8]) {
    reads_back::<GoDuration>(bytes);
}

/// Tries the text as a plain path, and as the pattern of custom rules.
pub(crate) fn path(bytes: &[u8]) {
    reads_back::<Path>(bytes);
    let path = String::from_utf8_lossy(bytes);
    let rules = ["immutable", "no-removal"].map(|check| json!({"id": check, "path": path, "check": check}));
    let object = |leaf| json!({"apiVersion": "v1", "kind": "K", "a": {"b": [{"n": "v", "x": [leaf]}, leaf]}});
    let [settings, old, new] =
        [json!({"custom": {"kinds": [{"group": "", "kind": "K", "rules": rules}]}}), object(1), object(2)]
            .map(|value| Document::from_serialize(&value).unwrap());
    if let Ok(settings) = Settings::read(&settings.root()) {
        assert!(evaluate(&Request::update(old.root(), new.root()), &settings).checked);
    }
}

/// Whatever is read is JSON that the rules can take.
pub(crate) fn manifest(bytes: &[u8]) {
    match lockstep_manifest::parse(bytes) {
        Err(error) => assert!(error.line > 0 && error.column > 0),
        Ok(stream) => {
            for manifest in stream.documents() {
                let document = Document::parse(manifest.json()).unwrap();
                for (_, value) in document.root().entries().unwrap_or_default() {
                    assert!(manifest.locate(&value.path()).line > 0);
                }
            }
        }
    }
}
