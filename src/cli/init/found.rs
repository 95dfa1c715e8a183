//! The proofs that a checkout has. Paths are quoted for the shell.

use serde::Serialize;

use super::Verifier;
use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;
use crate::source::c::build::HarnessBuild;

#[derive(Serialize)]
pub struct Found {
    /// The folder with the starter kit's `run-cbmc-proofs.py`.
    pub starter_kit: Option<String>,
    has_kani_harnesses: bool,
    has_kani_tests: bool,
    pub benchmarks: Vec<String>,
    pub harnesses: Vec<LooseHarness>,
}

#[derive(Serialize)]
pub struct LooseHarness {
    task: String,
    /// Its files and flags, which CBMC and ESBMC spell alike.
    arguments: String,
}

impl Found {
    pub fn in_checkout(tree: &SourceTree) -> Self {
        let is_benchmark = |path: &&String| {
            tree.read(path).is_some_and(|it| decode(&it).contains("<benchmark tool="))
        };
        let runners = tree.files_named(|name| name == "run-cbmc-proofs.py");
        // A project's dependencies may bring their own.
        let runner = runners.iter().min_by_key(|path| path.matches('/').count());
        let definitions = tree.files_named(|name| name.ends_with(".xml"));
        let harnesses = tree.files_named(|name| name.ends_with("harness.c"));
        Self {
            starter_kit: runner.and_then(|path| quoted(paths::folder(&format!("./{path}")))),
            has_kani_harnesses: tree.harnesses().iter().next().is_some(),
            has_kani_tests: tree.harnesses().iter().any(|it| it.is_in_test()),
            benchmarks: definitions
                .iter()
                .filter(is_benchmark)
                .filter_map(|it| quoted(it))
                .collect(),
            harnesses: harnesses.iter().filter_map(|it| LooseHarness::new(it, tree)).collect(),
        }
    }

    pub(super) fn verifier(&self) -> Option<Verifier> {
        let signs = [
            (self.starter_kit.is_some(), Verifier::Cbmc),
            (self.has_kani_harnesses, Verifier::Kani),
            (!self.benchmarks.is_empty(), Verifier::Benchexec),
            (!self.harnesses.is_empty(), Verifier::Cbmc),
        ];
        signs.into_iter().find(|sign| sign.0).map(|sign| sign.1)
    }
}

impl LooseHarness {
    fn new(path: &str, tree: &SourceTree) -> Option<Self> {
        let build = HarnessBuild::of(path, tree);
        let files = [path].into_iter().chain(build.sources.iter().map(String::as_str));
        // A verifier would take `-x.c` for an option.
        let files: Vec<String> = files
            .map(|it| if it.starts_with('-') { format!("./{it}") } else { it.to_owned() })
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

fn quoted(path: &str) -> Option<String> {
    shlex::try_quote(path).ok().map(|it| it.into_owned())
}
