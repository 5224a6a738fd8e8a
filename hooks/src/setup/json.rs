//! Edits to a JSON file that keep its comments, order and layout.

use super::{Edit, Mode, PERSONS_SERVER, has_persons_server, is_legacy_hook, is_our_hook, merged};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

/// The new text, if anything in it changes.
pub fn edit(
    text: &str,
    edits: &[Edit],
    mode: Mode,
    notes: &mut Vec<&'static str>,
) -> Result<Option<String>, String> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let file = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let root = file.object_value_or_create().ok_or("it does not hold a JSON object")?;
    let before = root.to_serde_value();
    check_keys(&root)?;
    let servers = before.as_ref().map_or(&Value::Null, |file| &file["mcpServers"]);
    for edit in edits {
        match (edit, mode) {
            (Edit::Entry(..), _) if has_persons_server(servers) => notes.push(PERSONS_SERVER),
            (_, Mode::Remove) => remove(&root, edit),
            _ => add(&root, edit, mode)?,
        }
    }
    if servers["yourcall"]["disabled"] == true {
        notes.push("The server's entry is disabled. Remove `disabled` from it.");
    }
    if !text.trim().is_empty() && serde_json::from_str::<Value>(text).is_err() {
        notes.push("It has comments or trailing commas. They were kept, but a host that wants plain JSON may skip the file.");
    }
    let events = root
        .object_value("hooks")
        .filter(|_| mode == Mode::Replace)
        .map(|hooks| hooks.properties());
    for event in events.into_iter().flatten() {
        if event
            .array_value()
            .is_some_and(|list| drop_hooks(&list, is_legacy_hook) && list.elements().is_empty())
        {
            event.remove();
        }
    }
    Ok((root.to_serde_value() != before).then(|| file.to_string()))
}

/// A host reads the last of two equal keys, and an edit would go to the first.
fn check_keys(root: &CstObject) -> Result<(), String> {
    let inner = ["hooks", "mcpServers", "permissions", "env"]
        .into_iter()
        .filter_map(|key| root.object_value(key));
    for object in inner.chain([root.clone()]) {
        let mut seen = std::collections::HashSet::new();
        let mut keys =
            object.properties().into_iter().filter_map(|field| field.name()?.decoded_value().ok());
        if let Some(key) = keys.find(|key| !seen.insert(key.clone())) {
            return Err(format!("it has `{key}` twice. Merge the two"));
        }
    }
    Ok(())
}

/// Whether a value is the wanted one, but for fields that the person added.
fn holds(value: &Value, wanted: &Value) -> bool {
    match (value, wanted) {
        (Value::Object(fields), Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| fields.get(key).is_some_and(|field| holds(field, wanted))),
        (Value::Array(items), Value::Array(wanted)) => {
            wanted.iter().all(|wanted| items.iter().any(|item| holds(item, wanted)))
        }
        _ => value == wanted,
    }
}

