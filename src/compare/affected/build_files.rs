//! The files that may steer a task's build: its flags, its list of sources and its verifier.
//!
//! No record names them. So they are the scripts and recipes beside or above the task's sources,
//! the CI jobs that speak of proofs, and what these include. One that has to do with proofs also
//! brings in every other file that it mentions, such as a list of flags.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::listing::{Listing, is_build_file, is_prose};
use crate::model::code::Role;
use crate::model::paths;
use crate::model::text::{decode, pattern};
use crate::read;
use crate::source::{Cache, Language};

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\$?[\w.+/-]+"));
static RUST_INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:include(?:_str|_bytes)?!|\bpath *=)[^";]*"([^"]+)""#));
static ABOUT_PROOFS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)proof|cbmc|kani|esbmc|benchexec|cpachecker"));

/// Files that many tasks share, so that each set is looked at once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileSet {
    Jobs,
    Folder {
        path: String,
        /// The C files that these mention count too, because no record says what was compiled.
        has_sources: bool,
    },
    /// All of a crate, by its index.
    Crate(usize),
}

pub struct BuildFiles<'a> {
    pub listing: Listing<'a>,
    mentions: Cache<String, Arc<[String]>>,
}

impl<'a> BuildFiles<'a> {
    pub fn new(listing: Listing<'a>) -> Self {
        Self { listing, mentions: Cache::default() }
    }

    pub fn of(&self, set: &FileSet) -> BTreeSet<String> {
        let has_sources =
            !matches!(set, FileSet::Jobs | FileSet::Folder { has_sources: false, .. });
        let mut found: BTreeSet<String> = self.first_files(set).into_iter().cloned().collect();
        let mut pending: Vec<String> = found.iter().cloned().collect();
        while let Some(file) = pending.pop() {
            let mentioned = self.mentions.get(file.clone(), || self.mentioned_in(&file));
            let counts = |other: &&String| has_sources || Language::of(other).is_none();
            for other in mentioned.iter().filter(counts) {
                if found.insert(other.clone()) {
                    pending.push(other.clone());
                }
            }
        }
        found
    }

    fn first_files(&self, set: &FileSet) -> Vec<&String> {
        let (listing, tree) = (&self.listing, self.listing.tree);
        match set {
            FileSet::Jobs => {
                let is_about_proofs = |file: &&String| {
                    tree.read(file).is_some_and(|bytes| ABOUT_PROOFS.is_match(&decode(&bytes)))
                };
                let jobs =
                    listing.all().filter(|file| file.starts_with('.') && is_build_file(file));
                let in_root = listing.in_folder(".cargo");
                jobs.filter(is_about_proofs).chain(in_root).collect()
            }
            FileSet::Folder { path, .. } if listing.is_proof_folder(path) && !path.is_empty() => {
                let files = listing.in_folder(path);
                files.filter(|file| Language::of(file).is_none() && self.may_steer(file)).collect()
            }
            // The scripts in a folder such as `cbmc/lib` are there for the proofs beside them.
            FileSet::Folder { path, .. } if self.holds_only_proofs(path) => {
                let is_shared = |file: &&String| !self.is_of_one_proof(file);
                listing.below(path).filter(|file| is_build_file(file)).filter(is_shared).collect()
            }
            FileSet::Folder { path, .. } => {
                let files = listing.in_folder(path).filter(|file| is_build_file(file));
                files.filter(|file| self.may_steer(file)).collect()
            }
            FileSet::Crate(index) => {
                let crates = tree.crates();
                let is_built = |file: &&String| file.split('/').any(|part| part == "target");
                let files =
                    listing.below(&crates.all[*index].folder).filter(|file| !is_built(file));
                let sources = files.filter(|file| file.ends_with(".rs") || file.ends_with(".toml"));
                sources.filter(|file| crates.of_file(file) == Some(*index)).collect()
            }
        }
    }

    fn holds_only_proofs(&self, folder: &str) -> bool {
        let name = paths::file_name(folder);
        self.listing.tree.roles.of_file(&paths::join(name, "x")) > Role::Product
            && !name.starts_with("test")
    }

