//! YAML witnesses 0.1, 2.0, 2.1 and 2.2.

mod calls;
mod loose;
mod parser;
mod proof;
mod schema;
mod sequence;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

pub use self::parser::parse;
use self::schema::{Entry, Metadata};
use super::numbering::Files;
use super::origin::Origin;
use super::{is_prose, specification};
use crate::model::output::{Header, VerifierOutput};
use crate::model::paths;
use crate::model::task::Verdict;
use crate::model::text::pattern;
use crate::model::warning::WarningKind;

/// Keys may come in any order, and in JSON's syntax.
static WITNESS_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)(?:^|[{,])[ \t-]*["']?"#,
        r#"(?:entry_type["']?[ \t]*:[ \t"']*(?<type>[a-z_]*)|(?:waypoint|ghost_variables|invariant)["']?[ \t]*:)"#,
    ))
});

pub fn recognizes(name: &str, start: &str) -> bool {
    let is_list = first_line(start).is_some_and(starts_list);
    if !is_list && !name.ends_with(".yml") && !name.ends_with(".yaml") || is_prose(name) {
        return false;
    }
    // Other lists have an `entry_type` too.
    WITNESS_KEY.captures_iter(start).any(|key| match key.name("type") {
        Some(entry_type) if schema::kind(entry_type.as_str()).is_some() => true,
        Some(_) => is_list && (name.contains("witness") || start.contains("input_file_hashes")),
        None => is_list && (name.contains("witness") || start.contains("file_name")),
    })
}

/// Whether this is all that is left of a witness that was cut short. A list without entries is
/// whole.
pub fn is_stump(start: &str) -> bool {
    first_line(start).is_none_or(|line| {
        line.starts_with('\0')
            || starts_list(line) && line != "[]" && start.trim_end().ends_with(line)
    })
}

fn first_line(text: &str) -> Option<&str> {
    let mut lines = text.lines().map(|line| line.trim().trim_start_matches("---").trim_start());
    lines.find(|line| !line.is_empty() && !line.starts_with(['#', '%']))
}

fn starts_list(line: &str) -> bool {
    line.starts_with(['-', '['])
}

pub fn read<'a>(text: &'a str, origin: Origin<'_>) -> Result<VerifierOutput<'a>> {
    let entries: Vec<Entry<'a>> = parser::documents(text, origin.limits)?;
    let mut witness = VerifierOutput::default();
    let mut files = Files::default();
    let mut is_proof = false;
    // CPAchecker leaves the value empty if it has several lines, so the key is enough.
    let has_specification = entries
        .iter()
        .filter_map(|entry| entry.metadata.as_ref()?.task.as_ref())
        .any(|task| task.specification.entries().next().is_some());
    for entry in &entries {
        entry.metadata.iter().for_each(|metadata| describe(&mut witness.header, metadata));
    }
    for entry in entries {
        match schema::text(&entry.entry_type).and_then(schema::kind) {
            Some(schema::Kind::Violation) => {
                let sequence = entry.content.unwrap_or_default().sequence;
                witness.traces.push(sequence.into_trace(&mut files, &witness.header, origin)?);
            }
            Some(schema::Kind::Proof) => {
                is_proof = true;
                proof::add(entry, &mut witness);
            }
            Some(schema::Kind::Remark) => {}
            None => witness.caveats = vec![WarningKind::UnknownEntry],
        }
    }
    ensure!(
        is_proof || !witness.traces.is_empty(),
        "no entry is a violation sequence or an invariant; the witness is cut short or of a newer format, so run the verifier again or upgrade proofwatch"
    );
    witness.verdict = if witness.traces.is_empty() { Verdict::True } else { Verdict::False };
    // Goblint writes its invariants whatever it concludes, and then names no specification.
    witness.is_unconfirmed =
        witness.traces.is_empty() && (!has_specification || is_of_unfinished_run(origin));
    witness.files = files.names;
    if witness.header.program_file.is_none() {
        let named = witness.invariants.iter().filter_map(|invariant| invariant.file.as_ref());
        witness.header.program_file = witness.files.iter().chain(named).next().cloned();
    }
    Ok(witness)
}

/// CPAchecker can write its invariants when it gives up too, and says so only in its statistics.
fn is_of_unfinished_run(origin: Origin<'_>) -> bool {
    let statistics = Path::new(origin.name).with_file_name("Statistics.txt");
    let is_readable =
        |file: fs::Metadata| file.is_file() && file.len() <= origin.limits.file_bytes();
    statistics.metadata().is_ok_and(is_readable)
        && fs::read(statistics).is_ok_and(|bytes| {
            memchr::memmem::find(&bytes, b"Verification result: UNKNOWN").is_some()
        })
}

/// The first entry that says something counts.
fn describe(header: &mut Header, metadata: &Metadata<'_>) {
    if let Some(producer) = &metadata.producer
        && header.producer.is_none()
    {
        let words: Vec<_> =
            [&producer.name, &producer.version].map(schema::text).into_iter().flatten().collect();
        header.producer = Some(words.join(" ")).filter(|producer| !producer.is_empty());
    }
    let (Some(task), None) = (&metadata.task, &header.program_file) else {
        return;
    };
    specification::read_into(header, &task.specification.joined("\n"));
    // GraphML's words, so that a change of format is no change of the verifier's options.
    header.architecture = match schema::text(&task.data_model) {
        Some("ILP32") => Some("32bit".to_owned()),
        Some("LP64") => Some("64bit".to_owned()),
        other => other.map(str::to_owned),
    };
    let hashes = || task.input_file_hashes.entries();
    let mut files = task.input_files.texts().chain(hashes().filter_map(|entry| entry.0));
    let Some(program) = files.next() else { return };
    let is_alike = |file: &str| paths::file_name(file) == paths::file_name(program);
    let exact = hashes().find(|entry| entry.0 == Some(program));
    let hash = exact.or_else(|| hashes().find(|entry| entry.0.is_none_or(is_alike)));
    header.program_hash = hash.map(|entry| entry.1.to_owned()).filter(|hash| !hash.is_empty());
    header.program_file = Some(program.to_owned());
}
