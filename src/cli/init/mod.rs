//! `proofwatch init`

mod found;
mod jobs;
mod kani;
mod script;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use serde::Serialize;

use self::found::{Found, LooseHarness};
use self::jobs::CiJob;
use super::forge::Kind;
use super::run::RESULTS;
use super::workspace::default_root;
use super::{Exit, ci, config, print};
use crate::model::paths;
use crate::source::SourceTree;

const SCRIPT: &str = "proofwatch-verify.sh";
const GITHUB_WORKFLOW: &str = ".github/workflows/proofwatch.yml";
/// A file of their own, since most projects have a `.gitlab-ci.yml` already.
const GITLAB_JOBS: &str = ".gitlab/proofwatch.yml";
const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";

#[derive(clap::Args)]
pub struct Arguments {
    /// The verifier that the workflow runs [default: the one whose proofs the checkout has]
    #[arg(ignore_case = true)]
    verifier: Option<VerifierChoice>,
    /// Which CI system to write for [default: gitlab if there is a .gitlab-ci.yml or the remote
    /// origin is a GitLab, else github]
    #[arg(long)]
    forge: Option<Kind>,
    /// Write a whole job, even if one of yours runs the proofs already
    #[arg(long)]
    new_job: bool,
    /// Only print the script's line for this C harness, a path in the checkout
    #[arg(long, value_name = "FILE", conflicts_with_all = ["forge", "new_job"])]
    harness: Option<String>,
    /// The checkout to write into [default: the git top level, else the current folder]
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum VerifierChoice {
    Cbmc,
    Kani,
    Cpachecker,
    Esbmc,
    /// Any verifier that BenchExec runs
    Benchexec,
    /// Any that writes witnesses; you fill in its command
    Other,
}

/// What the templates in `templates/init` can use.
#[derive(Serialize)]
struct Plan {
    verifier: VerifierChoice,
    forge: Kind,
    branches: Vec<String>,
    script: &'static str,
    results: &'static str,
    repository: &'static str,
    version: &'static str,
    manual: String,
    found: Found,
    /// The jobs that run the proofs already. If there is none, the plan is for a whole new job.
    jobs: Vec<CiJob>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let root = arguments.source_root.unwrap_or_else(default_root);
    ensure!(root.is_dir(), "{} is not a folder; name your checkout", root.display());
    let tree = SourceTree::open(&root)?;
    if let Some(path) = &arguments.harness {
        let path = paths::normalize(path);
        let harness = tree.contains(&path).then(|| LooseHarness::new(&path, &tree)).flatten();
        let harness = harness.with_context(|| {
            format!("{path} is no C file of {}; check its path", root.display())
        })?;
        print(format!("verify {} {}\n", harness.task, harness.arguments))?;
        return Ok(Exit::Passed);
    }
    let forge = arguments.forge.unwrap_or_else(|| likely_forge(&root));
    let mut jobs = if arguments.new_job { Vec::new() } else { jobs::find(&tree, forge)? };
    jobs.retain(|job| job.runs(arguments.verifier));
    let found = Found::in_checkout(&tree);
    let of_jobs = jobs
        .first()
        .map(|job| job.edits.first().map_or(VerifierChoice::Other, |edit| edit.verifier));
    let verifier = arguments.verifier.or(of_jobs).or(found.verifier()).with_context(|| {
        format!(
            "found no proofs in {}; name your verifier, as in `proofwatch init cbmc`",
            root.display()
        )
    })?;
    let plan = Plan::new(verifier, forge, &root, found, jobs);
    for (name, text) in plan.files()? {
        let is_new = create(&root.join(name), &text)?;
        print(if is_new {
            format!("Wrote {name}\n")
        } else {
            format!("Left {name} alone: it exists\n")
        })?;
    }
    print(plan.render(include_str!("../../../templates/init/attach.txt.j2"))?)?;
    print("\nNext:\n")?;
    for (number, step) in (1..).zip(plan.next_steps(&root)) {
        print(format!("{number}. {step}\n"))?;
    }
    Ok(Exit::Passed)
}

impl Plan {
    fn new(
        verifier: VerifierChoice,
        forge: Kind,
        root: &Path,
        found: Found,
        jobs: Vec<CiJob>,
    ) -> Self {
        let (address, version) = (env!("CARGO_PKG_REPOSITORY"), env!("CARGO_PKG_VERSION"));
        Self {
            verifier,
            forge,
            jobs,
            branches: likely_default_branches(root),
            script: SCRIPT,
            results: RESULTS,
            repository: address.trim_start_matches("https://github.com/"),
            version,
            found,
            manual: format!("{address}/blob/v{version}/docs"),
        }
    }

    fn render(&self, template: &str) -> Result<String> {
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?,
        );
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_template("pinned", include_str!("../../../templates/init/pinned.j2"))?;
        environment
            .add_template("install.sh", include_str!("../../../templates/init/install.sh.j2"))?;
        Ok(environment.render_str(template, Value::from(Serde(self)))?)
    }

