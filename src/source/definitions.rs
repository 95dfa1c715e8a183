//! Where the functions of a whole checkout are defined. A result names only the files that have
//! checks, and the files between those and the harness are found here.

use rustc_hash::FxHashMap;

use super::file::SourceFile;
use super::tree::SourceTree;
use crate::model::code::Role;

/// A checkout with more source files than this is not searched.
const MAX_FILES: usize = 3000;

/// The file of each function that the code under proof defines just once.
pub struct Definitions(FxHashMap<String, Option<String>>);

impl Definitions {
    pub fn new(tree: &SourceTree, extension: &str) -> Self {
        let mut paths = tree.files_named(|name| name.ends_with(extension));
        paths.retain(|path| tree.roles.of_file(path) == Role::Product);
        let mut files: FxHashMap<String, Option<String>> = FxHashMap::default();
        for path in paths.iter().filter(|_| paths.len() <= MAX_FILES) {
            let Some(bytes) = tree.read(path) else { continue };
            for name in SourceFile::new(path, bytes).outline().by_name.keys() {
                files.entry(name.clone()).and_modify(|it| *it = None).or_insert(Some(path.clone()));
            }
        }
        Self(files)
    }

    pub fn file_of(&self, function: &str) -> Option<&String> {
        self.0.get(function)?.as_ref()
    }
}
