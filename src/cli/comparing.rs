//! The half of the work that `check` and `merge` share: comparing and reporting.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::workspace::{TodayArguments, Workspace};
use super::{Exit, base, ci, print, print_diagnostics};
use crate::compare::{FailOn, Omissions};
use crate::forge::outcome::Category;
use crate::output::{AlertIdentity, Presentation, Template, console};
use crate::pipeline::Checked;
use crate::pipeline::CompareOptions;
use crate::read::marks::MarksFile;
use crate::store::load_snapshot;

#[derive(Args)]
pub struct CompareArguments {
    /// The snapshot.json of the run to compare with, or its folder. Without one, every finding is new
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Where the snapshot and the reports go
    #[arg(long, value_name = "DIR", default_value = "proofwatch-out")]
    pub out: PathBuf,
    /// Also write report.html, the interactive report
    #[arg(long)]
    html: bool,
    /// What gives exit code 1, separated by commas [default: new,undecided,weakened]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fail_on: Option<Vec<FailOn>>,
    /// Some tasks were left out on purpose: carry their results forward, and name those that this
    /// change affects
    #[arg(long)]
    partial: bool,
    /// With --partial: the commit or the folder that this change starts from, if the baseline is
    /// older [default: where git says that this branch left the baseline's]
    #[arg(long, value_name = "REVISION", requires_all = ["partial", "baseline"])]
    base: Option<String>,
    /// Tasks that have no result are no longer run on purpose: forget them
    #[arg(long, conflicts_with = "partial")]
    drop_not_run: bool,
    #[command(flatten)]
    today: TodayArguments,
    /// Tells apart several checks of one repository, in alerts and comments
    #[arg(long, value_name = "NAME", default_value = "default", help_heading = "Reports")]
    category: Category,
    /// The commit that was verified [default: from the CI's variables, else from git]
    #[arg(long, value_name = "SHA", help_heading = "Reports")]
    commit: Option<String>,
    /// The branch that was verified [default: from the CI's variables, else from git]
    #[arg(long, value_name = "NAME", help_heading = "Reports")]
    branch: Option<String>,
    /// Links to source lines are URL/PATH#L7 [default: from the CI's variables]
    #[arg(long, value_name = "URL", help_heading = "Reports")]
    link_base: Option<reqwest::Url>,
    /// A sentence for the summary on which baseline this is, or why there is none
    #[arg(long, value_name = "TEXT", help_heading = "Reports")]
    baseline_note: Option<String>,
    /// What GitHub recognizes an alert by [default: line-hash]
    #[arg(long, value_name = "KIND", help_heading = "Reports")]
    alert_identity: Option<AlertIdentity>,
    /// A minijinja template for summary.md
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    summary_template: Option<PathBuf>,
}

impl CompareArguments {
    /// Reads the baseline, marks and template, so that a mistake there shows before any long work.
    pub fn resolve(self, workspace: &Workspace) -> Result<CompareOptions> {
        let (config, root) = (&workspace.config, workspace.read_options.tree.root());
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let commit = given(self.commit).or_else(|| ci::commit(root));
        let link_base = self.link_base.or_else(|| ci::link_base(commit.as_deref()?)?.parse().ok());
        let template = self.summary_template.as_ref().or(config.summary_template.as_ref());
        let real = |path: &Path| path.canonicalize().ok();
        let replaced = [real(&self.out), real(&self.out.join("snapshot.json"))];
        let baseline = self.baseline.as_deref().and_then(real);
        ensure!(
            baseline.is_none() || !replaced.contains(&baseline),
            "the baseline is in {}, where this run would replace it, and a second run would pass on the bugs that fail this one; copy it elsewhere, or pass another --out",
            self.out.display()
        );
        let baseline = self.baseline.as_deref().map(load_snapshot).transpose();
        let baseline = baseline.context("cannot use the baseline")?;
        let branch = given(self.branch).or_else(|| ci::branch(root));
        let base = match &baseline {
            Some(baseline) if self.partial => {
                base::open(given(self.base).as_deref(), branch.as_deref(), baseline, workspace)?
            }
            _ => None,
        };
        Ok(CompareOptions {
            baseline,
            base,
            marks: MarksFile::open(&workspace.root)?.marks,
            today: self.today.date(),
            branch,
            commit,
            omissions: match (self.partial, self.drop_not_run) {
                (true, _) => Omissions::Partial,
                (_, true) => Omissions::Dropped,
                _ => Omissions::Unexpected,
            },
            fail_on: self.fail_on.or(config.fail_on.clone()).unwrap_or(FailOn::DEFAULT.to_vec()),
            gate: config.gate(),
            presentation: Presentation {
                output_link: ci::output_link(&self.out),
                category: self.category.to_string(),
                // A URL may hold parentheses, which would end a Markdown link.
                link_base: link_base.map(|url| {
                    url.as_str().trim_end_matches('/').replace('(', "%28").replace(')', "%29")
                }),
                baseline_note: given(self.baseline_note),
                alert_identity: self.alert_identity.or(config.alert_identity).unwrap_or_default(),
                template: template
                    .map(|path| Template::load(path))
                    .transpose()?
                    .unwrap_or_default(),
            },
            out: self.out,
            writes_html: self.html,
        })
    }
}

/// Shows the report, and gives the exit code for it.
pub fn conclude(Checked { report, for_terminal }: Checked) -> Result<Exit> {
    print_diagnostics(&console::diagnostics(&report.diff));
    print(for_terminal)?;
    Ok(if !report.diff.problems.is_empty() {
        Exit::CouldNotCheck
    } else if report.failures.is_empty() {
        Exit::Passed
    } else {
        Exit::Regression
    })
}
