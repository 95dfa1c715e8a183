//! Which globals and fields are arrays, going by their declarations.

use rustc_hash::FxHashMap;

use super::tokens;
use crate::source::file::SourceFile;

/// For each name, whether it is an array or a pointer; `None` if it is declared as both.
pub type Arrays = FxHashMap<String, Option<bool>>;

pub fn declared_in(file: &SourceFile) -> Arrays {
    let mut functions = file
        .outline()
        .functions
        .iter()
        .map(|function| function.head.start..function.braces.end)
        .peekable();
    let mut arrays = Arrays::default();
    let (mut parentheses, mut before) = (0usize, ["", ""]);
    for token in tokens::tokens(&file.text) {
        while functions.next_if(|function| function.end <= token.offset).is_some() {}
        if functions.peek().is_some_and(|function| function.contains(&token.offset)) {
            continue;
        }
        let is_array = match token.text {
            "[" => Some(true),
            ";" | "," | "=" if before[0] == "*" => Some(false),
            _ => None,
        };
        if is_array.is_some() && parentheses == 0 && tokens::is_identifier(before[1]) {
            let known = arrays.entry(before[1].to_owned()).or_insert(is_array);
            if *known != is_array {
                *known = None;
            }
        }
        match token.text {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        before = [before[1], token.text];
    }
    arrays
}
