//! From an analysed trace to a finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::without_numbers;
use crate::locate::LocatedTrace;
use crate::locate::stack::Point;
use crate::model::code::{ClauseKind, Role};
use crate::model::description::{Anchor, Context, Description, Route, Sketch};
use crate::model::finding::{Finding, Site};
use crate::model::text::shorten;
use crate::model::trace::MAX_SHOWN_STEPS;
use crate::model::{digest, paths};
use crate::source::c::{spelling, tokens};

const SNIPPET_RADIUS: u32 = 2;
const MAX_MESSAGE_CHARS: usize = 400;
const MAX_LINE_CHARS: usize = 200;

impl LocatedTrace<'_> {
    /// The finding that this trace would represent, without its members, id and state.
    pub fn finding(&self) -> Finding {
        let skipped = self.trace.steps.len().saturating_sub(MAX_SHOWN_STEPS);
        let events = self.events_after(skipped);
        let is_decisive = self.slice(&events);
        let decisive: Vec<_> = events
            .iter()
            .zip(&is_decisive)
            .filter(|(_, matters)| **matters)
            .map(|(event, _)| event)
            .collect();
        let inputs = self.inputs(&decisive);
        let explanation = self.explanation(&inputs);
        let has_true_values = self.trace.memory.is_some()
            && self.sites.points.iter().any(|site| site.position.function.is_some());
        Finding {
            property: self.property().clone(),
            message: self.message().map(|message| shorten(&message, MAX_MESSAGE_CHARS)),
            check: self
                .trace
                .check
                .as_deref()
                .map(|check| digest::sha256_of([check])[..12].to_owned()),
            site: self.site(),
            description: self.description(),
            steps: if has_true_values {
                self.decisive_steps(&decisive, &inputs)
            } else {
                self.excerpt(&events)
            },
            trail: match self.possible_events() {
                Some(possible) => self.trail(&possible, &self.slice(&possible)),
                None => self.trail(&events, &is_decisive),
            },
            length: skipped + events.len(),
            explanation,
            ..Finding::default()
        }
    }

    /// For a contract, the verifier's message says only that some clause fails, and not which.
    fn message(&self) -> Option<String> {
        let quoted = self.failed_clause().map(|clause| {
            let word = if clause.kind == ClauseKind::Requires { "requires" } else { "ensures" };
            format!("{word}({}) fails", spelling::tidy(&clause.text))
        });
        quoted.or_else(|| self.trace.message.clone())
    }

    /// A race has two sites. This is the one that comes first in the sources.
    pub fn site(&self) -> Option<Site> {
        let located = self.sites.points.iter().filter(|point| point.position.line.is_some());
        let point = located
            .min_by_key(|point| (self.files.file_name(point.position), point.position.line))?;
        let mut point = self.in_code_under_proof(*point);
        let clause = self
            .failed_clause()
            .filter(|clause| self.files.file_name(point.position) == Some(&clause.file));
        let clause = if Some(&point) == self.sites.points.first() { clause } else { None };
        point.position.line = clause.map(|clause| clause.line).or(point.position.line);
        let (file, line) = self.files.original(point.position);
        let (line, physical) = (line?, point.position.line?);
        let source = self.files.source(point.position);
        let around =
            physical.saturating_sub(SNIPPET_RADIUS)..=physical.saturating_add(SNIPPET_RADIUS);
        let snippet = around.filter_map(|number| {
            let text = source?.line(number).filter(|text| !text.starts_with('#'))?;
            let original =
                line.checked_add(number)?.checked_sub(physical).filter(|line| *line > 0)?;
            Some((original, shorten(text, MAX_LINE_CHARS)))
        });
        Some(Site {
            line_hash: source
                .and(file.as_deref())
                .and_then(|file| self.files.line_hash(file, line)),
            function: clause
                .map(|clause| clause.function.clone())
                .or_else(|| self.name_in_source(point)),
            inferred: self.sites.is_inferred
                || self.trace.failed.as_ref().is_some_and(|check| check.is_in_library),
            snippet: snippet.collect(),
            file,
            line,
        })
    }

    /// A failure inside a stub is shown at the line that called the stub.
    fn in_code_under_proof(&self, point: Point) -> Point {
        let is_under_proof = |point: &Point| {
            self.files.source(point.position).is_some_and(|file| file.role == Role::Product)
        };
        let is_stub = self.files.source(point.position).is_some() && !is_under_proof(&point);
        self.call_tree
            .outwards(point)
            .find(|outer| !is_stub || is_under_proof(outer))
            .unwrap_or(point)
    }

    /// A macro may give a function another name than the one that people know it by.
    fn name_in_source(&self, point: Point) -> Option<String> {
        let outlined = self.trace.failed.as_ref().and(point.position.function);
        let name = outlined.map(|function| self.files.program.name(function).to_owned());
        name.or_else(|| self.function_at(point))
    }

    fn description(&self) -> Description {
        let mut description = Description {
            property: self.stated_property.clone(),
            check: self.failed_check(),
            ..Description::default()
        };
        let mut indices = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for landmark in &self.landmarks {
            let mut index_of = |point: Point| {
                let line =
                    if point.position.statement.is_none() { point.position.line } else { None };
                let key = (
                    self.call_tree.name_at(point),
                    point.position.file,
                    point.position.statement,
                    line,
                );
                *indices.entry(key).or_insert_with(|| {
                    description.anchors.push(self.anchor(point));
                    description.anchors.len() - 1
                })
            };
            let anchors: Vec<usize> =
                self.route_to(landmark.point).into_iter().map(&mut index_of).collect();
            let text = tokens::split(&without_numbers(&shorten(landmark.text, MAX_MESSAGE_CHARS)))
                .join(" ");
            if seen.insert((landmark.goal, anchors.clone(), text.clone())) {
                description.routes.push(Route { to: landmark.goal, anchors, text });
            }
        }
        description.projection =
            self.patterns.criteria.uses_projection().then(|| self.projection());
        description
    }

    fn anchor(&self, point: Point) -> Anchor {
        let frame = &self.call_tree.frames[point.frame];
        let context =
            point.position.function.zip(point.position.statement).map(|(function, index)| {
                let body = self.files.program.body(function);
                let start = (index as usize).saturating_sub(Context::RADIUS);
                let around =
                    body.statements.iter().take(index as usize + Context::RADIUS + 1).skip(start);
                Context {
                    body: Sketch(around.map(|statement| statement.hash).collect()),
                    index: index as usize - start,
                    guards: body
                        .guards_of(index)
                        .map(|(test, branch)| (body.statement(test).hash.shape, branch))
                        .collect(),
                    locals: body.locals.clone(),
                    parameters: body.parameters,
                }
            });
        let line = point.position.line.unwrap_or(0);
        let text = self.statement_text(point);
        let first_line = if context.is_none() && text.is_empty() {
            frame.first_line.unwrap_or(line)
        } else {
            line
        };
        let file = if frame.name.is_empty() { self.files.file_name(point.position) } else { None };
        Anchor {
            function: frame.name.to_owned(),
            file: file.map(paths::file_name).unwrap_or_default().to_owned(),
            text,
            line,
            offset: i64::from(line) - i64::from(first_line),
            context,
        }
    }

    /// The tokens of the statement at `point`: from the outline, else the witness, else the line.
    pub fn statement_text(&self, point: Point) -> String {
        if let Some(statement) = self.files.statement(point.position) {
            return statement.text.clone();
        }
        let stated = point.step.and_then(|step| self.trace.steps[step].text.as_deref());
        let unbracketed = stated.map(|text| {
            text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text)
        });
        let line = || self.files.source(point.position)?.line(point.position.line?);
        tokens::normalize(unbracketed.or_else(line).unwrap_or_default())
    }
}
