//! What a reader may know besides the file itself.

use super::Limits;
use crate::model::paths;
use crate::source::SourceTree;

/// The input that is being read. Some formats name no callee or no line, and leave it to the
/// reader to look in the program.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub name: &'a str,
    pub tree: &'a SourceTree,
    pub limits: &'a Limits,
}

impl Origin<'_> {
    /// The file of the sources that this input means by `path`.
    pub fn find(&self, path: &str) -> Option<String> {
        let folder = self.tree.relative(paths::folder(self.name));
        self.tree.resolve_for_witness(path, &[], folder.as_deref())
    }
}
