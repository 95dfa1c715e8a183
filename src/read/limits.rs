//! Bounds on what an input may make us do. Each is well above what verifiers write.

use anyhow::{Error, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;

const MEGABYTE: u64 = 1_000_000;

/// Bounds on what an input may make us do.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    /// The size of one file after decompression, in megabytes.
    pub file_megabytes: u64,
    /// The size of everything in one archive after decompression, in megabytes.
    pub archive_megabytes: u64,
    /// The entries of one archive, those of archives in it included.
    pub archive_entries: u64,
    /// How deep archives may lie in each other.
    pub archive_nesting: usize,
    /// How deep YAML's lists and mappings may lie in each other, up to 255.
    pub yaml_nesting: u8,
    /// How many keys and values all aliases of a YAML file may stand for.
    pub yaml_aliases: usize,
    /// How deep SV-LIB's parentheses may lie in each other.
    pub svlib_nesting: usize,
    /// How many steps the paths of one GraphML witness may repeat, where they share their starts.
    pub repeated_steps: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_megabytes: 2000,
            archive_megabytes: 100_000,
            archive_entries: 2_000_000,
            archive_nesting: 4,
            yaml_nesting: 64,
            yaml_aliases: 10_000_000,
            svlib_nesting: 50_000,
            repeated_steps: 500_000,
        }
    }
}

impl Limits {
    pub(super) fn file_bytes(&self) -> u64 {
        self.file_megabytes.saturating_mul(MEGABYTE)
    }

    pub(super) fn archive_bytes(&self) -> u64 {
        self.archive_megabytes.saturating_mul(MEGABYTE)
    }

    pub(super) fn file_too_large(&self) -> Error {
        exceeded(&format!("larger than {} MB", self.file_megabytes), "file-megabytes")
    }
}

pub fn exceeded(what: &str, key: &str) -> Error {
    anyhow!("{what}; raise `limits.{key}` in proofwatch.toml if that is expected")
}
