//! The chunk that shows on the sources what the proofs say of the changed lines.

use anyhow::Result;
use serde::Serialize;

use super::chunk::{Chunk, PagePart};
use super::quoted;
use crate::model::change::ChangeReach;
use crate::model::code::Place;
use crate::model::diff::Diff;
use crate::output::questions::{self, QuestionKind};

#[derive(Serialize)]
struct LineRow<'a> {
    file: &'a str,
    line: u32,
    kind: Kind,
    /// A question for the reviewer, with code between backticks.
    question: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Unreached,
    Mutant,
    Outside,
    Reached,
}

/// The questions come first, since a line shows the first of its rows.
pub fn detail(diff: &Diff) -> Result<Option<PagePart>> {
    fn row(place: &Place, kind: Kind, question: Option<String>) -> LineRow<'_> {
        LineRow { file: &place.file, line: place.line, kind, question }
    }
    let mut rows = Vec::new();
    for question in questions::all(diff, quoted) {
        let kind = match question.topic {
            QuestionKind::Unreached => Kind::Unreached,
            QuestionKind::Mutant => Kind::Mutant,
        };
        rows.push(row(question.place, kind, Some(question.text)));
    }
    for statement in &diff.change {
        match statement.reach {
            ChangeReach::Reached => rows.push(row(&statement.place, Kind::Reached, None)),
            ChangeReach::OutsideProofs => rows.push(row(&statement.place, Kind::Outside, None)),
            ChangeReach::Missed | ChangeReach::Unknown => {}
        }
    }
    if rows.is_empty() {
        return Ok(None);
    }
    let files = rows.iter().map(|row| row.file.to_owned()).collect();
    Ok(Some(PagePart { chunk: Chunk::of(&rows)?, files }))
}
