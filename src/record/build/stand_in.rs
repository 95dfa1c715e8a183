//! What runs in place of a verifier's program: it passes the call on, and takes a note of it.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::binaries::Binaries;
use super::call::{Kind, ToolCall};
use super::naming;
use super::session::{self, Settings};
use super::tee::Tee;
use crate::model::command::{Tool, is_source};
use crate::model::paths;
use crate::model::text::{compiler_error, log_tail};
use crate::process::interrupt::Deferral;
use crate::process::{End, Isolation};
use crate::record::cbmc::{CbmcCommand, Purpose};
use crate::record::checkout::{Checkout, is_goto_binary};
use crate::record::kani::{self, KaniRun};
use crate::record::{Only, inputs, note_end, start};
use crate::store::record::Record;

/// With one of these words, Kani verifies nothing.
const NO_KANI_PROOF: [&str; 9] = [
    "list",
    "setup",
    "playback",
    "--only-codegen",
    "--no-codegen",
    "--version",
    "-V",
    "--help",
    "-h",
];

struct StandIn<'a> {
    /// The real program and its arguments.
    original: &'a [OsString],
    words: Vec<String>,
    settings: &'a Settings,
    checkout: Checkout,
    /// Set once the real program has run.
    end: Option<End>,
}

/// `command` is the real program and its arguments. Tells how it ended.
pub fn stand_in(command: &[OsString]) -> Result<End> {
    let words: Vec<String> =
        command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let mut real = Command::new(&command[0]);
    real.args(&command[1..]);
    // Other commands of cargo keep the stand-ins, since they may call `cargo kani` in turn.
    let subcommand = words[1..].iter().find(|word| !word.starts_with(['+', '-']));
    let tool = match subcommand {
        Some(word) if word == "kani" && paths::file_name(&words[0]) == "cargo" => Some(Tool::Kani),
        _ => Tool::named(&words[0]),
    };
    if let (Some(tool), Some(settings)) = (tool, Settings::current()) {
        let checkout = Checkout::open(&settings.root)?;
        let mut stand_in =
            StandIn { original: command, words, settings: &settings, checkout, end: None };
        let _saves_first = Deferral::new();
        if let Err(error) = stand_in.record(tool) {
            settings.report(&error);
        }
        if let Some(end) = stand_in.end {
            return Ok(end);
        }
        leave_session(&mut real);
    }
    Err(real.exec()).with_context(|| format!("cannot start {}", command[0].display()))
}

/// What the real program calls is a part of its own work, as CBMC is of Kani's.
fn leave_session(command: &mut Command) {
    command.env("PATH", session::path_without_stand_ins()).env_remove(session::VARIABLE);
}

