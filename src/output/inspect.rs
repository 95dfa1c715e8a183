//! `proofwatch inspect`: one witness, as a call tree or as its invariants.

use anstyle::Style;
use anyhow::Result;
use serde::Serialize;

use super::terminal::{BLUE, BOLD, DIM, RED, Screen, YELLOW};
use super::{json, words};
use crate::model::finding::{Site, TraceStep, position};
use crate::model::output::{Invariant, VerifierOutput};
use crate::model::property::Property;
use crate::model::task::Verdict;
use crate::model::text::shorten;
use crate::model::trace::Step;

const MAX_INVARIANT_CHARS: usize = 400;

/// Also the form of `--json`. The fields of its first trace are repeated at the top.
#[derive(Serialize)]
pub struct Inspection<'a> {
    kind: &'static str,
    property: Property,
    producer: Option<&'a str>,
    program: Option<&'a str>,
    status: Option<&'a str>,
    threads: usize,
    invariants: usize,
    /// The lines that the file itself gives for the violation.
    stated_lines: Vec<u32>,
    site: Option<Site>,
    steps: Vec<TraceStep>,
    other_traces: Vec<InspectedTrace>,
    /// With contracts and ghosts, which `invariants` does not count.
    invariant_list: Vec<&'a Invariant>,
    /// Useful elements that the witness does not have.
    lacks: Vec<&'static str>,
}

#[derive(Serialize, Default)]
pub struct InspectedTrace {
    pub property: Property,
    pub site: Option<Site>,
    pub steps: Vec<TraceStep>,
}

impl<'a> Inspection<'a> {
    pub fn new(
        witness: &'a VerifierOutput<'_>,
        specification: Property,
        mut traces: Vec<InspectedTrace>,
    ) -> Self {
        let first = if traces.is_empty() {
            InspectedTrace { property: specification, ..InspectedTrace::default() }
        } else {
            traces.remove(0)
        };
        Self {
            kind: match witness.verdict {
                Verdict::False => "violation",
                Verdict::True => "correctness",
                Verdict::Unknown if witness.traces.is_empty() => "unknown",
                Verdict::Unknown => "violation",
            },
            property: first.property,
            producer: witness.header.producer.as_deref(),
            program: witness.header.program_file.as_deref(),
            status: witness.status.as_deref(),
            threads: witness.traces.first().map_or(1, |trace| trace.thread_count()),
            invariants: witness.invariants.len(),
            stated_lines: witness
                .traces
                .first()
                .map(|trace| trace.stated_lines())
                .unwrap_or_default(),
            site: first.site,
            steps: first.steps,
            other_traces: traces,
            invariant_list: witness.invariants.iter().chain(&witness.annotations).collect(),
            lacks: lacks(witness),
        }
    }

    pub fn json(&self) -> Result<Vec<u8>> {
        json::pretty(self)
    }

    /// Unless `shows_all`, calls that lead to no hint are folded.
    pub fn text(&self, shows_all: bool) -> String {
        let mut screen = Screen::default();
        let facts = [
            self.producer.map(|producer| format!("by {producer}")),
            self.program.map(|program| format!("for {program}")),
            self.status.map(|status| format!("({status})")),
        ];
        screen.row(
            BOLD,
            &format!("{} witness, {}", words::capitalized(self.kind), self.property),
            &facts.into_iter().flatten().collect::<Vec<_>>().join(" "),
        );
        let others = self.other_traces.iter().map(|trace| (&trace.site, &trace.steps));
        for (site, steps) in std::iter::once((&self.site, &self.steps)).chain(others) {
            screen.gap();
            call_tree(&mut screen, steps, shows_all);
            if let Some(site) = site {
                screen.gap();
                screen.site(site);
            }
        }
        for invariant in self
            .invariant_list
            .iter()
            .filter(|invariant| shows_all || !matches!(invariant.text.as_str(), "true" | "1"))
        {
            let place = invariant.line.map(|line| position(invariant.file.as_deref(), line));
            let label: Vec<String> = place
                .into_iter()
                .chain(invariant.scope.as_ref().map(|scope| format!("in {scope}")))
                .collect();
            let limit = if shows_all { usize::MAX } else { MAX_INVARIANT_CHARS };
            screen.row(
                BLUE,
                &format!(
                    "  {}:",
                    if label.is_empty() { "anywhere".to_owned() } else { label.join(" ") }
                ),
                &shorten(&invariant.text, limit),
            );
        }
        if !self.lacks.is_empty() {
            screen.gap();
            screen.row(YELLOW, "It lacks:", &self.lacks.join(", "));
        }
        screen.into_text()
    }
}

fn call_tree(screen: &mut Screen, steps: &[TraceStep], shows_all: bool) {
    // Each step that is shown, with the number of steps folded into it.
    let mut shown: Vec<(TraceStep, usize)> = Vec::new();
    let mut folds: Vec<Option<usize>> = Vec::new();
    let has_goal = steps.iter().any(|step| step.essential);
    for step in steps {
        folds.resize(folds.len().max(step.thread as usize + 1), None);
        let fold = &mut folds[step.thread as usize];
        match fold.filter(|call| step.depth > shown[*call].0.depth && !step.essential) {
            Some(call) => shown[call].1 += 1,
            None => {
                let is_entry = step.depth == 0 && step.calls == step.function;
                *fold = (has_goal
                    && !shows_all
                    && step.calls.is_some()
                    && !step.essential
                    && !is_entry)
                    .then_some(shown.len());
                shown.push((step.clone(), 0));
            }
        }
    }
    let (steps, folded): (Vec<TraceStep>, Vec<usize>) = shown.into_iter().unzip();
    for ((line, step), folded) in words::listing(&steps).into_iter().zip(&steps).zip(folded) {
        let style = match step {
            TraceStep { violation: true, .. } => RED,
            TraceStep { hints, .. } if !hints.is_empty() => BLUE,
            TraceStep { inferred: true, .. } => DIM,
            _ => Style::new(),
        };
        screen.row(
            style,
            &line,
            &if folded > 0 {
                format!("[{} folded]", words::count(folded, "step"))
            } else {
                String::new()
            },
        );
    }
}

/// The useful elements that a witness does not have.
pub fn lacks(witness: &VerifierOutput<'_>) -> Vec<&'static str> {
    let steps = || witness.traces.iter().flat_map(|trace| &trace.steps).chain(&witness.explored);
    let has = |element: fn(&Step<'_>) -> bool| steps().any(element);
    let is_proof = witness.verdict == Verdict::True;
    let states_property = witness.header.specification != Property::Unknown
        || witness.traces.iter().any(|trace| trace.property != Property::Unknown);
    let elements = [
        ("a specification", states_property),
        ("a program file", witness.header.program_file.is_some() || !witness.files.is_empty()),
        ("a program hash", witness.header.program_hash.is_some()),
        ("invariants", !is_proof || !witness.invariants.is_empty()),
        ("line numbers", is_proof || has(|step| step.line.is_some())),
        (
            "calls",
            is_proof || has(|step| step.enters.as_deref().is_some_and(|name| name != "main")),
        ),
        ("returns", is_proof || has(|step| step.leaves.is_some())),
        ("branch outcomes", is_proof || has(|step| step.branch.is_some())),
        ("values", is_proof || has(|step| step.assumption.is_some())),
        ("hints", is_proof || has(|step| !step.hints.is_empty())),
        ("the violating statement", is_proof || has(|step| step.is_violation)),
    ];
    elements.into_iter().filter(|element| !element.1).map(|element| element.0).collect()
}
