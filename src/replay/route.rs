//! The statements that a trace runs through, with those that it skips between two steps.

use pathfinding::directed::bfs::bfs;

use super::case::StatementLines;
use super::facts;
use crate::locate::ResolvedFiles;
use crate::model::trace::{Step, Trace};
use crate::model::value::{Assumption, RESULT};
use crate::source::c::tokens;
use crate::source::{Body, FunctionId, StatementKind, Target};

/// One execution of a statement.
pub struct Visit<'t> {
    pub function: Option<FunctionId>,
    statement: u32,
    /// Tells apart the calls that are open at one time.
    pub depth: usize,
    pub place: Option<StatementLines>,
    pub text: String,
    /// The functions without a body that it calls.
    pub external_calls: Vec<String>,
    /// It calls a function of the program, so a trace may come back to it.
    pub is_call: bool,
    has_macro: bool,
    pub is_condition: bool,
    pub outcome: Option<bool>,
    /// Their indices in the trace; none if the trace skips the statement.
    pub steps: Vec<usize>,
    /// The trace has a step on it, or on the `switch` of which it is a case.
    pub is_shown: bool,
    pub assumptions: Vec<&'t Step<'t>>,
}

impl Visit<'_> {
    pub fn is_in_several_arguments(&self, function: &str) -> bool {
        if self.text.matches(function).count() < 2 || self.has_macro {
            return false;
        }
        let words = tokens::split(&self.text);
        let mut lists = words
            .iter()
            .filter(|word| tokens::is_identifier(word))
            .filter_map(|callee| tokens::arguments(&words, callee));
        lists.any(|arguments| {
            arguments.iter().filter(|argument| argument.contains(&function)).count() > 1
        })
    }
}

struct Router<'t> {
    files: &'t ResolvedFiles<'t>,
    visits: Vec<Visit<'t>>,
    /// The latest visit of each open call.
    frames: Vec<usize>,
}

pub fn visits<'t>(files: &'t ResolvedFiles<'t>, trace: &'t Trace<'t>) -> Vec<Visit<'t>> {
    let mut router = Router { files, visits: Vec::new(), frames: Vec::new() };
    for (index, step) in trace.steps.iter().enumerate() {
        let position = files.position(step);
        let found = match position.function.zip(position.line) {
            Some((function, line)) => router.go_to(function, line, step),
            None => router.without_source(step),
        };
        let visit = &mut router.visits[found];
        visit.steps.push(index);
        visit.is_shown = true;
        visit.assumptions.extend(step.assumption.is_some().then_some(step));
        // A witness gives the outcome of each operand of `&&` and `||`, not that of the whole.
        if visit.is_condition && !visit.text.contains("&&") && !visit.text.contains("||") {
            visit.outcome = step.branch.or(visit.outcome);
        }
    }
    router.visits
}

impl<'t> Router<'t> {
    fn without_source(&mut self, step: &Step<'_>) -> usize {
        let text = tokens::normalize(step.text.as_deref().unwrap_or_default());
        let words = tokens::split(&text);
        let calls = words.windows(2).filter(|pair| pair[1] == "(").map(|pair| pair[0].to_owned());
        let (file, line) = self.files.original(self.files.position(step));
        self.visits.push(Visit {
            function: None,
            statement: 0,
            depth: 0,
            place: file.zip(line).map(|(file, line)| StatementLines { file, lines: line..=line }),
            external_calls: calls.collect(),
            text,
            is_call: false,
            has_macro: false,
            is_shown: false,
            is_condition: false,
            outcome: None,
            steps: Vec::new(),
            assumptions: Vec::new(),
        });
        self.visits.len() - 1
    }

