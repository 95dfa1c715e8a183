//! What each of a task's files says about its verdict, and which of them is believed.

use super::builder::RunBuilder;
use crate::model::options;
use crate::model::output::Job;
use crate::model::task::{CUT_SHORT, TaskKey, Thoroughness, Verdict, VerifierRun};
use crate::model::warning::WarningKind;
use crate::read::Log;

#[derive(Default)]
pub struct Verdicts {
    /// The distinct runs that the verifier's own files tell of.
    pub stated: Vec<VerifierRun>,
    /// The run of a file that does not say that it is a proof.
    pub unconfirmed: Option<VerifierRun>,
    /// A witness of `false` turned out to show no bug in the program.
    pub is_inconclusive: bool,
    /// What `proofwatch run` or litani recorded.
    pub job: Option<Job>,
    /// The name and the content of BenchExec's log.
    log: Option<(String, Log)>,
}

impl Verdicts {
    pub fn add(&mut self, run: VerifierRun) {
        if !self.stated.contains(&run) {
            self.stated.push(run);
        }
    }

    pub fn log(&self) -> Option<&Log> {
        self.log.as_ref().map(|(_, log)| log)
    }

    /// If a task has several logs, the one whose name sorts first counts.
    pub fn add_log(&mut self, name: &str, log: Log) {
        if self.log.as_ref().is_none_or(|(known, _)| name < known.as_str()) {
            self.log = Some((name.to_owned(), log));
        }
    }

    pub fn is_stale(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.is_stale)
    }

    /// Joins all that was said of the task into one run. `benchmark` is what BenchExec says.
    pub fn settle(
        mut self,
        benchmark: Option<VerifierRun>,
        task: &TaskKey,
        builder: &RunBuilder,
    ) -> VerifierRun {
        let job = self.job.take();
        let mut run = self.of_files(benchmark, task, builder);
        if let Some(job) = job {
            add_job(&mut run, job);
        }
        run.verifier.options = options::public(&run.verifier.options);
        run
    }

    fn of_files(
        self,
        benchmark: Option<VerifierRun>,
        task: &TaskKey,
        builder: &RunBuilder,
    ) -> VerifierRun {
        if self.stated.is_empty()
            && benchmark.is_none()
            && let Some(run) = self.unconfirmed
        {
            let status = "a witness that does not say what it proves".to_owned();
            return VerifierRun { verdict: Verdict::Unknown, status, ..run };
        }
        let says = |verdict| self.stated.iter().chain(&benchmark).any(|run| run.verdict == verdict);
        if says(Verdict::True) && says(Verdict::False) {
            builder.warn_of_conflict(task);
        }
        let stated = VerifierRun::join(self.stated).unwrap_or_default();
        let Some(benchmark) = benchmark else { return stated };
        let mut run = VerifierRun {
            thoroughness: benchmark.thoroughness.max(stated.thoroughness),
            checks: stated.checks,
            ..benchmark
        };
        // BenchExec takes a bounded run for a proof, and a weak annotation for a bug.
        let is_overstated = run.verdict == Verdict::True && !stated.verifier.name.is_empty()
            || self.is_inconclusive;
        match (run.verdict, stated.verdict) {
            (Verdict::True, Verdict::False) => run.verdict = Verdict::False,
            (_, Verdict::Unknown) if is_overstated => {
                (run.verdict, run.status) = (Verdict::Unknown, stated.status);
                run.log_tail = stated.log_tail;
            }
            // A run that was stopped may have left witnesses, but not all that it would have.
            (Verdict::Unknown, _) => {
                run.log_tail = self.log.map(|(_, log)| log.tail);
                if run.log_tail.is_none() && !run.status.is_empty() {
                    builder.warn(WarningKind::NoLogs, task.name.clone());
                }
            }
            _ => {}
        }
        run
    }
}

/// A job that was stopped or that failed proves nothing, whatever it wrote until then.
fn add_job(run: &mut VerifierRun, job: Job) {
    run.verifier.options = job.options;
    // A job of many harnesses leaves each its own time.
    if job.resources != Default::default() {
        run.resources = job.resources;
    }
    // Verifiers also exit with an error for a bug, and a result may give a better reason.
    let is_unexplained = match run.verdict {
        Verdict::True => true,
        Verdict::Unknown => run.status.is_empty() || run.status == CUT_SHORT,
        Verdict::False => false,
    };
    let exit_error = if is_unexplained { job.exit_error } else { None };
    if let Some(failure) = job.failure.or(exit_error) {
        run.status = failure;
        run.thoroughness = Thoroughness::Unfinished;
        run.verdict =
            if job.is_stale { Verdict::Unknown } else { run.verdict.max(Verdict::Unknown) };
    }
    if run.verdict == Verdict::Unknown {
        run.log_tail = job.log_tail.or(run.log_tail.take());
    }
}
