//! A run compared with its baseline. Every output is drawn from it, and once stored it is the
//! next run's baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use super::change::{ChangedStatement, StatementIndex};
use super::coverage::Coverage;
use super::criteria::CriteriaByProperty;
use super::finding::{ChangedLine, Finding};
use super::gate::GateSettings;
use super::inventory::{Affected, Inventory};
use super::mark::{AppliedMark, MarkRecord, MarkVerdict};
use super::mutant::Mutant;
use super::names::Names;
use super::replay::Outcome;
use super::run::{Problem, Run, TaskResult};
use super::scope::Scope;
use super::scope_change::{Direction, ScopeChange};
use super::state::{AbsentReason, Matching, State, UndecidedReason};
use super::task::{Proof, TaskKey, Verdict, VerifierRun};
use super::unverified::Unverified;
use super::validation::Validation;
use super::warning::Warnings;

/// The fields that it shares with [`Run`] mean the same.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub criteria: CriteriaByProperty,
    /// This run's tasks, and those that only the baseline has; sorted by key.
    pub tasks: Vec<TaskChange>,
    pub names: BTreeMap<String, Names>,
    pub coverage: Coverage,
    /// The statements that were added or edited since the baseline; sorted.
    pub change: Vec<ChangedStatement>,
    pub statement_index: StatementIndex,
    pub mutants: Vec<Mutant>,
    /// What became of each mark, sorted by name.
    pub marks: Vec<MarkRecord>,
    pub problems: Vec<Problem>,
    pub warnings: Warnings,
    pub unrelated_files: usize,
    /// The proofs in the sources that this job does not run, and that may be for another one.
    /// `None` if they were not looked for.
    pub other_proofs: Option<BTreeSet<String>>,
    pub gate: Option<GateSettings>,
    /// A snapshot of version 1 or 2 has none.
    pub inventory: Option<Inventory>,
}

/// The fields that it shares with [`TaskResult`] mean the same.
#[derive(Clone, Debug, Default)]
pub struct TaskChange {
    pub key: TaskKey,
    pub in_sources: bool,
    pub inputs: Vec<String>,
    pub sources: Vec<String>,
    pub presence: Presence,
    /// It is a proof in the sources that has never left a result. Its run only says that.
    pub never_ran: bool,
    /// The latest earlier run.
    pub previous: Option<VerifierRun>,
    /// What its latest verdict is about.
    pub scope: Option<Scope>,
    /// How this run's scope differs from the baseline's; sorted.
    pub scope_changes: Vec<ScopeChange>,
    /// A task without a verdict has a digest of its code, which tells the next run whether that
    /// changed.
    pub code_digest: Option<u64>,
    /// It has no verdict, and this change adds it or edits its code.
    pub leaves_change_unverified: bool,
    /// A partial run left it out, although its last result may no longer hold.
    pub affected: Option<Affected>,
    /// This run's findings, and then those that only the baseline has.
    pub findings: Vec<FindingChange>,
    pub proof: Option<ProofChange>,
    pub unverified: Option<Unverified>,
    pub mark: Option<AppliedMark>,
}

/// Whether a task has a result in this run. Without one it is only carried over.
#[derive(Clone, Debug, Default)]
pub enum Presence {
    Ran(Box<VerifierRun>),
    /// A partial run left it out, and its last result was a verdict.
    LeftOut,
    #[default]
    Missing,
}

/// A finding with all that the comparison adds. It dereferences to the finding.
#[derive(Clone, Debug)]
pub struct FindingChange {
    pub finding: Finding,
    /// Taken from the fingerprint when first seen, then carried along every match.
    pub id: String,
    pub fingerprint: String,
    pub state: State,
    pub matching: Option<Matching>,
    /// Another finding had the same line first, so this one's alert needs a hash of its own.
    pub shares_line: bool,
    pub mark: Option<AppliedMark>,
    /// Its mark knows it as fixed, and this run brought it back.
    pub has_returned: bool,
    /// For a new finding, this is the line that caused it. For a known one, it is a line on its
    /// path that changed.
    pub changed_line: Option<ChangedLine>,
}

/// A proof with all that the comparison adds. It dereferences to the proof.
#[derive(Clone, Debug)]
pub struct ProofChange {
    pub proof: Proof,
    pub state: State,
}

