//! The files of a checkout by folder, and what kind of file each is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

use crate::model::paths;
use crate::source::{Cache, SourceTree};

/// The hidden files and folders that may hold a job, a version or a flag.
const HIDDEN: [&str; 12] = [
    ".bazelrc",
    ".buildkite",
    ".cargo",
    ".ci",
    ".circleci",
    ".devcontainer",
    ".gitea",
    ".github",
    ".gitlab",
    ".gitlab-ci.yml",
    ".gitmodules",
    ".tool-versions",
];

pub struct Listing<'a> {
    pub tree: &'a SourceTree,
    by_folder: BTreeMap<String, BTreeSet<String>>,
    ignore_rules: Cache<String, Arc<Gitignore>>,
}

impl<'a> Listing<'a> {
    /// `former` files are listed although they may be gone, so that their loss reaches the same
    /// proofs as an edit would.
    pub fn new(tree: &'a SourceTree, former: impl Iterator<Item = String>) -> Self {
        let hidden = HIDDEN.iter().flat_map(|name| WalkDir::new(tree.root().join(name))).flatten();
        let hidden = hidden.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
            Some(paths::normalize(entry.path().strip_prefix(tree.root()).ok()?.to_str()?))
        });
        let mut by_folder: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for path in tree.files_named(|_| true).into_iter().chain(hidden).chain(former) {
            by_folder.entry(paths::folder(&path).to_owned()).or_default().insert(path);
        }
        Self { tree, by_folder, ignore_rules: Cache::default() }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.by_folder.values().flatten()
    }

    pub fn contains(&self, path: &str) -> bool {
        self.by_folder.get(paths::folder(path)).is_some_and(|files| files.contains(path))
    }

    pub fn in_folder(&self, folder: &str) -> impl Iterator<Item = &String> + use<'_> {
        self.by_folder.get(folder).into_iter().flatten()
    }

    /// The files in `folder` and in the folders below it.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = &String> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let deeper = self.by_folder.range(prefix.clone()..);
        let deeper = deeper.take_while(move |(other, _)| other.starts_with(&prefix));
        let own = self.by_folder.get_key_value(folder).filter(|(own, _)| !own.is_empty());
        own.into_iter().chain(deeper).flat_map(|(_, files)| files)
    }

    pub fn is_proof_folder(&self, folder: &str) -> bool {
        self.in_folder(folder).any(|file| SourceTree::marks_proof(paths::file_name(file)))
    }

    /// Whether a `.gitignore` covers it. A fresh checkout may then lack it.
    pub fn is_ignored(&self, path: &str) -> bool {
        let root = self.tree.root();
        let verdicts = paths::folders_above(path).map(|folder| {
            let read = || Arc::new(Gitignore::new(root.join(folder).join(".gitignore")).0);
            let rules = self.ignore_rules.get(folder.to_owned(), read);
            let inside = path[folder.len()..].trim_start_matches('/');
            rules.matched_path_or_any_parents(inside, false).map(|_| ())
        });
        verdicts.into_iter().find(|verdict| !verdict.is_none()).is_some_and(|rule| rule.is_ignore())
    }
}

/// Whether a file is a script, a build's recipe or a pin of versions, by its name.
pub fn is_build_file(path: &str) -> bool {
    const STARTS: [&str; 12] = [
        "build.rs",
        "cmakelists",
        "cmakepresets",
        "configure",
        "dockerfile",
        "gnumakefile",
        "justfile",
        "kconfig",
        "makefile",
        "meson",
        "requirements",
        "rust-toolchain",
    ];
    const ENDINGS: [&str; 22] = [
        "ac", "am", "bash", "bazel", "bzl", "cfg", "cmake", "conf", "in", "ini", "lock", "m4",
        "mak", "mk", "nix", "patch", "pl", "py", "sh", "toml", "yaml", "yml",
    ];
    let name = paths::file_name(path).to_ascii_lowercase();
    STARTS.iter().any(|start| name.starts_with(start))
        || ENDINGS.contains(&paths::ending(&name))
        || path.starts_with('.') && !is_prose(path)
}

pub fn is_prose(path: &str) -> bool {
    let name = paths::file_name(path).to_ascii_lowercase();
    matches!(paths::ending(&name), "adoc" | "jpg" | "md" | "pdf" | "png" | "rst" | "svg")
        || ["changelog", "codeowners", "license", "notice", "readme"]
            .iter()
            .any(|start| name.starts_with(start))
}
