//! Finding verifier output and reading it, one reader for each format.

mod archive;
mod benchexec;
mod cbmc;
mod command;
pub mod conditions;
mod definition;
mod discover;
mod esbmc;
mod format;
mod graphml;
mod kani;
mod klever;
mod lcov;
mod limits;
mod litani;
mod load;
mod log;
pub mod marks;
mod mutants;
mod numbering;
mod origin;
mod record;
mod scalar;
mod settings;
mod specification;
mod svlib;
mod vvt;
mod xml;
mod yaml;

use std::cell::LazyCell;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use benchexec::{BenchRun, Benchmark};
pub use definition::TaskDefinition;
pub use discover::{InputFile, discover};
pub use lcov::FileRecord;
pub use limits::Limits;
pub use load::Entry;
pub use log::Log;
pub use settings::{KnownProperty, read_text, read_toml};

use self::format::{Format, is_prose};
use self::origin::Origin;
use crate::model::finding::TraceAddress;
use crate::model::mutant::Mutant;
use crate::model::output::{Companion, VerifierOutput};
use crate::model::paths;
use crate::model::task::Verdict;
use crate::model::text::{decode, log_tail};
use crate::source::SourceTree;
use crate::store::record::{BUILD_LOG, WORK_FOLDER};

const NO_WITNESS: &str =
    "it is not a witness; use `proofwatch check` for folders and BenchExec results";

