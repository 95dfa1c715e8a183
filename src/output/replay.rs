//! Replays as people see them, and their tests as files.

use std::path::Path;

use anyhow::Result;

use super::terminal::{DIM, RED, Screen, YELLOW};
use super::{Written, text, write_atomically};
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::replay::{Outcome, Replay, Test};

pub const HARNESS: &str = "harness.c";
pub const SCRIPT: &str = "build.sh";

/// Where the reader of a comment finds the output folder.
#[derive(Default)]
pub enum OutputLink {
    /// The summary is read as a file in the output folder.
    #[default]
    Beside,
    /// The URL of the folder.
    Folder(String),
    /// The URL of a page that offers it for download.
    Page(String),
}

impl OutputLink {
    pub fn to(&self, file: &str) -> String {
        match self {
            Self::Beside => text::uri(file),
            Self::Folder(url) => format!("{url}/{}", text::uri(file)),
            Self::Page(url) => url.clone(),
        }
    }
}

pub fn label(replay: &Replay) -> &'static str {
    match replay.outcome {
        Outcome::Confirmed => "confirmed by execution",
        Outcome::NotReproduced => "not reproduced",
        Outcome::NotReplayable => "not replayable",
    }
}

/// The detail, and what it does not mean.
pub fn explanation(replay: &Replay) -> String {
    let caveat =
        if replay.outcome == Outcome::NotReproduced { " The bug may still be real." } else { "" };
    format!("{}{caveat}", replay.detail)
}

pub fn row(screen: &mut Screen, indent: &str, replay: &Replay) {
    let style = match replay.outcome {
        Outcome::Confirmed => RED,
        Outcome::NotReproduced => YELLOW,
        Outcome::NotReplayable => DIM,
    };
    screen.row(style, &format!("{indent}{}:", label(replay)), &explanation(replay));
}

/// Relative to the output folder.
pub fn harness_path(finding: &FindingChange) -> Option<String> {
    finding.replay.as_ref()?.test.as_ref()?;
    Some(format!("{}/{HARNESS}", folder(finding)?))
}

/// An id may come from a stored snapshot, and must not lead out of the folder.
fn folder(finding: &FindingChange) -> Option<String> {
    let is_plain = finding.id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain.then(|| format!("replay/{}", finding.id))
}

fn files_of(test: &Test) -> impl Iterator<Item = (String, &str)> {
    let copies =
        test.copies.iter().enumerate().map(|(index, copy)| (Test::name_of_copy(index), &**copy));
    [(HARNESS.to_owned(), &*test.harness), (SCRIPT.to_owned(), &test.script)]
        .into_iter()
        .chain(copies)
}

/// The names and contents of the tests' files, for the output folder.
pub fn test_files(diff: &Diff) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for (_, finding) in diff.findings() {
        let test = finding.replay.as_ref().and_then(|replay| replay.test.as_ref());
        if let Some((test, folder)) = test.zip(folder(finding)) {
            files.extend(
                files_of(test).map(|(name, text)| (format!("{folder}/{name}"), text.into())),
            );
        }
    }
    files
}

/// The names of the files that earlier checks may have written into `out` for their tests.
pub fn earlier_tests(out: &Path) -> Vec<String> {
    let entries = out.join("replay").read_dir().into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().into_string().ok());
    ids.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .flat_map(|id| {
            let copies = (0..).map(|index| format!("replay/{id}/{}", Test::name_of_copy(index)));
            let copies: Vec<_> = copies.take_while(|name| out.join(name).exists()).collect();
            [HARNESS, SCRIPT].map(|file| format!("replay/{id}/{file}")).into_iter().chain(copies)
        })
        .collect()
}

pub fn write_test(test: &Test, folder: &Path) -> Result<()> {
    files_of(test).try_for_each(|(name, _)| Written::Signed.may_replace(&folder.join(name)))?;
    files_of(test)
        .try_for_each(|(name, text)| write_atomically(&folder.join(name), text.as_bytes()))
}
