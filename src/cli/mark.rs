//! `proofwatch mark`

use std::io::IsTerminal;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::civil::Date;

use super::explain::find;
use super::triage::{Triage, TriageArguments};
use super::{Exit, print};
use crate::compare::marks;
use crate::model::digest;
use crate::model::mark::{self as model, Glob, Mark, MarkScope};
use crate::model::text::WORD_JOINER;
use crate::output::marks::finding_in_words;
use crate::output::terminal::{BLUE, BOLD, Screen, YELLOW};
use crate::output::words::{count, task_label};
use crate::read::KnownProperty;
use crate::read::marks::{Entry, WrittenGlob};
use crate::store::v3::{Comparison, MarkStatus, MarkVerdict};

const ONE_TRACE: &str = "The verifier gives one trace for each check. As long as this check fails, other ways to fail it may go unseen.";

#[derive(clap::Args)]
pub struct Arguments {
    /// The finding's id, or the start of it. With the words that the comment gives, no snapshot is
    /// needed. Leave it out to mark a pattern or tasks
    #[arg(required_unless_present = "PatternArguments")]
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
    #[arg(long = "task", value_name = "GLOB", allow_hyphen_values = true, value_parser = pasted::<Glob>)]
    tasks: Vec<Glob>,
    /// Files that hold the site; may be repeated
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<Glob>,
    /// A property, or a family such as valid-memsafety
    #[arg(long, value_name = "NAME", value_parser = |name: &str| KnownProperty::try_from(name.to_owned()))]
    property: Option<KnownProperty>,
    /// The function that fails
    #[arg(long, value_name = "NAME", value_parser = pasted::<String>)]
    function: Option<String>,
    /// The checked expression or clause; the statement if the verifier names no check
    #[arg(long, value_name = "CODE", allow_hyphen_values = true, value_parser = pasted::<String>)]
    expression: Option<String>,
    /// The statement around the checked expression
    #[arg(long, value_name = "CODE", allow_hyphen_values = true, value_parser = pasted::<String>)]
    statement: Option<String>,
    /// A kind of fault, such as "null pointer"; may be repeated
    #[arg(long = "fault", value_name = "WORDS")]
    faults: Vec<String>,
    /// With an id: a call on the way to the site, as the comment gives it; may be repeated
    #[arg(long, value_name = "CALL", requires = "id", allow_hyphen_values = true, value_parser = pasted::<String>)]
    through: Vec<String>,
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

/// The comment has an invisible character after each `@`, so that it mentions nobody.
fn pasted<T: FromStr>(text: &str) -> Result<T, T::Err> {
    text.replace(WORD_JOINER, "").parse()
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let mut triage = arguments.triage.open()?;
    let mut entry = arguments.entry();
    let earlier_name = match &arguments.id {
        Some(id) => identify(&triage, id, &mut entry)?,
        None => None,
    };
    let mark =
        entry.to_mark("").map_err(|cause| anyhow!(cause).context("cannot make this mark"))?;
    ensure!(!mark.has_expired(triage.today), "the day of --expires is past; give a later one");

    let (verdict, scope) = (mark.says.verdict, mark.scope.in_words());
    let name = match entry.id.as_ref().or(arguments.id.as_ref()) {
        Some(id) => earlier_name.unwrap_or_else(|| free_name(&triage, id, &mark.scope)),
        // Each weakening is accepted by a mark of its own, so the same command works again.
        None if verdict == model::MarkVerdict::Weaker => {
            numbered(&name_of_pattern(&mark), |name| triage.file.get(name).is_some())
        }
        None => name_of_pattern(&mark),
    };
    let has_expired = triage.file.get(&name).is_some_and(|old| old.has_expired(triage.today));
    ensure!(
        !has_expired || entry.expires.is_some(),
        "the mark {name} has expired and would stay so; give a later --expires, or unmark it first"
    );
    // The comment's command that accepts a weaker proof must work in a checkout without a run.
    let needs_preview = arguments.id.is_none() && entry.verdict != MarkVerdict::Weaker;
    if needs_preview {
        print(preview(&triage, mark, &arguments.pattern.tasks)?)?;
    }
    let is_declined = needs_preview && !arguments.dry_run && !arguments.yes && !confirm()?;
    let mut screen = Screen::default();
    if arguments.dry_run || is_declined {
        screen.row(BOLD, "Not written:", &scope);
    } else {
        triage.file.set(&name, &entry)?;
        triage.save()?;
        screen.row(BOLD, &format!("Marked {name} as {}:", verdict.name()), &scope);
        screen.row(BLUE, "Commit", &triage.file.path.display().to_string());
        if !entry.faults.is_empty() {
            screen.row(YELLOW, "Note:", ONE_TRACE);
        }
    }
    print(screen.into_text())?;
    Ok(Exit::Passed)
}

impl Arguments {
    fn entry(&self) -> Entry {
        let pattern = &self.pattern;
        let written = |globs: &[Glob]| globs.iter().cloned().map(WrittenGlob).collect();
        Entry {
            verdict: self.verdict,
            reason: self.reason.clone(),
            status: self.status,
            link: self.link.clone(),
            tags: self.tags.clone(),
            expires: self.expires,
            id: None,
            tasks: written(&pattern.tasks),
            paths: written(&pattern.paths),
            property: pattern.property.clone(),
            function: pattern.function.clone(),
            expression: pattern.expression.clone(),
            statement: pattern.statement.clone(),
            faults: pattern.faults.clone(),
            through: pattern.through.clone(),
            calls: written(&pattern.calls),
            hints: written(&pattern.hints),
            comparison: pattern.comparison,
            what: None,
            finding: None,
        }
    }
}

/// Makes `entry` the mark of the finding with this id. Gives the name of a mark that the last
/// check shows it to have.
fn identify(triage: &Triage, id: &str, entry: &mut Entry) -> Result<Option<String>> {
    if entry.has_plain_scope() {
        entry.id = Some(id.to_owned());
        return Ok(None);
    }
    let snapshot = triage.snapshot()?;
    let (task, finding) = find(&snapshot, &triage.snapshot_path(), id)?;
    entry.cover(marks::name_of(task, finding))?;
    Ok(triage.marks_of(&snapshot, &finding.id).pop())
}

/// Runs that did not know of each other may have given one id to two findings.
fn free_name(triage: &Triage, id: &str, scope: &MarkScope) -> String {
    let is_other = |old: &Mark| old.scope.in_words() != scope.in_words();
    numbered(id, |name| triage.file.get(name).is_some_and(is_other))
}

/// `name`, with a number after it if that is taken.
fn numbered(name: &str, is_taken: impl Fn(&String) -> bool) -> String {
    let mut names =
        [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// The same pattern gets the same name, so that marking it again changes its mark.
fn name_of_pattern(mark: &Mark) -> String {
    let verdict = mark.says.verdict;
    let kind = if verdict.is_for_tasks() { verdict.name() } else { "" };
    digest::sha256_of([&*mark.scope.in_words(), kind])[..12].to_owned()
}

fn preview(triage: &Triage, mark: Mark, tasks: &[Glob]) -> Result<String> {
    let snapshot = triage.snapshot().context("cannot show what the pattern covers")?;
    let noun = if mark.says.verdict.is_for_tasks() { "task" } else { "finding" };
    let mut rows = Vec::new();
    for covered in triage.covered(&[mark], &snapshot) {
        rows.extend(covered.tasks.iter().map(|index| task_label(&snapshot.tasks[*index])));
        for (task, index) in covered.findings {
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
    for glob in tasks.iter().filter(|glob| !snapshot.tasks.iter().any(|task| glob.names(&task.key)))
    {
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
