//! Gathers what a task's outputs say about lines, which the sources then make a scope of.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::check::{Check, CheckClass, CheckStatus, ClassSet};
use crate::model::code::ClauseKind;
use crate::model::finding::Trail;
use crate::model::output::{Companion, Premises, VerifierOutput};
use crate::model::scope::{Reach, Scope};
use crate::model::task::Verdict;
use crate::source::SourceTree;
use crate::source::scope::{self, Evidence, KnownScopes, LineEvidence};

/// Takes the evidence in any order.
#[derive(Default)]
pub struct ScopeBuilder {
    /// Files that belong to the task, although nothing is said of their lines.
    pub files: BTreeSet<String>,
    evidence: Evidence,
    classes: Option<ClassSet>,
    live_checks: BTreeSet<String>,
    dead_checks: BTreeSet<String>,
    failed_checks: BTreeSet<String>,
    has_live_check: bool,
    has_dead_check: bool,
}

impl ScopeBuilder {
    /// `paths` has the file in the sources for each of the output's files.
    pub fn add_output(&mut self, output: &VerifierOutput<'_>, paths: &[Option<String>]) {
        self.evidence.premises.add(&output.premises);
        let harness = &mut self.evidence.build.harness;
        *harness = harness.take().max(output.header.harness.clone());
        self.files.extend(paths.iter().flatten().cloned());
        let Some(checks) = &output.checks else { return };
        let own = || checks.iter().filter(|check| !check.is_built_in);
        let classes: ClassSet = own().map(|check| check.class).collect();
        self.classes = Some(self.classes.unwrap_or_default().union(classes));
        let mut counts: BTreeMap<(&String, u32, CheckClass), u32> = BTreeMap::new();
        for check in own() {
            let reach =
                if output.header.tells_reach() { self.note_reach(check) } else { Reach::Unknown };
            if check.status == CheckStatus::Failed && output.verdict == Verdict::True {
                self.failed_checks.insert(format!("{}: {}", check.function, check.description));
            }
            let is_dead = check.status == CheckStatus::Unreachable;
            self.has_dead_check |= is_dead;
            self.has_live_check |=
                !is_dead && (!output.header.tells_reach() || is_tested_for_reach(check));
            let path = check.file.and_then(|file| paths.get(file as usize)?.as_ref());
            if let Some((path, line)) = path.zip(check.line) {
                *counts.entry((path, line, check.class)).or_default() += 1;
                let evidence = self.line(path, line);
                evidence.reach = evidence.reach.max(reach);
                evidence.proves_contract |= check.clause == Some(ClauseKind::Ensures);
            }
        }
        for ((path, line, class), count) in counts {
            // Kani repeats a generic function's checks for each type, so their number says nothing.
            let count = if output.header.tells_reach() { 1 } else { count };
            // Two outputs of one task may list the same checks.
            let known = self.line(path, line).checks.entry(class).or_default();
            *known = count.max(*known);
        }
    }

    /// The `companion`'s files are those of the sources.
    pub fn add_companion(&mut self, companion: &Companion) {
        self.evidence.premises.add(&companion.premises);
        self.files.extend(companion.inputs.iter().cloned());
        if companion.compiled.is_some() {
            self.evidence.compiled.clone_from(&companion.compiled);
        }
        let build = &mut self.evidence.build;
        build.include_folders.extend(companion.include_folders.iter().cloned());
        build.is_recorded |= companion.inputs.iter().any(|input| input.ends_with(".c"))
            || !companion.include_folders.is_empty()
            || !companion.premises.constants.is_empty();
        for (path, lines) in &companion.missed {
            for line in lines {
                self.line(path, *line).has_missed_code = true;
            }
        }
        for (path, lines) in &companion.reach {
            for (line, is_reached) in lines {
                let reach = &mut self.line(path, *line).reach;
                *reach = (*reach).max(if *is_reached { Reach::Reached } else { Reach::Unreached });
            }
        }
    }

    /// Takes over what one form of the result says, where this has only companions so far.
    pub fn absorb(&mut self, mut other: Self) {
        let (own, others) = (&mut self.evidence, &mut other.evidence);
        others.premises.add(&own.premises);
        others.build.include_folders.append(&mut own.build.include_folders);
        others.build.is_recorded |= own.build.is_recorded;
        others.compiled = own.compiled.take();
        other.files.append(&mut self.files);
        *self = other;
    }

    /// What a residual reaches and checks says nothing about the whole program.
    pub fn forget_files(&mut self) {
        let premises =
            Premises { has_coverage: false, ..std::mem::take(&mut self.evidence.premises) };
        *self = Self { evidence: Evidence { premises, ..Evidence::default() }, ..Self::default() };
    }

    /// A trace may run through functions that have no checks and that only a pointer leads to.
    pub fn add_trail(&mut self, trail: &Trail) {
        for (path, line) in trail.decisive.iter().chain(&trail.others) {
            self.line(path, *line).is_on_trace = true;
        }
    }

    fn line(&mut self, path: &str, line: u32) -> &mut LineEvidence {
        self.evidence.lines.entry(path.to_owned()).or_default().entry(line).or_default()
    }

    fn note_reach(&mut self, check: &Check<'_>) -> Reach {
        let (reach, names) = match check.status {
            CheckStatus::Open => return Reach::Unknown,
            CheckStatus::Passed if !is_tested_for_reach(check) => return Reach::Unknown,
            CheckStatus::Unreachable => (Reach::Unreached, &mut self.dead_checks),
            CheckStatus::Passed | CheckStatus::Failed => (Reach::Reached, &mut self.live_checks),
        };
        if matches!(check.class, CheckClass::Assertion | CheckClass::Cover) {
            names.insert(format!("{}: {}", check.function, check.description));
        }
        // A cover that cannot be satisfied may well be reached.
        if check.class == CheckClass::Cover { Reach::Unknown } else { reach }
    }

    /// `None` if nothing at all is known.
    pub fn finish(&mut self, tree: &SourceTree, known: &KnownScopes<'_>) -> Option<Scope> {
        let mut evidence = std::mem::take(&mut self.evidence);
        evidence.files = std::mem::take(&mut self.files);
        evidence.lists_checks = self.classes.is_some();
        let tally = evidence.premises.tally.filter(|tally| tally.checks > 0);
        let scope = Scope {
            classes: self.classes,
            has_only_dead_checks: match self.classes {
                Some(_) => self.has_dead_check && !self.has_live_check,
                None => tally.is_some_and(|tally| tally.unreachable == tally.checks),
            },
            dead_checks: self.dead_checks.difference(&self.live_checks).cloned().collect(),
            expected_failures: std::mem::take(&mut self.failed_checks),
            live_checks: std::mem::take(&mut self.live_checks),
            ..scope::read(&mut evidence, tree, known)
        };
        self.files = evidence.files;
        (scope != Scope { read_from: scope.read_from, ..Scope::default() }).then_some(scope)
    }
}

/// Kani says of CBMC's own checks of pointers only that they hold, whether they are reached or not.
fn is_tested_for_reach(check: &Check<'_>) -> bool {
    !matches!(check.class, CheckClass::Pointer | CheckClass::PointerArithmetic)
}
