//! The proofs that a checkout has. Paths are quoted for the shell.

use std::collections::BTreeSet;

use serde::Serialize;

use super::kani::KaniCrates;
use super::{VerifierChoice, quoted};
use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;
use crate::source::c::build::HarnessBuild;

#[derive(Serialize)]
pub struct Found {
    /// The folder with the starter kit's `run-cbmc-proofs.py`.
    pub starter_kit: Option<String>,
    /// The solvers that its Makefiles ask for, and that CBMC does not bring along.
    pub solvers: BTreeSet<&'static str>,
    kani: KaniCrates,
    pub benchmarks: Vec<String>,
    pub harnesses: Vec<LooseHarness>,
}

#[derive(Serialize)]
pub struct LooseHarness {
    pub task: String,
    /// Its files and flags, which CBMC and ESBMC spell alike.
    pub arguments: String,
}

impl Found {
    pub fn in_checkout(tree: &SourceTree) -> Self {
        let is_benchmark = |path: &&String| {
            tree.read(path).is_some_and(|bytes| decode(&bytes).contains("<benchmark tool="))
        };
        let runners = tree.files_named(|name| name == "run-cbmc-proofs.py");
        // A project's dependencies may bring their own.
        let runner = runners.iter().min_by_key(|path| path.matches('/').count());
        let definitions = tree.files_named(|name| name.ends_with(".xml"));
        let harnesses = tree.files_named(|name| name.ends_with("harness.c"));
        Self {
            starter_kit: runner.and_then(|path| quoted(paths::folder(&format!("./{path}")))),
            solvers: runner.map(|path| solvers(paths::folder(path), tree)).unwrap_or_default(),
            kani: KaniCrates::in_checkout(tree),
            benchmarks: definitions
                .iter()
                .filter(is_benchmark)
                .filter_map(|path| quoted(path))
                .collect(),
            harnesses: harnesses.iter().filter_map(|path| LooseHarness::new(path, tree)).collect(),
        }
    }

    pub(super) fn verifier(&self) -> Option<VerifierChoice> {
        let signs = [
            (self.starter_kit.is_some(), VerifierChoice::Cbmc),
            (!self.kani.crates.is_empty(), VerifierChoice::Kani),
            (!self.benchmarks.is_empty(), VerifierChoice::Benchexec),
            (!self.harnesses.is_empty(), VerifierChoice::Cbmc),
        ];
        signs.into_iter().find(|sign| sign.0).map(|sign| sign.1)
    }
}

impl LooseHarness {
    pub fn new(path: &str, tree: &SourceTree) -> Option<Self> {
        let build = HarnessBuild::of(path, tree);
        let files = [path].into_iter().chain(build.sources.iter().map(String::as_str));
        // A verifier would take `-x.c` for an option.
        let files: Vec<String> = files
            .map(|file| if file.starts_with('-') { format!("./{file}") } else { file.to_owned() })
            .collect();
        let mut words: Vec<&str> = files.iter().map(String::as_str).collect();
        words.extend(build.include_folders.iter().flat_map(|folder| ["-I", folder]));
        words.extend(build.entry.iter().flat_map(|entry| ["--function", entry]));
        Some(Self {
            task: quoted(path.strip_suffix(".c")?)?,
            arguments: shlex::try_join(words).ok()?,
        })
    }
}

fn solvers(kit: &str, tree: &SourceTree) -> BTreeSet<&'static str> {
    const SIGNS: [(&str, &str); 5] = [
        ("--smt2", "z3"),
        ("--z3", "z3"),
        ("--bitwuzla", "bitwuzla"),
        ("--cvc5", "cvc5"),
        ("kissat", "kissat"),
    ];
    // The kit's own Makefile.common names every solver.
    let is_projects = |name: &str| name == "Makefile" || name.starts_with("Makefile-project");
    let mut solvers = BTreeSet::new();
    for file in tree.files_named(is_projects).iter().filter(|file| file.starts_with(kit)) {
        let bytes = tree.read(file).unwrap_or_default();
        for line in decode(&bytes).lines().filter(|line| !line.trim_start().starts_with('#')) {
            solvers
                .extend(SIGNS.iter().filter(|(sign, _)| line.contains(sign)).map(|(_, name)| name));
        }
    }
    solvers
}
