//! `proofwatch mark`

use std::io::IsTerminal;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::civil::Date;

use super::explain::find;
use super::triage::{Triage, TriageArguments};
use super::{Exit, print};
use crate::compare::marks;
use crate::model::digest;
use crate::model::mark::{Glob, Mark, MarkScope};
use crate::model::mark_target::MarkTarget;
use crate::model::property::Property;
use crate::output::marks::finding_in_words;
use crate::output::terminal::{BLUE, BOLD, Screen, YELLOW};
use crate::output::words::{count, task_label};
use crate::read::KnownProperty;
use crate::read::marks::{Entry, WrittenGlob};
use crate::store::v1::{Comparison, MarkStatus};
use crate::store::v2::{self, MarkVerdict};

const ONE_TRACE: &str = "CBMC gives one trace for each check. As long as this check fails, other ways to fail it may go unseen.";

#[derive(clap::Args)]
pub struct Arguments {
    /// The finding's id, or the start of it. Leave it out to mark a pattern or tasks
    #[arg(required_unless_present = "PatternArguments", conflicts_with = "PatternArguments")]
    id: Option<String>,
    #[arg(long = "as", value_name = "VERDICT")]
    verdict: MarkVerdict,
    /// Why, for the next reader
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// How far the bug's report has come
    #[arg(long)]
    status: Option<MarkStatus>,
    /// Where to read more, such as a bug report
    #[arg(long, value_name = "URL")]
    link: Option<String>,
    /// A label of your choice; may be repeated
    #[arg(long = "tag", value_name = "TEXT")]
    tags: Vec<String>,
    /// The last day on which the mark applies
    #[arg(long, value_name = "YYYY-MM-DD")]
    expires: Option<Date>,
    /// The finding's description as the comment gives it, in place of a snapshot
    #[arg(long, value_name = "WORD", requires = "id")]
    finding: Option<String>,
    /// Show what would be marked, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before a pattern is written. Nothing is asked outside a terminal
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    triage: TriageArguments,
    #[command(flatten)]
    pattern: PatternArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Patterns")]
struct PatternArguments {
    /// Tasks, by path or short name; may be repeated
    #[arg(long = "task", value_name = "GLOB")]
    tasks: Vec<Glob>,
    /// Files that hold the site; may be repeated
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<Glob>,
    /// A property, or a family such as valid-memsafety
    #[arg(long, value_name = "NAME", value_parser = |name: &str| KnownProperty::try_from(name.to_owned()))]
    property: Option<KnownProperty>,
    /// The function that has the failing check, where the verifier names its checks
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The expression or the clause that the check is about
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    expression: Option<String>,
    /// A kind of fault, such as "null pointer"; may be repeated
    #[arg(long = "fault", value_name = "WORDS")]
    faults: Vec<String>,
    /// Functions on the way to the site or to a hint, outermost first
    #[arg(long = "call", value_name = "GLOB")]
    calls: Vec<Glob>,
    /// Texts of hints, in the order of the trace
    #[arg(long = "hint", value_name = "GLOB")]
    hints: Vec<Glob>,
    /// How the calls and hints must be found in a finding [default: partial-include-ordered]
    #[arg(long, value_name = "NAME")]
    comparison: Option<Comparison>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let mut triage = arguments.triage.open()?;
    let found = arguments.id.map(|id| identify(&triage, &id, arguments.finding)).transpose()?;
    let (name, target) = found.unzip();
    let PatternArguments {
        tasks,
        paths,
        property,
        function,
        expression,
        faults,
        calls,
        hints,
        comparison,
    } = arguments.pattern;
    let written = |globs: &[Glob]| globs.iter().cloned().map(WrittenGlob).collect();
    let entry = Entry {
        verdict: arguments.verdict,
        reason: arguments.reason,
        status: arguments.status,
        link: arguments.link,
        tags: arguments.tags,
        expires: arguments.expires,
        tasks: written(&tasks),
        paths: written(&paths),
        property,
        function,
        expression,
        faults,
        calls: written(&calls),
        hints: written(&hints),
        comparison,
        what: target.as_ref().map(MarkTarget::in_words),
        finding: target,
    };
    let mark =
        entry.to_mark("").map_err(|cause| anyhow!(cause).context("cannot make this mark"))?;
    ensure!(!mark.has_expired(triage.today), "the day of --expires is past; give a later one");

