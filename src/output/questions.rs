//! What the proofs do not say about a change: its unreached statements and its surviving mutants.

use super::mutants;
use super::words::count;
use crate::model::change::{ChangeReach, ChangedStatement};
use crate::model::code::Place;
use crate::model::diff::Diff;
use crate::model::finding::position;
use crate::model::paths;

const MAX_PLACES: usize = 10;

pub const ADVICE: &str = "// proofwatch: unchecked, REASON";

/// A note for a reviewer at one line. It is no bug.
pub struct Question<'a> {
    pub topic: QuestionKind,
    pub place: &'a Place,
    /// A sentence.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum QuestionKind {
    Unreached,
    Mutant,
}

impl QuestionKind {
    pub const ALL: [Self; 2] = [Self::Unreached, Self::Mutant];

    pub fn id(self) -> &'static str {
        match self {
            Self::Unreached => "unreached-change",
            Self::Mutant => "missed-mutant",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Unreached => "No proof reaches a changed statement",
            Self::Mutant => "No proof notices a small fault",
        }
    }
}

pub fn all(diff: &Diff, quote: fn(&str) -> String) -> Vec<Question<'_>> {
    let mut questions = Vec::new();
    for statement in diff.change.iter().filter(|statement| statement.is_missed()) {
        let text = format!("No proof reaches this changed line of {}.", quote(&statement.function));
        questions.push(Question { topic: QuestionKind::Unreached, place: &statement.place, text });
    }
    questions.dedup_by_key(|question| question.place);
    for mutant in diff.mutants.iter().filter(|mutant| mutant.is_missed()) {
        let text = format!("If {}.", mutants::consequence(mutant, quote));
        questions.push(Question { topic: QuestionKind::Mutant, place: &mutant.place, text });
    }
    questions
}

/// Such as `proofs reach 9 of its 11 statements, but not buf.c:61 and 62`. `None` if coverage tells
/// of no statement.
pub fn reach(statements: &[ChangedStatement], quote: fn(&str) -> String) -> Option<String> {
    let (reached, known) = tally(statements)?;
    let share = format!("proofs reach {reached} of its {}", count(known, "statement"));
    let mut unreached: Vec<&ChangedStatement> =
        statements.iter().filter(|statement| statement.is_unreached()).collect();
    unreached.sort_by_key(|statement| !statement.is_missed());
    unreached.dedup_by_key(|statement| &statement.place);
    let mut names = Vec::new();
    let mut file = None;
    for ChangedStatement { place, .. } in unreached.iter().take(MAX_PLACES) {
        names.push(if file.replace(&place.file) == Some(&place.file) {
            place.line.to_string()
        } else {
            quote(&short_position(place))
        });
    }
    if unreached.len() > MAX_PLACES {
        names.push(count(unreached.len() - MAX_PLACES, "more line"));
    }
    Some(match names.split_last() {
        None => share,
        Some((last, [])) => format!("{share}, but not {last}"),
        Some((last, others)) => format!("{share}, but not {} and {last}", others.join(", ")),
    })
}

/// How many statements are reached, and of how many coverage tells, unless those are none.
pub fn tally(statements: &[ChangedStatement]) -> Option<(usize, usize)> {
    let reached =
        statements.iter().filter(|statement| statement.reach == ChangeReach::Reached).count();
    let known = reached + statements.iter().filter(|statement| statement.is_unreached()).count();
    (known > 0).then_some((reached, known))
}

pub fn short_position(place: &Place) -> String {
    position(Some(paths::file_name(&place.file)), place.line)
}
