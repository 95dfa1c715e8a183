//! What Kani says about one harness, whichever syntax it came in.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::check::{ListedCheck, is_library};
use super::playback::Playback;
use crate::model::check::{Check, CheckClass, CheckStatus, FailedCheck, Twin};
use crate::model::command::Tool;
use crate::model::output::{Header, Premises, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{CUT_SHORT, Resources, Thoroughness, Verdict};
use crate::model::text::{last_name, shorten};
use crate::model::trace::{Calls, Step, Trace};
use crate::model::warning::WarningKind;
use crate::read::cbmc::warnings;
use crate::read::numbering::Files;
use crate::read::origin::Origin;
use crate::source::rust::{self, Harness};

const MAX_STATUS_CHARS: usize = 160;
const DROPPED_QUANTIFIER: &str =
    "unsupported: the solver ignored a quantifier; give it constant bounds, or use an SMT solver";
const NO_ANSWER: &str = "error: the solver gave no answer";
const NO_FAILED_CHECK: &str = "error: Kani says FAILED, but names no failed check";

#[derive(Default)]
pub struct HarnessResult<'a> {
    /// Its path in its crate.
    pub name: String,
    /// How many harnesses of the same run had this name before it.
    pub namesakes: usize,
    /// The library or the test that it was compiled into, if the log tells.
    pub target: Option<&'a str>,
    pub version: Option<&'a str>,
    /// All checks, or only the failed ones.
    pub checks: Vec<ListedCheck<'a>>,
    pub lists_every_check: bool,
    /// How many checks Kani counts as failed.
    pub failed: usize,
    pub ending: Ending,
    /// Why there is no verdict, such as `TIMEOUT`.
    pub trouble: Option<String>,
    pub seconds: Option<f64>,
    pub premises: Premises,
    /// CBMC stopped unwinding a loop, with or without a check that the loop had ended.
    pub has_cut_loop: bool,
    /// Kani says that the solver ignored a quantifier, so that its failed checks may be spurious.
    pub has_dropped_quantifier: bool,
    pub playbacks: Vec<Playback>,
    pub caveat: Option<WarningKind>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    CutShort,
    Successful,
    Failed,
    /// A harness with `#[kani::should_panic]` did not panic.
    NoPanic,
    /// A harness with `#[kani::should_panic]` failed in another way too.
    OtherFailure,
}

/// Turns failed checks into traces.
struct Placer<'o> {
    origin: Origin<'o>,
    name: &'o str,
    harness: Option<&'o Harness>,
    files: Files,
}

impl<'a> HarnessResult<'a> {
    pub fn into_output(mut self, origin: Origin<'_>) -> VerifierOutput<'a> {
        self.find_libraries(origin);
        let own_files =
            self.checks.iter().filter(|check| !check.is_in_library).map(|check| &*check.file);
        let harness = origin.tree.harnesses().find(&self.name, self.target, &own_files.collect());
        let mut placer = Placer { origin, name: &self.name, harness, files: Files::default() };
        let traces = self.traces(&mut placer);
        let doubt = self.doubt();
        let verdict = match self.ending {
            Ending::Successful if doubt.is_none() => Verdict::True,
            _ if !traces.is_empty() || doubt.is_none() => Verdict::False,
            _ => Verdict::Unknown,
        };
        let listed = self.checks.iter().filter(|check| check.obstacle().is_none());
        let checks =
            self.lists_every_check.then(|| listed.map(|check| placer.listed(check)).collect());
        let mut task = harness
            .map_or_else(|| self.name.clone(), |found| format!("{}::{}", found.package, self.name));
        if self.namesakes > 0
            && !harness.is_some_and(|found| origin.tree.harnesses().is_in(found, self.target))
        {
            task += &format!(" ({})", self.namesakes + 1);
        }
        VerifierOutput {
            header: Header {
                task: Some(task),
                harness: Some(self.name.clone()),
                program_file: harness.map(|harness| harness.file.clone()),
                producer: Some(
                    self.version.map_or("Kani".to_owned(), |version| format!("Kani {version}")),
                ),
                tool: Some(Tool::Kani),
                specification: Property::KaniChecks,
                ..Header::default()
            },
            verdict,
            thoroughness: if doubt.is_some() {
                Thoroughness::Unfinished
            } else {
                Thoroughness::EveryBug
            },
            status: doubt.map(|doubt| shorten(&doubt, MAX_STATUS_CHARS)),
            checks,
            premises: self.premises,
            resources: Resources { wall_seconds: self.seconds, ..Resources::default() },
            files: placer.files.names,
            traces,
            caveats: Vec::from_iter(self.caveat),
            ..VerifierOutput::default()
        }
    }

    fn find_libraries(&mut self, origin: Origin<'_>) {
        let mut known = FxHashMap::default();
        for check in &mut self.checks {
            let place = (check.file.clone(), check.function.clone());
            check.is_in_library = *known
                .entry(place)
                .or_insert_with(|| is_library(&check.file) || is_lookalike(check, origin));
        }
    }

    fn failures(&self) -> impl Iterator<Item = &ListedCheck<'a>> {
        self.checks.iter().filter(|check| check.status() == CheckStatus::Failed)
    }

