//! The free text that a witness gives as its specification.

use crate::model::output::Header;
use crate::model::property::Property;
use crate::source::c::tokens;

/// Fills in the property, the entry function and the functions that an automaton watches.
pub fn read_into(header: &mut Header, text: &str) {
    header.specification = Property::from_specification(text);
    for line in text.lines() {
        let words = tokens::split(line);
        match words.as_slice() {
            ["CHECK", "(", "init", "(", entry, ..] => {
                header.entry_function = Some((*entry).to_owned());
            }
            _ => header.model_functions.extend(watched_functions(&words).map(str::to_owned)),
        }
    }
}

/// The `f` of `MATCH {f(...)}` and `MATCH {$1 = f(...)}`.
fn watched_functions<'a>(words: &[&'a str]) -> impl Iterator<Item = &'a str> {
    (0..words.len()).filter_map(move |start| match &words[start..] {
        ["MATCH", "{", name, "(", ..] | ["MATCH", "{", _, "=", name, "(", ..] => Some(*name),
        _ => None,
    })
}
