//! The source files that go into the page.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::chunk::Chunk;
use crate::locate::{Fallback, LocatedTrace, Position, ResolvedFiles};
use crate::model::paths;
use crate::model::trace::Step;
use crate::source::c::tokens;
use crate::source::{SourceFile, SourceTree};

/// The languages that verifiers read, besides those that have an outline.
const OTHER_EXTENSIONS: [&str; 12] =
    ["cc", "cpp", "cxx", "hh", "hpp", "hxx", "ii", "java", "kt", "s", "sol", "svlib"];

/// The text of each file, by its path.
pub type Sources = BTreeMap<String, Chunk>;

pub fn read<'a>(tree: &SourceTree, files: impl Iterator<Item = &'a String>) -> Result<Sources> {
    let names: BTreeSet<&String> = files.collect();
    let files: Vec<_> =
        names.into_par_iter().filter_map(|name| Some((name, tree.file(name)?))).collect();
    let chunk = |(name, file): &(&String, Arc<SourceFile>)| {
        let is_shown = is_program_text(file, files.iter().map(|(_, other)| &**other));
        is_shown.then(|| Ok(((*name).clone(), Chunk::of(&file.text)?)))
    };
    files.par_iter().filter_map(chunk).collect()
}

/// The page is published, so a witness must not get `.git/config` or a key file copied into it.
/// A file of any name is program text once one of the `others` includes it.
fn is_program_text<'f>(
    file: &SourceFile,
    mut others: impl Iterator<Item = &'f SourceFile>,
) -> bool {
    let extension = file.path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    file.has_outline()
        || extension.is_some_and(|extension| OTHER_EXTENSIONS.contains(&extension.as_str()))
        || others.any(|other| other.is_c() && includes(other, &file.path))
}

fn includes(program: &SourceFile, file: &str) -> bool {
    let name = paths::file_name(file);
    program.text.match_indices(name).any(|(at, _)| {
        let line = program.line(program.line_at(at)).unwrap_or_default();
        let included = line
            .trim_start()
            .strip_prefix('#')
            .and_then(|rest| rest.trim_start().strip_prefix("include"));
        let path = included.and_then(|rest| rest.split(['"', '<', '>']).nth(1));
        path.is_some_and(|path| paths::ends_with(file, &paths::without_parents(path)))
    })
}

/// The file at a position, if its lines may go into the page.
pub fn quotable<'s>(resolved: &'s ResolvedFiles<'_>, position: Position) -> Option<&'s SourceFile> {
    let others = resolved.program.files().iter().map(|other| &**other);
    resolved.source(position).filter(|file| is_program_text(file, others))
}

/// The files whose text in the checkout is not what the verifier saw.
pub fn stale_files<'s>(resolved: &'s ResolvedFiles<'_>) -> BTreeSet<&'s str> {
    let stale = resolved.fallbacks.iter().filter(|fallback| fallback.0 == Fallback::Stale);
    stale.map(|fallback| fallback.1.as_str()).collect()
}

/// A verifier that states no hash still cannot have run a line that has no code in the checkout.
pub fn files_without_their_code<'s>(located: &'s LocatedTrace<'_>) -> BTreeSet<&'s str> {
    let has_exact_lines = located.trace.failed.is_some();
    let acting = located
        .trace
        .steps
        .iter()
        .filter(|step| has_exact_lines && (step.is_violation || step.assumption.is_some()));
    let lacks_code = |step: &Step<'_>| {
        let position = located.files.position(step);
        let (source, line) = located.files.source(position).zip(position.line)?;
        let is_blank = source.line(line).is_none_or(|text| tokens::tokens(text).next().is_none());
        is_blank.then_some(source.path.as_str())
    };
    acting.filter_map(lacks_code).collect()
}

/// Those of `files` on which the witness can be shown.
pub fn usable<'a>(
    resolved: &'a ResolvedFiles<'_>,
    files: impl Iterator<Item = &'a str>,
) -> BTreeSet<String> {
    let mut files: BTreeSet<&str> = files.collect();
    let program = resolved.program.files();
    // A file of an unknown kind goes into the page only beside one that includes it.
    for included in program.iter().filter(|file| !file.has_outline()) {
        let includer = program.iter().find(|other| other.is_c() && includes(other, &included.path));
        if files.contains(&*included.path)
            && let Some(includer) = includer
        {
            files.insert(&includer.path);
        }
    }
    files.difference(&stale_files(resolved)).map(|file| (*file).to_owned()).collect()
}
