//! What in the sources stands for a task: its file, or the folder of a proof.

use std::collections::BTreeSet;

use super::SourceTree;
use crate::model::paths;

impl SourceTree {
    /// Whether a task that was named after a file or a folder of the sources still has it.
    pub fn has_task(&self, name: &str) -> bool {
        self.contains(name)
            || self.has_program(name)
            || self.is_proof_folder(name)
            || name.contains("::") && self.harnesses().has_task(name)
    }

    /// Results may mirror the sources, with `proofs/parse` for `proofs/parse.c`.
    pub fn has_program(&self, stem: &str) -> bool {
        self.contains(&format!("{stem}.c"))
    }

    pub fn is_proof_folder(&self, folder: &str) -> bool {
        let is_inside =
            !folder.is_empty() && !paths::is_absolute(folder) && !folder.starts_with("..");
        let files = is_inside.then(|| self.root().join(folder).read_dir().ok()).flatten();
        files
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| Self::marks_proof(&entry.file_name().to_string_lossy()))
    }

    /// The C files that a task's name stands for.
    pub fn files_of_task(&self, name: &str) -> Vec<String> {
        if !self.is_proof_folder(name) {
            let files = [name.to_owned(), format!("{name}.c")];
            return files
                .into_iter()
                .filter(|path| self.file(path).is_some_and(|file| file.is_c()))
                .collect();
        }
        let entries = self.root().join(name).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| paths::join(name, &entry.file_name().to_string_lossy()));
        names.filter(|file| file.ends_with("harness.c")).collect()
    }

    pub fn proof_folders(&self) -> BTreeSet<String> {
        self.files_named(Self::marks_proof)
            .iter()
            .map(|file| paths::folder(file).to_owned())
            .collect()
    }

    /// Whether a file makes its folder that of a proof, by the CBMC starter kit's conventions.
    pub fn marks_proof(file_name: &str) -> bool {
        file_name == "cbmc-proof.txt" || file_name.ends_with("harness.c")
    }
}
