//! A draft as a settings file. Texts are JSON strings, which YAML reads as they are.

use lockstep_diff::canonical_json;
use serde_json::{Value, json};

use super::Entry;
use super::schema::Immutable;
use crate::escape::{self, inert};

const HEADER: &str = "\
# Drafted from a CRD. Unlike its own rules, `immutable` also denies adding or removing an optional field:
# use `set-once` where the field may be added later.
custom:
  kinds:
";

pub(super) fn settings(entries: &[Entry]) -> String {
    entries.iter().flat_map(entry).fold(HEADER.to_owned(), |text, line| text + &line + "\n")
}

/// JSON in which no character could end a line in YAML or act on a terminal.
fn scalar(value: &Value) -> String {
    escape::json(&canonical_json(value)).into_owned()
}

fn entry(Entry { group, kind, versions, draft }: &Entry) -> Vec<String> {
    let mut lines = vec![
        format!("    - group: {}", scalar(&json!(group))),
        format!("      kind: {}", scalar(&json!(kind))),
        format!("      versions: {}", scalar(&json!(versions))),
        "      rules:".to_owned(),
    ];
    let mut rules: Vec<String> = draft.immutable.iter().flat_map(immutable).collect();
    if rules.is_empty() {
        rules.push("# The CRD has no plain `self == oldSelf` rule.".to_owned());
    }
    if !draft.lists.is_empty() {
        rules.push("# Keyed lists. Uncomment those that must lose no item:".to_owned());
    }
    let lists = draft.lists.iter();
    rules.extend(lists.map(|(id, pattern)| {
        format!("# - {{id: {id}, path: {}, check: no-removal}}", scalar(&json!(pattern)))
    }));
    if !draft.untranslated.is_empty() {
        rules.push(format!("# CEL rules that were not translated ({}):", draft.untranslated.len()));
    }
    for (pattern, rule) in &draft.untranslated {
        let place = if pattern.is_empty() { "the object" } else { pattern };
        let words: Vec<&str> =
            place.split_whitespace().chain(["has"]).chain(rule.split_whitespace()).collect();
        rules.push(format!("#   {}", inert(&words.join(" "))));
    }
    lines.extend(rules.iter().map(|line| format!("        {line}")));
    lines
}

fn immutable(Immutable { id, pattern, default, value_type, message }: &Immutable) -> Vec<String> {
    let optional = [("type", json!(value_type)), ("default", default.clone()), ("message", json!(message))];
    let optional = optional.iter().filter(|(_, value)| !value.is_null());
    [format!("- id: {id}"), format!("  path: {}", scalar(&json!(pattern))), "  check: immutable".to_owned()]
        .into_iter()
        .chain(optional.map(|(key, value)| format!("  {key}: {}", scalar(value))))
        .chain(["  refusedBy: kubernetes".to_owned()])
        .collect()
}