impl Diff {
    pub fn task(&self, key: &TaskKey) -> Option<&TaskChange> {
        let position = self.tasks.binary_search_by(|task| task.key.cmp(key)).ok()?;
        Some(&self.tasks[position])
    }

    pub fn findings(&self) -> impl Iterator<Item = (&TaskChange, &FindingChange)> {
        self.tasks.iter().flat_map(|task| task.findings.iter().map(move |finding| (task, finding)))
    }

    /// The one finding whose id starts with `prefix`, or why there is none.
    pub fn finding(&self, prefix: &str) -> Result<(&TaskChange, &FindingChange), String> {
        let mut found: Vec<_> =
            self.findings().filter(|(_, finding)| finding.id.starts_with(prefix)).collect();
        if found.is_empty() {
            // A mark is named after the id that its finding had then.
            found.extend(self.findings().filter(|(_, finding)| {
                finding.mark.as_ref().is_some_and(|mark| mark.name.starts_with(prefix))
            }));
        }
        match found[..] {
            [only] => Ok(only),
            [] => {
                Err(format!("no id starts with `{prefix}`; the summary and diff.json list the ids"))
            }
            _ => Err(format!("{} ids start with `{prefix}`; give more of it", found.len())),
        }
    }

    pub fn proofs(&self) -> impl Iterator<Item = (&TaskChange, &ProofChange)> {
        self.tasks.iter().filter_map(|task| Some((task, task.proof.as_ref()?)))
    }

    /// The names in the program of `task`, file by file.
    pub fn names_of(&self, task: &TaskChange) -> Vec<&Names> {
        task.sources.iter().filter_map(|file| self.names.get(file)).collect()
    }

    /// The run that was compared, without all that came from its baseline.
    pub fn into_run(self) -> Run {
        Run {
            commit: self.commit,
            branch: self.branch,
            criteria: self.criteria,
            tasks: self.tasks.into_iter().filter_map(TaskChange::into_result).collect(),
            names: self.names,
            coverage: self.coverage,
            mutants: self.mutants,
            problems: self.problems,
            warnings: self.warnings,
            unrelated_files: self.unrelated_files,
        }
    }
}

impl TaskChange {
    pub fn run(&self) -> Option<&VerifierRun> {
        match &self.presence {
            Presence::Ran(run) => Some(run),
            Presence::LeftOut | Presence::Missing => None,
        }
    }

    /// How the verifier did on the task in this run, or else the last time that it ran.
    pub fn latest_run(&self) -> Option<&VerifierRun> {
        self.run().or(self.previous.as_ref())
    }

    /// Records what a second verifier makes of this run's proof.
    pub fn set_validation(&mut self, validation: Validation) {
        if let Presence::Ran(run) = &mut self.presence {
            run.validation = Some(validation);
        }
    }

    pub fn is_left_out(&self) -> bool {
        matches!(self.presence, Presence::LeftOut)
    }

    /// Whether the next run needs to know of it.
    pub fn is_remembered(&self) -> bool {
        !self.never_ran
            && (self.run().is_some()
                || self.is_left_out()
                || self.open_findings().next().is_some()
                || self.open_proof().is_some())
    }

    /// Whether it is gone from the sources, or no longer run on purpose.
    pub fn is_removed(&self) -> bool {
        let of_findings = self.findings.iter().map(|finding| &finding.state);
        let mut states = of_findings.chain(self.proof.iter().map(|proof| &proof.state));
        self.run().is_none()
            && states.any(|state| *state == State::Absent { reason: AbsentReason::Removed })
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.run().map(|run| run.verdict)
    }

    /// Whether this run proved the task or found a bug in it.
    pub fn has_verdict(&self) -> bool {
        self.verdict().is_some_and(|verdict| verdict != Verdict::Unknown)
    }

