//! Has CBMC check a witness. It never says `confirmed` or `refuted` of what it could not decide.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use super::scratch::{OUTPUT, Scratch};
use super::{Checked, Execution, Validator};
use crate::cooperate::guide::{self, Guide, Leash, VIOLATION};
use crate::cooperate::invariants::{Annotated, BROKEN};
use crate::locate::{LocatedOutput, locate};
use crate::model::finding::Finding;
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::Verdict;
use crate::model::validation::{Outcome, Validation};
use crate::read;
use crate::source::SourceFile;

/// How far loops are unwound beyond what the witness shows, in one try after another.
const EXTRA_ROUNDS: [usize; 4] = [2, 12, 110, 1100];
const MAX_MEMORY_BYTES: u64 = 8 << 30;

/// The work on one witness.
struct Session<'a> {
    validator: &'a Validator<'a>,
    program: &'a SourceFile,
    is_32_bit: bool,
    /// Otherwise the witness may be about a fault that is not looked for, such as a double free.
    states_property: bool,
    folder: Scratch,
    deadline: Instant,
}

/// What one run of CBMC found.
struct Answer {
    /// No check failed, and no bound was hit.
    is_proved: bool,
    failures: Vec<Finding>,
    /// A bound was hit, so a greater one may find more.
    is_cut_off: bool,
}

/// An error is why nothing can be said.
pub fn validate(
    validator: &Validator<'_>,
    name: &str,
    witness: &VerifierOutput<'_>,
    file: &SourceFile,
    specification: &Property,
    deadline: Instant,
) -> Result<Checked, String> {
    let is_reachability = |property: &Property| property.agrees_with(&Property::UnreachCall);
    if !is_reachability(specification)
        || !witness.traces.iter().all(|trace| is_reachability(&trace.property))
    {
        return Err(
            "only the reachability of an error or a failed assertion can be checked".to_owned()
        );
    }
    if witness.traces.iter().any(|trace| trace.thread_count() > 1)
        || file.function_bodies().any(|body| file.text[body.clone()].contains("pthread_create"))
    {
        return Err("programs with threads are not supported".to_owned());
    }
    let session = Session {
        validator,
        program: file,
        is_32_bit: witness.header.architecture.as_ref().is_some_and(|name| name.contains("32")),
        states_property: *specification == Property::UnreachCall,
        folder: Scratch::new(Some(MAX_MEMORY_BYTES))?,
        deadline,
    };
    if witness.verdict == Verdict::True {
        return session.proof(witness);
    }
    let inputs = [file.path.clone()];
    session
        .violation(&locate(witness, validator.reading.task(name, &inputs, specification.clone())))
}

