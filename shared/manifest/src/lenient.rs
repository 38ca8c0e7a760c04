//! What kubectl takes and YAML 1.2 forbids: `[apply, -f, -]`, and a comment with no space before it.
//!
//! The parser refuses both, so the text is respelt and the document read again. Offsets do not move.

use granit_parser::ErrorKind;

/// Stands for a lone dash in brackets. The reader finds the dash again in the original text.
const DASH: &str = "_";

/// Respells the text at which the parser stopped, if that helps.
pub(crate) fn respell(text: &mut std::borrow::Cow<'_, str>, error: &ErrorKind, at: usize) -> bool {
    let rest = text.get(at..).unwrap_or_default();
    let replacement = match error {
        ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => DASH.to_owned(),
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
            " ".repeat(rest.find(['\r', '\n']).unwrap_or(rest.len()))
        }
        _ => return false,
    };
    text.to_mut().replace_range(at..at + replacement.len(), &replacement);
    true
}

/// Whether a scalar that was read as `value` is a dash that [`respell`] replaced.
pub(crate) fn was_dash(value: &str, original: Option<&str>) -> bool {
    value == DASH && original == Some("-")
}
