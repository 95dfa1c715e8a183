//! Fills the page with chunks, up to a size.

use std::collections::BTreeMap;

use super::chunk::{Chunk, PagePart};
use super::sources::Sources;

pub struct Packer {
    pub chunks: BTreeMap<String, Chunk>,
    /// The source files that are not in the page yet.
    sources: Sources,
    size: usize,
    budget: usize,
}

impl Packer {
    pub fn new(sources: Sources, budget: usize) -> Self {
        Self { chunks: BTreeMap::new(), sources, size: 0, budget }
    }

    /// Adds a chunk whatever its size, in place of any of the same name.
    pub fn add(&mut self, name: String, chunk: Chunk) {
        self.size += chunk.size();
        self.size -= self.chunks.insert(name, chunk).map_or(0, |replaced| replaced.size());
    }

    /// Adds a trace or a proof if it fits, and then those of its sources that do.
    pub fn offer(&mut self, name: String, detail: PagePart) {
        if self.size + detail.chunk.size() <= self.budget {
            self.add(name, detail.chunk);
            detail.files.iter().for_each(|file| self.offer_source(file));
        }
    }

    pub fn offer_source(&mut self, file: &str) {
        let chunk = self.sources.remove(file);
        if let Some(chunk) = chunk.filter(|chunk| self.size + chunk.size() <= self.budget) {
            self.add(format!("source/{file}"), chunk);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_leaves_its_excerpt_and_room_for_the_next() {
        let chunk = |length: u32| Chunk::of(&(0..length).collect::<Vec<_>>()).unwrap();
        let detail =
            |length, file: &str| PagePart { chunk: chunk(length), files: [file.to_owned()].into() };
        let sources = [("large.c".to_owned(), chunk(1000)), ("small.c".to_owned(), chunk(10))];
        let mut packer = Packer::new(sources.into(), chunk(500).size());
        packer.add("a".to_owned(), chunk(1));
        packer.offer("a".to_owned(), detail(1000, "small.c"));
        packer.offer("b".to_owned(), detail(20, "large.c"));
        packer.offer("c".to_owned(), detail(20, "small.c"));

        assert_eq!(packer.chunks.keys().collect::<Vec<_>>(), ["a", "b", "c", "source/small.c"]);
        assert_eq!(packer.chunks["a"].size(), chunk(1).size());
    }
}
