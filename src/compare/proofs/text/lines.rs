//! The lines of a proof's text that differ, as the sources have them.

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::steps::Routine;
use crate::model::code::{Place, Syntax};
use crate::model::digest::Hasher;
use crate::model::expression::Expression;
use crate::model::scope_change::{TextEdit, TextPart};

struct Line<'a> {
    number: u32,
    text: &'a str,
    /// Without the names of variables.
    shape: u64,
}

/// The statements that were added, deleted or changed. One whose two versions read the same uses a
/// macro that changed.
pub fn edits(old: Option<Routine<'_>>, new: Option<Routine<'_>>) -> Vec<TextEdit> {
    let Some(routine) = new.or(old) else { return Vec::new() };
    let [before, now] =
        [old, new].map(|routine| routine.map_or(Vec::new(), |routine| lines(routine.syntax)));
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
    let [old, new] = [old, new].map(|lines| lines.iter().map(key).collect::<Vec<_>>());
    let mut pairs = Vec::new();
    for difference in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (mut from, mut to) = (difference.old_range(), difference.new_range());
        while !(matches!(difference, DiffOp::Equal { .. }) || from.is_empty() && to.is_empty()) {
            let position = to.start;
            pairs.push((from.next(), to.next(), position));
        }
    }
    pairs
}

fn lines(syntax: &Syntax) -> Vec<Line<'_>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for part in syntax.body.parts() {
        let Expression::Placed(placed) = part else { continue };
        let shape = placed.expression.digest_with(&mut |inner| match inner {
            Expression::Placed(_) => Some(0),
            Expression::Variable(variable) => {
                Some(syntax.variables.get(*variable).map_or(0, |variable| variable.type_.digest()))
            }
            _ => None,
        });
        // The statements of one macro all have its line and its text.
        match lines
            .last_mut()
            .filter(|last| (last.number, last.text) == (placed.line, &placed.text))
        {
            Some(last) => last.shape = Hasher::new("").number(last.shape).number(shape).finish(),
            None => lines.push(Line { number: placed.line, text: &placed.text, shape }),
        }
    }
    lines
}
