//! Small numbers for the files and threads that a verifier names.

use rustc_hash::FxHashMap;

/// Becomes [`crate::model::witness::Witness::files`].
#[derive(Default)]
pub struct Files {
    pub names: Vec<String>,
    numbers: FxHashMap<String, u32>,
}

impl Files {
    pub fn number(&mut self, name: &str) -> u32 {
        if let Some(number) = self.numbers.get(name) {
            return *number;
        }
        let number = self.names.len() as u32;
        self.names.push(name.to_owned());
        self.numbers.insert(name.to_owned(), number);
        number
    }
}

/// Thread 0 is the main thread. The others are numbered in the order in which they appear.
#[derive(Default)]
pub struct Threads(FxHashMap<u64, u32>);

impl Threads {
    pub fn number(&mut self, id: u64) -> u32 {
        let next = self.0.len() as u32 + 1;
        if id == 0 { 0 } else { *self.0.entry(id).or_insert(next) }
    }
}
