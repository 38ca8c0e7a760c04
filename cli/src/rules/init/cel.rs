//! The one form of CEL that is translated.

/// The fields below `self` that `rule` holds equal, where it is `self == oldSelf` or `self.a.b == oldSelf.a.b`.
pub(super) fn equal_to_old(rule: &str) -> Option<Vec<String>> {
    let rule: String = rule.split_whitespace().collect();
    let rule = rule.strip_prefix('(').and_then(|rule| rule.strip_suffix(')')).unwrap_or(&rule);
    let (left, right) = rule.split_once("==")?;
    let (new, old) = if left.starts_with("self") { (left, right) } else { (right, left) };
    let fields = new.strip_prefix("self").filter(|fields| Some(*fields) == old.strip_prefix("oldSelf"))?;
    if fields.is_empty() {
        return Some(Vec::new());
    }
    fields.strip_prefix('.')?.split('.').map(unescape).collect()
}

/// Kubernetes escapes what a CEL name cannot hold, and reserved words as `__word__`.
fn unescape(name: &str) -> Option<String> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return None;
    }
    let parts = name.split("__").enumerate().map(|(at, part)| match (at % 2, part) {
        (1, "dash") => "-",
        (1, "dot") => ".",
        (1, "slash") => "/",
        (1, "underscores") => "__",
        _ => part,
    });
    Some(parts.collect())
}