impl StandIn<'_> {
    /// Runs the real program, unless the call is of no interest.
    fn record(&mut self, tool: Tool) -> Result<()> {
        let has_word =
            |words: &[&str]| self.words.iter().any(|word| words.contains(&word.as_str()));
        match tool {
            Tool::Cbmc => match CbmcCommand(&self.words).purpose() {
                Purpose::Proof => self.cbmc(Kind::Proof),
                Purpose::Coverage => self.cbmc(Kind::Coverage),
                Purpose::Other => Ok(()),
            },
            Tool::Kani if !has_word(&NO_KANI_PROOF) => self.kani(),
            Tool::GotoCc if !has_word(&["-E", "-M", "-MM", "--version"]) => self.build_step(tool),
            Tool::GotoInstrument => self.build_step(tool),
            _ => Ok(()),
        }
    }

    fn begin(&self, kind: Kind, words: Vec<String>) -> Result<ToolCall> {
        ToolCall::begin(kind, Record::starting(self.checkout.step(words)), self.settings)
    }

    fn cbmc(&mut self, kind: Kind) -> Result<()> {
        let mut call = self.begin(kind, self.words.clone())?;
        super::add_known_builds(&mut call.record, &self.settings.results);
        if kind == Kind::Proof {
            call.keep_binaries()?;
            CbmcCommand(&self.words).describe(
                &mut call.record,
                &self.checkout,
                self.settings.timeout,
            );
            call.name = Some(naming::of_proof(&call.record, &call.binaries, &self.checkout));
        }
        if Only::current().is_some_and(|only| kind != Kind::Proof || !only.admits(&call.record)) {
            self.end = Some(End::Exited(0));
            return call.discard();
        }
        call.save()?;
        self.pass_on(self.original, &mut call, self.settings.timeout)?;
        call.save()
    }

    fn kani(&mut self) -> Result<()> {
        if let Some(only) = Only::current() {
            let Some(narrowed) = only.narrowed(&self.words) else {
                self.end = Some(End::Exited(0));
                return Ok(());
            };
            self.words = narrowed;
        }
        let run = KaniRun::prepare(&self.words);
        let mut call = self.begin(Kind::Kani, self.words.clone())?;
        call.record.inputs = kani::inputs(&self.words, &self.checkout);
        call.name = Some(naming::of_kani(&call.record.step));
        call.save()?;
        let words: Vec<OsString> = run.words.iter().map(OsString::from).collect();
        self.pass_on(&words, &mut call, self.settings.timeout)?;
        run.finish(&call.stdout(), &mut call.record)?;
        call.save()
    }

    fn build_step(&mut self, tool: Tool) -> Result<()> {
        let binaries = Binaries::of(&self.settings.results);
        let outputs = outputs(tool, &self.words);
        let mut call = self.begin(Kind::FailedStep, self.words.clone())?;
        // `goto-instrument` may write over its input, so that is looked at first.
        let mut made_from = match tool {
            Tool::GotoCc => {
                binaries.inputs_of(call.binaries.iter().filter(|file| !outputs.contains(file)))
            }
            _ => binaries.inputs_of(call.binaries.first()),
        };
        if let (Some(made_from), Tool::GotoCc) = (&mut made_from, tool) {
            inputs::merge(made_from, inputs::of_goto_cc(&self.words, &self.checkout));
        }
        call.record.inputs = made_from.clone().unwrap_or_default();
        self.pass_on(self.original, &mut call, None)?;
        if self.end != Some(End::Exited(0)) {
            let log = [call.stderr(), call.stdout()]
                .map(|file| fs::read(file).unwrap_or_default())
                .concat();
            let log = String::from_utf8_lossy(&log);
            call.record.error = compiler_error(log.lines());
            call.record.log_tail = Some(log_tail(&log));
            call.name = naming::of_failed_step(&call.record, &outputs, &self.checkout);
            return call.save();
        }
        if let Some(mut made_from) = made_from {
            made_from.build.push(call.record.step.clone());
            for binary in outputs.iter().filter(|file| is_goto_binary(file)) {
                binaries.add(binary, &made_from)?;
            }
        }
        call.discard()
    }

    /// The program stays in the build's process group, so the build can stop it as it always did.
    fn pass_on(
        &mut self,
        words: &[OsString],
        call: &mut ToolCall,
        time: Option<Duration>,
    ) -> Result<()> {
        let mut command = Command::new(&words[0]);
        leave_session(command.args(&words[1..]));
        let tee = Tee::attach(&mut command, &call.stdout(), &call.stderr())?;
        let finished = start(&mut command, Isolation::None, time)?;
        self.end = Some(finished.end);
        note_end(&mut call.record, &finished);
        Ok(tee.finish(command)?)
    }
}

/// The files that a call of `goto-cc` or `goto-instrument` may write.
fn outputs(tool: Tool, words: &[String]) -> Vec<String> {
    if tool == Tool::GotoInstrument {
        // Its output is the first word after its input that is no option and no option's value.
        // Which options have values is not known here, but only a goto binary counts in the end.
        let rest = words.iter().skip_while(|word| !is_goto_binary(word)).skip(1);
        return rest.filter(|word| !word.starts_with('-')).cloned().collect();
    }
    let named =
        words.iter().enumerate().find_map(|(index, word)| match word.strip_prefix("-o")? {
            "" => words.get(index + 1).cloned(),
            joined => Some(joined.to_owned()),
        });
    match named {
        Some(output) => vec![output],
        None if words.iter().any(|word| word == "-c") => {
            let sources = words.iter().filter(|word| is_source(word));
            sources.map(|source| format!("{}.o", paths::stem(source))).collect()
        }
        None => vec!["a.out".to_owned()],
    }
}
