//! The scratch folder in which tests are built and run.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::case::TestCase;
use super::harness;
use super::inputs::Input;
use super::observe::Execution;
use super::recipe::{self, Compiler};
use super::symbols::Symbols;
use super::verdict::Blocked;
use crate::model::digest;
use crate::model::property::Property;
use crate::model::replay::ReplayObstacle;
use crate::model::text::{decode, shorten};
use crate::process::{self, Bounds, End, Isolation};

const PROBE: &str = include_str!("../../templates/replay/probe.c");
/// The name of the executable.
pub const TEST: &str = "proofwatch-test";
pub const MAX_OUTPUT_MEGABYTES: u64 = 16;
const COMPILER_TIME: Duration = Duration::from_secs(300);
const COMPILER_BOUNDS: Bounds = Bounds { memory_bytes: Some(8 << 30), file_bytes: 2 << 30 };
/// At a fixed address, the addresses in a stack trace are those in the file.
const FIXED_ADDRESS: [&str; 2] = ["-fno-pie", "-no-pie"];
/// All that a compiler and a test get of our environment: where tools and libraries are.
const PASSED_VARIABLES: [&str; 7] = [
    "PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
];

/// What one execution of a test may use.
#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub megabytes: u64,
}

pub struct BuildDir<'a> {
    compiler: &'a Compiler,
    pub(super) limits: Limits,
    /// The compiler runs here, so that the paths in its flags mean what they do in a build.
    root: &'a Path,
    /// No test is started after it.
    pub deadline: Option<Instant>,
    scratch: TempDir,
    /// The compiled files, by the compiler's arguments. The findings of a task share them.
    objects: FxHashMap<Vec<String>, String>,
}

impl<'a> BuildDir<'a> {
    pub fn new(compiler: &'a Compiler, limits: Limits, root: &'a Path) -> Result<Self> {
        let scratch = TempDir::with_prefix("proofwatch-").context(
            "cannot make a scratch folder; set TMPDIR to a folder that you may write to",
        )?;
        let build_dir =
            Self { compiler, limits, root, deadline: None, scratch, objects: FxHashMap::default() };
        fs::write(build_dir.file("probe.c"), PROBE)?;
        fs::write(build_dir.file("empty.c"), "#include <errno.h>\nint main(void) { return 0; }\n")?;
        Ok(build_dir)
    }

    /// Runs the preprocessor, and nothing of the project. The error is as that of [`Self::execute`].
    pub(super) fn copy_sources(&self, case: &mut TestCase) -> Result<()> {
        if !case.plan.is_needed() {
            return Ok(());
        }
        let output = self.file("preprocessed");
        let own =
            [recipe::compile_flags(case), words(&["-fno-working-directory", "-E", "-o", &output])];
        let flags = [&case.flags[..], &self.compiler.flags, &own.concat()].concat();
        for source in &case.sources {
            let arguments =
                [&flags[..], &words(&["-x", "c", &recipe::operand(&source.path)])].concat();
            self.compile(&arguments).map_err(|error| self.diagnose(case, error))?;
            let (copy, unset) = case.plan.apply(&source.path, &decode(&fs::read(&output)?));
            case.copies.push(copy);
            case.unset.extend(unset);
        }
        Ok(())
    }

    /// What a `program` prints in the source root, if it succeeds.
    pub(super) fn output_of(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let output = self.scratch.path().join("printed");
        let mut command = self.command(program, self.root, &output).ok()?;
        let end = run_compiler(command.args(arguments).stderr(Stdio::null())).ok()?;
        matches!(end, End::Exited(0)).then_some(decode(&fs::read(output).ok()?).into_owned())
    }

