//! The site: the statement that a developer must look at.

use rustc_hash::FxHashSet;

use super::cbmc_graphml::outcome;
use super::cbmc_graphml::{Clues, FailingInstructions, MAX_STEPS_TO_FAIL};
use super::cfg_search::{CfgSearch, ControlState, Cost, StateId};
use super::fault::Faults;
use super::files::{Position, ResolvedFiles};
use super::leak;
use super::stack::inferred::{Ending, Stacks};
use super::stack::{CallTree, Point};
use crate::model::only;
use crate::model::property::Property;
use crate::model::trace::Trace;
use crate::source::StatementKind;
use crate::source::c::{spelling, tokens};

/// Sites within this cost of the best are as likely as it.
const TIE: Cost = 1;
/// The cost of a branch that the witness's values speak against.
const AGAINST_VALUES: Cost = 30;
/// Verifiers look for leaks only when asked to, so with no property given a leak is the last guess.
const UNASKED_LEAK: Cost = 100;
/// The cost if a step is only one of its statement's checks, such as an index's lower bound.
const ONLY_A_CHECK: Cost = 16;
/// The cost if a step may be only the first part of its statement.
const UNFINISHED: Cost = 2;

#[derive(Default)]
pub struct Sites {
    /// One, or one for each thread of a race; none if the witness and the sources give no clue.
    pub points: Vec<Point>,
    /// Other sites, or other ways to the site, that fit the witness equally well.
    pub rivals: Vec<Point>,
    /// The site lies beyond the last step.
    pub is_ahead: bool,
    pub is_inferred: bool,
    /// What the statement there can violate.
    pub property: Property,
    pub failure: Option<FailingInstructions>,
}

pub struct Locator<'s, 'a> {
    pub files: &'s ResolvedFiles<'s>,
    pub trace: &'s Trace<'s>,
    pub faults: Faults<'a>,
    pub stacks: Stacks<'s>,
    pub call_tree: &'a mut CallTree<'s>,
    /// Empty if the walk is the witness's own.
    pub endings: Vec<Ending>,
}

impl Locator<'_, '_> {
    pub fn locate(mut self) -> Sites {
        let mut sites =
            self.stated().or_else(|| self.ahead()).unwrap_or_else(|| self.at_last_step());
        sites.property = self.faults.property.narrowed_by(&sites.property);
        if let Some(allocation) = sites
            .property
            .is_leak()
            .then(|| leak::allocation(self.files, self.trace, self.call_tree))
            .flatten()
        {
            return Sites {
                points: vec![allocation],
                is_inferred: true,
                property: sites.property,
                ..Sites::default()
            };
        }
        for point in sites.points.iter_mut().chain(&mut sites.rivals) {
            *point = self.step_out(*point, &sites.property);
        }
        sites
    }

    /// The last step of each thread that the witness marks.
    fn stated(&mut self) -> Option<Sites> {
        let mut threads = Vec::new();
        let mut points = Vec::new();
        for (step, point) in self.trace.steps.iter().zip(&self.call_tree.points).rev() {
            if step.is_violation && !threads.contains(&step.thread) {
                threads.push(step.thread);
                points.push(*point);
            }
        }
        let points: Vec<Point> =
            points.into_iter().map(|point| self.on_faulty_statement(point)).collect();
        let mut sites = Sites {
            property: self.property_at(points.first()?.position).unwrap_or_default(),
            ..Sites::default()
        };
        if let ([point], Some(last)) = (points.as_slice(), self.last_located())
            && point.step == last.step
        {
            let ties: Vec<StateId> = self
                .endings
                .iter()
                .skip(1)
                .filter(|ending| ending.2 <= TIE)
                .map(|ending| ending.0)
                .collect();
            let rivals =
                ties.into_iter().map(|tie| self.stacks.point(self.call_tree, threads[0], tie));
            sites.rivals =
                rivals.map(|rival| Point { position: point.position, ..rival }).collect();
        }
        sites.points = points;
        Some(sites)
    }

