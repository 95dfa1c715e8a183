//! The lines of a proof's text that differ, as the sources have them.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::steps::Routine;
use crate::model::code::{Place, Syntax};
use crate::model::digest::Hasher;
use crate::model::expression::{Expression, Operator};
use crate::model::scope_change::{TextEdit, TextPart};

/// How many new lines may stand before the one that took the place of a declaration.
const MAX_INSERTED_LINES: usize = 8;

struct Line<'a> {
    number: u32,
    text: &'a str,
    declares: Option<&'a str>,
    /// Without the names of the variables that may have been renamed.
    shape: u64,
}

/// The statements that were added, deleted or changed. One whose two versions read the same uses a
/// macro that changed.
pub fn edits(old: Option<Routine<'_>>, new: Option<Routine<'_>>) -> Vec<TextEdit> {
    let Some(routine) = new.or(old) else { return Vec::new() };
    let [before, now] = [(old, new), (new, old)].map(|(own, other)| {
        let variables = other.iter().flat_map(|other| &other.syntax.variables);
        let shared_names = variables.map(|variable| &*variable.name).collect();
        own.map_or(Vec::new(), |own| lines(own.syntax, &shared_names))
    });
    let mut pairs = differing(&before, &now, |line| line.shape);
    if pairs.is_empty() {
        pairs = differing(&before, &now, |line| Hasher::of([line.text]));
    }
    let edit = |(old, new, position): (Option<usize>, Option<usize>, usize)| TextEdit {
        place: now
            .get(position)
            .or(now.last())
            .map(|line| Place::new(routine.file, line.number))
            .or_else(|| Some(routine.scope?.code.place()))
            // A contract that lost all its clauses is shown where they were.
            .or_else(|| Some(Place::new(routine.file, before[old?].number))),
        part: TextPart::Statement { function: routine.name.to_owned() },
        before: old.map(|index| before[index].text.to_owned()),
        after: new.map(|index| now[index].text.to_owned()),
    };
    pairs.into_iter().map(edit).collect()
}

/// Each has the old line, the new line, and where among the new lines that is.
fn differing(
    old: &[Line<'_>],
    new: &[Line<'_>],
    key: fn(&Line<'_>) -> u64,
) -> Vec<(Option<usize>, Option<usize>, usize)> {
    let [old_keys, new_keys] = [old, new].map(|lines| lines.iter().map(key).collect::<Vec<_>>());
    let mut pairs = Vec::new();
    for difference in capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
        let (mut from, mut to) = (difference.old_range(), difference.new_range());
        while !(matches!(difference, DiffOp::Equal { .. }) || from.is_empty() && to.is_empty()) {
            let position = to.start;
            // A declaration takes the place of the one that had its variable, if that is near.
            let declared = old[from.clone()].first().and_then(|line| line.declares);
            let mut later = new[to.clone()].iter().skip(1).take(MAX_INSERTED_LINES);
            let waits = declared.is_some() && later.any(|line| line.declares == declared);
            pairs.push((if waits { None } else { from.next() }, to.next(), position));
        }
    }
    pairs
}

fn lines<'a>(syntax: &'a Syntax, shared_names: &FxHashSet<&str>) -> Vec<Line<'a>> {
    let variable = |part: &Expression| match part {
        Expression::Variable(index) => syntax.variables.get(*index),
        _ => None,
    };
    let mut lines: Vec<Line<'_>> = Vec::new();
    for part in syntax.body.parts() {
        let Expression::Placed(placed) = part else { continue };
        let mut shape =
            placed.expression.digest_with(&mut |inner| match (inner, variable(inner)) {
                (Expression::Placed(_), _) => Some(0),
                (_, Some(used)) if shared_names.contains(&*used.name) => {
                    Some(Hasher::of([&*used.name]))
                }
                (_, used) => used.map(|used| used.type_.digest()),
            });
        let declared = placed.expression.parts().find_map(|inner| match inner {
            Expression::Operation(Operator::Declare, operands) => variable(operands.first()?),
            _ => None,
        });
        shape ^= declared.map_or(0, |declared| declared.type_.digest());
        let declares = declared.map(|declared| &*declared.name);
        // The statements of one macro all have its line and its text.
        match lines
            .last_mut()
            .filter(|last| (last.number, last.text) == (placed.line, &placed.text))
        {
            Some(last) => last.shape = Hasher::new("").number(last.shape).number(shape).finish(),
            None => lines.push(Line { number: placed.line, text: &placed.text, declares, shape }),
        }
    }
    lines
}
