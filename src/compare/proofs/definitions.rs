//! What became of the macros, constants, globals and types that a task uses.

use crate::model::scope::UsedDefinition;
use crate::model::scope_change::{TextEdit, TextPart};

/// The definitions that both versions use, and that differ. Both lists are sorted by name.
pub fn changed<'a>(
    old: &'a [UsedDefinition],
    new: &'a [UsedDefinition],
) -> Vec<(&'a UsedDefinition, TextEdit)> {
    let named = |all: &'a [UsedDefinition], name: &str| {
        let rest = &all[all.partition_point(|used| used.definition.name.as_str() < name)..];
        &rest[..rest.partition_point(|used| used.definition.name == name)]
    };
    let is_among = |used: &UsedDefinition, all: &[UsedDefinition]| {
        all.iter().any(|other| other.definition.digest == used.definition.digest)
    };
    let change = |now: &'a UsedDefinition| {
        let name = &now.definition.name;
        let (namesakes, earlier) = (named(new, name), named(old, name));
        if is_among(now, earlier) {
            return None;
        }
        let before = earlier.iter().find(|before| !is_among(before, namesakes))?;
        let edit = TextEdit {
            place: now.definition.place.clone(),
            part: TextPart::Definition { name: name.clone() },
            before: Some(before.definition.text.clone()),
            after: Some(now.definition.text.clone()),
        };
        Some((now, edit))
    };
    new.iter().filter_map(change).collect()
}