    /// Picks the statement that can fail, where a line has several.
    fn on_faulty_statement(&self, point: Point) -> Point {
        let Some((function, line)) = point.position.function.zip(point.position.line) else {
            return point;
        };
        let positions = self
            .files
            .program
            .body(function)
            .statements_at(line)
            .map(|statement| Position { statement: Some(statement), ..point.position });
        let (faulty, others): (Vec<Position>, Vec<Position>) =
            positions.partition(|position| self.property_at(*position).is_some());
        let position = match faulty[..] {
            [only] => Some(only),
            [] => self.with_subject(&others).or_else(|| self.quoted_by_message(others)),
            _ => self.quoted_by_message(faulty),
        };
        position.map_or_else(
            || on_statement(self.files, self.trace, point, None),
            |position| Point { position, ..point },
        )
    }

    /// The one statement that has the checked expression, as the arm of `Some(i) => slots[i]` does.
    fn with_subject(&self, positions: &[Position]) -> Option<Position> {
        let subject = spelling::bare(&self.trace.failed.as_ref()?.subject);
        only(positions.iter().copied().filter(|position| {
            let statement = self.files.statement(*position);
            statement.is_some_and(|own| tokens::contains(&spelling::bare(&own.text), &subject))
        }))
    }

    /// The first of the statements that has the most words in common with the verifier's message.
    fn quoted_by_message(&self, positions: Vec<Position>) -> Option<Position> {
        let is_word =
            |token: &&str| token.starts_with(|first: char| first.is_alphanumeric() || first == '_');
        let message = tokens::split(self.trace.message.as_deref()?);
        let quoted = |position: &Position| {
            let text = self.files.statement(*position).map_or("", |statement| &statement.text);
            let words: FxHashSet<&str> = tokens::split(text).into_iter().filter(is_word).collect();
            words.iter().filter(|word| message.contains(word)).count()
        };
        positions.into_iter().rev().filter(|position| quoted(position) > 0).max_by_key(quoted)
    }

    fn property_at(&self, position: Position) -> Option<Property> {
        let state = ControlState::at(position.function?, position.statement?, None);
        let cfg = &self.stacks.cfg;
        (0..=cfg.calls(state).len())
            .find_map(|calls_done| self.faults.at(cfg, ControlState { calls_done, ..state }))
    }

    fn last_located(&self) -> Option<Point> {
        self.call_tree.points.iter().rev().find(|point| point.position.line.is_some()).copied()
    }

    fn at_last_step(&self) -> Sites {
        let last =
            self.last_located().map(|point| on_statement(self.files, self.trace, point, None));
        let enclosing_loop = |point: Point| {
            let (function, statement) = point.position.function.zip(point.position.statement)?;
            let body = self.files.program.body(function);
            let mut around =
                std::iter::once(statement).chain(body.guards_of(statement).map(|guard| guard.0));
            let head = around.find(|index| body.statement(*index).repeats)?;
            Some(Point { position: self.files.position_of(function, head), step: None, ..point })
        };
        let is_endless = *self.faults.property == Property::Termination;
        let endless = if is_endless { last.and_then(enclosing_loop) } else { None };
        Sites { points: endless.or(last).into_iter().collect(), ..Sites::default() }
    }

    /// The nearest statement, from the last step on, that can violate the property.
    fn ahead(&mut self) -> Option<Sites> {
        let last = self.last_located();
        let is_blind = self.trace.remainder.is_none() && *self.faults.property == Property::Unknown;
        if !self.faults.can_be_found()
            || is_blind
            || last.is_some_and(|last| self.has_failed_at(last))
        {
            return None;
        }
        let thread =
            last.and_then(|point| point.step).map_or(0, |step| self.trace.steps[step].thread);
        let starts = self.starts(last, thread)?;
        let clues =
            Clues::new(&self.files.program, self.trace, self.call_tree, self.faults.property);
        let faults = &self.faults;
        let goal = |cfg: &CfgSearch<'_>, state: ControlState| {
            let fault = faults.at(cfg, state)?;
            if faults.is_in_helper(state) {
                return None;
            }
            let is_unasked = fault.is_leak() && *faults.property == Property::Unknown;
            let doubt = clues.as_ref().map_or(0, |clues| clues.doubt(state, &fault));
            Some(doubt + if is_unasked { UNASKED_LEAK } else { 0 })
        };
        // With no step to start from, only a program with a single candidate gives a site.
        let margin = if last.is_some() { TIE } else { Cost::MAX / 2 };
        let found = self.stacks.cfg.search(&starts, margin, |_| true, goal);

