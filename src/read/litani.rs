//! litani's `run.json`, which has the command, the outcome and the time of each of a proof's jobs.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::command;
use super::origin::Origin;
use crate::model::command::Tool;
use crate::model::output::{self, Companion};
use crate::model::paths;
use crate::model::task::{CUT_SHORT, Resources};
use crate::model::text::compiler_error;

#[derive(Deserialize)]
struct LitaniRun {
    pipelines: Vec<Pipeline>,
}

/// All jobs of one proof.
#[derive(Deserialize)]
struct Pipeline {
    ci_stages: Vec<Stage>,
}

#[derive(Deserialize)]
struct Stage {
    jobs: Vec<LitaniJob>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LitaniJob {
    wrapper_arguments: Arguments,
    /// Only a job that has ended has one.
    outcome: Option<String>,
    command_return_code: i32,
    timeout_reached: bool,
    duration: Option<f64>,
    stderr: Option<Vec<String>>,
    memory_trace: MemoryTrace,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    command: String,
    stdout_file: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MemoryTrace {
    peak: Option<Peak>,
}

#[derive(Deserialize)]
struct Peak {
    rss: u64,
}

pub fn recognizes(name: &str, start: &str) -> bool {
    name == "run.json"
        && ["\"run_id\"", "\"pipelines\""].iter().any(|key| start.contains(key))
        && ["\"pools\"", "\"ci_stages\""].iter().any(|key| start.contains(key))
}

pub fn read(text: &str, origin: Origin<'_>) -> Result<Vec<Companion>> {
    let run: LitaniRun = serde_json::from_str(text)
        .context("litani's record is cut short or damaged; run the proofs again, or remove it")?;
    Ok(run.pipelines.iter().filter_map(|pipeline| pipeline.companion(origin)).collect())
}

impl Pipeline {
    fn companion(&self, origin: Origin<'_>) -> Option<Companion> {
        let jobs = || self.ci_stages.iter().flat_map(|stage| &stage.jobs);
        let check = jobs().find(|job| job.writes_result())?;
        let has_failed = |job: &&LitaniJob| job.outcome.as_deref() == Some("fail");
        let failure = match check.outcome {
            _ if check.timeout_reached => Some("TIMEOUT".to_owned()),
            Some(_) => None,
            None => Some(jobs().find(has_failed).map_or(CUT_SHORT.to_owned(), LitaniJob::failure)),
        };
        let resources = Resources {
            wall_seconds: check.duration,
            memory_bytes: check.memory_trace.peak.as_ref().map(|peak| peak.rss),
            ..Resources::default()
        };
        // The other calls of the verifier are for coverage and for the list of checks.
        let builds = |words: &Vec<String>| {
            matches!(Tool::in_command(words), Some((Tool::GotoCc | Tool::GotoInstrument, _)))
        };
        let commands: Vec<_> =
            jobs().map(LitaniJob::words).filter(builds).chain([check.words()]).collect();
        let job = output::Job { resources, failure, ..output::Job::default() };
        let companion =
            command::companion_of(commands.iter().map(|words| ("", &words[..])), job, origin);
        Some(Companion { result_file: check.wrapper_arguments.stdout_file.clone(), ..companion })
    }
}

impl LitaniJob {
    fn writes_result(&self) -> bool {
        self.wrapper_arguments
            .stdout_file
            .as_deref()
            .is_some_and(|file| paths::stem(file) == "result")
    }

    fn words(&self) -> Vec<String> {
        shlex::split(&self.wrapper_arguments.command).unwrap_or_default()
    }

    fn failure(&self) -> String {
        let words = self.words();
        // A shell's command may start with variables, as in `TOKEN=x goto-cc`.
        let program = words.iter().find(|word| !word.contains('='));
        let program = program.map_or("", |program| paths::file_name(program));
        match compiler_error(self.stderr.iter().flatten().map(String::as_str)) {
            Some(error) => format!("{program} fails at {error}"),
            None => format!("error: {program} exits with {}", self.command_return_code),
        }
    }
}
