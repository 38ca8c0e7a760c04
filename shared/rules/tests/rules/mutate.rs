//! Variations of the cases' objects.

use lockstep_diff::{Path, Step};
use lockstep_rules::{Document, Operation, Severity, Verdict};
use serde_json::{Value, json};

use crate::suite::{self, Loaded};

impl Loaded {
    pub(crate) fn values(&self) -> [Value; 2] {
        self.case.objects().map(|object| object.to_value())
    }

    /// The verdict on the same request about other objects.
    pub(crate) fn judge_texts(&self, objects: [String; 2]) -> Verdict {
        let [old, new] = objects.map(|text| Document::parse(text).unwrap());
        self.judge(&self.case.request_with([old.root(), new.root()]))
    }

    pub(crate) fn judge_values(&self, objects: [&Value; 2]) -> Verdict {
        self.judge_texts(objects.map(Value::to_string))
    }

    /// The verdict with one edit made to both objects.
    pub(crate) fn judge_edited(&self, edit: impl Fn(&mut Value)) -> Verdict {
        let mut objects = self.values();
        objects.iter_mut().for_each(edit);
        self.judge_values(objects.each_ref())
    }
}

/// The update cases whose objects can be read and have rules.
pub(crate) fn updates() -> &'static [&'static Loaded] {
    static UPDATES: std::sync::OnceLock<Vec<&Loaded>> = std::sync::OnceLock::new();
    UPDATES.get_or_init(|| {
        let sound = |loaded: &&Loaded| {
            let verdict = loaded.verdict();
            let repairs = verdict.not_checked.iter().any(|skipped| skipped.reason.contains("did not run"));
            loaded.case.request().operation() == Operation::Update
                && verdict.checked
                && verdict.errors.is_empty()
                && !repairs
                && !loaded.values()[0]["spec"].is_string()
        };
        suite::all().iter().filter(sound).collect()
    })
}

pub(crate) fn denied(verdict: &Verdict) -> Vec<&str> {
    verdict
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Deny)
        .map(|finding| &*finding.rule)
        .collect()
}

/// Calls `visit` on every value, parents first.
pub(crate) fn each_value(value: &mut Value, path: Path, visit: &mut dyn FnMut(&Path, &mut Value)) {
    visit(&path, value);
    match value {
        Value::Array(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(at, item)| each_value(item, path.clone().index(at), visit)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| each_value(field, path.clone().key(key), visit))
        }
        _ => {}
    }
}

/// Values of every type, and at the limits of some.
pub(crate) fn junk() -> Vec<Value> {
    let scalars = [
        json!(null),
        json!(true),
        json!(-1),
        json!(i64::MAX),
        json!(i64::MIN),
        json!(1e300),
        json!(""),
        json!("\u{1b}é\n"),
    ];
    scalars.into_iter().chain([json!([]), json!([null, [7]]), json!({}), json!({"name": {"": []}})]).collect()
}

/// Replaces the `pick`th value that does not identify the object, and says where that was.
pub(crate) fn replace(object: &mut Value, pick: usize, with: &dyn Fn(&Value) -> Value) -> Path {
    let mut places = Vec::new();
    each_value(object, Path::default(), &mut |path, _| match path.steps() {
        [] => {}
        [Step::Key(key)] if ["apiVersion", "kind", "metadata"].contains(&key.as_str()) => {}
        _ => places.push(path.clone()),
    });
    let place = places.swap_remove(pick % places.len());
    each_value(object, Path::default(), &mut |path, value| {
        if *path == place {
            *value = with(value);
        }
    });
    place
}

/// The same JSON with its keys rotated, its letters escaped, and spaces between its parts.
pub(crate) fn respelled(value: &Value, turn: usize) -> String {
    let string = |text: &str| json!(text).to_string().replace('a', "\\u0061");
    match value {
        Value::String(text) if !text.contains(char::is_control) => string(text),
        Value::Array(items) => {
            format!("[ {} ]", Vec::from_iter(items.iter().map(|item| respelled(item, turn))).join(" , "))
        }
        Value::Object(fields) => {
            let mut parts = Vec::from_iter(
                fields
                    .iter()
                    .rev()
                    .map(|(key, field)| format!("{} : {}", string(key), respelled(field, turn))),
            );
            parts.rotate_left(turn % fields.len().max(1));
            format!("{{\n{}\n}}", parts.join(",\n"))
        }
        _ => value.to_string(),
    }
}
