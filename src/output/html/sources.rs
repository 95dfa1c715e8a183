//! The source files that go into the page.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;

use super::chunk::Chunk;
use crate::locate::{Fallback, Position, ResolvedFiles};
use crate::source::{SourceFile, SourceTree};

const EXTENSIONS: [&str; 18] = [
    "c", "h", "i", "inc", "cil", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "ii", "java", "kt", "rs",
    "s", "sol", "svlib",
];

/// The text of each file, by its path.
pub type Sources = BTreeMap<String, Chunk>;

pub fn read<'a>(tree: &SourceTree, files: impl Iterator<Item = &'a String>) -> Result<Sources> {
    let files: BTreeSet<&String> = files.filter(|file| is_program_text(file)).collect();
    let chunk = |file: &String| {
        let chunk = Chunk::of(&tree.file(file)?.text);
        Some(chunk.map(|chunk| (file.clone(), chunk)))
    };
    files.into_par_iter().filter_map(chunk).collect()
}

/// The page is published, so a witness must not get `.git/config` or a key file copied into it.
fn is_program_text(file: &str) -> bool {
    let extension = file.rsplit_once('.').map(|parts| parts.1.to_ascii_lowercase());
    extension.is_some_and(|it| EXTENSIONS.contains(&it.as_str()))
}

/// The file at a position, if its lines may go into the page.
pub fn quotable<'s>(resolved: &'s ResolvedFiles<'_>, position: Position) -> Option<&'s SourceFile> {
    resolved.source(position).filter(|file| is_program_text(&file.path))
}

/// The files whose text in the checkout is not what the verifier saw.
pub fn stale_files<'s>(resolved: &'s ResolvedFiles<'_>) -> BTreeSet<&'s str> {
    let stale = resolved.fallbacks.iter().filter(|fallback| fallback.0 == Fallback::Stale);
    stale.map(|fallback| fallback.1.as_str()).collect()
}

/// Those of `files` on which the witness can be shown.
pub fn usable<'a>(
    resolved: &ResolvedFiles<'_>,
    files: impl Iterator<Item = &'a str>,
) -> BTreeSet<String> {
    let files: BTreeSet<&str> = files.collect();
    files.difference(&stale_files(resolved)).map(|file| (*file).to_owned()).collect()
}
