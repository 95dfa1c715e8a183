//! What `mark`, `unmark` and `marks` share: the marks file, and a run to hold it against.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::civil::Date;

use super::print;
use super::workspace::{RootArguments, TodayArguments, default_snapshot};
use crate::compare::marks::{self, Covered, FindingIndex, Marks};
use crate::model::diff::Diff;
use crate::model::mark::{Mark, MarkRecord, MarkScope};
use crate::output::terminal::{BOLD, Screen};
use crate::output::{FolderLock, write_atomically};
use crate::read::marks::MarksFile;
use crate::source::SourceTree;
use crate::store::load_snapshot;

#[derive(clap::Args)]
pub struct TriageArguments {
    /// The run that has the findings [default: proofwatch-out/snapshot.json]
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    #[command(flatten)]
    root: RootArguments,
    #[command(flatten)]
    today: TodayArguments,
}

pub struct Triage {
    pub file: MarksFile,
    pub today: Date,
    tree: SourceTree,
    named_snapshot: Option<PathBuf>,
    /// Held from reading the marks to writing them, so that parallel commands lose nothing.
    _lock: FolderLock,
}

impl TriageArguments {
    pub fn open(&self) -> Result<Triage> {
        let root = self.root.path();
        Ok(Triage {
            tree: SourceTree::open(&root)?,
            _lock: FolderLock::wait_for(&root),
            file: MarksFile::open(&root)?,
            today: self.today.date(),
            named_snapshot: self.snapshot.clone(),
        })
    }
}

impl Triage {
    pub fn snapshot_path(&self) -> PathBuf {
        self.named_snapshot.clone().unwrap_or_else(default_snapshot)
    }

    pub fn has_snapshot(&self) -> bool {
        self.named_snapshot.is_some() || self.snapshot_path().exists()
    }

    pub fn snapshot(&self) -> Result<Diff> {
        load_snapshot(&self.snapshot_path())
    }

    pub fn covered(&self, marks: &[Mark], snapshot: &Diff) -> Vec<Covered> {
        marks::covered(marks, snapshot, &snapshot.marks, &self.tree)
    }

    /// The names of the marks that were made for this very finding.
    pub fn marks_of(&self, snapshot: &Diff, id: &str) -> Vec<String> {
        let is_this = |&(task, index): &FindingIndex| snapshot.tasks[task].findings[index].id == id;
        let marks = self.file.marks.iter().zip(self.covered(&self.file.marks, snapshot));
        marks
            .filter(|(mark, _)| matches!(mark.scope, MarkScope::Named(_)))
            .filter(|(_, covered)| covered.findings.iter().any(is_this))
            .map(|(mark, _)| mark.says.name.clone())
            .collect()
    }

    /// What becomes of each mark of the file as it is now.
    pub fn records(&self) -> Result<Vec<MarkRecord>> {
        let marks = Marks { all: &self.file.marks, today: self.today };
        Ok(marks.records(self.snapshot()?, &self.tree))
    }

    pub fn remove(&mut self, names: &[String]) -> Result<()> {
        let mut screen = Screen::default();
        for name in names {
            let scope = self.file.get(name).context("the mark is gone")?.scope.in_words();
            self.file.remove(name)?;
            screen.row(BOLD, &format!("Removed {name}:"), &scope);
        }
        self.save()?;
        print(screen.into_text())
    }

    pub fn save(&self) -> Result<()> {
        write_atomically(&self.file.path, &self.file.to_bytes())
    }
}
