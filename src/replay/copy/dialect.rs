//! From CBMC's extensions of C to C that gcc and clang take.

use std::collections::{BTreeMap, BTreeSet};

use super::rewrite::Rewrite;
use crate::model::paths;
use crate::source::c::tokens;

/// A quantifier is tried on this many values, from 0 upwards.
const QUANTIFIED_VALUES: u32 = 4096;
const CLAUSES: [&str; 6] = [
    "__CPROVER_requires",
    "__CPROVER_ensures",
    "__CPROVER_assigns",
    "__CPROVER_frees",
    "__CPROVER_loop_invariant",
    "__CPROVER_decreases",
];

/// Drops all contracts, except that the functions in `proved` start by meeting their preconditions.
pub fn to_plain_c(text: &str, proved: &BTreeSet<String>) -> String {
    let mut code = Rewrite::new(text);
    for index in 0..code.words.len() {
        match code.words[index..] {
            ["==", ">", ..] => implication(&mut code, index),
            ["__CPROVER_forall", "{", ..] => drop(quantifier(&mut code, index, true)),
            ["__CPROVER_exists", "{", ..] => drop(quantifier(&mut code, index, false)),
            ["__CPROVER_is_fresh", "(", ..] => drop(fresh_block(&mut code, index)),
            _ => {}
        }
    }
    contracts(&mut code, proved);
    code.finish()
}

/// `a ==> b` becomes `!(a) || b`.
fn implication(code: &mut Rewrite<'_>, arrow: usize) {
    let mut depth = 0;
    let before = (0..arrow).rfind(|index| {
        let word = code.words[*index];
        depth +=
            i32::from(matches!(word, ")" | "]" | "}")) - i32::from(matches!(word, "(" | "[" | "{"));
        let ends_arrow = word == ">" && *index > 0 && code.words[index - 1] == "==";
        depth < 0
            || depth == 0 && (ends_arrow || matches!(word, "," | ";" | "=" | "?" | ":" | "return"))
    });
    code.append(before.unwrap_or(arrow), " !(");
    code.replace(arrow, ")");
    code.replace(arrow + 1, "||");
}

/// `__CPROVER_forall { int k; claim }` becomes a loop over `k`.
fn quantifier(code: &mut Rewrite<'_>, start: usize, is_universal: bool) -> Option<()> {
    let end = tokens::closing_bracket(&code.words, start + 1)?;
    let semicolon = (start..end).find(|index| code.words[*index] == ";")?;
    let (variable, undecided) = (code.words[semicolon - 1], u8::from(is_universal));
    code.replace(start, "(");
    code.append(start + 1, &format!(" int proofwatch_holds = {undecided}, proofwatch_tries = 0;"));
    code.replace(
        semicolon,
        format!(
            " = 0; for (; proofwatch_holds == {undecided} && proofwatch_tries++ < {QUANTIFIED_VALUES}; \
             {variable}++) proofwatch_holds = !!("
        ),
    );
    code.replace(end, "); proofwatch_holds; })");
    Some(())
}

/// `__CPROVER_is_fresh(p, size)` allocates the block.
fn fresh_block(code: &mut Rewrite<'_>, start: usize) -> Option<()> {
    let end = code.end_of_call(start)?;
    let pointer = tokens::split_at_top(&code.words[start + 2..end], ",").first()?.len();
    code.replace(start, "!!((");
    code.replace(start + 2 + pointer, ") = malloc(");
    code.append(end, ")");
    Some(())
}

fn contracts(code: &mut Rewrite<'_>, proved: &BTreeSet<String>) {
    let mut preconditions: BTreeMap<&str, String> = BTreeMap::new();
    let mut bodies = Vec::new();
    let (mut function, mut braces, mut index) = ("", 0, 0);
    while let Some(&word) = code.words.get(index) {
        let end_of_call = (braces == 0 || CLAUSES.contains(&word)).then(|| code.end_of_call(index));
        match (word, end_of_call.flatten()) {
            (_, Some(end)) if CLAUSES.contains(&word) => {
                code.replace(index, "");
                let condition = code.cut(index + 1..end + 1);
                if word == CLAUSES[0] && proved.contains(function) {
                    *preconditions.entry(function).or_default() +=
                        &format!(" __CPROVER_assume(!!{condition});");
                }
                index = end;
            }
            (_, Some(end)) if tokens::is_identifier(word) => {
                function = if word.starts_with("__attribute") { function } else { word };
                index = end;
            }
            ("{", _) => {
                bodies.extend((braces == 0).then_some((std::mem::take(&mut function), index)));
                braces += 1;
            }
            ("}", _) => braces -= 1,
            (";", _) => function = "",
            _ => {}
        }
        index += 1;
    }
    for (function, open) in bodies {
        if let Some(assumptions) = preconditions.get(function) {
            code.append(open, &format!(" if (!proofwatch_is_in_contract++) {{{assumptions} }}"));
        }
    }
}

/// Defines those of the `names` that `--export-file-local-symbols` gives the file's static
/// functions.
pub fn aliases(path: &str, text: &str, names: &BTreeSet<String>) -> String {
    let file = paths::file_name(path).replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let prefix = format!("__CPROVER_file_local_{file}_");
    let words = tokens::split(text);
    let alias = |name: &String| {
        let own = name.strip_prefix(&prefix).filter(|own| words.contains(own))?;
        Some(format!("extern __typeof__({own}) {name} __attribute__((alias(\"{own}\")));\n"))
    };
    names.iter().filter_map(alias).collect()
}
