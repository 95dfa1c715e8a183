//! One file for each format, all drawn from the same report.

mod changes;
mod code_quality;
pub mod explain;
pub mod html;
pub mod inspect;
pub mod json;
mod junit;
pub mod marks;
pub mod replay;
mod sarif;
mod summary;
pub mod terminal;
pub mod text;
mod unverified;
pub mod words;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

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

type Render = fn(&Report) -> Result<Vec<u8>>;

const OUTPUTS: [(&str, Render); 7] = [
    ("snapshot.json", |report| crate::store::snapshot(&report.diff)),
    ("diff.json", json::diff),
    ("results.sarif", sarif::everything),
    ("code-scanning.sarif", sarif::for_upload),
    ("summary.md", summary::render),
    ("gl-code-quality.json", code_quality::render),
    ("junit.xml", junit::render),
];

/// Renders everything before it writes anything, so that an error leaves no mix of two runs.
pub fn write_all(report: &Report, page: Option<Vec<u8>>, folder: &Path) -> Result<()> {
    let rendered: Vec<Vec<u8>> =
        OUTPUTS.par_iter().map(|output| output.1(report)).collect::<Result<_>>()?;
    html::replace(folder, page.as_deref())?;
    replay::write_tests(&report.diff, folder)?;
    OUTPUTS
        .iter()
        .zip(rendered)
        .try_for_each(|(output, bytes)| write_atomically(&folder.join(output.0), &bytes))
}

/// Readers see the old file or the new one, never a part. Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // Unlike tempfile's own 0600, a plain `create` honours the umask.
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| {
        format!("cannot write {}; choose a folder that you may write to", path.display())
    })
}
