//! Where the functions of a whole checkout are defined. A result names only the files that have
//! checks, and the files between those and the harness are found here.

use rustc_hash::FxHashMap;

use super::file::SourceFile;
use super::tree::SourceTree;

/// A checkout with more source files than this is not searched.
const MAX_FILES: usize = 3000;

/// The C files that define each function; sorted.
pub struct Definitions(FxHashMap<String, Vec<String>>);

impl Definitions {
    pub fn new(tree: &SourceTree) -> Self {
        let paths = tree.files_named(|name| name.ends_with(".c"));
        let mut files: FxHashMap<String, Vec<String>> = FxHashMap::default();
        let searched = if paths.len() <= MAX_FILES { &paths[..] } else { &[] };
        for path in searched {
            let Some(bytes) = tree.read(path) else { continue };
            for name in SourceFile::new(path, bytes).outline().by_name.keys() {
                files.entry(name.clone()).or_default().push(path.clone());
            }
        }
        Self(files)
    }

    pub fn files_of(&self, function: &str) -> &[String] {
        self.0.get(function).map_or(&[], Vec::as_slice)
    }
}
