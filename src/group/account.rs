//! A finding's account, and the steps that its failure depends on.

use rustc_hash::FxHashSet;

use crate::locate::LocatedTrace;
use crate::locate::site::on_statement;
use crate::locate::steps::ShownStep;
use crate::model::account::Account;
use crate::model::finding::TraceStep;
use crate::model::text::shorten;
use crate::source::c::{known_functions, spelling, tokens};
use crate::source::{Statement, StatementKind};

const MAX_INPUTS: usize = 8;
/// Besides the calls that lead to the site.
const MAX_STEPS: usize = 14;
const MAX_TEXT_CHARS: usize = 90;

impl LocatedTrace<'_> {
    /// The reader's account, with only the inputs that matter and the values that are certain.
    pub fn account(&self, decisive: &[&ShownStep]) -> Account {
        let mut account = self.trace.account.clone();
        if self.trace.steps.len() > 1 && !self.names_in(decisive).is_empty() {
            account.inputs.retain(|input| self.is_read(variable_of(input), decisive));
        }
        // A trace does not say which of two variables of one name is meant.
        let function = self.sites.points.first().and_then(|site| site.position.function);
        let locals = function.map_or(&[][..], |function| &self.files.program.body(function).locals);
        account
            .values
            .retain(|fact| locals.iter().filter(|it| *it == variable_of(fact)).count() < 2);
        if let Some(function) = self.library_function_with(&account.expression) {
            account.expression = format!("{function}()");
            account.claim.insert_str(0, "makes an access that ");
            account.values.clear();
        }
        account.inputs.retain(|input| !account.values.contains(input));
        account.inputs.truncate(MAX_INPUTS);
        account
    }

    /// The C library's function at the site, if `expression` is from the verifier's model of it.
    fn library_function_with(&self, expression: &str) -> Option<&str> {
        let site = on_statement(self.files, self.trace, *self.sites.points.first()?, None);
        let words = tokens::split(&self.files.statement(site.position)?.text);
        let variable =
            tokens::split(expression).into_iter().find(|it| tokens::is_identifier(it))?;
        let mut calls = words.windows(2).filter(|it| it[1] == "(").map(|it| it[0]);
        let is_access = expression.contains(['[', '*']) && !words.contains(&variable);
        calls.find(|name| is_access && known_functions::accesses_memory(name))
    }

    fn names_in(&self, events: &[&ShownStep]) -> FxHashSet<&str> {
        let statements = events.iter().filter_map(|it| {
            self.files.statement(on_statement(self.files, self.trace, it.point, None).position)
        });
        statements.flat_map(|statement| tokens::split(&statement.text)).collect()
    }

    /// Whether one of the statements reads the variable, and does not merely assign it.
    fn is_read(&self, variable: &str, events: &[&ShownStep]) -> bool {
        let statements = events.iter().filter_map(|it| {
            self.files.statement(on_statement(self.files, self.trace, it.point, None).position)
        });
        let assignment = format!("{variable} = ");
        statements
            .map(|it| it.text.strip_prefix(&assignment).unwrap_or(&it.text))
            .any(|it| tokens::split(it).contains(&variable))
    }

    /// The last visit of each statement that the failure depends on.
    pub fn decisive_steps(&self, decisive: &[&ShownStep], account: &Account) -> Vec<TraceStep> {
        let facts = account.values.iter().chain(&account.inputs);
        let told: FxHashSet<&str> = facts
            .flat_map(|fact| tokens::split(fact.split(" = ").next().unwrap_or_default()))
            .filter(|it| tokens::is_identifier(it))
            .collect();
        let names = self.names_in(decisive);
        let position =
            |event: &ShownStep| on_statement(self.files, self.trace, event.point, None).position;
        let place = |event: &ShownStep| {
            (event.point.frame, position(event).statement.ok_or(event.point.position.line))
        };
        let mut seen = FxHashSet::default();
        let (mut kept, mut others) = (Vec::new(), 0);
        for visit in decisive.chunk_by(|a, b| place(a) == place(b) && a.thread == b.thread).rev() {
            let is_essential = visit.iter().any(|event| event.is_essential);
            let statement = self.files.statement(position(visit[0]));
            let is_repeat = !seen.insert((position(visit[0]).function, place(visit[0]).1));
            let is_bookkeeping = statement
                .is_some_and(|it| matches!(it.kind, StatementKind::Entry | StatementKind::Exit));
            // A test that was passed by, and that is about nothing in the sentence, tells little.
            let is_aside = statement.is_some_and(|it| {
                it.kind == StatementKind::Condition
                    && !tokens::split(&it.text).iter().any(|it| told.contains(it))
            }) && visit.iter().all(|event| event.outcome != Some(true));
            if !is_essential && (is_repeat || is_bookkeeping || is_aside || others == MAX_STEPS) {
                continue;
            }
            others += usize::from(!is_essential);
            let steps: Vec<TraceStep> = visit.iter().map(|event| self.trace_step(event)).collect();
            let mut facts: Vec<&str> = Vec::new();
            for fact in visit.iter().rev().flat_map(|event| self.facts_at(event).into_iter().rev())
            {
                let is_new = !facts
                    .iter()
                    .any(|known| known.split(" = ").next() == fact.split(" = ").next());
                let is_plain_to_see = statement.is_some_and(|it| spelling::tidy(&it.text) == fact);
                let is_passed_on =
                    fact.contains(" = byte 0 of ") && visit.iter().any(|it| it.is_essential);
                let short = fact.split(" allocated at ").next().unwrap_or(fact);
                facts.extend(
                    (is_new
                        && !is_plain_to_see
                        && !is_passed_on
                        && names.contains(variable_of(fact)))
                    .then_some(short),
                );
            }
            facts.reverse();
            let lead = steps
                .iter()
                .rfind(|step| step.violation)
                .or(steps.iter().rfind(|step| step.essential))
                .unwrap_or(&steps[0]);
            // On the line of a `for`, the step with an outcome is the loop's test.
            let has_outcome = steps.iter().any(|step| step.branch.is_some());
            let test = has_outcome.then(|| self.condition_on_line(visit[0])).flatten();
            let statement =
                statement.filter(|it| it.kind == StatementKind::Condition).or(test).or(statement);
            let text = statement.filter(|_| !is_bookkeeping).map(|it| match it.kind {
                StatementKind::Condition if it.repeats => {
                    format!("while ({})", spelling::tidy(&it.text))
                }
                StatementKind::Condition if !it.text.starts_with("case ") => {
                    format!("if ({})", spelling::tidy(&it.text))
                }
                _ => spelling::tidy(&spelling::without_casts(&it.text).join(" ")),
            });
            kept.push(TraceStep {
                text: text.or(lead.text.clone()).map(|text| shorten(&text, MAX_TEXT_CHARS)),
                branch: steps.iter().rev().find_map(|step| step.branch),
                values: Some(shorten(&facts.join(", "), 2 * MAX_TEXT_CHARS))
                    .filter(|it| !it.is_empty()),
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

    fn facts_at(&self, event: &ShownStep) -> Vec<&str> {
        let step = event.point.step.map(|step| &self.trace.steps[step]);
        let values =
            step.and_then(|step| step.assumption.as_ref()).map_or(&[][..], |it| it.values());
        values
            .iter()
            .filter_map(|value| value.in_words.as_deref())
            .filter(|it| !it.is_empty())
            .collect()
    }
}

/// `v` for `v->size = 3`.
fn variable_of(fact: &str) -> &str {
    let fact = fact.trim_start_matches('*');
    &fact[..fact.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(fact.len())]
}
