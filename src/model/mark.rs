//! A reviewer's verdict on a finding, a family of findings or a task.

use globset::{GlobBuilder, GlobSet};
use jiff::civil::Date;
use serde::Serialize;

use super::criteria::Comparison;
use super::finding_name::{FindingName, SiteWords};
use super::is_default;
use super::property::Property;
use super::task::TaskKey;

/// If two marks cover one finding, the one whose verdict comes first here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarkVerdict {
    /// A real bug: it stays an alert, but does not fail the gate
    Bug,
    /// Real, and lived with: hidden
    Accepted,
    /// The verifier is wrong: hidden
    FalseAlarm,
    /// Of a task: it is known to time out, or to give no verdict for another reason
    KnownUnknown,
    /// Of a task: its proof is no evidence that a bug is fixed
    UntrustedProof,
    /// Of a task: the change that adds this mark makes its proof weaker on purpose
    Weaker,
    /// Of a task: it is meant to fail, so its passing is the alarm
    MustFail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarkStatus {
    Reported,
    Fixed,
    Rejected,
}

/// What a mark says, as a snapshot records it on each finding or task that it covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AppliedMark {
    /// The mark's name in the marks file.
    pub name: String,
    #[serde(rename = "as")]
    pub verdict: MarkVerdict,
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<MarkStatus>,
    #[serde(skip_serializing_if = "is_default")]
    pub link: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

/// An entry of the marks file.
pub struct Mark {
    pub says: AppliedMark,
    /// The last day on which it applies.
    pub expires: Option<Date>,
    pub scope: MarkScope,
    /// Changes when the mark is edited so that it may silence something else.
    pub digest: String,
}

pub enum MarkScope {
    Named(FindingName),
    Pattern(Pattern),
}

/// A family of findings, or of tasks. Every part that is given must fit.
pub struct Pattern {
    pub tasks: Vec<Glob>,
    pub paths: Vec<Glob>,
    pub property: Option<Property>,
    pub calls: Vec<Glob>,
    pub hints: Vec<Glob>,
    pub comparison: Comparison,
    /// A finding with another kind of fault does not fit, unless none is given.
    pub words: SiteWords,
}

/// `*` stands for any text, slashes included.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    matcher: GlobSet,
}

/// What became of a mark in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MarkRecord {
    #[serde(flatten)]
    pub says: AppliedMark,
    /// What it is meant to cover, in words.
    pub scope: String,
    /// The last day on which it applies.
    pub expires: Option<String>,
    /// Changes when the mark is edited so that it may silence something else.
    pub digest: String,
    pub standing: Standing,
    /// How many findings or tasks it covers.
    pub covers: usize,
    /// The baseline was made without it.
    pub added: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Applies,
    /// Another mark gives one of its findings another verdict.
    Disagrees,
    Expired,
    /// It matches nothing, although the run would have shown what it covers.
    Stale,
    /// It matches nothing, but its tasks did not run or gave no evidence.
    Unchecked,
    /// Its status is `fixed`, and the bug is gone. It waits for the bug to come back.
    Fixed,
    /// Its status is `fixed`, but the bug is there.
    NotFixed,
}

impl MarkVerdict {
    pub fn hides(self) -> bool {
        matches!(self, Self::Accepted | Self::FalseAlarm)
    }

    pub fn is_for_tasks(self) -> bool {
        matches!(self, Self::KnownUnknown | Self::UntrustedProof | Self::Weaker | Self::MustFail)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bug => "bug",
            Self::Accepted => "accepted",
            Self::FalseAlarm => "false-alarm",
            Self::KnownUnknown => "known-unknown",
            Self::UntrustedProof => "untrusted-proof",
            Self::Weaker => "weaker",
            Self::MustFail => "must-fail",
        }
    }
}

impl Mark {
    pub fn has_expired(&self, today: Date) -> bool {
        self.expires.is_some_and(|last_day| last_day < today)
    }
}

impl MarkScope {
    pub fn in_words(&self) -> String {
        let pattern = match self {
            Self::Named(name) => return name.in_words(),
            Self::Pattern(pattern) => pattern,
        };
        let list = |label: &str, globs: &[Glob], separator: &str| {
            let texts: Vec<&str> = globs.iter().map(Glob::as_str).collect();
            (!texts.is_empty()).then(|| format!("{label} {}", texts.join(separator)))
        };
        let parts = [
            list("tasks", &pattern.tasks, " or "),
            list("paths", &pattern.paths, " or "),
            pattern.property.as_ref().map(|property| format!("property {property}")),
            Some(pattern.words.in_words()).filter(|words| !words.is_empty()),
            list("calls", &pattern.calls, " > "),
            list("hints", &pattern.hints, " > "),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Standing {
    /// What is wrong with the mark, as a clause.
    pub fn trouble(self) -> Option<&'static str> {
        match self {
            Self::Applies | Self::Fixed | Self::Unchecked => None,
            Self::Disagrees => Some("disagrees with another mark on the same finding"),
            Self::Expired => Some("has expired and no longer applies"),
            Self::Stale => Some("matches nothing"),
            Self::NotFixed => Some("says fixed, but the bug is there"),
        }
    }
}

impl Glob {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn fits(&self, text: &str) -> bool {
        self.matcher.is_match(text)
    }

    /// Brackets are how a task's own `*` or `?` is escaped.
    pub fn has_wildcard(&self) -> bool {
        self.text.replace("[*]", "").replace("[?]", "").contains(['*', '?'])
    }

    /// Whether it names the task, by its path or by the short name that the outputs show.
    pub fn names(&self, task: &TaskKey) -> bool {
        self.fits(&task.name) || self.fits(task.short_name())
    }
}

impl std::str::FromStr for Glob {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // The default depends on the system, and one marks file serves all of them.
        let glob = GlobBuilder::new(text).backslash_escape(true).build()?;
        Ok(Self { text: text.to_owned(), matcher: GlobSet::new([glob])? })
    }
}

impl std::fmt::Display for Glob {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}
