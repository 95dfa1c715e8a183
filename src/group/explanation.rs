//! A finding's explanation, and the steps that its failure depends on.

use rustc_hash::FxHashSet;

use super::inputs::Input;
use crate::locate::LocatedTrace;
use crate::locate::site::on_statement;
use crate::locate::steps::ShownStep;
use crate::locate::values::listed;
use crate::model::explanation::Explanation;
use crate::model::finding::TraceStep;
use crate::model::text::shorten;
use crate::model::trace::memory::{Fact, ObjectKind, Verbosity};
use crate::source::c::{known_functions, spelling, tokens};
use crate::source::{Statement, StatementKind};

/// How many steps a short trace has, not counting the calls that lead to the site.
const MAX_STEPS: usize = 14;
const MAX_TEXT_CHARS: usize = 90;

impl LocatedTrace<'_> {
    /// The reader's explanation, with the inputs that the failure depends on.
    pub fn explanation(&self, inputs: &[Input]) -> Explanation {
        let mut explanation = self.trace.explanation.clone();
        explanation.inputs.extend(inputs.iter().map(|input| input.fact.to_string()));
        if let Some(function) = self.library_function_with(&explanation.expression) {
            explanation.expression = format!("{function}()");
            explanation.claim.insert_str(0, "makes an access that ");
            explanation.values.clear();
        }

        explanation.values.retain(|value| !explanation.inputs.contains(value));
        explanation
    }

    /// The C library's function at the site, if `expression` is from the verifier's model of it.
    fn library_function_with(&self, expression: &str) -> Option<&str> {
        let site = on_statement(self.files, self.trace, *self.sites.points.first()?, None);
        let words = tokens::split(&self.files.statement(site.position)?.text);
        let variable =
            tokens::split(expression).into_iter().find(|word| tokens::is_identifier(word))?;
        let mut calls = words.windows(2).filter(|pair| pair[1] == "(").map(|pair| pair[0]);
        let is_access = expression.contains(['[', '*']) && !words.contains(&variable);
        calls.find(|name| is_access && known_functions::accesses_memory(name))
    }

    fn names_in(&self, events: &[&ShownStep]) -> FxHashSet<&str> {
        let statements = events.iter().filter_map(|event| {
            self.files.statement(on_statement(self.files, self.trace, event.point, None).position)
        });
        statements.flat_map(|statement| tokens::split(&statement.text)).collect()
    }

    /// The last visit of each statement that the failure depends on.
    pub fn decisive_steps(&self, decisive: &[&ShownStep], inputs: &[Input]) -> Vec<TraceStep> {
        let Some(memory) = &self.trace.memory else { return Vec::new() };
        let site: Vec<&ShownStep> =
            decisive.iter().copied().filter(|event| event.is_site).collect();
        let mut told = self.names_in(&site);
        told.extend(inputs.iter().flat_map(|input| tokens::split(&input.fact.name)));
        told.retain(|word| tokens::is_identifier(word));
        let names = self.names_in(decisive);
        let position =
            |event: &ShownStep| on_statement(self.files, self.trace, event.point, None).position;
        let place = |event: &ShownStep| {
            (event.point.frame, position(event).statement.ok_or(event.point.position.line))
        };
        let open_frames: FxHashSet<_> = site
            .iter()
            .flat_map(|event| self.call_tree.outwards(event.point))
            .map(|point| point.frame)
            .collect();
        let mut seen = FxHashSet::default();
        let (mut kept, mut others) = (Vec::new(), 0);
        for visit in decisive.chunk_by(|a, b| place(a) == place(b) && a.thread == b.thread).rev() {
            let is_essential = visit.iter().any(|event| event.is_essential);
            let statement = self.files.statement(position(visit[0]));
            let is_repeat = !seen.insert((position(visit[0]).function, place(visit[0]).1));
            let is_bookkeeping = statement.is_some_and(|statement| {
                matches!(statement.kind, StatementKind::Entry | StatementKind::Exit)
            });
            // An `if` that was not taken is left out, unless it tests a variable that the finding's
            // sentence names.
            let is_aside = statement.is_some_and(|test| {
                test.kind == StatementKind::Condition
                    && !tokens::split(&test.text).iter().any(|word| told.contains(word))
            }) && visit.iter().all(|event| event.outcome != Some(true));
            if !is_essential && (is_repeat || is_bookkeeping || is_aside || others == MAX_STEPS) {
                continue;
            }

            let steps: Vec<TraceStep> = visit.iter().map(|event| self.trace_step(event)).collect();
            let mut facts: Vec<Fact> = Vec::new();
            for step in visit.iter().filter_map(|event| event.point.step) {
                let view = memory.after(step);
                for part in memory.assigned_by(step) {
                    let is_passed_on = is_essential
                        && view
                            .address(part)
                            .is_some_and(|to| memory.object_of(to.part).is_block());
                    let object = memory.object_of(part);
                    let is_named = object.is_block() || names.contains(&*object.name);
                    let Some(fact) = view.fact(part, Verbosity::Short) else { continue };
                    let is_plain_to_see = statement.is_some_and(|statement| {
                        spelling::tidy(&statement.text) == fact.to_string()
                    });
                    facts.retain(|earlier| earlier.name != fact.name);
                    if is_named
                        && !is_passed_on
                        && !is_plain_to_see
                        && object.kind != ObjectKind::Result
                    {
                        facts.push(fact);
                    }
                }
            }
            // The guards that a validator passed before it returned would crowd out the harness.
            let has_returned =
                !open_frames.is_empty() && !open_frames.contains(&visit[0].point.frame);
            if has_returned
                && !is_essential
                && facts.is_empty()
                && statement.is_some_and(is_guard_macro)
            {
                continue;
            }
            others += usize::from(!is_essential);
            let lead = steps
                .iter()
                .rfind(|step| step.violation)
                .or(steps.iter().rfind(|step| step.essential))
                .unwrap_or(&steps[0]);
            // On the line of a `for`, the step with an outcome is the loop's test.
            let has_outcome = steps.iter().any(|step| step.branch.is_some());
            let test = has_outcome.then(|| self.condition_on_line(visit[0])).flatten();
            let statement = statement
                .filter(|statement| statement.kind == StatementKind::Condition)
                .or(test)
                .or(statement);
            let statement = if is_bookkeeping { None } else { statement };
            let text = statement.map(|Statement { kind, text, repeats, .. }| match kind {
                StatementKind::Condition if *repeats => {
                    format!("while ({})", spelling::tidy(text))
                }
                StatementKind::Condition if !text.starts_with("case ") => {
                    format!("if ({})", spelling::tidy(text))
                }
                _ => spelling::tidy(&spelling::without_casts(text).join(" ")),
            });
            kept.push(TraceStep {
                text: text.or(lead.text.clone()).map(|text| shorten(&text, MAX_TEXT_CHARS)),
                branch: steps.iter().rev().find_map(|step| step.branch),
                values: listed(facts.iter().map(Fact::to_string)),
                ..lead.clone()
            });
        }
        kept.reverse();
        kept
    }

    fn condition_on_line(&self, event: &ShownStep) -> Option<&Statement> {
        let position = event.point.position;
        let body = self.files.program.body(position.function?);
        let mut statements = body.statements_at(position.line?).map(|index| body.statement(index));
        statements.find(|statement| statement.kind == StatementKind::Condition)
    }
}

/// Such as `ENSURE(b->size <= b->allocated)`, unless it is an assumption.
fn is_guard_macro(statement: &Statement) -> bool {
    let is_macro = |name: &str| !name.contains(char::is_lowercase);
    statement.kind == StatementKind::Plain
        && matches!(tokens::split(&statement.text)[..], [name, "(", ..] if is_macro(name) && !known_functions::sounds_like_assume(name))
}