    fn go_to(&mut self, function: FunctionId, line: u32, step: &Step<'_>) -> usize {
        let body = self.files.program.body(function);
        let open =
            self.frames.iter().rposition(|frame| self.visits[*frame].function == Some(function));
        self.frames.truncate(open.map_or(self.frames.len(), |frame| frame + 1));
        let mut goals: Vec<u32> = body.statements_at(line).collect();
        let is_condition =
            |statement: &u32| body.statement(*statement).kind == StatementKind::Condition;
        if step.branch.is_some() && goals.iter().any(is_condition) {
            goals.retain(is_condition);
        }
        let has_call =
            |statement: &u32| !self.files.program.linked(function, *statement).calls.is_empty();
        let subject = step.assumption.as_deref().and_then(Assumption::first_subject);
        let gives_result = subject
            .is_some_and(|name| name.starts_with(RESULT) || name.starts_with("return_value_"));
        if gives_result && goals.iter().any(has_call) {
            goals.retain(has_call);
        }
        // If a line has several statements, a step belongs to the last one whose target it gives a
        // value.
        if let Some(assumption) = &step.assumption
            && goals.len() > 1
            && !step.assumes_before
            && step.branch.is_none()
        {
            let facts = facts::of_assumption(assumption);
            let is_assigned = |goal: &u32| {
                let target = body.statement(*goal).text.split_once(" = ").map(|(target, _)| target);
                facts.iter().any(|fact| Some(&*fact.subject) == target)
            };
            goals = goals.iter().copied().rfind(is_assigned).map_or(goals, |goal| vec![goal]);
        }
        if let Some(latest) = open.map(|frame| self.frames[frame]) {
            let visit = &self.visits[latest];
            let is_again = step.branch.is_some() && visit.outcome.is_some()
                || step.assumes_before
                    && visit.assumptions.iter().any(|assumption| assumption.assumes_before);
            if goals.contains(&visit.statement) && !is_again {
                return latest;
            }
            if let Some(path) = shortest_path(body, visit.statement, visit.outcome, &goals, None) {
                return self.follow(function, &path, &goals);
            }
            // No path leads from the last statement to this one, so the function was called again.
            self.frames.pop();
        }
        self.frames.push(self.visits.len());
        self.add(function, 0);
        let path =
            if goals.contains(&0) { None } else { shortest_path(body, 0, None, &goals, None) };
        let path = path.unwrap_or_else(|| goals.iter().copied().filter(|goal| *goal > 0).collect());
        self.follow(function, &path, &goals)
    }

    /// Walks on from the innermost frame's statement, and notes how each condition on the way came
    /// out.
    fn follow(&mut self, function: FunctionId, path: &[u32], goals: &[u32]) -> usize {
        let body = self.files.program.body(function);
        let frame = self.frames.len() - 1;
        for statement in path {
            let visit = &mut self.visits[self.frames[frame]];
            if visit.is_condition {
                let from = visit.statement;
                let leads =
                    |target| shortest_path(body, from, Some(target), goals, Some(from)).is_some();
                if let [if_true, if_false] = [true, false].map(leads)
                    && if_true != if_false
                {
                    visit.outcome = Some(if_true);
                }
            }
            self.frames[frame] = self.visits.len();
            self.add(function, *statement);
        }
        self.frames[frame]
    }

    fn add(&mut self, function: FunctionId, index: u32) {
        let program = &self.files.program;
        let statement = program.body(function).statement(index);
        let calls = &program.linked(function, index).calls;
        let external = calls.iter().filter(|call| call.target == Target::External);
        let label = statement.text.strip_prefix("case ");
        let is_switch = |visit: &&Visit<'_>| {
            visit.function == Some(function)
                && !program.body(function).statement(visit.statement).text.starts_with("case ")
        };
        let case = label.and_then(|label| Some((self.visits.iter().rfind(is_switch)?, label)));
        let text = case.map_or_else(
            || statement.text.clone(),
            |(switch, label)| format!("( {} ) == {label}", switch.text),
        );
        self.visits.push(Visit {
            is_shown: case.is_some_and(|(switch, _)| switch.is_shown),
            function: Some(function),
            statement: index,
            depth: self.frames.len(),
            place: Some(StatementLines::of(program.file_of(function), statement)),
            text,
            external_calls: external.map(|call| call.name.clone()).collect(),
            is_call: calls
                .iter()
                .any(|call| matches!(call.target, Target::Function(_) | Target::Pointer)),
            has_macro: calls.iter().any(|call| call.target == Target::Macro),
            is_condition: statement.kind == StatementKind::Condition,
            outcome: None,
            steps: Vec::new(),
            assumptions: Vec::new(),
        });
    }
}

/// The statements after `from` up to one of `goals`. It leaves `from` by `outcome`, if that is
/// known.
fn shortest_path(
    body: &Body,
    from: u32,
    outcome: Option<bool>,
    goals: &[u32],
    barred: Option<u32>,
) -> Option<Vec<u32>> {
    // `None` stands for `from` as the path leaves it, since a loop may lead back there.
    let successors = |at: &Option<u32>| {
        let is_open = |branch: &&(u32, Option<bool>)| match at {
            None => outcome.is_none() || branch.1.is_none() || branch.1 == outcome,
            Some(_) => *at != barred,
        };
        let next = body.statement(at.unwrap_or(from)).next.iter().filter(is_open);
        next.map(|branch| Some(branch.0)).collect::<Vec<_>>()
    };
    let path = bfs(&None, successors, |at| at.is_some_and(|at| goals.contains(&at)))?;
    Some(path.into_iter().flatten().collect())
}