    fn files(&self) -> Result<Vec<(&'static str, String)>> {
        let mut templates =
            vec![(config::FILE_NAME, include_str!("../../../templates/init/proofwatch.toml"))];
        if self.jobs.is_empty() {
            templates.push((SCRIPT, include_str!("../../../templates/init/verify.sh.j2")));
        }
        let pipeline = format!("include:\n  - local: {GITLAB_JOBS}\n");
        match self.forge {
            Kind::Github if self.jobs.is_empty() => templates
                .push((GITHUB_WORKFLOW, include_str!("../../../templates/init/github.yml.j2"))),
            Kind::Github => {}
            Kind::Gitlab => templates.extend([
                (GITLAB_JOBS, include_str!("../../../templates/init/gitlab.yml.j2")),
                (GITLAB_PIPELINE, &pipeline),
            ]),
        }
        templates.into_iter().map(|(name, template)| Ok((name, self.render(template)?))).collect()
    }

    /// What `init` cannot know about a job that it wrote.
    fn to_check(&self) -> Option<String> {
        let has_harnesses = !self.found.harnesses.is_empty();
        let job = if self.forge == Kind::Github { GITHUB_WORKFLOW } else { GITLAB_JOBS };
        match self.verifier {
            _ if !self.jobs.is_empty() => None,
            VerifierChoice::Kani => {
                Some(format!("Check Kani's flags in {SCRIPT}, such as --features."))
            }
            VerifierChoice::Cbmc if self.found.starter_kit.is_some() => {
                let others = self.found.solvers.iter().filter(|solver| **solver != "z3");
                let others: String =
                    others.map(|solver| format!(" Install {solver} there too.")).collect();
                Some(format!("Set CBMC's version in {job} to the one that you use.{others}"))
            }
            VerifierChoice::Benchexec if !self.found.benchmarks.is_empty() => None,
            VerifierChoice::Cbmc | VerifierChoice::Esbmc if has_harnesses => {
                Some(format!("Check each harness's files, flags and bound in {SCRIPT}."))
            }
            _ => Some(format!("Edit {SCRIPT} to say what is verified.")),
        }
    }

    fn next_steps(&self, root: &Path) -> Vec<String> {
        let mut steps = Vec::from_iter(self.to_check());
        steps.push(format!("Add {RESULTS}/ and proofwatch-out/ to .gitignore."));
        if self.forge == Kind::Gitlab {
            let pipeline = crate::read::read_text(&root.join(GITLAB_PIPELINE)).unwrap_or_default();
            if !pipeline.contains(GITLAB_JOBS) {
                steps.push(format!(
                    "Add `- local: {GITLAB_JOBS}` under `include:` in {GITLAB_PIPELINE}. Its jobs \
                     use the stage {} and merge request pipelines.",
                    if self.jobs.is_empty() { "test" } else { ".post" }
                ));
            }
            if pipeline.lines().count() > 2
                && !pipeline.lines().any(|line| line.starts_with("workflow:"))
            {
                steps.push(format!(
                    "Add `workflow:` rules to {GITLAB_PIPELINE}. Without them your own jobs stay out of merge request pipelines, and so out of the merge gate: {}/gitlab.md#your-other-jobs",
                    self.manual
                ));
            }
            steps.push(format!(
                "For a note on merge requests, set PROOFWATCH_TOKEN: {}/gitlab.md#the-access-token",
                self.manual
            ));
        }
        let (file, section) = match self.forge {
            Kind::Github if self.jobs.is_empty() => (GITHUB_WORKFLOW, "github.md"),
            Kind::Github => ("each `uses` above", "github.md"),
            Kind::Gitlab => (GITLAB_JOBS, "gitlab.md"),
        };
        steps.push(format!(
            "proofwatch has no release yet, so point {file} at your copy of it: {}/{section}#without-a-release",
            self.manual
        ));
        steps.push("Commit. The first run on the default branch records the baseline.".into());
        steps.push(if self.jobs.is_empty() {
            format!("Try it now: sh {SCRIPT} && proofwatch check {RESULTS}")
        } else {
            format!("Try it now: proofwatch run -- YOUR COMMAND; proofwatch check {RESULTS}")
        });
        steps
    }
}

fn quoted(word: &str) -> Option<String> {
    shlex::try_quote(word).ok().map(Into::into)
}

fn likely_forge(root: &Path) -> Kind {
    let origin = ci::git(root, &["remote", "get-url", "origin"]).unwrap_or_default();
    let is_gitlab = origin.contains("gitlab") || root.join(GITLAB_PIPELINE).exists();
    if is_gitlab && !origin.contains("github.com") { Kind::Gitlab } else { Kind::Github }
}

fn likely_default_branches(root: &Path) -> Vec<String> {
    let head = ci::git(root, &["symbolic-ref", "refs/remotes/origin/HEAD"]);
    match head.as_ref().and_then(|head| head.strip_prefix("refs/remotes/origin/")) {
        Some(branch) => vec![branch.to_owned()],
        None => vec!["main".to_owned(), "master".to_owned()],
    }
}

/// Writes the whole file or nothing. `false` if the name is taken, even by a broken link.
fn create(path: &Path, text: &str) -> Result<bool> {
    let write = || -> std::io::Result<bool> {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        match file.persist_noclobber(path) {
            Ok(_) => Ok(true),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(refusal) => Err(refusal.error),
        }
    };
    write().with_context(|| {
        format!("cannot write {}; check that you may write to its folder", path.display())
    })
}