    /// Why there may be more bugs than were found.
    fn doubt(&self) -> Option<String> {
        let obstacle = || self.failures().find_map(ListedCheck::obstacle);
        let read = self.failures().count();
        match self.ending {
            Ending::Successful if self.premises.cuts_paths && self.has_cut_loop => {
                Some(warnings::LOOP_CUT_OFF.to_owned())
            }
            Ending::Successful => None,
            _ if self.has_dropped_quantifier => Some(DROPPED_QUANTIFIER.to_owned()),
            Ending::CutShort => Some(self.trouble.clone().unwrap_or(CUT_SHORT.to_owned())),
            _ if self.checks.iter().any(|check| check.status.eq_ignore_ascii_case("error")) => {
                Some(self.trouble.clone().unwrap_or(NO_ANSWER.to_owned()))
            }
            Ending::NoPanic => None,
            _ if read == 0 && self.failed == 0 => {
                Some(self.trouble.clone().unwrap_or(NO_FAILED_CHECK.to_owned()))
            }
            _ if read > 0 && read < self.failed => {
                obstacle().or(Some("some failed checks are not in the log".to_owned()))
            }
            _ => self.trouble.clone().or_else(obstacle),
        }
    }

    fn traces(&self, placer: &mut Placer<'_>) -> Vec<Trace<'a>> {
        let missing_panic = ListedCheck {
            description: "no execution panics, although `should_panic` expects one".into(),
            function: "should_panic".into(),
            ..ListedCheck::default()
        };
        let is_bug = |check: &ListedCheck<'_>| match self.ending {
            _ if check.status() != CheckStatus::Failed || self.has_dropped_quantifier => false,
            Ending::Successful => false,
            Ending::OtherFailure => check.obstacle().is_none() && !check.is_panic(),
            _ => check.obstacle().is_none(),
        };
        let checks = self.checks.iter().zip(self.twins());
        let mut bugs: Vec<_> = checks.filter(|(check, _)| is_bug(check)).collect();
        if self.ending == Ending::NoPanic && self.doubt().is_none() {
            bugs.push((&missing_panic, None));
        }
        // A generic function has its checks once for each type.
        let mut traces: BTreeMap<_, Trace<'a>> = BTreeMap::new();
        for (check, twin) in bugs {
            let mut trace = placer.trace(check, twin);
            if let Some(playback) = self.playbacks.iter().find(|test| test.is_for(&check.message()))
            {
                trace.explanation.inputs = playback.inputs(&placer.input_names());
                trace.explanation.test = Some(playback.test.clone());
            }
            let place = (trace.steps[0].file, trace.steps[0].line, trace.property.clone());
            let name = trace.failed.as_ref().map(|failed| {
                let fault = if failed.is_told_by_fault() { check.fault() } else { None };
                (failed.subject.clone(), fault, twin.map(|twin| twin.index))
            });
            let trace = traces.entry((place, name)).or_insert(trace);
            if let Some((failed, fault)) = trace.failed.as_mut().zip(check.fault())
                && !failed.faults.contains(&fault)
            {
                failed.faults.push(fault);
                failed.faults.sort_unstable();
            }
        }
        traces.into_values().collect()
    }

    /// For each check that is one of the project's assertions, its place among its twins. A terse
    /// log has only those that fail.
    fn twins(&self) -> Vec<Option<Twin>> {
        let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, check) in self.checks.iter().enumerate() {
            if !check.is_in_library && check.kind().0 == CheckClass::Assertion {
                let key = (&check.file, check.line, &check.function, &check.description);
                groups.entry(key).or_default().push(index);
            }
        }
        let mut twins = vec![None; self.checks.len()];
        for group in groups.values() {
            for (index, check) in group.iter().enumerate() {
                twins[*check] = Some(Twin { index, count: group.len() });
            }
        }
        twins
    }
}

