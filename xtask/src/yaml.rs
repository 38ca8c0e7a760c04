//! JSON values as block YAML, for generated files that people read.

use std::fmt::Write;

use serde_json::Value;

/// Keys are sorted, and scalars keep JSON's quoting, which no YAML version reads as another type.
pub(crate) fn of(value: &Value) -> String {
    let mut text = String::new();
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                let nested = of(value);
                let _ = match is_block(value) {
                    true => write!(text, "{key}:\n  {}", indented(&nested)),
                    false => write!(text, "{key}: {}", indented(&nested)),
                };
            }
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| text.extend(["- ", &indented(&of(item))]));
        }
        Value::String(lines) if is_literal(lines) => text.extend(["|\n", lines]),
        scalar => text.extend([&scalar.to_string(), "\n"]),
    }
    text
}

fn is_block(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| !fields.is_empty())
        || value.as_array().is_some_and(|items| !items.is_empty())
}

/// Whether `|` gives back exactly this text.
fn is_literal(text: &str) -> bool {
    text.ends_with('\n') && !text.ends_with("\n\n") && !text.starts_with(char::is_whitespace)
}

/// Indents all lines but the first and the empty ones.
fn indented(text: &str) -> String {
    let lines = text.split_inclusive('\n').enumerate();
    lines.flat_map(|(number, line)| [if number == 0 || line == "\n" { "" } else { "  " }, line]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn what_is_written_reads_back_the_same() {
        let value = json!({
            "a/b": [{"name": "off", "lines": "one: 1\n\n  two\n"}, ["1.0", 2], [], {}],
            "nested": {"empty": "", "indented": "  x\n", "trailing": "x\n\n", "none": null},
        });
        let stream = lockstep_manifest::parse(super::of(&value).as_bytes()).unwrap();
        assert_eq!(serde_json::from_str::<Value>(stream.documents()[0].json()).unwrap(), value);
    }
}