    pub fn is_marked(&self, verdict: MarkVerdict) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.verdict == verdict)
    }

    /// Whether a mark says that it is known to give no verdict, or none to rely on.
    pub fn is_excused(&self) -> bool {
        self.is_marked(MarkVerdict::KnownUnknown) || self.is_marked(MarkVerdict::UntrustedProof)
    }

    /// Whether it has a verdict that neither a mark nor its definition speaks against.
    pub fn has_trusted_verdict(&self) -> bool {
        self.run().is_some_and(|run| match run.verdict {
            Verdict::True => {
                !self.is_marked(MarkVerdict::UntrustedProof) && run.wrong_verdict().is_none()
            }
            verdict => verdict == Verdict::False,
        })
    }

    /// Whether the task's definition says that this violation is meant to be found.
    pub fn expects(&self, finding: &Finding) -> bool {
        self.latest_run().and_then(|run| run.expected.as_ref()).is_some_and(|expected| {
            expected.verdict == Verdict::False
                && expected.property.agrees_with(&finding.description.property)
        })
    }

    /// How this run changed the task's proof in one direction. Of a task that fails, only a loss in
    /// the text counts: a failure may itself cut off the statements and checks behind it.
    pub fn proof_changes(&self, direction: Direction) -> impl Iterator<Item = &ScopeChange> {
        let counts = move |change: &ScopeChange| match self.verdict() {
            None | Some(Verdict::True) => true,
            Some(Verdict::False) if direction == Direction::Stronger => false,
            Some(Verdict::False) => {
                change.shows_in_sources() || matches!(change, ScopeChange::BugAvoided { .. })
            }
            Some(Verdict::Unknown) => false,
        };
        self.scope_changes
            .iter()
            .filter(move |change| change.direction() == direction && counts(change))
    }

    pub fn is_edited(&self) -> bool {
        self.proof_changes(Direction::Edited).next().is_some()
    }

    pub fn is_weakened(&self) -> bool {
        self.proof_changes(Direction::Weaker).next().is_some()
    }

    /// Whether it passes with paths cut off at a bound, and no check that they end there.
    pub fn is_proved_up_to_bound(&self) -> bool {
        let checks = self.latest_run().and_then(|run| run.checks.as_ref());
        self.proof.as_ref().is_some_and(|proof| proof.state.is_live())
            && (checks.is_some_and(|checks| checks.are_bounded)
                || self.scope.as_ref().is_some_and(|scope| scope.premises.cuts_paths))
    }

    pub fn is_vacuous(&self) -> bool {
        let state = self.proof.as_ref().map(|proof| &proof.state);
        matches!(state, Some(State::Undecided { reason: UndecidedReason::Vacuous, .. }))
    }

    /// The findings that are new, unchanged or undecided.
    pub fn open_findings(&self) -> impl Iterator<Item = &FindingChange> {
        self.findings.iter().filter(|finding| !finding.state.is_absent())
    }

    pub fn open_proof(&self) -> Option<&ProofChange> {
        self.proof.as_ref().filter(|proof| !proof.state.is_absent())
    }

    fn into_result(self) -> Option<TaskResult> {
        let (Presence::Ran(run), false) = (self.presence, self.never_ran) else { return None };
        let is_proved = run.verdict == Verdict::True;
        let live = self.findings.into_iter().filter(|finding| finding.state.is_live());
        Some(TaskResult {
            key: self.key,
            in_sources: self.in_sources,
            inputs: self.inputs,
            sources: self.sources,
            scope: if run.verdict == Verdict::Unknown { None } else { self.scope },
            run: *run,
            findings: live.map(|change| change.finding).collect(),
            proof: if is_proved { self.proof.map(|change| change.proof) } else { None },
            unverified: self.unverified.map(Unverified::without_change),
        })
    }
}

impl FindingChange {
    /// A finding that no baseline has.
    pub fn new(finding: Finding, id: String, fingerprint: String) -> Self {
        Self {
            finding,
            id,
            fingerprint,
            state: State::New,
            matching: None,
            shares_line: false,
            mark: None,
            has_returned: false,
            changed_line: None,
        }
    }

    /// The changed line that made it a new finding, if one is known.
    pub fn cause(&self) -> Option<&ChangedLine> {
        if self.state == State::New { self.changed_line.as_ref() } else { None }
    }

    pub fn is_confirmed(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.outcome == Outcome::Confirmed)
    }

    /// Marked as a false alarm or as accepted.
    pub fn is_hidden(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.verdict.hides())
    }
}

impl Deref for FindingChange {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

impl Deref for ProofChange {
    type Target = Proof;

    fn deref(&self) -> &Proof {
        &self.proof
    }
}
