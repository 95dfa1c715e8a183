//! The names in a source file. A name counts as renamed only once it is gone.

use super::digest;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub identifiers: NameSet,
    /// Its functions, variables, types, fields and macros. Only such a name can be the new name of
    /// something.
    pub declared: NameSet,
}

/// Sorted 32-bit hashes of identifiers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameSet(Vec<u32>);

impl NameSet {
    pub fn contains(&self, name: &str) -> bool {
        self.0.binary_search(&digest::short(name)).is_ok()
    }

    pub fn hashes(&self) -> &[u32] {
        &self.0
    }

    pub fn of_hashes(mut hashes: Vec<u32>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        hashes.shrink_to_fit();
        Self(hashes)
    }
}

impl<'a> FromIterator<&'a str> for NameSet {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        Self::of_hashes(names.into_iter().map(digest::short).collect())
    }
}
