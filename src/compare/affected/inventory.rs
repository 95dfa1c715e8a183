//! Records what each task depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::build_files::{BuildFiles, FileSet};
use super::listing::Listing;
use crate::model::diff::TaskChange;
use crate::model::digest::Hasher;
use crate::model::inventory::{FileDigest, Inventory};
use crate::model::paths;
use crate::model::property::Property;
use crate::source::c::parts::Vocabulary;
use crate::source::{Language, SourceFile, SourceTree};

/// What a task depends on.
pub struct Footprint<'a> {
    pub sources: BTreeSet<&'a str>,
    pub sets: BTreeSet<FileSet>,
    /// Its scope has every function of the compiled program, so an edit of any other is harmless.
    pub knows_functions: bool,
}

impl<'a> Footprint<'a> {
    pub fn of(task: &'a TaskChange, inventory: &Inventory, tree: &SourceTree) -> Self {
        let (sources, build) = (sources(task), task.scope.as_ref().map(|scope| &scope.build));
        let is_generated =
            |path: &&str| inventory.files.get(*path).is_some_and(|file| file.is_generated);
        // Only the build's recipes tell what a generated file is made from.
        let has_sources = task.key.property == Property::CbmcChecks
            && (!build.is_some_and(|build| build.is_recorded) || sources.iter().any(is_generated));
        let mut sets = BTreeSet::from([FileSet::Jobs]);
        let mut beside: Vec<String> = vec![paths::join(&task.key.name, "x")];
        let in_rust = sources.iter().filter(|path| path.ends_with(".rs"));
        for own in in_rust.filter_map(|path| tree.crates().of_file(path)).collect::<BTreeSet<_>>() {
            for &index in tree.crates().around(own) {
                sets.insert(FileSet::Crate(index));
                beside.push(paths::join(&tree.crates().all[index].folder, "x"));
            }
        }
        let compiled = sources.iter().copied().filter(|path| !path.ends_with(".h"));
        let folders: BTreeSet<&str> = compiled
            .chain(beside.iter().map(String::as_str))
            .flat_map(paths::folders_above)
            .collect();
        let set = |folder: &str| FileSet::Folder { path: folder.to_owned(), has_sources };
        sets.extend(folders.into_iter().map(set));
        Self {
            sources,
            sets,
            knows_functions: build
                .is_some_and(|build| build.has_all_files && build.program.is_some()),
        }
    }
}

fn sources(task: &TaskChange) -> BTreeSet<&str> {
    let of_scope = task.scope.iter().flat_map(|scope| &scope.files).map(|file| &file.path);
    let all = of_scope.chain(&task.inputs).chain(&task.sources).map(String::as_str);
    all.filter(|path| !paths::is_absolute(path) && !path.starts_with("../")).collect()
}

pub fn take(tasks: &[TaskChange], tree: &SourceTree) -> Inventory {
    let listing = Listing::new(tree, std::iter::empty());
    let of_tasks = |is_wanted: fn(&&TaskChange) -> bool| -> Vec<&str> {
        let all: BTreeSet<&str> = tasks.iter().filter(is_wanted).flat_map(sources).collect();
        all.into_iter().collect()
    };
    // The programs of SV-COMP tools are one large file each, which any edit affects.
    let with_parts = of_tasks(|task| task.key.property == Property::CbmcChecks);
    let mut files = digests(&of_tasks(|_| true), &with_parts, &listing);
    // A file that is missing for no known reason, as in a submodule, cannot be followed.
    files.retain(|_, file| file.text.is_some() || file.is_generated);
    let sources = listing.all().filter(|path| Language::of(path).is_some());
    let mut inventory = Inventory { files, source_files: sources.map(String::as_str).collect() };

    let sets: BTreeSet<FileSet> =
        tasks.par_iter().flat_map_iter(|task| Footprint::of(task, &inventory, tree).sets).collect();
    let build_files = BuildFiles::new(listing);
    let mut others: BTreeSet<String> =
        sets.par_iter().flat_map_iter(|set| build_files.of(set)).collect();
    others.retain(|path| !inventory.files.contains_key(path));
    let others: Vec<&str> = others.iter().map(String::as_str).collect();
    inventory.files.extend(digests(&others, &[], &build_files.listing));
    inventory
}

/// Those of the `wanted` files that are among `with_parts`, which is sorted, are cut into parts.
pub fn digests(
    wanted: &[&str],
    with_parts: &[&str],
    listing: &Listing<'_>,
) -> BTreeMap<String, FileDigest> {
    let tree = listing.tree;
    let has_parts = |path: &str| with_parts.binary_search(&path).is_ok();
    let mut c_files: Vec<Arc<SourceFile>> = Vec::new();
    if wanted.iter().any(|path| has_parts(path)) {
        c_files = with_parts.par_iter().filter_map(|path| tree.file(path)).collect();
        c_files.retain(|file| file.is_c());
    }
    let vocabulary = Vocabulary::new(&c_files);
    let digest = |path: &&str| {
        let source = c_files.binary_search_by(|file| file.path.as_str().cmp(path)).ok();
        let digest = FileDigest {
            text: text_digest(path, tree),
            parts: source.map(|index| vocabulary.parts(&c_files[index])),
            is_generated: listing.is_ignored(path)
                || source.is_some() && tree.original_of(path).is_some(),
        };
        ((*path).to_owned(), digest)
    };
    wanted.par_iter().map(digest).collect()
}

pub fn text_digest(path: &str, tree: &SourceTree) -> Option<u64> {
    let bytes = tree.read(path)?;
    let lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end);
    Some(lines.fold(Hasher::new(""), |hasher, line| hasher.bytes(line).bytes(b"\n")).finish())
}