        let likeliest = self.stacks.cfg.state(found.first()?.0);
        let property = faults.at(&self.stacks.cfg, likeliest)?;
        let line = clues.as_ref().and_then(|clues| clues.line(likeliest, &property));
        let mut rivals: Vec<Point> = Vec::new();
        for (state, _) in found {
            let point = self.stacks.point(self.call_tree, thread, state);
            if !rivals.contains(&point) {
                rivals.push(point);
            }
        }
        let mut best = rivals.remove(0);
        best.position.line = line
            .or(self.files.statement(best.position).map(|statement| statement.line_of(&property)));
        let same_as_best = |other: &Point| {
            other.frame == best.frame
                && on_statement(self.files, self.trace, *other, None).position.statement
                    == best.position.statement
        };
        let here = last.filter(same_as_best).map(|last| Point {
            position: Position { line: line.or(last.position.line), ..best.position },
            ..last
        });
        let sites = Sites {
            points: vec![here.unwrap_or(best)],
            is_ahead: here.is_none(),
            is_inferred: here.is_none(),
            failure: clues.and_then(|clues| clues.failure(likeliest)),
            rivals,
            property,
        };
        (last.is_some() || sites.rivals.is_empty()).then_some(sites)
    }

    /// Whether the last step is already inside the check that fails.
    fn has_failed_at(&self, last: Point) -> bool {
        let out = self.step_out(last, self.faults.property);
        // CBMC passes a check that always holds without a step for its call, and goes on.
        let is_passing =
            self.trace.remainder.is_some_and(|remainder| remainder.length > MAX_STEPS_TO_FAIL)
                && !self.shows_call(out, last);
        out != last && !is_passing || last.position.function.is_none()
    }

    fn shows_call(&self, call: Point, last: Point) -> bool {
        let before = self.call_tree.points[..last.step.unwrap_or(0)]
            .iter()
            .rev()
            .find(|point| point.frame != last.frame);
        before.is_some_and(|before| {
            before.frame == call.frame && before.position.statement == call.position.statement
        })
    }

    fn starts(&mut self, last: Option<Point>, thread: u32) -> Option<Vec<(StateId, Cost)>> {
        let stops_short = self.trace.remainder.is_some();
        let resume = |&(at, after, cost): &Ending| {
            let after = self.stacks.cfg.state(after);
            // The call of an assert helper is itself a candidate.
            let goes_on = stops_short && (after.statement > 0 || !self.faults.is_in_helper(after));
            (if goes_on { after } else { self.stacks.cfg.state(at) }, cost)
        };
        let mut starts: Vec<(ControlState, Cost)> = self.endings.iter().map(resume).collect();
        let is_bare = |step: usize| self.trace.steps[step].assumption.is_none();
        let cfg = &self.stacks.cfg;
        let again = |extra: Cost| {
            move |&(at, _, cost): &Ending| {
                (ControlState { passed: false, ..cfg.state(at) }, cost + extra)
            }
        };
        if self.trace.remainder.is_some_and(|remainder| remainder.length == 1)
            && last.and_then(|point| point.step).is_some_and(is_bare)
        {
            starts.extend(self.endings.iter().map(again(ONLY_A_CHECK)));
        }
        if stops_short {
            // For `cells[count++] = 0`, CBMC shows only the increment.
            let updates =
                |start: &(ControlState, Cost)| cfg.statement(start.0).evaluation.inner_updates > 0;
            starts.extend(self.endings.iter().map(again(UNFINISHED)).filter(updates));
        }
        if starts.is_empty() {
            let state = match last {
                Some(last) => self.stacks.state(
                    self.call_tree,
                    thread,
                    &on_statements(
                        self.files,
                        self.trace,
                        self.call_tree,
                        self.call_tree.outwards(last).collect(),
                    ),
                )?,
                None => ControlState::entry(
                    self.files.program.function_named(&self.files.entry_function, None)?,
                    None,
                ),
            };
            starts.push((ControlState { passed: true, ..state }, 0));
        }
        let branch = last.and_then(|point| self.trace.steps[point.step?].branch);
        let steps =
            &self.trace.steps[..last.and_then(|point| point.step).map_or(0, |step| step + 1)];
        let cfg = &mut self.stacks.cfg;
        let mut ways = Vec::new();
        for (state, cost) in starts {
            let statement = cfg.statement(state);
            let is_test = statement.kind == StatementKind::Condition;
            let is_open = is_test && branch.is_none() && stops_short;
            let outcomes = match is_open
                .then(|| outcome::of_condition(&statement.text, steps))
                .flatten()
            {
                Some(likely) => vec![(Some(likely), cost), (Some(!likely), cost + AGAINST_VALUES)],
                None if is_test => vec![(branch, cost)],
                None => vec![(None, cost)],
            };
            let passed = state.passed && stops_short;
            ways.extend(
                outcomes
                    .into_iter()
                    .map(|way| (cfg.id(ControlState { passed, outcome: way.0, ..state }), way.1)),
            );
        }
        Some(ways)
    }

    /// Moves a site that is inside an assert helper or library code out to the line that called it.
    fn step_out(&self, point: Point, property: &Property) -> Point {
        let is_not_at_fault = |point: &Point| {
            let frame = &self.call_tree.frames[point.frame];
            let is_helper = || {
                property.agrees_with(&Property::UnreachCall)
                    && self.faults.is_assert_helper(frame.name, frame.function)
            };
            frame.call.is_some() && (self.files.is_in_library(point.position) || is_helper())
        };
        self.call_tree.outwards(point).find(|point| !is_not_at_fault(point)).unwrap_or(point)
    }
}

