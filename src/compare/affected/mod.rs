//! Which tasks a change can affect, by holding the checkout against what the baseline recorded.
//! When in doubt, a task is affected.

pub mod audit;
mod build_files;
mod inventory;
mod listing;
mod selection;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::build_files::{BuildFiles, FileSet};
pub use self::inventory::take as take_inventory;
use self::inventory::{Footprint, digests, text_digest};
use self::listing::Listing;
pub use self::selection::{AffectedTask, Selection, new_proofs, select};
use crate::model::code::Role;
use crate::model::diff::{Presence, TaskChange};
use crate::model::inventory::{Affected, FileDigest, Inventory};
use crate::model::paths;
use crate::model::task::Verdict;
use crate::source::{Cache, Language, SourceTree};

/// How a checkout differs from an inventory.
pub struct Impact<'a> {
    before: &'a Inventory,
    build_files: BuildFiles<'a>,
    edits: FxHashMap<&'a str, FileEdit>,
    /// The C files that are new, by their folders. A wildcard may pick them up.
    new_sources: BTreeMap<String, Vec<String>>,
    /// The other new files of C, by their names. Such a file may hide a header of the same name.
    new_headers: BTreeMap<String, String>,
    of_sets: Cache<FileSet, Option<Affected>>,
}

enum FileEdit {
    Removed,
    Whole,
    Bodies(BTreeSet<String>),
}

impl<'a> Impact<'a> {
    pub fn new(before: &'a Inventory, tree: &'a SourceTree) -> Self {
        let listing = Listing::new(tree, before.files.keys().cloned());
        let (mut new_sources, mut new_headers) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        let c_files = listing.all().filter(|path| Language::of(path) == Some(Language::C));
        for path in
            c_files.filter(|path| !before.source_files.contains(path) && !listing.is_ignored(path))
        {
            if path.ends_with(".c") {
                new_sources.entry(paths::folder(path).to_owned()).or_default().push(path.clone());
            } else {
                new_headers.insert(paths::file_name(path).to_owned(), path.clone());
            }
        }
        Self {
            edits: edits(before, &listing),
            build_files: BuildFiles::new(listing),
            of_sets: Cache::default(),
            before,
            new_sources,
            new_headers,
        }
    }

    /// Why the checkout may give the baseline's `task` another result.
    pub fn on(&self, task: &TaskChange) -> Option<Affected> {
        let footprint = Footprint::of(task, self.before, self.build_files.listing.tree);
        if footprint.sources.is_empty() {
            return Some(Affected::Unknown);
        }
        let of_set = |set: &FileSet| self.of_sets.get(set.clone(), || self.on_set(set));
        (footprint.sources.iter().find_map(|file| self.on_source(file, task, &footprint)))
            .or_else(|| footprint.sets.iter().find_map(of_set))
            .or_else(|| self.by_new_file(task, &footprint))
    }

    fn on_source(
        &self,
        file: &str,
        task: &TaskChange,
        footprint: &Footprint<'_>,
    ) -> Option<Affected> {
        if !self.before.files.contains_key(file) {
            return Some(Affected::Unknown);
        }
        let FileEdit::Bodies(names) = self.edits.get(file)? else { return self.on_file(file) };
        let functions = task.scope.iter().flat_map(|scope| &scope.functions);
        let compiled: FxHashSet<&str> = functions
            .filter(|function| function.code.file == file && function.is_used())
            .map(|function| function.code.name.as_str())
            .collect();
        let is_in_program =
            |name: &&String| !footprint.knows_functions || compiled.contains(&***name);
        let name = names.iter().find(is_in_program)?.clone();
        Some(Affected::Function { name, file: file.to_owned() })
    }

    fn on_file(&self, path: &str) -> Option<Affected> {
        let file = path.to_owned();
        match self.edits.get(path) {
            Some(FileEdit::Removed) => Some(Affected::FileRemoved { file }),
            Some(FileEdit::Whole | FileEdit::Bodies(_)) => Some(Affected::File { file }),
            None if self.before.files.contains_key(path) => None,
            None if self.build_files.listing.is_ignored(path) => None,
            None => Some(Affected::FileAdded { file }),
        }
    }