    let (verdict, scope) = (mark.says.verdict, mark.scope.in_words());
    let is_pattern = name.is_none();
    let kind = if mark.says.verdict.is_for_tasks() { mark.says.verdict.name() } else { "" };
    // Each weakening of a task is accepted by a mark of its own.
    let occasion = (entry.verdict == MarkVerdict::Weaker).then_some(&*entry.reason);
    let name = name.unwrap_or_else(|| {
        digest::sha256_of([&*scope, kind].into_iter().chain(occasion))[..12].to_owned()
    });
    let has_expired = triage.file.get(&name).is_some_and(|old| old.has_expired(triage.today));
    ensure!(
        !has_expired || entry.expires.is_some(),
        "the mark {name} has expired and would stay so; give a later --expires, or unmark it first"
    );
    // The commands of the comment need no look at a run, and the checkout may have none.
    let is_from_comment = entry.expression.is_some() || entry.verdict == MarkVerdict::Weaker;
    let is_pattern = is_pattern && !is_from_comment;
    if is_pattern {
        print(preview(&triage, mark, &tasks)?)?;
    }
    let is_declined = is_pattern && !arguments.dry_run && !arguments.yes && !confirm()?;
    let mut screen = Screen::default();
    if arguments.dry_run || is_declined {
        screen.row(BOLD, "Not written:", &scope);
    } else {
        triage.file.set(&name, &entry)?;
        triage.save()?;
        screen.row(BOLD, &format!("Marked {name} as {}:", verdict.name()), &scope);
        screen.row(BLUE, "Commit", &triage.file.path.display().to_string());
        if entry.finding.as_ref().is_some_and(|it| it.task.property == Property::CbmcChecks) {
            screen.row(YELLOW, "Note:", ONE_TRACE);
        }
    }
    print(screen.into_text())?;
    Ok(Exit::Passed)
}

/// The finding, and the name for its mark: that of the mark which it has, else a free one.
fn identify(triage: &Triage, id: &str, word: Option<String>) -> Result<(String, MarkTarget)> {
    let (id, target) = match word {
        Some(word) => (id.to_owned(), v2::mark::decode(&word).map_err(anyhow::Error::msg)?),
        None => {
            let snapshot = triage.snapshot()?;
            let (task, finding) = find(&snapshot, &triage.snapshot_path(), id)?;
            let target = marks::target(&snapshot, task, finding);
            if let Some(name) = triage.marks_of(&snapshot, &finding.id).pop() {
                return Ok((name, target));
            }
            (finding.id.clone(), target)
        }
    };
    let is_taken = |name: &String| match triage.file.get(name).map(|mark| &mark.scope) {
        Some(MarkScope::Finding(known)) => !marks::is_same_target(known, &target),
        other => other.is_some(),
    };
    let mut names = [id.clone()].into_iter().chain((2..).map(|number| format!("{id}-{number}")));
    Ok((names.find(|name| !is_taken(name)).unwrap_or(id.clone()), target))
}

fn preview(triage: &Triage, mark: Mark, tasks: &[Glob]) -> Result<String> {
    let snapshot = triage.snapshot().context("cannot show what the pattern covers")?;
    let noun = if mark.says.verdict.is_for_tasks() { "task" } else { "finding" };
    let mut rows = Vec::new();
    for reach in triage.reaches(&[mark], &snapshot) {
        rows.extend(reach.tasks.iter().map(|index| task_label(&snapshot.tasks[*index])));
        for (task, index) in reach.findings {
            let (task, finding) = (&snapshot.tasks[task], &snapshot.tasks[task].findings[index]);
            if !finding.state.is_absent() {
                rows.push(format!("{} {}", finding.id, finding_in_words(task, finding)));
            }
        }
    }
    let mut screen = Screen::default();
    let covers = count(rows.len(), noun);
    screen.line(BOLD, &format!("This covers {covers} now, and any later {noun} that fits."));
    rows.iter().for_each(|row| screen.row(BLUE, "  -", row));
    for glob in tasks.iter().filter(|glob| !snapshot.tasks.iter().any(|it| glob.names(&it.key))) {
        screen.row(YELLOW, "No task of the last check fits", glob.as_str());
    }
    Ok(screen.into_text())
}

fn confirm() -> Result<bool> {
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return Ok(true);
    }
    print("Write the mark? [y/N]\n")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).context("cannot read the answer; pass --yes")?;
    Ok(answer.trim_start().starts_with(['y', 'Y']))
}