impl Session<'_> {
    fn violation(&self, located: &LocatedOutput<'_>) -> Result<Checked, String> {
        let (Some(trace), 1) = (located.trace(0), located.output.traces.len()) else {
            return Err("the witness must have exactly one path".to_owned());
        };
        let site = trace
            .site()
            .filter(|site| trace.trace.states_site() && !site.inferred)
            .map(|site| site.line);
        let own_name = paths::file_name(&self.program.path);
        let is_own = |file: u32| {
            located.output.files.len() == 1
                || paths::file_name(&located.output.files[file as usize]) == own_name
        };
        let guide = Guide::new(
            self.program,
            trace.trace.steps.iter().filter(|step| step.file.is_none_or(is_own)),
        );
        let is_at_site = |failure: &Finding| {
            let lines = failure
                .description
                .anchors
                .iter()
                .map(|step| step.line)
                .chain(failure.steps.iter().rev().take(3).filter_map(|step| step.line));
            failure.message.as_deref() == Some(VIOLATION)
                && site.is_none_or(|site| lines.collect::<Vec<_>>().contains(&site))
        };
        let mut leashes = vec![Leash::Strict, Leash::Loose, Leash::None];
        let mut reason = String::new();
        for bound in EXTRA_ROUNDS.map(|extra| guide::rounds(trace.trace) + extra) {
            for leash in leashes.clone() {
                let answer = self.search(&guide.program(leash), bound)?;
                let execution = answer.failures.iter().find(|failure| is_at_site(failure)).cloned();
                if let Some(execution) = execution
                    && leash != Leash::None
                {
                    let reason = format!(
                        "CBMC reaches the violation through the witness's {} waypoints",
                        guide.waypoints()
                    );
                    return Ok(self.shown(Outcome::Confirmed, reason, execution));
                }
                // A waypoint may have been misread, so only the whole program can refute a witness.
                if leash == Leash::None && answer.is_proved && !self.states_property {
                    return Err("no error function can be reached, and the witness does not say which property it is about".to_owned());
                }
                if leash == Leash::None && answer.is_proved {
                    let reason =
                        "CBMC proves, without hitting a bound, that no path reaches an error"
                            .to_owned();
                    return Ok(Validation::new(Outcome::Refuted, reason).into());
                }
                if leash == Leash::None && !answer.failures.is_empty() {
                    reason =
                        "an error can be reached, but CBMC found no way there along the witness"
                            .to_owned();
                }
                let may_need_higher_bound =
                    answer.is_cut_off && (leash != Leash::None || reason.is_empty());
                if !may_need_higher_bound {
                    leashes.retain(|other| *other != leash);
                }
            }
        }
        Err(if reason.is_empty() {
            "CBMC found no violation within its bounds".to_owned()
        } else {
            reason
        })
    }

    fn proof(&self, witness: &VerifierOutput<'_>) -> Result<Checked, String> {
        let annotated = Annotated::new(self.program, &witness.claims)?;
        let refutation = |bound: usize| {
            let failures = self.search(&annotated.for_search(), bound)?.failures;
            Ok::<_, String>(failures.into_iter().find_map(|failure| {
                let reason = match failure.message.as_deref()? {
                    BROKEN => "CBMC finds an execution that breaks an invariant",
                    VIOLATION if self.states_property => {
                        "CBMC finds an execution that reaches the error"
                    }
                    _ => return None,
                };
                Some(self.shown(Outcome::Refuted, reason, failure))
            }))
        };
        let step = match self.induction(&annotated.for_induction()) {
            Ok(answer) if answer.is_proved && witness.annotations.is_empty() => {
                let reason =
                    "CBMC proves by induction that the invariants hold and give the property"
                        .to_owned();
                return Ok(Validation::new(Outcome::Confirmed, reason).into());
            }
            Ok(answer) if answer.is_proved => {
                "contracts, lemmas and ghost variables are not checked".to_owned()
            }
            Ok(answer) => failed_step(&answer).to_owned(),
            Err(reason) => reason,
        };
        for bound in &EXTRA_ROUNDS[1..3] {
            match refutation(*bound) {
                Ok(None) => {}
                Ok(Some(refuted)) => return Ok(refuted),
                Err(_) => break,
            }
        }
        Err(step)
    }

    fn search(&self, program: &str, bound: usize) -> Result<Answer, String> {
        let source = self.write(program)?;
        self.cbmc(&source, bound, &self.compiler_flags())
    }

    fn induction(&self, program: &str) -> Result<Answer, String> {
        let [source, plain, inductive] =
            [self.write(program)?, self.folder.join("plain.gb"), self.folder.join("inductive.gb")];
        let beside = |name: &str| Command::new(self.validator.options.cbmc.with_file_name(name));
        let flags = self.compiler_flags().into_iter().map(|flag| flag.replace("--32", "-m32"));
        let is_built = self
            .run(beside("goto-cc").args(flags).arg(&source).arg("-o").arg(&plain))?
            == 0
            && self.run(
                beside("goto-instrument").arg("--apply-loop-contracts").args([&plain, &inductive]),
            )? == 0;
        if !is_built {
            return Err("CBMC cannot put these invariants on the program's loops".to_owned());
        }
        self.cbmc(&inductive, EXTRA_ROUNDS[0], &[])
    }

    fn compiler_flags(&self) -> Vec<String> {
        let folder = self.validator.reading.tree.root().join(paths::folder(&self.program.path));
        let flags = ["-I".to_owned(), folder.display().to_string()];
        flags.into_iter().chain(self.is_32_bit.then(|| "--32".to_owned())).collect()
    }

    fn write(&self, program: &str) -> Result<PathBuf, String> {
        let path = self.folder.join("program.c");
        fs::write(&path, program)
            .map(|()| path)
            .map_err(|error| format!("cannot write a temporary file ({error})"))
    }

    fn cbmc(&self, input: &Path, bound: usize, flags: &[String]) -> Result<Answer, String> {
        let mut command = Command::new(&self.validator.options.cbmc);
        command.arg(input).args(flags).args(["--unwind", &bound.to_string()]);
        self.run(command.args([
            "--no-standard-checks",
            "--unwinding-assertions",
            "--drop-unused-functions",
            "--trace",
            "--json-ui",
        ]))?;
        let reading = self.validator.reading;
        let answer = read::open_witness(
            &self.folder.join(OUTPUT),
            &reading.tree,
            &reading.limits,
            |name, outputs| {
                Ok(outputs.first().map(|output| {
                    let inputs = [self.program.path.clone()];
                    let located = locate(output, reading.task(name, &inputs, Property::CbmcChecks));
                    let is_cut_off = output
                        .status
                        .as_ref()
                        .is_some_and(|status| status.starts_with("bound too small"));
                    let failures = located.traces().map(|trace| trace.finding()).collect();
                    let answer =
                        Answer { is_proved: output.verdict == Verdict::True, failures, is_cut_off };
                    match &output.status {
                        Some(status) if !is_cut_off && output.traces.is_empty() => {
                            Err(status.clone())
                        }
                        _ => Ok(answer),
                    }
                }))
            },
        );
        answer
            .ok()
            .flatten()
            .unwrap_or(Err("no result".to_owned()))
            .map_err(|status| format!("CBMC ends with: {status}"))
    }

    fn run(&self, command: &mut Command) -> Result<i32, String> {
        self.folder.run(command, self.deadline, "install CBMC 6, or pass --cbmc")
    }

    /// `execution` is one of the failures of the latest run.
    fn shown(&self, outcome: Outcome, reason: impl Into<String>, execution: Finding) -> Checked {
        let execution = Execution { steps: execution.steps, trace: self.folder.output() };
        Checked { validation: Validation::new(outcome, reason), execution: Some(execution) }
    }
}

fn failed_step(answer: &Answer) -> &'static str {
    let says = |words: &str| {
        answer
            .failures
            .iter()
            .any(|failure| failure.message.as_ref().is_some_and(|message| message.contains(words)))
    };
    if says("before entry") {
        "an invariant could not be shown to hold on entry"
    } else if says("is preserved") {
        "an invariant is too weak to be kept by its loop"
    } else if says(VIOLATION) || says(BROKEN) {
        "the invariants are too weak to give the property"
    } else if answer.is_cut_off {
        "the program has recursion, or a loop that is not `while` or `for`"
    } else {
        "CBMC cannot tell what the loops write"
    }
}