    /// An edited script also brings in the files that it now mentions, so it is the better reason.
    fn on_set(&self, set: &FileSet) -> Option<Affected> {
        self.build_files.of(set).iter().filter_map(|file| self.on_file(file)).min()
    }

    fn by_new_file(&self, task: &TaskChange, footprint: &Footprint<'_>) -> Option<Affected> {
        let tree = self.build_files.listing.tree;
        let linked = |source: &&str| {
            let folder = paths::folder(source);
            // A new harness beside the others is a proof of its own.
            let is_harness_folder = paths::folder(&task.key.name) == folder
                && tree.roles.of_file(source) > Role::Product;
            let new =
                self.new_sources.get(folder)?.iter().find(|new| !new.ends_with("harness.c"))?;
            (source.ends_with(".c") && !is_harness_folder).then(|| new.clone())
        };
        let included = |source: &&str| {
            let source = tree.file(source)?;
            let mut names = source.included().map(paths::file_name);
            names.find_map(|name| self.new_headers.get(name)).cloned()
        };
        let mut file = footprint.sources.iter().find_map(linked);
        if file.is_none() && !self.new_headers.is_empty() {
            file = footprint.sources.iter().find_map(included);
        }
        file.map(|file| Affected::FileAdded { file })
    }
}

fn edits<'a>(before: &'a Inventory, listing: &Listing<'_>) -> FxHashMap<&'a str, FileEdit> {
    let differs = |(path, known): &(&String, &FileDigest)| {
        let now = text_digest(path, listing.tree);
        now != known.text && !(known.is_generated && (now.is_none() || known.text.is_none()))
    };
    let changed: Vec<(&String, &FileDigest)> = before.files.par_iter().filter(differs).collect();
    let with_parts = before.files.iter().filter(|(_, known)| known.parts.is_some());
    let with_parts: Vec<&str> = with_parts.map(|(path, _)| path.as_str()).collect();
    let wanted: Vec<&str> = changed.iter().map(|(path, _)| path.as_str()).collect();
    let now = digests(&wanted, &with_parts, listing);
    let edit = |(path, known): (&'a String, &FileDigest)| {
        let edit = match (&known.parts, &now[path].parts) {
            _ if now[path].text.is_none() => FileEdit::Removed,
            (Some(old), Some(new)) if old == new => return None,
            (Some(old), Some(new)) if old.rest == new.rest => {
                let bodies = old.bodies.iter();
                let edited = bodies.filter(|(name, body)| new.bodies.get(*name) != Some(body));
                FileEdit::Bodies(edited.map(|(name, _)| name.clone()).collect())
            }
            _ => FileEdit::Whole,
        };
        Some((path.as_str(), edit))
    };
    changed.into_iter().filter_map(edit).collect()
}

/// Whether the baseline's `task` needs a run whatever the checkout is like.
pub fn lacks_result(task: &TaskChange) -> bool {
    task.affected.is_some()
        || matches!(task.presence, Presence::Missing)
        || task.latest_run().is_none_or(|run| run.verdict == Verdict::Unknown)
}

/// Why another `version` of the verifier affects the baseline's `task`.
pub fn by_verifier(task: &TaskChange, version: &str) -> Option<Affected> {
    // `cbmc --version` prints `6.6.0 (cbmc-6.6.0)`, and Kani prints `cargo-kani 0.65.0`.
    let number = |text: &str| {
        let is_number = |word: &&str| word.starts_with(|first: char| first.is_ascii_digit());
        text.split([' ', '-', 'v']).find(is_number).map(str::to_owned)
    };
    let own = &task.latest_run()?.verifier;
    let (before, now) = (number(&format!("{} {}", own.name, own.version))?, number(version)?);
    (before != now).then_some(Affected::Verifier { version: now })
}