/// A path that leaves the workspace can be found only by its last parts, and any crate has a
/// `src/lib.rs`. So the file that is found must have the check's function.
fn is_lookalike(check: &ListedCheck<'_>, origin: Origin<'_>) -> bool {
    if !check.file.starts_with("../") && !paths::is_absolute(&check.file) {
        return false;
    }
    let Some(file) = origin.find(&check.file).and_then(|path| origin.tree.file(&path)) else {
        return false;
    };
    let function = check.plain_function();
    let name = last_name(&function);
    // A macro or an attribute may write a function that the file does not spell out.
    let line = check.line.and_then(|line| file.line(line)).unwrap_or_default();
    let is_generated = line.trim_start().starts_with("#[") || file.text.contains("fn $");
    !is_generated && !file.text.contains(&format!("fn {name}"))
}

impl Placer<'_> {
    fn listed<'a>(&mut self, check: &ListedCheck<'a>) -> Check<'a> {
        let ((class, property), is_built_in) = (check.kind(), check.is_in_library);
        let (file, line) = if is_built_in { None } else { self.position(check) }.unzip();
        Check {
            class,
            property,
            description: if is_built_in {
                check.description.clone()
            } else {
                check.message().into()
            },
            function: if is_built_in {
                check.function.clone()
            } else {
                check.plain_function().into()
            },
            file,
            line,
            status: check.status(),
            is_built_in,
            clause: None,
        }
    }

    /// A path is relative to the workspace, which need not be the source root.
    fn source(&self, check: &ListedCheck<'_>) -> Option<String> {
        let beside = self.harness.map(|harness| paths::join(&harness.folder, &check.file));
        beside
            .filter(|path| self.origin.tree.contains(path))
            .or_else(|| self.origin.find(&check.file))
    }

    fn position(&mut self, check: &ListedCheck<'_>) -> Option<(u32, u32)> {
        let line = check.line.filter(|line| *line > 0)?;
        let path = self.source(check);
        Some((self.files.number(path.as_deref().unwrap_or(&check.file)), line))
    }

    fn trace<'a>(&mut self, check: &ListedCheck<'_>, twin: Option<Twin>) -> Trace<'a> {
        let ((class, property), is_in_library) = (check.kind(), check.is_in_library);
        let (function, subject, position) = if is_in_library {
            let callee = check.plain_function();
            let place = self
                .harness
                .map(|harness| rust::call_that_fits(self.origin.tree, harness, &callee));
            (
                self.name.to_owned(),
                // With no position at all, only its words tell it from the harness's other checks.
                if callee.is_empty() { check.message() } else { callee },
                place.map(|(file, line)| (self.files.number(&file), line)),
            )
        } else {
            (check.plain_function(), self.subject(check, class), self.position(check))
        };
        let (file, line) = position.unzip();
        let step = Step {
            file,
            line,
            text: line.is_none().then(|| subject.clone().into()),
            scope: Some(function.clone().into()),
            is_violation: true,
            ..Step::default()
        };
        Trace {
            steps: vec![step],
            calls: Calls::All,
            message: check.explanation(),
            failed: Some(FailedCheck {
                class,
                faults: Vec::new(),
                subject,
                function,
                is_in_library,
                twin,
            }),
            property,
            ..Trace::default()
        }
    }

    /// Kani quotes assertions. Of other checks it gives the column, and the sources have the rest.
    fn subject(&self, check: &ListedCheck<'_>, class: CheckClass) -> String {
        // Its words hold the loop's number, which changes when a loop is added above it.
        if check.is_of_loop_contract() {
            return String::new();
        }
        if matches!(class, CheckClass::Assertion | CheckClass::Clause) {
            let message = check.message();
            return message.strip_prefix("assertion failed: ").unwrap_or(&message).to_owned();
        }
        let expression = || {
            let file = self.origin.tree.file(&self.source(check)?)?;
            rust::expression_at(&file, check.line?, check.column?, class)
        };
        expression().unwrap_or_default()
    }

    fn input_names(&self) -> Vec<String> {
        self.harness.map(|harness| rust::input_names(self.origin.tree, harness)).unwrap_or_default()
    }
}
