//! Hashes that are stored, and so must be the same on every machine and in every release.

use sha2::{Digest, Sha256};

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
