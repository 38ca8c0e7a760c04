//! The edits that make a case's objects from its base.

use lockstep_diff::{Node, Path, Read, Step};
use serde_json::{Value, json};

/// Sets each path of `edits` to its value, in order. Null removes.
pub(crate) fn set_all(object: &mut Value, edits: &Node<'_>) -> Read<()> {
    for (target, value) in edits.entries()? {
        let target = path(&target, &value)?;
        let done = match value.exists() {
            true => put(object, &target, value.to_value(), false),
            false => take(object, &target).map(drop),
        };
        done.ok_or_else(|| value.error("the object has no such place"))?;
    }
    Ok(())
}

/// Moves the value at each key's path to its value's path, which renames a key or reorders a list.
pub(crate) fn move_all(object: &mut Value, moves: &Node<'_>) -> Read<()> {
    for (from, to) in moves.entries()? {
        let (source, target) = (path(&from, &to)?, path(&to.required_text()?, &to)?);
        let done = take(object, &source).and_then(|value| put(object, &target, value, true));
        done.ok_or_else(|| to.error("the object has no such place"))?;
    }
    Ok(())
}

fn path(text: &str, written_at: &Node<'_>) -> Read<Path> {
    text.parse().map_err(|error: lockstep_diff::PathError| written_at.error(error.to_string()))
}

/// The container of the path's last step. Objects on the way are made where absent.
fn parent<'v, 'p>(mut value: &'v mut Value, path: &'p Path) -> Option<(&'v mut Value, &'p Step)> {
    let (last, way) = path.steps().split_last()?;
    for (step, next) in way.iter().zip(path.steps().iter().skip(1)) {
        let empty = || if matches!(next, Step::Index(_)) { json!([]) } else { json!({}) };
        value = match step {
            Step::Key(key) => value.as_object_mut()?.entry(key).or_insert_with(empty),
            Step::Index(index) => value.get_mut(index)?,
        };
    }
    Some((value, last))
}

fn put(object: &mut Value, path: &Path, value: Value, shifts: bool) -> Option<()> {
    match parent(object, path)? {
        (Value::Object(fields), Step::Key(key)) => drop(fields.insert(key.clone(), value)),
        (Value::Array(items), &Step::Index(index))
            if index == items.len() || (shifts && index < items.len()) =>
        {
            items.insert(index, value);
        }
        (Value::Array(items), Step::Index(index)) => *items.get_mut(*index)? = value,
        _ => return None,
    }
    Some(())
}

fn take(object: &mut Value, path: &Path) -> Option<Value> {
    match parent(object, path)? {
        (Value::Object(fields), Step::Key(key)) => fields.remove(key),
        (Value::Array(items), &Step::Index(index)) if index < items.len() => Some(items.remove(index)),
        _ => None,
    }
}
