//! Which header an `#include` means, where several files of the checkout fit its name.

use std::collections::BTreeSet;

use crate::model::code::Role;
use crate::model::paths;
use crate::source::{Program, SourceTree};

/// More files of one name than this are ports or copies, and say nothing about one task.
const MAX_CANDIDATES: usize = 8;
/// Every task ranks the files of a name, so with one in each proof's folder the cost is quadratic.
const MAX_TO_RANK: usize = 200;

/// The headers that `program` lacks because their names alone do not settle them. The build's
/// `folders` do; without those, the candidates nearest to the proof code are taken.
pub fn likely_headers(
    program: &Program,
    folders: &[String],
    tree: &SourceTree,
) -> BTreeSet<String> {
    let outlines = program.files().iter().map(|file| file.outline());
    let includes =
        outlines.flat_map(|outline| outline.includes.iter().chain(&outline.system_includes));
    let mut found = BTreeSet::new();
    for include in includes.map(|include| paths::without_parents(include)).collect::<BTreeSet<_>>()
    {
        if program.files().iter().any(|file| paths::ends_with(&file.path, &include)) {
            continue;
        }
        let in_folder = |folder: &String| {
            let path = paths::join(folder, &include);
            let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
            let mut tails = [&*path].into_iter().chain(tails);
            tails
                .find(|tail| paths::ends_with(tail, &include) && tree.contains(tail))
                .map(str::to_owned)
        };
        if let Some(file) = folders.iter().find_map(in_folder) {
            found.insert(file);
        } else if tree.named_like(&include).nth(MAX_TO_RANK).is_none() {
            let candidates =
                tree.named_like(&include).filter(|path| paths::ends_with(path, &include));
            found.extend(nearest(&candidates.collect::<Vec<_>>(), program));
        }
    }
    found
}

fn nearest(candidates: &[&String], program: &Program) -> Vec<String> {
    let nearness = |candidate: &str| {
        let proof_files = program.files().iter().filter(|file| file.role > Role::Product);
        let shared_folders = |path: &str| {
            path.split('/').zip(candidate.split('/')).take_while(|(a, b)| a == b).count()
        };
        proof_files.map(|file| shared_folders(&file.path)).max()
    };
    let best = candidates.iter().map(|path| nearness(path)).max();
    let tied: Vec<String> = candidates
        .iter()
        .filter(|path| Some(nearness(path)) == best)
        .map(|path| (*path).clone())
        .collect();
    if tied.len() <= MAX_CANDIDATES { tied } else { Vec::new() }
}
