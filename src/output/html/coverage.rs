//! The chunk of the coverage view: this run's lines and functions beside the baseline's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::chunk::{Chunk, PagePart};
use super::scope;
use crate::model::code::FunctionCode;
use crate::model::coverage::{Coverage, FileCoverage, FunctionCoverage, Tally};
use crate::model::diff::{Diff, TaskChange};
use crate::model::lines::Lines;
use crate::model::property::Property;
use crate::model::scope::{Reach, Scope};

type Files = BTreeMap<String, FileCoverage>;
/// A first and a last line.
type Span = (u32, u32);

const WHOLE_FILE: Span = (0, u32::MAX);

#[derive(Serialize)]
struct CoverageView<'a> {
    /// None for the union of all properties.
    property: Option<&'a Property>,
    files: Vec<FileRow>,
}

#[derive(Serialize)]
struct FileRow {
    file: String,
    /// None if only the baseline has the file.
    lines: Option<Tally>,
    earlier: Option<Tally>,
    code: Vec<(u32, u32)>,
    reached: Vec<(u32, u32)>,
    /// The lines that only the baseline reached, and those that only this run does; sorted.
    lost: Vec<u32>,
    gained: Vec<u32>,
    /// Some of its code has other lines than in the baseline, and could not be compared.
    is_edited: bool,
    functions: Vec<FunctionRow>,
}

#[derive(Serialize)]
struct FunctionRow {
    name: String,
    line: u32,
    is_reached: bool,
    lines: Tally,
    earlier: Option<Tally>,
}

/// The coverage files of a run, and what its tasks' scopes say of the code under proof.
pub fn of_run(diff: &Diff, baseline: Option<&Diff>) -> Result<Option<PagePart>> {
    let whole = |diff: &Diff| {
        let mut coverage = diff.coverage.clone();
        // A task that was not verified again must not make its lines look lost.
        let is_compared = |task: &&TaskChange| task.is_left_out() || scope::current(task).is_some();
        // A coverage file counts lines in its own way, so no scope adds to a source that it has.
        let covered: BTreeSet<&String> = diff.coverage.0.values().flat_map(Files::keys).collect();
        for task in diff.tasks.iter().filter(is_compared) {
            let Some(subject) = task.scope.as_ref().map(Scope::subject_role) else { continue };
            add_scope(&mut coverage, task, |code| {
                code.role <= subject && !covered.contains(&code.file)
            });
        }
        coverage
    };
    detail(&whole(diff), baseline.map(whole).as_ref())
}

/// One task's coverage, with its harness.
pub fn of_task(task: &TaskChange, baseline: Option<&Diff>) -> Result<Option<PagePart>> {
    let own = |task: &TaskChange| {
        let mut coverage = Coverage::default();
        add_scope(&mut coverage, task, |_code| true);
        coverage
    };
    let earlier = baseline.and_then(|baseline| baseline.task(&task.key));
    detail(&own(task), earlier.map(own).as_ref())
}

fn add_scope(
    coverage: &mut Coverage,
    task: &TaskChange,
    is_wanted: impl Fn(&FunctionCode) -> bool,
) {
    let Some(scope) = &task.scope else { return };
    for function in scope.functions.iter().filter(|function| is_wanted(&function.code)) {
        let code = &function.code;
        let lines = |least: Reach| -> Lines {
            let known =
                code.inner_statements().filter(|statement| function.reach[*statement] >= least);
            known.map(|statement| code.statements[statement].line).collect()
        };
        let mut file = FileCoverage {
            code: lines(Reach::Unreached),
            reached: lines(Reach::Reached),
            ..FileCoverage::default()
        };
        if file.code.count() > 0 {
            let reached = file.reached.count() > 0;
            file.add_function(code.name.clone(), FunctionCoverage { line: code.line(), reached });
            coverage.add_file(task.key.property.clone(), code.file.clone(), file);
        }
    }
}

fn detail(head: &Coverage, baseline: Option<&Coverage>) -> Result<Option<PagePart>> {
    if head.0.is_empty() {
        return Ok(None);
    }
    let union = (head.0.len() > 1).then_some(None);
    let view = |property| CoverageView::new(property, head, baseline);
    let views: Vec<_> = union.into_iter().chain(head.0.keys().map(Some)).map(view).collect();
    let files = head.0.values().flat_map(Files::keys).cloned().collect();
    Ok(Some(PagePart { chunk: Chunk::of(&views)?, files }))
}

impl<'a> CoverageView<'a> {
    fn new(property: Option<&'a Property>, head: &Coverage, baseline: Option<&Coverage>) -> Self {
        let now = files_of(head, property);
        let earlier = baseline.map(|baseline| files_of(baseline, property)).unwrap_or_default();
        let names: BTreeSet<&String> = now.keys().chain(earlier.keys()).collect();
        let row = |name: &String| FileRow::new(name, now.get(name), earlier.get(name));
        Self { property, files: names.into_iter().map(row).collect() }
    }
}

