//! `run --task`: one command, whose output is the task's result.

use std::process::{Command, Stdio};

use anyhow::Result;

use super::cbmc::{self, CbmcCommand};
use super::checkout::Checkout;
use super::folder::TaskFolder;
use super::kani::{self, KaniRun};
use super::{
    COVERAGE, OUTPUT_LOG, RecordOptions, STDERR, command_of, create, inputs, note_end, start,
};
use crate::model::command::Tool;
use crate::model::paths;
use crate::process::Isolation;
use crate::process::interrupt::{self, Deferral};
use crate::source::SourceTree;
use crate::store::record::Record;

const COVERAGE_STDERR: &str = "coverage-stderr.txt";

struct Task<'a> {
    options: &'a RecordOptions,
    checkout: Checkout,
    folder: TaskFolder,
}

/// `command` is not empty. Gives the record that it leaves in the task's folder.
pub fn record_task(name: &str, command: &[String], options: &RecordOptions) -> Result<Record> {
    let checkout = Checkout::open(&options.root)?;
    let task = Task { options, checkout, folder: TaskFolder::take(&options.results.join(name))? };
    let _saves_first = Deferral::new();
    let is_cargo = paths::stem(&command[0]) == "cargo";
    let tool = Tool::in_command(if is_cargo { command } else { &command[..1] });
    let mut record = match tool {
        Some((Tool::Cbmc, _)) => task.cbmc(command)?,
        Some((Tool::Jbmc, _)) => {
            task.verifier(CbmcCommand(command).for_result(), "result.json", Some(STDERR))?
        }
        Some((Tool::Esbmc, _)) => {
            let mut words = command.to_vec();
            words.retain(|word| word != "--show-stacktrace");
            words.push("--show-stacktrace".to_owned());
            task.verifier(words, "esbmc.log", None)?
        }
        Some((Tool::Kani, _)) => task.kani(command)?,
        _ => task.script(command)?,
    };
    inputs::add_originals(&mut record.inputs, &SourceTree::open(&options.root)?);
    task.folder.remove_if_empty(STDERR);
    task.folder.remove_if_empty(COVERAGE_STDERR);
    task.folder.save(&mut record)?;
    Ok(record)
}

impl Task<'_> {
    fn cbmc(&self, command: &[String]) -> Result<Record> {
        let command = CbmcCommand(command);
        let mut record = self.begin(command.for_result())?;
        #[cfg(unix)]
        super::build::add_known_builds(&mut record, &self.options.results);
        command.describe(&mut record, &self.checkout, self.options.timeout);
        self.run(&mut command_of(&record.step.command), &mut record, "result.json", Some(STDERR))?;
        if self.options.makes_coverage
            && cbmc::has_verdict(record.ending)
            && !interrupt::is_pending()
        {
            let mut covering = command_of(&command.for_coverage());
            self.redirect(&mut covering, COVERAGE, Some(COVERAGE_STDERR))?;
            start(&mut covering, Isolation::Group, self.options.timeout)?;
        }
        Ok(record)
    }

    fn kani(&self, command: &[String]) -> Result<Record> {
        let run = KaniRun::prepare(command);
        let mut record = self.begin(command.to_vec())?;
        record.inputs = kani::inputs(command, &self.checkout);
        self.run(&mut command_of(&run.words), &mut record, OUTPUT_LOG, None)?;
        run.finish(&self.folder.join(OUTPUT_LOG), &mut record)?;
        Ok(record)
    }

    fn verifier(&self, words: Vec<String>, stdout: &str, stderr: Option<&str>) -> Result<Record> {
        let mut record = self.begin(words)?;
        record.inputs = inputs::by_includes(Vec::new(), &record.step.command, &self.checkout);
        self.run(&mut command_of(&record.step.command), &mut record, stdout, stderr)?;
        Ok(record)
    }

    #[cfg(not(unix))]
    fn script(&self, command: &[String]) -> Result<Record> {
        self.verifier(command.to_vec(), OUTPUT_LOG, None)
    }

    /// Any other program may call CBMC or Kani, so it runs with the stand-ins.
    #[cfg(unix)]
    fn script(&self, words: &[String]) -> Result<Record> {
        let session = super::build::Session::begin(self.options, None)?;
        let mut record = self.begin(super::without_variables(words))?;
        // A script may write to a file that it is given, so only C files count as its inputs.
        let mut named = words.to_vec();
        named.retain(|word| {
            crate::model::command::is_source(word) || !std::path::Path::new(word).is_file()
        });
        named.insert(0, String::new());
        record.inputs = inputs::by_includes(Vec::new(), &named, &self.checkout);
        self.run(&mut session.command(words)?, &mut record, OUTPUT_LOG, None)?;
        super::build::complete_task(&session, record, &self.folder, self.options)
    }

    fn begin(&self, words: Vec<String>) -> Result<Record> {
        let mut record = Record::starting(self.checkout.step(words));
        self.folder.save(&mut record)?;
        Ok(record)
    }

    fn run(
        &self,
        command: &mut Command,
        record: &mut Record,
        stdout: &str,
        stderr: Option<&str>,
    ) -> Result<()> {
        self.redirect(command, stdout, stderr)?;
        note_end(record, &start(command, Isolation::Group, self.options.timeout)?);
        self.folder.save(record)
    }

    /// Without a file of its own, standard error goes where standard output goes.
    fn redirect(&self, command: &mut Command, stdout: &str, stderr: Option<&str>) -> Result<()> {
        let stdout = create(&self.folder.join(stdout))?;
        let stderr = match stderr {
            Some(name) => create(&self.folder.join(name))?,
            None => stdout.try_clone()?,
        };
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Ok(())
    }
}
