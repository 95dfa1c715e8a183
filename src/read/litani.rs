//! litani's `run.json`, which has the command, the outcome and the time of each of a proof's jobs.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::model::output::SideOutput;
use crate::model::paths;
use crate::model::task::{CUT_SHORT, Resources};
use crate::model::text::shorten;

const MAX_FAILURE_CHARS: usize = 200;

#[derive(Deserialize)]
struct Run {
    pipelines: Vec<Pipeline>,
}

/// All jobs of one proof.
#[derive(Deserialize)]
struct Pipeline {
    ci_stages: Vec<Stage>,
}

#[derive(Deserialize)]
struct Stage {
    jobs: Vec<Job>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Job {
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

pub fn read(text: &str) -> Result<Vec<SideOutput>> {
    let run: Run = serde_json::from_str(text)
        .context("litani's record is cut short or damaged; run the proofs again, or remove it")?;
    Ok(run.pipelines.iter().filter_map(Pipeline::account).collect())
}

impl Pipeline {
    fn account(&self) -> Option<SideOutput> {
        let jobs = || self.ci_stages.iter().flat_map(|stage| &stage.jobs);
        let check = jobs().find(|job| job.writes_result())?;
        let has_failed = |job: &&Job| job.outcome.as_deref() == Some("fail");
        let failure = match check.outcome {
            _ if check.timeout_reached => Some("TIMEOUT".to_owned()),
            Some(_) => None,
            None => Some(jobs().find(has_failed).map_or(CUT_SHORT.to_owned(), Job::failure)),
        };
        let mut side = SideOutput {
            result_file: check.wrapper_arguments.stdout_file.clone(),
            options: Some(super::command::options(check.words())),
            resources: Resources {
                wall_seconds: check.duration,
                memory_bytes: check.memory_trace.peak.as_ref().map(|peak| peak.rss),
                ..Resources::default()
            },
            failure,
            ..SideOutput::default()
        };
        for command in jobs().filter_map(|job| shlex::split(&job.wrapper_arguments.command)) {
            super::command::note_preprocessor_flags(&command, &mut side);
        }
        Some(side)
    }
}

impl Job {
    fn writes_result(&self) -> bool {
        self.wrapper_arguments.stdout_file.as_deref().is_some_and(|it| paths::stem(it) == "result")
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.wrapper_arguments.command.split_whitespace()
    }

    fn failure(&self) -> String {
        let program = paths::file_name(self.words().next().unwrap_or_default());
        let error = self.stderr.iter().flatten().find_map(|line| line.split_once(" error: "));
        match error {
            Some((place, error)) => {
                let place = paths::file_name(place);
                shorten(&format!("{program} fails at {place} {error}"), MAX_FAILURE_CHARS)
            }
            None => format!("error: {program} exits with {}", self.command_return_code),
        }
    }
}
