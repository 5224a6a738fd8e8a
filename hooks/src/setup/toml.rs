//! Edits to a TOML file that keep its comments, order and layout.

use super::{Edit, Mode, PERSONS_SERVER, has_persons_server, merged};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// The new text, if anything in it changes.
pub fn edit(
    text: &str,
    edits: &[Edit],
    mode: Mode,
    notes: &mut Vec<&'static str>,
) -> Result<Option<String>, String> {
    let mut file: DocumentMut = text.parse().map_err(|error| format!("{error}"))?;
    let before = file.to_string();
    let values: Value = ::toml::from_str(text).unwrap_or_default();
    for edit in edits {
        match (edit, mode) {
            (Edit::Entry([parent, _], _), _) if has_persons_server(&values[parent]) => {
                notes.push(PERSONS_SERVER)
            }
            (Edit::Entry([parent, key], _), Mode::Remove) => {
                file.get_mut(parent)
                    .and_then(Item::as_table_like_mut)
                    .and_then(|table| table.remove(key));
            }
            (Edit::Entry(path, fields), _) => {
                let table = path.iter().try_fold(
                    file.as_table_mut() as &mut dyn TableLike,
                    |table, key| {
                        let mut empty = Table::new();
                        empty.set_implicit(true);
                        table
                            .entry(key)
                            .or_insert(Item::Table(empty))
                            .as_table_like_mut()
                            .ok_or(format!("`{key}` is not a table"))
                    },
                )?;
                fields
                    .as_object()
                    .into_iter()
                    .flatten()
                    .for_each(|(key, value)| set(table, key, value));
            }
            _ => {}
        }
    }
    let after = file.to_string();
    Ok((after != before).then_some(after))
}

fn set(table: &mut dyn TableLike, key: &str, wanted: &Value) {
    let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) else {
        table.insert(key, Item::Value(convert(wanted)));
        return;
    };
    let wanted = &merged(key, read(old), wanted);
    if read(old).as_ref() != Some(wanted) {
        let comments = old.decor().clone();
        *old = convert(wanted);
        *old.decor_mut() = comments;
    }
}

fn convert(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(convert).collect(),
        Value::Number(number) => number.as_i64().unwrap_or_default().into(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn read(value: &toml_edit::Value) -> Option<Value> {
    match value.as_array() {
        Some(items) => items.iter().map(read).collect(),
        None => value.as_str().map(Value::from).or(value.as_integer().map(Value::from)),
    }
}
