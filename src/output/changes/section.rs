//! The one list of sections that the headline, the comment, the terminal and the page all take.

use std::collections::BTreeMap;

use serde::Serialize;

use super::entry::{Cause, Entry};
use super::resources::ResourceChange;
use crate::model::change::ChangedStatement;
use crate::model::diff::TaskChange;
use crate::model::mark::MarkRecord;
use crate::model::mutant::Mutant;
use crate::model::scope_change::{Direction, ScopeChange};
use crate::model::task::{Verifier, WrongVerdict};
use crate::output::{affected, scope, words};

/// More tasks than this share one row, if the same can be said of all.
pub const MAX_SINGLE_TASKS: usize = 3;

pub struct Section<'a> {
    pub kind: Kind,
    /// The number in the headline. A row may stand for several, and a proof that was lost to a new
    /// bug has no row of its own.
    pub count: usize,
    pub rows: Vec<Row<'a>>,
}

/// A template has each section's rows under this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    New,
    Returned,
    MarksAdded,
    NewButMarked,
    NewButExpected,
    Undecided,
    ProofsLost,
    Weaker,
    Edited,
    WrongVerdicts,
    Unknown,
    NotVerifiedAgain,
    NotVerifiedYet,
    Unverified,
    Unreached,
    MissedMutants,
    Fixed,
    Gone,
    Stronger,
    Touched,
    ProofsNew,
    ProofsBounded,
    SecondVerifier,
    ProofsRemoved,
    OtherProofs,
    Verifiers,
    Resources,
    CoverageDrops,
    MarksInTrouble,
}

/// How much a section should worry a reader.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Bad,
    Doubtful,
    Good,
    Neutral,
}

