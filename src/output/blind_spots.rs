//! What a proof leaves out, with no baseline needed: for `proofwatch scope` and the report.

use std::collections::BTreeSet;

use serde::Serialize;

use super::terminal::{BLUE, BOLD, DIM, Screen};
use super::words;
use crate::model::code::ClauseKind;
use crate::model::diff::{Diff, TaskChange};
use crate::model::scope::{ContractPurpose, FunctionScope, Reach, Scope};

const NO_COVERAGE: &str = "unknown; keep the output of `cbmc --cover location` beside the result, as `proofwatch run` does";

#[derive(Serialize)]
pub struct Row {
    pub label: &'static str,
    pub text: String,
    /// The file and the line that it is about.
    pub place: Option<(String, u32)>,
}

/// The functions whose contracts some task of the run proves.
pub fn proved_contracts(diff: &Diff) -> BTreeSet<&String> {
    let scopes = diff
        .tasks
        .iter()
        .filter(|task| task.has_trusted_verdict() && task.proof.is_some())
        .flat_map(|task| &task.scope);
    scopes.flat_map(|scope| &scope.premises.proved_contracts).collect()
}

pub fn rows(scope: &Scope, proved_contracts: &BTreeSet<&String>) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |label, text: String, place: Option<(&String, u32)>| {
        rows.push(Row { label, text, place: place.map(|(file, line)| (file.clone(), line)) });
    };
    let (premises, subject) = (&scope.premises, scope.subject_role());
    if let Some(classes) = scope.classes {
        let objects: Vec<&str> = classes.iter().map(|class| class.object()).collect();
        add(
            "checks",
            if objects.is_empty() { "nothing".to_owned() } else { objects.join(", ") },
            None,
        );
    }
    let under_proof = || scope.functions.iter().filter(|function| function.code.role <= subject);
    let count = |reach| under_proof().map(|function| function.count(reach)).sum::<usize>();
    match (count(Reach::Reached), count(Reach::Unreached)) {
        (0, 0) if !premises.has_coverage => add("reaches", NO_COVERAGE.to_owned(), None),
        (reached, unreached) => add(
            "reaches",
            format!("{reached} of {}", words::count(reached + unreached, "statement")),
            None,
        ),
    }
    for (function, lines) in under_proof()
        .map(|function| (function, unreached_lines(function)))
        .filter(|(_, lines)| !lines.is_empty())
    {
        let range = |&(first, last): &(u32, u32)| {
            if first == last { first.to_string() } else { format!("{first}-{last}") }
        };
        let ranges: Vec<String> = lines.iter().map(range).collect();
        add(
            "unreached",
            format!("{}, lines {}", function.code.name, ranges.join(", ")),
            Some((&function.code.file, lines[0].0)),
        );
    }
    scope.dead_checks.iter().for_each(|check| add("unreached", check.clone(), None));
    let of_functions =
        scope.used_functions().map(|function| (&function.code.file, &function.text.syntax));
    let proved =
        scope.contracts.iter().filter(|contract| contract.purpose == ContractPurpose::Proved);
    for (file, syntax) in
        of_functions.chain(proved.map(|contract| (&contract.file, &contract.syntax)))
    {
        let assumptions = syntax
            .clauses()
            .filter(|(kind, _)| matches!(kind, ClauseKind::Assumes | ClauseKind::Requires));
        assumptions
            .for_each(|(_, clause)| add("assumes", clause.text.clone(), Some((file, clause.line))));
    }
    for setting in &scope.settings {
        let label = match &*setting.name {
            "stub" => "stub",
            "unwind" | "default-unwind" => "bound",
            _ => continue,
        };
        add(
            label,
            setting.value.clone(),
            setting.place.as_ref().map(|place| (&place.file, place.line)),
        );
    }
    let calls = under_proof().flat_map(|caller| &caller.text.calls);
    let called: BTreeSet<&String> = calls.map(|call| &call.name).collect();
    for stub in scope
        .used_functions()
        .filter(|function| function.code.role > subject && called.contains(&function.code.name))
    {
        add("stub", stub.code.name.clone(), Some((&stub.code.file, stub.code.line())));
    }
    premises.stubs.iter().for_each(|name| add("no body", name.clone(), None));
    for name in &premises.used_contracts {
        let remark = if proved_contracts.contains(name) { "" } else { ", which no task proves" };
        add("trusts", format!("the contract of {name}{remark}"), None);
    }
    if premises.cuts_paths {
        add("bound", "paths are cut off, and nothing tests that they end there".to_owned(), None);
    }
    premises.warnings.iter().for_each(|warning| add("warning", warning.clone(), None));
    rows
}

/// The first lines of each run of unreached statements.
fn unreached_lines(function: &FunctionScope) -> Vec<(u32, u32)> {
    let known: Vec<usize> = function
        .code
        .inner_statements()
        .filter(|statement| function.reach[*statement] != Reach::Unknown)
        .collect();
    let runs = known.chunk_by(|a, b| function.reach[*a] == function.reach[*b]);
    let unreached = runs.filter(|run| function.reach[run[0]] == Reach::Unreached);
    let line = |index: usize| function.code.statements[index].line;
    unreached.map(|run| (line(run[0]), line(run[run.len() - 1]))).collect()
}

pub fn terminal(diff: &Diff, tasks: &[&TaskChange], other_proofs: &[&String]) -> String {
    let (mut screen, proved) = (Screen::default(), proved_contracts(diff));
    for task in tasks {
        screen.gap();
        screen.line(BOLD, &task.key.name);
        let Some(scope) = &task.scope else {
            screen.line(DIM, "  Nothing is known of its scope: it has had no verdict, or its sources are missing.");
            continue;
        };
        for row in rows(scope, &proved) {
            let place =
                row.place.map(|(file, line)| format!(" ({file}:{line})")).unwrap_or_default();
            screen.row(BLUE, &format!("{:>11}", row.label), &(row.text + &place));
        }
    }
    if !other_proofs.is_empty() {
        screen.gap();
        screen.line(BOLD, "In the sources, but not run by this job");
        other_proofs.iter().for_each(|name| screen.row(BLUE, "  -", name));
    }
    screen.into_text()
}
