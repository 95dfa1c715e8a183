//! What Kani says about one harness, whichever syntax it came in.

use std::collections::{BTreeMap, BTreeSet};

use super::check::ListedCheck;
use super::playback::Playback;
use crate::model::check::{Check, CheckClass, CheckStatus, FailedCheck};
use crate::model::output::{CheckTally, Header, Premises, VerifierOutput};
use crate::model::property::Property;
use crate::model::task::{CUT_SHORT, Resources, Thoroughness, Verdict};
use crate::model::text::shorten;
use crate::model::trace::{Calls, Step, Trace};
use crate::read::numbering::Files;
use crate::read::origin::Origin;
use crate::source::rust::{self, Harness};

const MAX_STATUS_CHARS: usize = 160;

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
    pub tally: Option<CheckTally>,
    /// How many checks Kani counts as failed.
    pub failed: usize,
    pub ending: Ending,
    /// Why there is no verdict, such as `TIMEOUT`.
    pub trouble: Option<String>,
    pub seconds: Option<f64>,
    pub stubs: BTreeSet<String>,
    pub playbacks: Vec<Playback>,
    pub caveat: Option<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    CutShort,
    Successful,
    Failed,
    /// Of `#[kani::should_panic]`: it did not panic.
    NoPanic,
    /// Of `#[kani::should_panic]`: it failed in another way too.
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
    pub fn into_output(self, origin: Origin<'_>) -> VerifierOutput<'a> {
        let own_files = self.checks.iter().filter(|it| !it.is_in_library()).map(|it| &*it.file);
        let harness = origin.tree.harnesses().find(&self.name, self.target, &own_files.collect());
        let mut placer = Placer { origin, name: &self.name, harness, files: Files::default() };
        let traces = self.traces(&mut placer);
        let doubt = self.doubt();
        let verdict = match self.ending {
            Ending::Successful => Verdict::True,
            _ if !traces.is_empty() || doubt.is_none() => Verdict::False,
            _ => Verdict::Unknown,
        };
        let listed = self.checks.iter().filter(|check| check.obstacle().is_none());
        let checks = self.lists_every_check.then(|| listed.map(|it| placer.listed(it)).collect());
        let mut task = harness
            .map_or_else(|| self.name.clone(), |it| format!("{}::{}", it.package, self.name));
        if self.namesakes > 0
            && !harness.is_some_and(|it| origin.tree.harnesses().is_in(it, self.target))
        {
            task += &format!(" ({})", self.namesakes + 1);
        }
        VerifierOutput {
            header: Header {
                task: Some(task),
                harness: Some(self.name.clone()),
                program_file: harness.map(|harness| harness.file.clone()),
                producer: Some(self.version.map_or("Kani".to_owned(), |it| format!("Kani {it}"))),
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
            tells_reach: true,
            premises: Premises { stubs: self.stubs, tally: self.tally, ..Premises::default() },
            resources: Resources { wall_seconds: self.seconds, ..Resources::default() },
            files: placer.files.names,
            traces,
            caveats: Vec::from_iter(self.caveat),
            ..VerifierOutput::default()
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
            Ending::Successful | Ending::NoPanic => None,
            Ending::CutShort => Some(self.trouble.clone().unwrap_or(CUT_SHORT.to_owned())),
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
        let is_bug = |check: &&ListedCheck<'_>| match self.ending {
            Ending::Successful => false,
            Ending::OtherFailure => check.obstacle().is_none() && !check.is_panic(),
            _ => check.obstacle().is_none(),
        };
        let bugs = self
            .failures()
            .filter(is_bug)
            .chain(Some(&missing_panic).filter(|_| self.ending == Ending::NoPanic));
        // A generic function has its checks once for each type.
        let mut traces: BTreeMap<_, Trace<'a>> = BTreeMap::new();
        for check in bugs {
            let mut trace = placer.trace(check);
            if let Some(playback) = self.playbacks.iter().find(|it| it.is_for(&check.message())) {
                trace.account.inputs = playback.inputs(&placer.input_names());
                trace.account.test = Some(playback.test.clone());
            }
            let place = (trace.steps[0].file, trace.steps[0].line, trace.property.clone());
            let subject = trace.failed.as_ref().map(|failed| failed.subject.clone());
            let faults = traces
                .entry((place, subject))
                .or_insert(trace)
                .failed
                .as_mut()
                .map(|it| &mut it.faults);
            if let Some((faults, fault)) =
                faults.zip(check.fault()).filter(|(all, it)| !all.contains(it))
            {
                faults.push(fault);
                faults.sort_unstable();
            }
        }
        traces.into_values().collect()
    }
}

impl Placer<'_> {
    fn listed<'a>(&mut self, check: &ListedCheck<'a>) -> Check<'a> {
        let ((class, property), is_built_in) = (check.kind(), check.is_in_library());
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
        let beside =
            self.harness.map(|harness| crate::model::paths::join(&harness.folder, &check.file));
        beside
            .filter(|path| self.origin.tree.contains(path))
            .or_else(|| self.origin.find(&check.file))
    }

    fn position(&mut self, check: &ListedCheck<'_>) -> Option<(u32, u32)> {
        let line = check.line.filter(|line| *line > 0)?;
        let path = self.source(check);
        Some((self.files.number(path.as_deref().unwrap_or(&check.file)), line))
    }

    fn trace<'a>(&mut self, check: &ListedCheck<'_>) -> Trace<'a> {
        let ((class, property), is_in_library) = (check.kind(), check.is_in_library());
        let (function, subject, position) = if is_in_library {
            let callee = check.plain_function();
            let place = self.harness.map(|it| rust::call_that_fits(self.origin.tree, it, &callee));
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
            }),
            property,
            ..Trace::default()
        }
    }

    /// Kani quotes assertions. Of other checks it gives the column, and the sources have the rest.
    fn subject(&self, check: &ListedCheck<'_>, class: CheckClass) -> String {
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
