//! `proofwatch replay`, and the flags of `check --replay`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use serde::Serialize;

use super::explain::find;
use super::workspace::{ReadArguments, WorkspaceArguments, default_snapshot};
use super::{Exit, print};
use crate::model::replay::{Outcome, ReplayObstacle};
use crate::output::terminal::{BLUE, BOLD, DIM, Screen};
use crate::output::{Written, replay as shown, write_atomically};
use crate::pipeline::replay::{ReplayOptions, Replayer};
use crate::replay::{Answer, Compiler, DataModel, Limits, TestRun};
use crate::store::load_snapshot;

const JSON_VERSION: u32 = 1;
const MAX_SHOWN_INPUTS: usize = 12;

#[derive(Args)]
pub struct Arguments {
    /// A violation witness, or a finding's id
    witness: PathBuf,
    /// The program's C files [default: the task's, else those that the witness names]
    #[arg(long = "program", value_name = "FILE")]
    programs: Vec<PathBuf>,
    /// Where the harness, its build script and the test suite go
    #[arg(long, value_name = "DIR", default_value = "proofwatch-out/replay")]
    out: PathBuf,
    /// Build the test and run it. This executes the program's code
    #[arg(long)]
    run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Which of the witness's traces, counted from 1
    #[arg(long, value_name = "NUMBER", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    trace: u32,
    /// The snapshot in which an id is looked up
    #[arg(long, value_name = "FILE", default_value_os_t = default_snapshot())]
    snapshot: PathBuf,
    #[command(flatten)]
    workspace: WorkspaceArguments,
    #[command(flatten)]
    testing: TestingArguments,
    #[command(flatten)]
    read_options: ReadArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Replay")]
pub struct CheckArguments {
    /// Run each new finding as a test. This executes the project's code
    #[arg(long)]
    replay: bool,
    /// No further test is started after this time
    #[arg(long, value_name = "SECONDS", default_value_t = 600, requires = "replay")]
    replay_budget: u64,
    #[command(flatten)]
    testing: TestingArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Replay")]
struct TestingArguments {
    /// The C compiler: gcc, clang or one that takes their flags
    #[arg(long, value_name = "COMMAND", env = "CC", default_value = "cc")]
    cc: String,
    /// Its flags, such as -I, -D and -l. It runs in the source root
    #[arg(long, value_name = "FLAGS", env = "CFLAGS", allow_hyphen_values = true)]
    cflags: Option<String>,
    /// [default: from the witness, else from the task, else LP64]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    data_model: Option<DataModel>,
    /// A test is stopped after this time
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=86_400))]
    time_limit: u64,
    /// A test gets this much memory
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = value_parser!(u64).range(32..=1 << 20))]
    memory_limit: u64,
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    /// Null if nothing was run, and nothing is known to stand in the way.
    outcome: Option<Outcome>,
    reason: Option<ReplayObstacle>,
    detail: Option<&'a str>,
    data_model: DataModel,
    inputs: Vec<Answer<'a>>,
    harness: String,
    script: String,
    test_suite: String,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let read_options = arguments.workspace.open(arguments.read_options)?.read_options;
    let replay_options = arguments.testing.resolve(arguments.programs)?;
    let mut replayer = Replayer::new(&read_options, &replay_options, arguments.run)?;
    let test_run = match id_in(&arguments.witness) {
        Some(id) => of_finding(&mut replayer, id, &arguments.snapshot)?,
        None => replayer.witness(&arguments.witness, arguments.trace as usize)?,
    };

    let test =
        test_run.test(&replay_options.compiler, &read_options.tree.root().to_string_lossy())?;
    let suite = test_run.suite()?;
    let folder = arguments.out.join("test-suite");
    Written::TestSuite.may_replace(&folder.join("metadata.xml"))?;
    shown::write_test(&test, &arguments.out)?;
    for (name, text) in suite {
        write_atomically(&folder.join(name), text.as_bytes())?;
    }

    let replay = test_run.replay.as_ref();
    let result = Json {
        version: JSON_VERSION,
        outcome: replay.map(|replay| replay.outcome),
        reason: replay.and_then(|replay| replay.reason),
        detail: replay.map(|replay| replay.detail.as_str()),
        data_model: test_run.case.data_model(),
        inputs: test_run.answers(),
        harness: arguments.out.join(shown::HARNESS).display().to_string(),
        script: arguments.out.join(shown::SCRIPT).display().to_string(),
        test_suite: folder.display().to_string(),
    };
    print(if arguments.json {
        serde_json::to_string_pretty(&result)? + "\n"
    } else {
        text(&test_run, &result)
    })?;
    Ok(Exit::Passed)
}