pub enum Row<'a> {
    /// The new bugs of one cause, or one whose cause is unknown.
    NewBugs(Option<Cause<'a>>, Vec<Entry<'a>>),
    Bug(Entry<'a>),
    /// Several tasks, and the one thing that is said of all of them.
    Tasks(Vec<&'a TaskChange>, Note<'a>),
    /// Tasks that are only named.
    Names(Vec<&'a TaskChange>),
    /// Proofs in the sources that are no tasks of this job.
    OtherProofs(Vec<&'a String>),
    Unverified(&'a TaskChange),
    Mark(&'a MarkRecord),
    Verifiers {
        before: &'a Verifier,
        after: &'a Verifier,
    },
    /// All statements of a change, some of which no proof reaches.
    Reach(&'a [ChangedStatement]),
    /// The missed mutants of one line, the most telling first.
    Mutants(Vec<&'a Mutant>),
    Phrase(String),
}

pub enum Note<'a> {
    Changes(Vec<&'a ScopeChange>),
    ProofLost,
    NoVerdict,
    Affected,
    WrongVerdict,
    SecondVerifier,
    /// That of the first task, which has the largest.
    Resources(ResourceChange),
}

impl Kind {
    /// What stands before each row.
    pub fn label(self) -> &'static str {
        self.words().0
    }

    /// What stands above all rows.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    pub fn tone(self) -> Tone {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, Tone) {
        use Tone::{Bad, Doubtful, Good, Neutral};
        match self {
            Self::New => ("New", "New bugs", Bad),
            Self::Returned => ("Fixed bug is back", "Fixed bugs that are back", Bad),
            Self::MarksAdded => ("Mark added", "Marks added", Neutral),
            Self::NewButMarked => ("New, but marked", "New, but marked", Neutral),
            Self::NewButExpected => ("New, but expected", "New, but expected", Neutral),
            Self::Undecided => ("Undecided", "Undecided", Doubtful),
            Self::ProofsLost => ("Proof lost", "Proofs lost", Bad),
            Self::Weaker => ("Weaker", "Weaker proofs", Doubtful),
            Self::Edited => ("Edited", "Edited proofs", Neutral),
            Self::WrongVerdicts => ("Wrong verdict", "Wrong verdicts", Doubtful),
            Self::Unknown => ("No verdict", "Tasks without a verdict", Doubtful),
            Self::NotVerifiedAgain => {
                ("Not verified again", "Affected, but not verified again", Doubtful)
            }
            Self::NotVerifiedYet => ("Not verified yet", "New, but not verified yet", Doubtful),
            Self::Unreached => {
                ("This change", "Changed statements that no proof reaches", Doubtful)
            }
            Self::MissedMutants => {
                ("No proof notices", "Small faults that no proof notices", Doubtful)
            }
            Self::Unverified => ("Unfinished", "Left unverified", Doubtful),
            Self::Fixed => ("Fixed", "Fixed", Good),
            Self::Gone => ("No longer reported", "No longer reported", Neutral),
            Self::Stronger => ("Stronger", "Stronger proofs", Good),
            Self::Touched => ("Touched", "Known bugs whose path changed", Neutral),
            Self::ProofsNew => ("Newly proved", "New proofs", Good),
            Self::ProofsBounded => {
                ("Proved only up to a bound", "New proofs that hold only up to a bound", Doubtful)
            }
            Self::SecondVerifier => ("Proof", "Proofs with a second verifier", Neutral),
            Self::ProofsRemoved => ("Proofs removed with their tasks", "Proofs removed", Neutral),
            Self::OtherProofs => {
                ("New, but not run by this job", "New proofs that this job does not run", Neutral)
            }
            Self::Verifiers => ("The verifier changed", "Changes of the verifier", Neutral),
            Self::Resources => ("Resources", "Large changes in time or memory", Neutral),
            Self::CoverageDrops => ("Coverage fell", "Coverage fell", Doubtful),
            Self::MarksInTrouble => ("Mark", "Marks that need a look", Doubtful),
        }
    }
}

impl<'a> Section<'a> {
    pub(super) fn of_bugs(kind: Kind, entries: Vec<Entry<'a>>) -> Self {
        let count = entries.iter().map(Entry::bugs).sum();
        Self { kind, count, rows: entries.into_iter().map(Row::Bug).collect() }
    }

    pub(super) fn of_rows(kind: Kind, rows: impl Iterator<Item = Row<'a>>) -> Self {
        let rows: Vec<Row<'a>> = rows.collect();
        Self { kind, count: rows.len(), rows }
    }

    pub(super) fn of_names(kind: Kind, tasks: Vec<&'a TaskChange>) -> Self {
        Self {
            kind,
            count: tasks.len(),
            rows: Vec::from_iter((!tasks.is_empty()).then_some(Row::Names(tasks))),
        }
    }

    /// Many tasks with the same `reason` share a row.
    pub(super) fn of_tasks<Reason: Ord>(
        kind: Kind,
        tasks: &[&'a TaskChange],
        reason: impl Fn(&'a TaskChange) -> Reason,
        note: impl Fn() -> Note<'a>,
    ) -> Self {
        let mut groups: BTreeMap<Reason, Vec<&TaskChange>> = BTreeMap::new();
        tasks.iter().for_each(|task| groups.entry(reason(task)).or_default().push(task));
        let (shared, single): (Vec<_>, Vec<_>) =
            groups.into_values().partition(|group| group.len() > MAX_SINGLE_TASKS);
        let mut single = single.concat();
        single.sort_by_key(|task| &task.key);
        let groups = shared.into_iter().chain(single.into_iter().map(|task| vec![task]));
        Self {
            kind,
            count: tasks.len(),
            rows: groups.map(|group| Row::Tasks(group, note())).collect(),
        }
    }
}

impl Note<'_> {
    /// What follows the names of the `tasks`, with its leading space or semicolon. `code` and
    /// `plain` keep the sources' and the verifier's text as text.
    pub fn after(
        &self,
        tasks: &[&TaskChange],
        code: fn(&str) -> String,
        plain: fn(&str) -> String,
    ) -> String {
        let clause = self.clause(tasks[0], code, plain);
        match self {
            Self::Changes(_) => format!(" {clause}"),
            Self::WrongVerdict => format!(" is {clause}"),
            Self::Resources(_) if tasks.len() == 1 => format!(" now {clause}"),
            Self::Resources(change) => format!(" {}; the first now {clause}", change.trend()),
            Self::Affected => format!("; {clause}"),
            _ if tasks.len() == 1 => format!("; {clause}"),
            _ => format!("; as in the first, {clause}"),
        }
    }

    /// What is said of one task, as a sentence without the task's name.
    pub fn sentence(&self, task: &TaskChange, code: fn(&str) -> String) -> String {
        let clause = self.clause(task, code, str::to_owned);
        match self {
            Self::Changes(_) => format!("It {clause}."),
            Self::Resources(_) => format!("It now {clause}."),
            _ => format!("{}.", words::capitalized(&clause)),
        }
    }

    /// What is said of one task.
    pub fn clause(
        &self,
        task: &TaskChange,
        code: fn(&str) -> String,
        plain: fn(&str) -> String,
    ) -> String {
        match self {
            Self::Changes(changes) => scope::joined(changes.iter().copied(), code),
            Self::ProofLost => {
                let why = task.proof.as_ref().map(|proof| words::why(task, &proof.state, code));
                match scope::joined(causes_of_vacuity(task), code) {
                    causes if causes.is_empty() => why.unwrap_or_default(),
                    causes => format!("{}: it {causes}", why.unwrap_or_default()),
                }
            }
            Self::NoVerdict => words::why_unknown(task, code),
            Self::Affected => {
                task.affected.iter().map(|reason| affected::reason(reason, code)).collect()
            }
            Self::WrongVerdict => match task.run().and_then(|run| run.wrong_verdict()) {
                Some(WrongVerdict::MissedBug) => {
                    "a missed bug: the task is expected to fail, but was proved"
                }
                _ => "a false alarm: the task is expected to hold, but failed",
            }
            .to_owned(),
            Self::SecondVerifier => plain(&words::second_verifier(task).unwrap_or_default()),
            Self::Resources(change) => change.clause(),
        }
    }
}

/// What made a proof vacuous. That it reaches less goes without saying.
pub(super) fn causes_of_vacuity(task: &TaskChange) -> Vec<&ScopeChange> {
    let changes = [Direction::Weaker, Direction::Edited]
        .into_iter()
        .flat_map(|direction| task.proof_changes(direction));
    changes.filter(|change| task.is_vacuous() && change.reach().is_none()).collect()
}