/// What a file turned out to be.
pub enum Document<'a> {
    /// The file gives one output for each task that it speaks of.
    Outputs(Vec<VerifierOutput<'a>>),
    Companions(Vec<Companion>),
    Benchmark(Benchmark),
    Coverage(Vec<FileRecord<'a>>),
    Conditions(conditions::Conditions<'a>),
    /// `None` if they were made from other sources.
    Mutants(Option<Vec<Mutant>>),
    Unrelated,
}

/// Reads a file in whatever format its content has, and hands the result to `visit`.
pub fn read<T>(
    entry: Entry<'_>,
    tree: &SourceTree,
    limits: &Limits,
    visit: impl FnOnce(Document<'_>) -> Result<T>,
) -> Result<T> {
    let name = entry.name();
    if paths::file_name(name) == BUILD_LOG || name.split('/').any(|part| part == WORK_FOLDER) {
        return visit(Document::Unrelated);
    }
    let mut format = Ok(None);
    let bytes = entry.bytes_if(|start| {
        format = Format::of(name, start);
        matches!(format, Ok(Some(_))) || format::may_hold_log(name)
    })?;
    let (format, text) = (format?, decode(bytes.as_deref().unwrap_or_default()));
    // A build may write any amount before the verifier starts.
    let Some(format) = Format::of_whole(name, &text, format) else {
        return visit(Document::Unrelated);
    };
    let text = match format {
        Format::Cbmc(cbmc::OutputFormat::Json) => cbmc::without_control_characters(&text),
        Format::Kani(kani::OutputFormat::Log) => kani::without_colours(&text),
        _ => text.as_ref().into(),
    };
    let is_log = matches!(
        format,
        Format::Cbmc(cbmc::OutputFormat::Log)
            | Format::Kani(kani::OutputFormat::Log)
            | Format::EsbmcLog
            | Format::Vvt
    );
    let mut document = parse(&text, format, Origin { name, tree, limits })?;
    if let (Document::Outputs(outputs), true) = (&mut document, is_log) {
        let tail = LazyCell::new(|| log_tail(&text));
        for output in outputs.iter_mut().filter(|output| output.verdict == Verdict::Unknown) {
            output.log_tail.get_or_insert_with(|| tail.clone());
        }
    }
    visit(document)
}

/// What CBMC or ESBMC said in a log that BenchExec kept.
pub fn verifier_output_in<'a>(
    log: &'a str,
    name: &str,
    tree: &SourceTree,
    limits: &Limits,
) -> Option<VerifierOutput<'a>> {
    let text = log::output(log).trim_start();
    match parse(text, Format::of_whole(name, text, None)?, Origin { name, tree, limits }) {
        Ok(Document::Outputs(outputs)) => outputs.into_iter().next(),
        _ => None,
    }
}

fn parse<'a>(text: &'a str, format: Format, origin: Origin<'_>) -> Result<Document<'a>> {
    let witness = match format {
        Format::BenchExec => return benchexec::read(text).map(Document::Benchmark),
        Format::Lcov => return lcov::read(text).map(Document::Coverage),
        Format::Conditions => return conditions::read(text).map(Document::Conditions),
        Format::GraphMl => graphml::read(text, origin.limits)?,
        Format::Yaml => Some(yaml::read(text, origin)?),
        Format::SvLib => svlib::read(text, origin)?,
        Format::Vvt => Some(vvt::read(text)),
        Format::Cbmc(syntax) => return cbmc::read(text, syntax, origin),
        Format::Kani(syntax) => return kani::read(text, syntax, origin).map(Document::of),
        Format::EsbmcLog => return Ok(Document::of(vec![esbmc::read_log(text, origin)])),
        Format::EsbmcSarif => {
            return esbmc::read_sarif(text).map(|output| Document::of(Vec::from_iter(output)));
        }
        Format::Record => {
            return record::read(text, origin)
                .map(|companion| Document::Companions(vec![companion]));
        }
        Format::Mutants => return mutants::read(text, origin).map(Document::Mutants),
        Format::Litani => return litani::read(text, origin).map(Document::Companions),
    };
    let mended = |output| klever::mended(esbmc::mended(output, origin), origin);
    Ok(Document::of(witness.into_iter().map(mended).collect()))
}

impl<'a> Document<'a> {
    fn of(outputs: Vec<VerifierOutput<'a>>) -> Self {
        if outputs.is_empty() { Self::Unrelated } else { Self::Outputs(outputs) }
    }
}

/// Reads the one witness that a user named, and hands its name and outputs to `visit`. The path may
/// lead into an archive.
pub fn open_witness<T>(
    path: &Path,
    tree: &SourceTree,
    limits: &Limits,
    visit: impl FnOnce(&str, Vec<VerifierOutput<'_>>) -> Result<T>,
) -> Result<T> {
    ensure!(
        !path.is_dir(),
        "{} is a folder; name one witness, or use `proofwatch check`",
        path.display()
    );
    let wanted = InputFile::new(path).name;
    let file = InputFile::new(path.ancestors().find(|path| path.is_file()).unwrap_or(path));
    let mut visit = Some(visit);
    let mut open = |entry: Entry<'_>| {
        let name = entry.name();
        read(entry, tree, limits, |document| match (document, visit.take()) {
            (Document::Outputs(outputs), Some(visit)) => visit(name, outputs),
            _ => bail!(NO_WITNESS),
        })
    };
    let (mut result, mut members) = (None, Vec::new());
    let mut look_at = |entry: Entry<'_>| {
        let name = entry.name();
        if name == wanted {
            result.get_or_insert_with(|| open(entry));
        } else if name.starts_with(&format!("{wanted}/")) && entry.holds_witness() {
            members.push(name.to_owned());
        }
    };
    let opened = file.for_each_entry(limits, &mut look_at);
    let only_member = || match members.as_slice() {
        [] => bail!(NO_WITNESS),
        [only] => file.with_entry(only, limits, open).context(NO_WITNESS)?,
        [first, ..] => bail!("it holds {} witnesses; name one, such as {first}", members.len()),
    };
    opened
        .and_then(|()| result.unwrap_or_else(only_member))
        .with_context(|| format!("cannot use {}", path.display()))
}

/// Reads the output at `address` again, from the file or the archive `container`.
pub fn reopen<T>(
    container: &Path,
    address: &TraceAddress,
    tree: &SourceTree,
    limits: &Limits,
    visit: impl FnOnce(VerifierOutput<'_>) -> T,
) -> Option<T> {
    let pick = |document: Document<'_>| {
        let Document::Outputs(outputs) = document else { return Ok(None) };
        let output = outputs.into_iter().nth(address.output);
        Ok(output.map(|output| visit(output.with_logged_site(address))))
    };
    let read = |entry: Entry<'_>| read(entry, tree, limits, pick).ok().flatten();
    InputFile::new(container).with_entry(&address.witness, limits, read)?
}

impl Entry<'_> {
    /// Whether the file holds a witness, as far as its start tells.
    fn holds_witness(self) -> bool {
        let (name, mut format) = (self.name(), None);
        let _ = self.bytes_if(|start| {
            format = Format::of(name, start).ok().flatten();
            false
        });
        !matches!(format, None | Some(Format::BenchExec | Format::Lcov | Format::Conditions))
    }
}

/// Whether a file is something that a verifier or `proofwatch run` wrote.
pub fn is_result(name: &str, text: &str) -> bool {
    Format::of_whole(name, text, Format::of(name, text).ok().flatten()).is_some()
}