fn add(root: &CstObject, edit: &Edit, mode: Mode) -> Result<(), String> {
    let object = |path: &[&str]| {
        path.iter().try_fold(root.clone(), |object, key| {
            object.object_value_or_create(key).ok_or(format!("`{key}` is not an object"))
        })
    };
    let list = |parent: &[&str], key: &str| {
        object(parent)?.array_value_or_create(key).ok_or(format!("`{key}` is not a list"))
    };
    let default = |object: CstObject, key: &str, value| {
        drop(object.get(key).unwrap_or_else(|| object.append(key, input(value))))
    };
    match edit {
        Edit::Entry(path, value) => {
            let entry = object(path)?;
            for (key, value) in value.as_object().into_iter().flatten() {
                let value =
                    &merged(key, entry.get(key).and_then(|field| field.to_serde_value()), value);
                match entry.get(key) {
                    Some(field) if field.to_serde_value().as_ref() == Some(value) => {}
                    Some(field) => field.set_value(input(value)),
                    None => drop(entry.append(key, input(value))),
                }
            }
        }
        Edit::Default([parent @ .., key], value) => default(object(parent)?, key, value),
        Edit::Required(key, value) => default(root.clone(), key, value),
        Edit::Item([parent @ .., key], item) => {
            let list = list(parent, key)?;
            if !list.elements().iter().any(|element| is(element, item)) {
                list.append((*item).into());
            }
        }
        Edit::Hooks(event, wanted) => {
            let list = list(&["hooks"], event)?;
            let present: Vec<_> = list
                .elements()
                .iter()
                .filter_map(CstNode::to_serde_value)
                .filter(|entry| runs(entry, is_our_hook))
                .collect();
            let stands = mode == Mode::Add
                && present.len() == wanted.len()
                && holds(&present.clone().into(), &wanted.clone().into());
            if !stands && &present != wanted {
                drop_hooks(&list, is_our_hook);
                wanted.iter().for_each(|entry| drop(list.append(input(entry))));
            }
        }
        Edit::Default([], _) | Edit::Item([], _) => {}
    }
    Ok(())
}

fn remove(root: &CstObject, edit: &Edit) {
    let emptied = |node: CstNode, remove: &dyn Fn(&CstArray) -> bool| {
        node.as_array().is_some_and(|list| remove(&list) && list.elements().is_empty())
    };
    match edit {
        Edit::Entry(path, _) => prune(root, path, &|_| true),
        Edit::Default(path, value) => {
            prune(root, path, &|node| node.to_serde_value().as_ref() == Some(value))
        }
        Edit::Item(path, item) => prune(root, path, &|node| {
            emptied(node, &|list| {
                list.elements()
                    .into_iter()
                    .filter(|element| is(element, item))
                    .map(CstNode::remove)
                    .count()
                    > 0
            })
        }),
        Edit::Hooks(event, _) => prune(root, &["hooks", event], &|node| {
            emptied(node, &|list| drop_hooks(list, is_our_hook))
        }),
        // Removing the last event took `hooks` with it.
        Edit::Required(key @ "hooks", value)
            if root.get("version").is_some() && root.get(key).is_none() =>
        {
            root.append(key, input(value));
            false
        }
        Edit::Required(..) => false,
    };
}

/// Removes the value at a path if `goes` says so, and then the objects that this leaves empty.
fn prune(object: &CstObject, path: &[&str], goes: &dyn Fn(CstNode) -> bool) -> bool {
    let Some((field, rest)) =
        path.split_first().and_then(|(key, rest)| Some((object.get(key)?, rest)))
    else {
        return false;
    };
    let gone = match rest {
        [] => field.value().is_some_and(goes),
        _ => field
            .object_value()
            .is_some_and(|inner| prune(&inner, rest, goes) && inner.properties().is_empty()),
    };
    if gone {
        field.remove();
    }
    gone
}

/// Whether an entry, or one of a group's, has such a command.
fn runs(entry: &Value, test: fn(&str) -> bool) -> bool {
    entry["command"].as_str().is_some_and(test)
        || entry["hooks"]
            .as_array()
            .is_some_and(|group| group.iter().any(|entry| runs(entry, test)))
}

/// Whether there were any. Other hooks in the same group stay.
fn drop_hooks(list: &CstArray, test: fn(&str) -> bool) -> bool {
    let found: Vec<_> = list
        .elements()
        .into_iter()
        .filter(|entry| entry.to_serde_value().is_some_and(|entry| runs(&entry, test)))
        .collect();
    for entry in &found {
        let group = entry.as_object().and_then(|entry| entry.array_value("hooks"));
        if group.is_none_or(|group| drop_hooks(&group, test) && group.elements().is_empty()) {
            entry.clone().remove();
        }
    }
    !found.is_empty()
}

fn is(node: &CstNode, text: &str) -> bool {
    node.to_serde_value().is_some_and(|value| value == text)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
