//! The run's sections, with findings and tasks given by their ids.

use serde::Serialize;

use super::{quoted, task_id};
use crate::model::diff::TaskChange;
use crate::model::finding::ChangedLine;
use crate::output::changes::{Cause, Entry, Kind, Row, Section, Tone};
use crate::output::{mutants, questions, words};

#[derive(Serialize)]
pub struct SectionData<'a> {
    kind: Kind,
    title: &'static str,
    tone: Tone,
    count: usize,
    rows: Vec<RowData<'a>>,
}

#[derive(Default, Serialize)]
struct RowData<'a> {
    bugs: Vec<Bug<'a>>,
    /// The changed line that caused the bugs.
    cause: Option<&'a ChangedLine>,
    /// The baseline had no verdict for the bugs' tasks.
    had_no_verdict: bool,
    tasks: Vec<String>,
    mark: Option<&'a str>,
    /// The changed line that the row is about.
    place: Option<(&'a str, u32)>,
    /// What is said of the first task, or all that the row says. Backticks enclose code.
    text: String,
}

/// The findings that one faulty line makes.
#[derive(Serialize)]
struct Bug<'a> {
    findings: Vec<&'a str>,
    count: usize,
    is_known_site: bool,
}

impl<'a> SectionData<'a> {
    pub fn new(section: &Section<'a>) -> Self {
        let Section { kind, count, rows } = section;
        Self {
            kind: *kind,
            title: kind.title(),
            tone: kind.tone(),
            count: *count,
            rows: rows.iter().map(RowData::new).collect(),
        }
    }
}

impl<'a> RowData<'a> {
    fn new(row: &Row<'a>) -> Self {
        let ids = |tasks: &[&TaskChange]| tasks.iter().map(|task| task_id(&task.key)).collect();
        let empty = Self::default();
        match row {
            Row::NewBugs(cause, entries) => Self {
                bugs: entries.iter().map(Bug::new).collect(),
                cause: if let Some(Cause::Line(line)) = cause { Some(line) } else { None },
                had_no_verdict: *cause == Some(Cause::NoEarlierVerdict),
                ..empty
            },
            Row::Bug(entry) => Self { bugs: vec![Bug::new(entry)], ..empty },
            Row::Tasks(tasks, note) => {
                Self { tasks: ids(tasks), text: note.sentence(tasks[0], quoted), ..empty }
            }
            Row::Names(tasks) => Self { tasks: ids(tasks), ..empty },
            Row::OtherProofs(names) => {
                let names: Vec<String> = names.iter().map(|name| quoted(name)).collect();
                Self { text: names.join(", "), ..empty }
            }
            Row::Unverified(task) => Self { tasks: ids(&[task]), ..empty },
            Row::Mark(record) => Self { mark: Some(&record.says.name), ..empty },
            Row::Verifiers { before, after } => Self {
                text: words::capitalized(&words::verifier_change(before, after, quoted)),
                ..empty
            },
            Row::Reach(statements) => {
                let missed = statements.iter().find(|statement| statement.is_missed());
                let reach = questions::reach(statements, quoted).unwrap_or_default();
                Self {
                    place: missed.map(|statement| (&*statement.place.file, statement.place.line)),
                    text: format!("{}.", words::capitalized(&reach)),
                    ..empty
                }
            }
            Row::Mutants(missed) => Self {
                place: Some((&missed[0].place.file, missed[0].place.line)),
                text: format!("If {}.", mutants::of_line(missed, quoted)),
                ..empty
            },
            Row::Phrase(phrase) => Self { text: phrase.clone(), ..empty },
        }
    }
}

impl<'a> Bug<'a> {
    fn new(entry: &Entry<'a>) -> Self {
        Self {
            findings: entry.members.iter().map(|(_, finding)| finding.id.as_str()).collect(),
            count: entry.bugs(),
            is_known_site: entry.is_known_site,
        }
    }
}
