//! Whole requests, seeded from the rules' cases.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lockstep_cases::Case;
use lockstep_rules::{Admission, Document, POLICIES, Request, Settings, Verdict, evaluate};
use serde_json::{Value, json};

use crate::decide;

static CASES: LazyLock<Vec<(Case, Settings)>> = LazyLock::new(|| {
    let read = |file: PathBuf| {
        let beside = |name: &str| std::fs::read(file.with_file_name(name)).map_err(|error| error.to_string());
        lockstep_cases::read(&std::fs::read(&file).unwrap(), &beside).unwrap()
    };
    let with_settings = |case: Case| {
        let settings = Settings::read(&Document::parse(case.settings(None)).unwrap().root()).unwrap();
        (case, settings)
    };
    files().into_iter().flat_map(read).map(with_settings).collect()
});

fn files() -> Vec<PathBuf> {
    let list = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = list(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases")).flat_map(list);
    let mut files: Vec<_> = all.filter(|file| file.to_string_lossy().ends_with("cases.yaml")).collect();
    files.sort();
    files
}

pub(crate) fn case_files() -> Vec<Vec<u8>> {
    files().iter().map(|file| std::fs::read(file).unwrap().into_iter().take(2000).collect()).collect()
}

pub(crate) fn payloads() -> Vec<Vec<u8>> {
    CASES.iter().map(|(case, _)| case.request().to_payload(&case.settings(None)).into_bytes()).collect()
}

pub(crate) fn opa_inputs() -> Vec<Vec<u8>> {
    let data = br#"{"exemptUsers": ["a*"], "kubernetes": {"podcliques": {"default": {"a": {}}}}}"#;
    payloads().into_iter().step_by(5).map(|payload| [data, &b"\0"[..], &payload].concat()).collect()
}

pub(crate) fn case_numbers() -> Vec<Vec<u8>> {
    (0..CASES.len() as u16).map(|number| [number.to_be_bytes(), [0, 0], [0, 9]].concat()).collect()
}

/// Any verdict survives JSON, and is an answer that the API server passes on.
fn is_sound(verdict: &Verdict) {
    let returned: Verdict = serde_json::from_str(&serde_json::to_string(verdict).unwrap()).unwrap();
    assert_eq!((returned.allowed(), returned.findings.len()), (verdict.allowed(), verdict.findings.len()));
    let admission = Admission::from(verdict);
    assert_eq!((admission.allowed, admission.message.is_none()), (verdict.allowed(), verdict.allowed()));
    assert!(
        admission.warnings.iter().all(|text| text.chars().count() <= 120 && !text.contains(char::is_control))
    );
}

/// A module's payload, as bytes.
pub(crate) fn envelope(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
    let payload = match Document::parse(&*text) {
        Ok(payload) => payload,
        Err(error) => return assert!(!is_json || matches!(error, lockstep_diff::DocumentError::TooDeep)),
    };
    assert!(is_json);
    assert_eq!(payload.root().json(), text.trim_matches([' ', '\t', '\r', '\n']));
    if let Ok(request) = Request::from_payload(&payload.root()) {
        is_sound(&evaluate(&request, &Settings::read(&payload.root().get("settings")).unwrap_or_default()));
    }
}

/// `data`, a NUL, and `input`. Each entrypoint of each policy has an answer, which is JSON.
pub(crate) fn opa(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let (data, input) = (String::from_utf8_lossy(parts.next().unwrap()), parts.next().unwrap_or_default());
    for policy in POLICIES {
        let [review, verdict] = [decide::REVIEW, decide::VERDICT]
            .map(|entrypoint| decide::answer(policy, entrypoint, &data, input).unwrap());
        assert!(Document::parse(review).unwrap().root().at("response.allowed").bool().unwrap().is_some());
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(&verdict).is_ok());
    }
}

/// Two bytes pick a case, and each four more edit it. The objects stay JSON, so the edits reach the rules.
pub(crate) fn edited_case(bytes: &[u8]) {
    let Some((number, edits)) = bytes.split_first_chunk() else { return };
    let (case, settings) = &CASES[usize::from(u16::from_be_bytes(*number)) % CASES.len()];
    let mut objects = case.objects().map(|object| object.to_value());
    for [side, place, kind, detail] in
        edits.as_chunks().0.iter().take(12).map(|edit: &[u8; 4]| edit.map(usize::from))
    {
        let copy = nth(&mut objects[side / 2 % 2], detail).clone();
        let target = nth(&mut objects[side % 2], place);
        *target = replacement(target.take(), copy, kind, detail);
    }

    let [Ok(old), Ok(new)] = objects.each_ref().map(Document::from_serialize) else { return };
    is_sound(&evaluate(&case.request_with([old.root(), new.root()]), settings));
    let idle = evaluate(&Request::update(new.root(), new.root()), settings);
    assert!(idle.allowed() && idle.findings.is_empty());
}

fn replacement(old: Value, copy: Value, kind: usize, detail: usize) -> Value {
    const NUMBERS: [i64; 8] = [0, 1, 2, 3, -1, 1 << 31, i64::MAX, i64::MIN];
    const TEXTS: [&str; 12] = [
        "",
        "0",
        "-1",
        "9e28",
        "-9e28",
        "8Ei",
        "1n",
        "100%",
        "v24.3.1",
        "18446744073709551615.99999999999.0",
        "::1",
        "é\u{1b}.é/é:é",
    ];
    match (kind % 8, old) {
        (0, _) => Value::Null,
        (1, _) => json!(NUMBERS[detail % NUMBERS.len()]),
        (2, _) => json!(TEXTS[detail % TEXTS.len()]),
        (3, _) => [json!(true), json!(false), json!({}), json!([]), json!(0.5)][detail % 5].clone(),
        (4, Value::Array(items)) if items.len() < 16 => {
            items.iter().rev().chain(items.first()).cloned().collect()
        }
        (4, Value::Object(fields)) => fields.into_iter().map(|(key, value)| (key + "é", value)).collect(),
        (4, Value::String(text)) if text.len() < 256 => json!(text.repeat(detail % 8)),
        _ => copy,
    }
}

/// The value at this position among all of the object's, the object itself left out.
fn nth(object: &mut Value, position: usize) -> &mut Value {
    fn pointers(value: &Value, here: &str, all: &mut Vec<String>) {
        let fields = value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, field)| (key.replace('~', "~0").replace('/', "~1"), field));
        let items =
            value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (at.to_string(), item));
        for (step, child) in fields.chain(items) {
            let there = all.push_mut(format!("{here}/{step}")).clone();
            pointers(child, &there, all);
        }
    }
    let mut all = Vec::new();
    pointers(object, "", &mut all);
    object.pointer_mut(&all[position % all.len()]).unwrap()
}