fn files_of(coverage: &Coverage, property: Option<&Property>) -> Files {
    let mut files = Files::new();
    let chosen =
        coverage.0.iter().filter(|(own, _)| property.is_none_or(|property| *own == property));
    for (name, file) in chosen.flat_map(|(_, files)| files) {
        files.entry(name.clone()).or_default().add(file.clone());
    }
    files
}

impl FileRow {
    fn new(name: &str, now: Option<&FileCoverage>, earlier: Option<&FileCoverage>) -> Self {
        let earlier_functions: BTreeMap<String, Tally> =
            earlier.into_iter().flat_map(functions).map(|row| (row.name, row.lines)).collect();
        let compared = |function: FunctionRow| FunctionRow {
            earlier: earlier_functions.get(&function.name).copied(),
            ..function
        };
        let changes = now.zip(earlier).map(|(now, earlier)| LineChanges::new(now, earlier));
        let LineChanges { lost, gained, is_edited } = changes.unwrap_or_default();
        Self {
            file: name.to_owned(),
            lines: now.map(FileCoverage::lines),
            earlier: earlier.map(FileCoverage::lines),
            code: now.map(|file| file.code.ranges().to_vec()).unwrap_or_default(),
            reached: now.map(|file| file.reached.ranges().to_vec()).unwrap_or_default(),
            lost,
            gained,
            is_edited,
            functions: now.into_iter().flat_map(functions).map(compared).collect(),
        }
    }
}

#[derive(Default)]
struct LineChanges {
    lost: Vec<u32>,
    gained: Vec<u32>,
    is_edited: bool,
}

impl LineChanges {
    /// Lines shift, so they are paired by their order in each function that has as many as before.
    fn new(now: &FileCoverage, earlier: &FileCoverage) -> Self {
        let mut changes = Self::default();
        let mut compare = |span: Span, earlier_span: Span| {
            let is_alike = count_in(&now.code, span) == count_in(&earlier.code, earlier_span);
            let pairs = lines_in(&now.code, span).zip(lines_in(&earlier.code, earlier_span));
            if !is_alike {
                return false;
            }
            for (line, before) in pairs {
                let is_reached =
                    |file: &FileCoverage, line| count_in(&file.reached, (line, line)) > 0;
                match (is_reached(earlier, before), is_reached(now, line)) {
                    (true, false) => changes.lost.push(line),
                    (false, true) => changes.gained.push(line),
                    _ => {}
                }
            }
            true
        };
        let earlier_spans: BTreeMap<_, _> = spans(earlier).into_iter().collect();
        let mut is_edited = now.functions.is_empty() && !compare(WHOLE_FILE, WHOLE_FILE);
        for (name, span) in spans(now) {
            is_edited |= !earlier_spans.get(name).is_some_and(|before| compare(span, *before));
        }
        Self { is_edited, ..changes }
    }
}

/// Coverage files say only where a function starts, so it is taken to end before the next one.
fn spans(file: &FileCoverage) -> Vec<(&String, Span)> {
    let mut all: Vec<_> =
        file.functions.iter().map(|(name, function)| (name, function.line)).collect();
    all.sort_by_key(|(_, line)| *line);
    let last_line = |first: u32| {
        all.get(all.partition_point(|(_, line)| *line <= first)).map_or(u32::MAX, |next| next.1 - 1)
    };
    all.iter().map(|(name, first)| (*name, (*first, last_line(*first)))).collect()
}

fn functions(file: &FileCoverage) -> Vec<FunctionRow> {
    let row = |(name, span): (&String, Span)| FunctionRow {
        name: name.clone(),
        line: span.0,
        is_reached: file.functions[name].reached,
        lines: Tally { reached: count_in(&file.reached, span), total: count_in(&file.code, span) },
        earlier: None,
    };
    spans(file).into_iter().map(row).collect()
}

fn ranges_in(lines: &Lines, (first, last): Span) -> impl Iterator<Item = Span> {
    let ranges = lines.ranges();
    let from_first = ranges[ranges.partition_point(|range| range.1 < first)..].iter();
    let overlapping = from_first.take_while(move |range| range.0 <= last);
    overlapping.map(move |range| (range.0.max(first), range.1.min(last)))
}

fn lines_in(lines: &Lines, span: Span) -> impl Iterator<Item = u32> {
    ranges_in(lines, span).flat_map(|(first, last)| first..=last)
}

fn count_in(lines: &Lines, span: Span) -> u64 {
    ranges_in(lines, span).map(|(first, last)| u64::from(last - first) + 1).sum()
}
