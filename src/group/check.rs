//! The check that a trace fails, and the statements that it runs, in the words of the sources.

use rustc_hash::FxHashSet;

use crate::locate::LocatedTrace;
use crate::locate::site::on_statement;
use crate::locate::stack::Point;
use crate::locate::steps::ShownStep;
use crate::model::check::FailedCheck;
use crate::model::code::Clause;
use crate::model::finding::Trail;
use crate::source::StatementKind;
use crate::source::c::spelling;

/// A cause is looked for among this many of a trace's last statements.
const MAX_TRAIL: usize = 500;

impl LocatedTrace<'_> {
    pub fn failed_check(&self) -> Option<FailedCheck> {
        let mut check = self.trace.failed.clone()?;
        let site = self.sites.points.first().map(|point| point.position);
        if let Some(clause) = self.failed_clause() {
            check.subject = spelling::tidy(&clause.text);
            check.function.clone_from(&clause.function);
        } else if let Some(function) =
            site.and_then(|position| position.function).filter(|_| !check.is_in_library)
        {
            check.function = self.files.program.name(function).to_owned();
        }
        if let Some((_, number)) = self.trace.clause.filter(|_| check.subject.is_empty()) {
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
        // The numbers of preconditions run on through all calls.
        let numbered = clauses.get(number.checked_sub(1)?.checked_rem(clauses.len())?).copied();
        numbered.filter(|it| it.line >= line).or(clauses.into_iter().find(|it| it.line == line))
    }

    /// A verifier may name only the failing statement. Then all before it in its function may have run.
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
            let events = events.iter().zip(is_decisive).rev().filter(|it| *it.1 == wanted);
            let places = events.filter_map(|it| place(it.0)).filter(|place| seen.insert(*place));
            places.take(MAX_TRAIL).map(|(file, line)| (file.to_owned(), line)).collect()
        };
        Trail { decisive: latest(true), others: latest(false) }
    }
}