    fn is_of_one_proof(&self, file: &str) -> bool {
        let mut folders = paths::folders_above(file).filter(|folder| !folder.is_empty());
        folders.any(|folder| self.listing.is_proof_folder(folder))
    }

    /// A script also mentions what it writes, and that differs in each run.
    fn may_steer(&self, file: &str) -> bool {
        const WRITTEN: [&str; 12] =
            ["a", "d", "gb", "goto", "html", "log", "ninja", "o", "out", "sarif", "so", "xml"];
        let is_ours = ["snapshot.json", "proofwatch-run.json", "proofwatch.toml"]
            .contains(&paths::file_name(file))
            || self.listing.contains(&paths::join(paths::folder(file), "snapshot.json"))
                && !is_build_file(file);
        let is_result = || {
            Language::of(file).is_none()
                && !is_build_file(file)
                && self
                    .listing
                    .tree
                    .read(file)
                    .is_some_and(|bytes| read::is_result(file, &decode(&bytes)))
        };
        let is_output = !is_build_file(file) && self.listing.is_ignored(file);
        !is_prose(file)
            && !is_output
            && !WRITTEN.contains(&paths::ending(file))
            && !is_ours
            && !is_result()
    }

    fn mentioned_in(&self, file: &str) -> Arc<[String]> {
        let (tree, bytes) = (self.listing.tree, self.listing.tree.read(file).unwrap_or_default());
        let (text, folder) = (decode(&bytes), paths::folder(file));
        let is_script = is_build_file(file) || text.starts_with("#!");
        let words: BTreeSet<&str> = match Language::of(file) {
            Some(Language::C) => {
                let source = tree.file(file);
                let included = source.iter().flat_map(|source| source.included());
                return included
                    .filter_map(|name| tree.resolve_from(Some(folder), name, &[]))
                    .collect();
            }
            _ if is_script => WORD.find_iter(&text).map(|word| word.as_str()).collect(),
            Some(Language::Rust) => {
                RUST_INCLUDE.captures_iter(&text).map(|found| found.extract::<1>().1[0]).collect()
            }
            None => BTreeSet::new(),
        };
        let mut found: BTreeSet<String> =
            words.into_iter().flat_map(|word| self.named_by(word, folder)).collect();
        // A job counts by its own text, and a file in a proof's folder steers that proof.
        let is_job = |path: &str| path.starts_with(".github/workflows/");
        let is_shared = !self.is_of_one_proof(file);
        let has_to_do_with_proofs = Language::of(file) == Some(Language::Rust)
            || ABOUT_PROOFS.is_match(file)
            || ABOUT_PROOFS.is_match(&text)
            || self.is_of_one_proof(file);
        found.retain(|other| {
            let is_own = is_build_file(other) || other.ends_with("harness.c");
            let is_included = matches!(paths::ending(other), "cmake" | "mak" | "mk" | "nix");
            (has_to_do_with_proofs || is_included)
                && !(is_job(other) || is_shared && is_own && self.is_of_one_proof(other))
                && self.may_steer(other)
        });
        found.into_iter().collect()
    }

    /// The files that a word in `folder` may stand for. A folder stands for its build files.
    fn named_by(&self, word: &str, folder: &str) -> Vec<String> {
        let listing = &self.listing;
        // In `$ROOT/a.mk` and `$(ROOT)/a.mk`, only the end of the path is known.
        let tail =
            word.split_once('/').filter(|(head, _)| head.is_empty() || head.starts_with('$'));
        let path = tail.map_or(word, |(_, tail)| tail).trim_end_matches('.');
        let mut found = Vec::new();
        for candidate in
            paths::folders_above(&paths::join(folder, "x")).map(|above| paths::join(above, path))
        {
            if listing.contains(&candidate) {
                found.push(candidate);
            } else if word.contains('/') && !candidate.is_empty() {
                let inside = listing.in_folder(&candidate).filter(|file| is_build_file(file));
                found.extend(inside.cloned());
            }
        }
        if found.is_empty() && tail.is_some() {
            found.extend(listing.tree.resolve(path, &[]).filter(|file| listing.contains(file)));
        }
        found
    }
}
