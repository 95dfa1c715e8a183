//! The check that a trace fails, and the statements that it runs, in the words of the sources.

use rustc_hash::FxHashSet;

use crate::locate::LocatedTrace;
use crate::locate::site::on_statement;
use crate::locate::stack::Point;
use crate::locate::steps::ShownStep;
use crate::model::check::FailedCheck;
use crate::model::code::Clause;
use crate::model::finding::Trail;
use crate::source::c::spelling;
use crate::source::{Statement, StatementKind};

/// A cause is looked for among this many of a trace's last statements.
const MAX_TRAIL: usize = 500;

impl LocatedTrace<'_> {
    pub fn failed_check(&self) -> Option<FailedCheck> {
        let mut check = self.trace.failed.clone()?;
        let site = self.sites.points.first().map(|point| point.position);
        if let Some(clause) = self.failed_clause() {
            check.subject = spelling::tidy(&clause.text);
            check.function.clone_from(&clause.function);
        } else if let Some(function) = site.and_then(|position| position.function)
            && !check.is_in_library
        {
            check.function = self.files.program.name(function).to_owned();
        }
        if let Some((_, number)) = self.trace.clause
            && check.subject.is_empty()
        {
            check.subject = format!("clause {number}");
        }
        Some(check)
    }

    /// The verifier gives a clause's number, and the line of the clause or of the macro around it.
    pub fn failed_clause(&self) -> Option<&Clause> {
        let (kind, number) = self.trace.clause?;
        let position = self.files.position(self.trace.steps.last()?);
        let line = position.line?;
        let contract = self.files.source(position)?.contract_at(line);
        let clauses: Vec<&Clause> = contract.iter().filter(|clause| clause.kind == kind).collect();
        // CBMC numbers preconditions across all calls of a function, so the number does not tell
        // the clause.
        let numbered = clauses.get(number.checked_sub(1)?.checked_rem(clauses.len())?).copied();
        numbered
            .filter(|clause| clause.line >= line)
            .or(clauses.into_iter().find(|clause| clause.line == line))
    }

    /// A verifier may name only the failing statement. Then all before it in its function may have
    /// run.
    pub fn possible_events(&self) -> Option<Vec<ShownStep>> {
        let ([_], [site]) = (&self.trace.steps[..], &self.sites.points[..]) else { return None };
        let (function, last) = site.position.function.zip(site.position.statement)?;
        let event = |index: u32| ShownStep {
            thread: 0,
            point: Point { position: self.files.position_of(function, index), step: None, ..*site },
            opens: None,
            branch: None,
            outcome: None,
            is_site: index == last,
            is_essential: false,
        };
        Some((last.saturating_sub(MAX_TRAIL as u32)..=last).map(event).collect())
    }

    pub fn trail(&self, events: &[ShownStep], is_decisive: &[bool]) -> Trail {
        let place = |event: &ShownStep| {
            let position = on_statement(self.files, self.trace, event.point, None).position;
            let statement = self.files.statement(position)?;
            let is_inner = !matches!(statement.kind, StatementKind::Entry | StatementKind::Exit);
            is_inner.then_some((self.files.file_name(position)?, statement.first_line))
        };
        let mut seen = FxHashSet::default();
        let mut latest = |wanted: bool| {
            let events =
                events.iter().zip(is_decisive).rev().filter(|(_, matters)| **matters == wanted);
            let places =
                events.filter_map(|(event, _)| place(event)).filter(|place| seen.insert(*place));
            places.take(MAX_TRAIL).map(|(file, line)| (file.to_owned(), line)).collect()
        };
        let mut trail = Trail { decisive: latest(true), others: latest(false) };
        for event in events.iter().rev().filter(|event| event.is_site || event.is_essential) {
            let room = MAX_TRAIL.saturating_sub(trail.others.len());
            let unseen = self.tests_before(event).into_iter().filter(|place| seen.insert(*place));
            trail.others.extend(unseen.take(room).map(|(file, line)| (file.to_owned(), line)));
        }
        trail
    }

    /// The conditions that its function must have tested on the way to an event, the latest first.
    /// A trace may leave them out: CBMC's log has only assignments.
    fn tests_before(&self, event: &ShownStep) -> Vec<(&str, u32)> {
        let position = on_statement(self.files, self.trace, event.point, None).position;
        let (Some(function), Some(last), Some(file)) =
            (position.function, position.statement, self.files.file_name(position))
        else {
            return Vec::new();
        };
        let body = self.files.program.body(function);
        let is_on_the_way = |statement: &&Statement| {
            statement.kind == StatementKind::Condition
                && statement.guard.is_none_or(|own| body.guards_of(last).any(|guard| guard == own))
        };
        let earlier = (0..last).rev().take(MAX_TRAIL).map(|index| body.statement(index));
        earlier.filter(is_on_the_way).map(|statement| (file, statement.first_line)).collect()
    }
}
