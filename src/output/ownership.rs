//! Which files are ours to replace. A mistyped `--out` must not cost the user a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

use super::write_atomically;

const START_BYTES: u64 = 4096;

/// What we write, each known by a text near its start.
#[derive(Clone, Copy)]
pub enum Written {
    /// A snapshot or `diff.json`.
    Data,
    Sarif,
    Junit,
    Page,
    Residual,
    /// A replay's harness, script or copy of a source, or a validator's trace.
    Signed,
    TestSuite,
}

impl Written {
    pub fn is_at(self, path: &Path) -> bool {
        let mut start = Vec::new();
        let read = |file: File| file.take(START_BYTES).read_to_end(&mut start);
        if !path.is_file() || File::open(path).and_then(read).is_err() {
            return false;
        }
        let start: String = String::from_utf8_lossy(&start).split_whitespace().collect();
        match self {
            Self::Data => start.starts_with(r#"{"version":"#) && start.contains(r#""commit":"#),
            Self::Sarif => start.contains(r#""id":"proofwatch/"#),
            Self::Junit => start.contains(r#"<testsuitename="proofwatch/"#),
            Self::Page => start.contains(r#"name="generator"content="proofwatch"#),
            Self::Residual => start.starts_with("/*proofwatchresidual"),
            Self::Signed => ["rittenbyproofwatch", "#Buildsthetestas`replay`"]
                .iter()
                .any(|text| start.contains(text)),
            Self::TestSuite => start.contains("<producer>proofwatch"),
        }
    }

    /// Fails if `path` holds anything but a file of this kind.
    pub fn may_replace(self, path: &Path) -> Result<()> {
        may_replace(path, self.is_at(path))
    }

    pub fn write(self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.may_replace(path)?;
        write_atomically(path, bytes)
    }
}

/// An empty file, as `mktemp` makes one, is no loss. A folder cannot be replaced anyway.
pub fn may_replace(path: &Path, is_ours: bool) -> Result<()> {
    let is_taken =
        path.metadata().is_ok_and(|file| !file.is_dir() && (file.len() > 0 || !file.is_file()));
    ensure!(
        is_ours || !is_taken,
        "{} is there already, and is no earlier output of this command; remove it, or write to another place",
        path.display()
    );
    Ok(())
}
