//! `.proofwatch/marks.toml`. A file with a mistake is neither used nor rewritten.

mod edit;
mod entry;
pub mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

pub use self::entry::{Entry, WrittenGlob};
use super::{read_text, read_toml};
use crate::model::mark::Mark;

const VERSION: u32 = 2;

pub struct MarksFile {
    pub path: PathBuf,
    /// Sorted by name.
    pub marks: Vec<Mark>,
    /// With `\n` line ends.
    text: String,
    has_crlf: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layout {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    mark: BTreeMap<String, Checked>,
}

/// Checked while it is parsed, so that the error shows the line.
#[derive(Deserialize)]
#[serde(try_from = "Entry")]
struct Checked(Entry);

impl TryFrom<Entry> for Checked {
    type Error = &'static str;

    fn try_from(entry: Entry) -> Result<Self, Self::Error> {
        entry.to_mark("")?;
        Ok(Self(entry))
    }
}

impl MarksFile {
    /// A missing file has no marks.
    pub fn open(source_root: &Path) -> Result<Self> {
        let path = source_root.join(".proofwatch").join("marks.toml");
        let text = if path.exists() { read_text(&path)? } else { edit::blank(VERSION) };
        let marks = parse(&text).with_context(|| {
            format!("cannot use {}; mend it by hand, see docs/marks.md", path.display())
        })?;
        Ok(Self { path, marks, has_crlf: text.contains("\r\n"), text: text.replace("\r\n", "\n") })
    }

    pub fn get(&self, name: &str) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.says.name == name)
    }

    /// Adds a mark, or changes the keys that `entry` has of the mark with this name.
    pub fn set(&mut self, name: &str, entry: &Entry) -> Result<()> {
        let is_new = self.get(name).is_none();
        let edit = if is_new { edit::insert } else { edit::update };
        // An earlier release must refuse the file for its version, and not for a key.
        let text = self.text.replacen("\nversion = 1\n", &format!("\nversion = {VERSION}\n"), 1);
        self.adopt(edit(&text, name, entry), self.marks.len() + usize::from(is_new))
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.adopt(edit::remove(&self.text, name), self.marks.len() - 1)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        if self.has_crlf { self.text.replace('\n', "\r\n") } else { self.text.clone() }.into_bytes()
    }

    /// TOML has many ways to lay out a table, so each edit is read back before it counts.
    fn adopt(&mut self, edited: Result<String>, expected_marks: usize) -> Result<()> {
        let read_back = |text: String| {
            let marks = parse(&text)?;
            ensure!(marks.len() == expected_marks, "the edit would change other marks");
            Ok((text, marks))
        };
        (self.text, self.marks) = edited.and_then(read_back).with_context(|| {
            format!("cannot edit {}; give each mark a [mark.NAME] table", self.path.display())
        })?;
        Ok(())
    }
}

fn parse(text: &str) -> Result<Vec<Mark>> {
    let layout: Layout = read_toml(text, VERSION)?;
    let marks = layout.mark.iter().map(|(name, Checked(entry))| entry.to_mark(name));
    marks.collect::<Result<_, _>>().map_err(anyhow::Error::msg)
}