/// Picks the statement that a point of a stated walk is on: by its callee, else by its text.
pub fn on_statement(
    files: &ResolvedFiles<'_>,
    trace: &Trace<'_>,
    point: Point,
    callee: Option<&str>,
) -> Point {
    let (Some(function), Some(line), None) =
        (point.position.function, point.position.line, point.position.statement)
    else {
        return point;
    };
    let body = files.program.body(function);
    let mut statements: Vec<u32> = body.statements_at(line).collect();
    if statements.len() > 1 {
        let text = point
            .step
            .and_then(|step| trace.steps[step].text.as_deref())
            .map(|text| tokens::normalize(text.trim_matches(['[', ']'])));
        statements.sort_by_key(|index| {
            let calls = files
                .program
                .linked(function, *index)
                .calls
                .iter()
                .any(|call| Some(call.name.as_str()) == callee);
            let statement = body.statement(*index);
            (
                !calls,
                statement.text.is_empty(),
                !text.as_ref().is_some_and(|text| text.contains(&statement.text)),
            )
        });
    }
    Point {
        position: Position { statement: statements.first().copied(), ..point.position },
        ..point
    }
}

/// Resolves points that go from a position outwards, and gives them outermost first.
pub fn on_statements(
    files: &ResolvedFiles<'_>,
    trace: &Trace<'_>,
    call_tree: &CallTree<'_>,
    mut outwards: Vec<Point>,
) -> Vec<Point> {
    let mut callee = None;
    for point in &mut outwards {
        *point = on_statement(files, trace, *point, callee);
        callee = Some(call_tree.name_at(*point));
    }
    outwards.reverse();
    outwards
}
