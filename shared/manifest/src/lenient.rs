//! What kubectl takes and YAML 1.2 forbids: `[apply, -f, -]`, a comment with no space before it, and
//! the byte-order mark of a file that was appended after `---`.
//!
//! The parser refuses them, so the text is respelt and the document read again. Offsets do not move.

use granit_parser::ErrorKind;

use crate::source::BOM;

/// Stands for a lone dash in brackets. The reader finds the dash again in the original text.
const DASH: &str = "_";

/// Respells the text at which the parser stopped, if that helps.
pub(crate) fn respell(text: &mut std::borrow::Cow<'_, str>, error: &ErrorKind, at: usize) -> bool {
    let (before, rest) = text.split_at_checked(at).unwrap_or_default();
    let opens_document = || before.lines().next_back().is_some_and(|line| line.starts_with("---"));
    let replacement = match error {
        ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => DASH.to_owned(),
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
            " ".repeat(rest.find(['\r', '\n']).unwrap_or(rest.len()))
        }
        ErrorKind::BomInsideDocument if rest.starts_with(BOM) && opens_document() => {
            "\n".repeat(BOM.len_utf8())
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
