//! Rewrites what verifiers add to C, so that a parser of plain C takes it.

use std::ops::Range;

use crate::model::code::ClauseKind;
use crate::source::c::known_functions::clause_named;
use crate::source::c::preprocess::Piece;

/// `a ==> b` becomes `a ? IMPLIES : b`, which binds as loosely.
pub const IMPLIES: &str = "__implies";

pub fn is_quantifier(name: &str) -> bool {
    matches!(name, "__CPROVER_forall" | "__CPROVER_exists")
}

/// `pieces` are statements.
pub fn plain_c<'a>(pieces: &[Piece<'a>]) -> Vec<Piece<'a>> {
    let closers = closers(pieces);
    let mut output: Vec<Piece<'a>> = Vec::with_capacity(pieces.len());
    // What to write in place of a closing bracket, the innermost last.
    let mut endings: Vec<(usize, &[&str])> = Vec::new();
    let (mut targets, mut index): (Range<usize>, usize) = (0..0, 0);
    while let Some(piece) = pieces.get(index) {
        let text_at = |index: usize| pieces.get(index).map_or("", |piece| &*piece.text);
        let (next, close) = (text_at(index + 1), closers.get(index + 1).copied().flatten());
        let mut write = |words: &[&'a str]| {
            let own = |word: &&'a str| Piece { text: (*word).into(), origin: piece.origin.clone() };
            output.extend(words.iter().map(own));
        };
        match (&*piece.text, close) {
            _ if let Some((_, words)) = endings.pop_if(|(close, _)| *close == index) => {
                write(words);
            }
            ("==", _) if next == ">" => {
                write(&["?", IMPLIES, ":"]);
                index += 1;
            }
            ("_Pragma" | "__attribute__", Some(close)) => index = close,
            // The targets of `assigns(c: a, b; d)` become arguments.
            (";" | ":", _) if targets.contains(&index) => write(&[","]),
            (name, Some(close)) if next == "{" && is_quantifier(name) => {
                let forall = name == "__CPROVER_forall";
                write(&[if forall { "__CPROVER_forall" } else { "__CPROVER_exists" }, "(", "("]);
                endings.push((close, &[";", "}", ")", ")"]));
            }
            // A loop's clauses stand between its head and its body, where only another head can.
            (name, Some(close)) if let Some(kind) = clause_named(name).filter(is_of_loop) => {
                write(&["while", "("]);
                output.push(piece.clone());
                endings.push((close, &[")", ")"]));
                if kind == ClauseKind::Assigns {
                    targets = index..close;
                }
            }
            _ => output.push(piece.clone()),
        }
        index += 1;
    }
    output
}

pub fn is_of_loop(kind: &ClauseKind) -> bool {
    matches!(kind, ClauseKind::Assigns | ClauseKind::Invariant | ClauseKind::Decreases)
}

/// For each opening bracket, the index of the one that closes it.
pub fn closers(pieces: &[Piece<'_>]) -> Vec<Option<usize>> {
    let (mut closers, mut open) = (vec![None; pieces.len()], Vec::new());
    for (index, piece) in pieces.iter().enumerate() {
        match &*piece.text {
            "(" | "{" | "[" => open.push(index),
            ")" | "}" | "]" => {
                open.pop().into_iter().for_each(|at: usize| closers[at] = Some(index));
            }
            _ => {}
        }
    }
    closers
}
