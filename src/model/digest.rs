//! Hashes that are stored, and so must be the same on every machine and in every release.

use sha2::{Digest, Sha256};

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// SHA-256 over parts that cannot run into each other.
pub fn sha256_of<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}

/// 32-bit FNV-1a, for the many short texts where a rare collision only costs a match.
pub fn short(text: &str) -> u32 {
    short_of_bytes(text.bytes())
}

/// The same, of words that cannot run into each other.
pub fn short_of<'a>(words: impl IntoIterator<Item = &'a str>) -> u32 {
    short_of_bytes(words.into_iter().flat_map(|word| word.bytes().chain([0])))
}

fn short_of_bytes(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// 64-bit FNV-1a, for code, where a collision would hide an edit.
#[derive(Clone, Copy)]
pub struct Hasher(u64);

impl Hasher {
    pub fn new(label: &str) -> Self {
        Self(0xcbf2_9ce4_8422_2325).word(label)
    }

    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> u64 {
        words.into_iter().fold(Self::new(""), Self::word).finish()
    }

    pub fn word(self, word: &str) -> Self {
        self.bytes(word.as_bytes()).bytes(&[0])
    }

    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    pub fn wide_number(self, number: i128) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    pub fn finish(self) -> u64 {
        self.0
    }

    pub fn bytes(self, bytes: &[u8]) -> Self {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
        Self(bytes.iter().fold(self.0, mix))
    }

    /// Rust does not promise that `Hash` is the same in every release, so this suits only a digest
    /// whose change does no more harm than that some work is done again.
    pub fn value(mut self, value: impl std::hash::Hash) -> Self {
        value.hash(&mut self);
        self
    }
}

impl std::hash::Hasher for Hasher {
    fn write(&mut self, bytes: &[u8]) {
        *self = self.bytes(bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