/// A file of that name wins.
fn id_in(argument: &Path) -> Option<&str> {
    let is_id = |text: &&str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if argument.exists() { None } else { argument.to_str().filter(is_id) }
}

fn of_finding(replayer: &mut Replayer<'_>, id: &str, path: &Path) -> Result<TestRun> {
    let snapshot = load_snapshot(path)?;
    let (task, finding) = find(&snapshot, path, id)?;
    let witness = finding.witnesses.first().with_context(|| {
        format!(
            "{} has no witness in this run; use the snapshot of a run that found it",
            finding.id
        )
    })?;
    replayer.finding(task, finding)?.with_context(|| {
        format!("cannot read {witness}; run this in the folder where `proofwatch check` ran, with its results in place")
    })
}

fn text(test_run: &TestRun, result: &Json<'_>) -> String {
    let mut screen = Screen::default();
    screen.line(BOLD, &test_run.case.title());
    for input in result.inputs.iter().take(MAX_SHOWN_INPUTS) {
        let position =
            input.position.as_ref().map(|position| format!(" at {position}")).unwrap_or_default();
        let chosen = if input.chosen { " (chosen)" } else { "" };
        screen.row(
            BLUE,
            "    =",
            &format!("{}(){position} returns {}{chosen}", input.function, input.value),
        );
    }
    if result.inputs.len() > MAX_SHOWN_INPUTS {
        screen.row(BLUE, "    =", &format!("and {} more", result.inputs.len() - MAX_SHOWN_INPUTS));
    }
    screen.gap();
    match &test_run.replay {
        Some(replay) => shown::row(&mut screen, "", replay),
        None => screen.line(DIM, "Nothing was run. Pass --run to build the test and run it."),
    }
    screen.row(DIM, "harness:   ", &result.harness);
    screen.row(DIM, "test suite:", &result.test_suite);
    screen.row(
        DIM,
        "for gdb:   ",
        &format!("sh {}", shlex::try_quote(&result.script).unwrap_or_default()),
    );
    screen.into_text()
}

impl CheckArguments {
    /// How to replay and for how long, if at all.
    pub fn resolve(self) -> Result<Option<(ReplayOptions, Duration)>> {
        let replay_options = self.replay.then(|| self.testing.resolve(Vec::new())).transpose()?;
        Ok(replay_options
            .map(|replay_options| (replay_options, Duration::from_secs(self.replay_budget))))
    }
}

impl TestingArguments {
    fn resolve(self, programs: Vec<PathBuf>) -> Result<ReplayOptions> {
        let words = |text: &str, flag: &str| {
            shlex::split(text).with_context(|| format!("{flag} has a quote that is not closed"))
        };
        // An empty `CC` counts as unset.
        let mut command = words(if self.cc.trim().is_empty() { "cc" } else { &self.cc }, "--cc")?;
        ensure!(!command.is_empty(), "--cc names no compiler");
        if command[0].contains('/') {
            command[0] = std::path::absolute(&command[0])?.to_string_lossy().into_owned();
        }
        Ok(ReplayOptions {
            compiler: Compiler {
                command,
                flags: words(&self.cflags.unwrap_or_default(), "--cflags")?,
            },
            limits: Limits {
                time: Duration::from_secs(self.time_limit),
                megabytes: self.memory_limit,
            },
            data_model: self.data_model,
            programs,
        })
    }
}
