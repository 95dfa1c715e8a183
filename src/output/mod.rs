//! One file for each format, all drawn from the same report.

pub mod affected;
mod alert;
mod benchmark;
pub mod blind_spots;
mod changes;
mod code_quality;
pub mod console;
pub mod explain;
mod folder;
pub mod html;
pub mod inspect;
pub mod json;
mod json_kinds;
mod junit;
pub mod marks;
pub mod mutants;
mod ownership;
mod questions;
pub mod replay;
mod sarif;
mod scope;
mod summary;
pub mod terminal;
pub mod text;
mod unverified;
pub mod words;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use self::changes::Changes;
pub use self::folder::{FolderLock, write_atomically};
pub use self::ownership::Written;
pub use self::sarif::AlertIdentity;
pub use self::summary::Template;
use crate::compare::FailOn;
use crate::model::diff::Diff;

/// A compared run.
pub struct Report {
    pub diff: Diff,
    pub baseline: Option<Diff>,
    /// Why the gate fails; empty if it passes.
    pub failures: Vec<FailOn>,
    pub presentation: Presentation,
}

pub struct Presentation {
    /// Tells apart several checks of one repository.
    pub category: String,
    /// A permalink is this, a slash, the file's path and `#L` with the line.
    pub link_base: Option<String>,
    pub output_link: replay::OutputLink,
    /// Which baseline was used, or why none was.
    pub baseline_note: Option<String>,
    pub alert_identity: AlertIdentity,
    pub template: Template,
}

/// A report with what its run changed. That is worked out once, so that all outputs agree.
pub struct Outputs<'a> {
    pub report: &'a Report,
    changes: Changes<'a>,
}

type Render = fn(&Outputs<'_>) -> Result<Vec<u8>>;

const OUTPUTS: [(&str, Render); 7] = [
    ("snapshot.json", |outputs| crate::store::snapshot(&outputs.report.diff)),
    ("diff.json", json::diff),
    ("results.sarif", |outputs| sarif::everything(outputs.report)),
    ("code-scanning.sarif", |outputs| sarif::for_upload(outputs.report)),
    ("summary.md", summary::render),
    ("gl-code-quality.json", |outputs| code_quality::render(outputs.report)),
    ("junit.xml", |outputs| junit::render(outputs.report)),
];

impl<'a> Outputs<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self { report, changes: Changes::new(report) }
    }

    /// Puts all outputs into `out`, in place of those of the run before.
    pub fn write(&self, page: Option<Vec<u8>>, out: &Path) -> Result<()> {
        let render = |(name, render): &(&str, Render)| Ok(((*name).to_owned(), render(self)?));
        let mut files: Vec<(String, Vec<u8>)> =
            OUTPUTS.par_iter().map(render).collect::<Result<_>>()?;
        files.extend(page.map(|page| (html::FILE_NAME.to_owned(), page)));
        for (name, _) in &files {
            ownership::may_replace(&out.join(name), is_ours(out, name))?;
        }
        files.extend(replay::test_files(&self.report.diff));
        // A page or a test that an earlier run left there would pass for this run's.
        let outdated = || html::earlier_page(out).into_iter().chain(replay::earlier_tests(out));
        folder::replace_together(out, &files, || outdated().collect())
    }
}

fn is_ours(out: &Path, name: &str) -> bool {
    let written = match name {
        "snapshot.json" | "diff.json" => Written::Data,
        "results.sarif" | "code-scanning.sarif" => Written::Sarif,
        "junit.xml" => Written::Junit,
        html::FILE_NAME => Written::Page,
        // A summary from a user's template and an empty list of findings bear no sign of who wrote
        // them, so the files beside them decide.
        _ => return ["diff.json", "results.sarif"].iter().any(|other| is_ours(out, other)),
    };
    written.is_at(&out.join(name))
}