    /// The error is a [`Blocked`] if the fault is not ours.
    pub(super) fn execute(&mut self, case: &TestCase, answers: &[Input]) -> Result<Execution> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            let detail = "The time for replays ran out first. Raise --replay-budget.";
            return Err(Blocked::new(ReplayObstacle::OutOfTime, detail).into());
        }
        let program = self.build(case, answers).map_err(|error| self.diagnose(case, error))?;
        let executable = fs::read(&program).unwrap_or_default();
        let symbols =
            Symbols::read(&executable, self.root, self.scratch.path()).map_err(|error| {
                Blocked::new(
                    ReplayObstacle::BuildFailed,
                    format!("The compiler's output cannot be read: {error}."),
                )
            })?;
        let run = TempDir::with_prefix_in("run-", self.scratch.path())?;
        let [events, reports, work] =
            ["events", "reports", "work"].map(|name| run.path().join(name));
        File::create(&events)?;
        fs::create_dir(&reports)?;
        fs::create_dir(&work)?;

        let inputs = case.interface.inputs.keys().cloned();
        let wrappers =
            harness::failing_allocators(answers).into_iter().map(|name| format!("__wrap_{name}"));
        let is_about_errors = case.goal.property.agrees_with(&Property::UnreachCall);
        let errors = if is_about_errors { &case.interface.error_functions[..] } else { &[] };
        let errors = errors.iter().map(|name| (*name).to_owned());
        let mut command = self.command(&program, &work, &run.path().join("output"))?;
        command
            .env("PROOFWATCH_EVENTS", &events)
            .env("PROOFWATCH_INPUTS", symbols.addresses(inputs.chain(wrappers)))
            .env("PROOFWATCH_ERRORS", symbols.addresses(errors))
            .env("PROOFWATCH_CHECKS", symbols.addresses([harness::FAILED_CHECK.to_owned()]))
            .env(
                "PROOFWATCH_ASSUMPTIONS",
                symbols.addresses([harness::FAILED_ASSUMPTION.to_owned()]),
            )
            .env("ASAN_OPTIONS", self.sanitizer_options(case, &reports))
            .env("UBSAN_OPTIONS", format!("symbolize=0:log_path='{}/report'", reports.display()));
        let memory = self.limits.megabytes.saturating_mul(1 << 20);
        let bounds = Bounds {
            memory_bytes: (!recipe::checks_addresses(case)).then_some(memory),
            file_bytes: MAX_OUTPUT_MEGABYTES << 20,
        };
        let finished =
            process::run(&mut command, Isolation::Confined(bounds), Some(self.limits.time))
                .map_err(|error| cannot_start(case, &error))?;
        Execution::read(finished.end, &events, &reports, &symbols)
    }

    /// The run goes on after a fault, as a verifier's trace may.
    fn sanitizer_options(&self, case: &TestCase, reports: &Path) -> String {
        format!(
            "symbolize=0:halt_on_error=0:detect_stack_use_after_return=1:malloc_context_size=64:redzone=256:\
             detect_leaks={}:hard_rss_limit_mb={megabytes}:max_allocation_size_mb={megabytes}:\
             log_path='{}/report'",
            u8::from(case.goal.may_be_leak),
            reports.display(),
            megabytes = self.limits.megabytes,
        )
    }

    fn build(&mut self, case: &TestCase, answers: &[Input]) -> Result<PathBuf> {
        let mut own = recipe::compile_flags(case);
        own.extend(words(&FIXED_ADDRESS));
        own.extend(words(&["-finstrument-functions", "-funwind-tables"]));
        own.extend(recipe::sanitizer_flag(case).map(|flag| flag.replacen('=', "-recover=", 1)));
        let flags = [&case.flags[..], &self.compiler.flags, &own].concat();

        let probe = [words(recipe::model_flags(case)), words(&["-funwind-tables"])].concat();
        let mut arguments = vec![self.object(&[self.file("probe.c")], &probe)?];
        for (index, source) in case.sources.iter().enumerate() {
            let operands = match case.copies.get(index) {
                Some(copy) => {
                    // Named by its content, so that equal copies share an object.
                    let file = self.file(&format!("{}.i", digest::sha256_of([copy.as_str()])));
                    fs::write(&file, copy)?;
                    vec![file]
                }
                None => recipe::operands(case, source),
            };
            arguments.push(self.object(&operands, &flags)?);
        }
        fs::write(self.file("harness.c"), harness::render(case, answers)?)?;
        let harness = words(&["-c", &self.file("harness.c"), "-o", &self.file("harness.o")]);
        self.compile(&[self.compiler.harness_flags(), own, harness].concat())?;
        arguments.extend([self.file("harness.o"), "-o".to_owned(), self.file(TEST)]);
        self.compile(&[arguments, flags, recipe::link_flags(case, answers)].concat())?;
        Ok(self.file(TEST).into())
    }

    fn object(&mut self, source: &[String], flags: &[String]) -> Result<String> {
        let arguments = [flags, &["-c".to_owned()], source].concat();
        if let Some(object) = self.objects.get(&arguments) {
            return Ok(object.clone());
        }
        let object = self.file(&format!("{}.o", self.objects.len()));
        self.compile(&[&arguments[..], &["-o".to_owned(), object.clone()]].concat())?;
        self.objects.insert(arguments, object.clone());
        Ok(object)
    }

    fn compile(&self, arguments: &[String]) -> Result<()> {
        let (program, own) =
            self.compiler.command.split_first().context("the compiler is empty")?;
        let log = self.scratch.path().join("compiler.log");
        let mut command = self.command(program, self.root, &log)?;
        let why = match run_compiler(command.args(own).args(arguments)) {
            Ok(End::Exited(0)) => return Ok(()),
            Ok(End::OutOfTime) => "the compiler did not finish".to_owned(),
            Ok(_) => self.first_error(&decode(&fs::read(log)?)),
            Err(error) => error.to_string(),
        };
        let advice = "Pass its flags with --cflags. If a file is left out, name them all with `proofwatch replay --program`.";
        Err(Blocked::new(
            ReplayObstacle::BuildFailed,
            format!("The program does not build: {why}. {advice}"),
        )
        .into())
    }

    fn first_error(&self, log: &str) -> String {
        let of_linker = ["undefined reference", "undefined symbol", "multiple definition"];
        let linker =
            of_linker.iter().find_map(|words| log[log.find(words)?..].split(['\n', ';']).next());
        let line = linker.or_else(|| log.lines().find(|line| line.contains("error")));
        shorten(&line.unwrap_or("the compiler failed").replace(&self.file(""), ""), 200)
    }

    /// Tells a machine that cannot build any test from a program that does not build.
    fn diagnose(&self, case: &TestCase, error: anyhow::Error) -> anyhow::Error {
        let name = self.compiler.command.join(" ");
        let needs = [
            (
                Vec::new(),
                ReplayObstacle::NoCompiler,
                format!(
                    "The C compiler `{name}` is missing or does not work. Install one, or name it with --cc."
                ),
            ),
            (
                words(recipe::model_flags(case)),
                ReplayObstacle::No32BitLibraries,
                format!(
                    "The program is 32-bit, and `{name} -m32` does not work. On Debian and Ubuntu, install gcc-multilib."
                ),
            ),
            (
                recipe::sanitizer_flag(case).into_iter().collect(),
                ReplayObstacle::NoSanitizer,
                format!(
                    "`{name}` cannot build with the sanitizers that show this violation. Install their runtime libraries."
                ),
            ),
        ];
        let mut arguments = vec![self.file("empty.c"), "-o".to_owned(), self.file("empty")];
        for (flags, obstacle, detail) in needs {
            arguments.extend(flags);
            if self.compile(&arguments).is_err() {
                return Blocked::new(obstacle, detail).into();
            }
        }
        error
    }

    fn command(&self, program: impl AsRef<OsStr>, folder: &Path, output: &Path) -> Result<Command> {
        let output = File::create(output)?;
        let passed =
            PASSED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let temporary = if folder == self.root { self.scratch.path() } else { folder };
        let mut command = Command::new(program);
        command.env_clear().envs(passed).env("LC_ALL", "C");
        command.current_dir(folder).env("HOME", temporary).env("TMPDIR", temporary);
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        Ok(command)
    }

    fn file(&self, name: &str) -> String {
        self.scratch.path().join(name).to_string_lossy().into_owned()
    }
}

fn run_compiler(command: &mut Command) -> std::io::Result<End> {
    Ok(process::run(command, Isolation::Confined(COMPILER_BOUNDS), Some(COMPILER_TIME))?.end)
}

fn cannot_start(case: &TestCase, error: &std::io::Error) -> Blocked {
    let is_denied = error.kind() == std::io::ErrorKind::PermissionDenied;
    if is_denied || recipe::model_flags(case).is_empty() {
        let advice = "TMPDIR must be a folder that programs may run from.";
        Blocked::new(
            ReplayObstacle::Platform,
            format!("The test cannot be started: {error}. {advice}"),
        )
    } else {
        Blocked::new(
            ReplayObstacle::No32BitLibraries,
            format!("This machine does not run 32-bit programs: {error}."),
        )
    }
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}
