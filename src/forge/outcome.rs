//! The part of `diff.json` that publishing needs.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, ensure};
use serde::Deserialize;

pub const DIFF: &str = "diff.json";
pub const SNAPSHOT: &str = "snapshot.json";
pub const SUMMARY: &str = "summary.md";
pub const CODE_SCANNING: &str = "code-scanning.sarif";

const VERSION: u32 = 1;

/// Tells apart several checks of one commit. It is safe in an artifact's name and in an HTML
/// comment.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Category(String);

impl TryFrom<String> for Category {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        if (1..=64).contains(&name.len()) && name.bytes().all(allowed) {
            Ok(Self(name))
        } else {
            Err("a category is 1 to 64 letters, digits, dots, dashes and underscores".into())
        }
    }
}

impl FromStr for Category {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Deserialize)]
pub struct Outcome {
    pub category: Category,
    pub commit: Option<String>,
    pub changed: bool,
    pub failed: bool,
    pub complete: bool,
    pub counts: Counts,
    pub findings: Vec<Finding>,
    /// An earlier release wrote none.
    #[serde(default)]
    pub causes: Vec<Cause>,
    #[serde(default)]
    pub proofs: Vec<Proof>,
    #[serde(default)]
    pub change: Change,
    #[serde(default)]
    pub mutants: Vec<Mutant>,
}

#[derive(Default, Deserialize)]
pub struct Change {
    pub unreached: Vec<Unreached>,
}

#[derive(Deserialize)]
pub struct Unreached {
    #[serde(flatten)]
    pub location: Location,
    pub function: String,
    pub highlight: bool,
}

#[derive(Deserialize)]
pub struct Mutant {
    pub location: Location,
    pub original: String,
    pub replacement: String,
    pub outcome: String,
}

#[derive(Deserialize)]
pub struct Cause {
    pub location: Option<Location>,
    /// The ids.
    pub findings: Vec<String>,
}

#[derive(Deserialize)]
pub struct Proof {
    pub task: String,
    #[serde(default)]
    pub weakened: Vec<Weakening>,
}

#[derive(Deserialize)]
pub struct Weakening {
    pub message: String,
    pub location: Option<Location>,
}

#[derive(Deserialize)]
pub struct Counts {
    pub new: u64,
    pub absent: u64,
    pub undecided: u64,
    pub proofs_lost: u64,
    #[serde(default)]
    pub proofs_weakened: u64,
}

#[derive(Deserialize)]
pub struct Finding {
    pub id: String,
    pub state: String,
    pub task: String,
    pub title: String,
    pub highlight: bool,
    location: Option<Location>,
}

#[derive(Deserialize)]
pub struct Location {
    /// A witness may state a line and no file.
    file: Option<String>,
    line: u64,
}

impl Location {
    pub fn place(&self) -> Option<(&str, u64)> {
        Some((self.file.as_deref()?, self.line))
    }
}

impl Finding {
    pub fn is_new(&self) -> bool {
        self.state == "new"
    }

    pub fn place(&self) -> Option<(&str, u64)> {
        self.location.as_ref()?.place()
    }
}

impl Outcome {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        Self::parse(&read_output(folder, DIFF)?)
            .with_context(|| format!("cannot use {}", folder.join(DIFF).display()))
    }

    pub fn parse(json: &[u8]) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = serde_json::from_slice(json)?;
        ensure!(
            version == VERSION,
            "it has format version {version}, and this proofwatch reads version {VERSION}; \
             check and publish with the same release"
        );
        Ok(serde_json::from_slice(json)?)
    }

    /// Whether a pull request that has no comment yet should get one.
    pub fn is_news(&self) -> bool {
        self.changed || self.failed || !self.complete
    }
}

/// Reads one of the files that `check` and `merge` write.
pub fn read_output(folder: &Path, name: &str) -> anyhow::Result<Vec<u8>> {
    let path = folder.join(name);
    std::fs::read(&path).map_err(|error| {
        anyhow::anyhow!(
            "cannot read {}: {error}. Name the folder that `proofwatch check --out` wrote",
            path.display()
        )
    })
}
