//! A trace as people read it: the witness's steps, with the calls and the site that it left out.

use rustc_hash::FxHashSet;

use super::LocatedTrace;
use super::site::on_statement;
use super::stack::{FrameId, Point};
use crate::model::finding::TraceStep;
use crate::model::text::shorten;
use crate::model::trace::Calls;
use crate::source::StatementKind;

const MAX_TEXT_CHARS: usize = 160;

pub struct ShownStep {
    pub thread: u32,
    pub point: Point,
    /// The frame that a call here opens.
    pub opens: Option<FrameId>,
    pub branch: Option<bool>,
    /// How the condition came out by the steps that follow. It is shown, and is no part of identity.
    pub outcome: Option<bool>,
    pub is_site: bool,
    /// This step is the site, a hint, or a call that leads to one of them.
    pub is_essential: bool,
}

impl LocatedTrace<'_> {
    /// Every step, in order.
    pub fn steps(&self) -> Vec<TraceStep> {
        self.events().iter().map(|event| self.trace_step(event)).collect()
    }

    /// Every step, with the index of the witness's step that it shows.
    pub fn steps_with_origins(&self) -> Vec<(TraceStep, Option<usize>)> {
        self.events().iter().map(|event| (self.trace_step(event), event.point.step)).collect()
    }

    pub fn events(&self) -> Vec<ShownStep> {
        self.events_after(0)
    }

    /// Without the first `skipped` steps of the witness, but with the calls that are open by then.
    pub fn events_after(&self, skipped: usize) -> Vec<ShownStep> {
        let steps = self
            .trace
            .steps
            .iter()
            .zip(&self.call_tree.points)
            .skip(skipped)
            .map(|(step, point)| (step.thread, *point));
        let last_thread =
            self.trace.steps.iter().rfind(|step| step.line.is_some()).map_or(0, |step| step.thread);
        let sites_ahead = if self.sites.is_ahead { &self.sites.points[..] } else { &[] };
        let ahead = sites_ahead.iter().map(|point| (last_thread, *point));
        let mut events: Vec<ShownStep> = Vec::with_capacity(steps.len() + 1);
        let mut latest: Vec<Option<usize>> = Vec::new();
        for (thread, point) in steps.chain(ahead) {
            latest.resize(latest.len().max(thread as usize + 1), None);
            let previous = latest[thread as usize];
            let event = |point, opens| ShownStep {
                thread,
                point,
                opens,
                branch: None,
                outcome: None,
                is_site: false,
                is_essential: false,
            };
            for (position, (frame, call)) in self
                .calls_between(previous.map(|index| events[index].point.frame), point.frame)
                .enumerate()
            {
                match previous
                    .filter(|index| position == 0 && is_same_place(events[*index].point, call))
                {
                    Some(previous) => events[previous].opens = Some(frame),
                    None => events.push(event(call, Some(frame))),
                }
            }
            if let Some(previous) = previous {
                events[previous].branch = events[previous]
                    .branch
                    .or_else(|| self.branch_between(events[previous].point, point));
                events[previous].outcome = self.outcome_between(events[previous].point, point);
            }
            latest[thread as usize] = Some(events.len());
            events.push(ShownStep {
                branch: point.step.and_then(|step| self.trace.steps[step].branch),
                ..event(point, None)
            });
        }
        self.mark_landmarks(&mut events);
        events
    }

    /// The frames that must open to get from the frame `from` to `to`, outermost first.
    fn calls_between(
        &self,
        from: Option<FrameId>,
        to: FrameId,
    ) -> impl Iterator<Item = (FrameId, Point)> {
        let frames = &self.call_tree.frames;
        let (mut from, mut to) = (from, to);
        let mut calls = Vec::new();
        while from != Some(to)
            && let Some(call) = frames[to].call
        {
            match from.filter(|from| frames[*from].depth > frames[to].depth) {
                Some(deeper) => from = frames[deeper].call.map(|call| call.frame),
                None => {
                    calls.push((to, call));
                    to = call.frame;
                }
            }
        }
        calls.into_iter().rev()
    }

    /// How a condition came out, if the next step is in one of its branches or behind a plain `if`.
    fn branch_between(&self, test: Point, next: Point) -> Option<bool> {
        self.files.statement(test.position).filter(|test| test.kind == StatementKind::Condition)?;
        let next = self.call_tree.outwards(next).find(|outer| {
            outer.frame == test.frame && outer.position.statement != test.position.statement
        })?;
        let mut guards =
            self.files.program.body(next.position.function?).guards_of(next.position.statement?);
        guards.find(|guard| Some(guard.0) == test.position.statement).map(|guard| guard.1)
    }

    fn mark_landmarks(&self, events: &mut [ShownStep]) {
        for site in &self.sites.points {
            if let Some(event) = events.iter_mut().rfind(|event| is_same_place(event.point, *site))
            {
                event.is_site = true;
            }
        }
        let steps: FxHashSet<usize> =
            self.landmarks.iter().filter_map(|landmark| landmark.point.step).collect();
        let mut frames = FxHashSet::default();
        for landmark in &self.landmarks {
            self.call_tree.outwards(landmark.point).all(|point| frames.insert(point.frame));
        }
        for event in events {
            event.is_essential = event.is_site
                || event.point.step.is_some_and(|step| steps.contains(&step))
                || event.opens.is_some_and(|frame| frames.contains(&frame));
        }
    }

    pub fn trace_step(&self, event: &ShownStep) -> TraceStep {
        let point = event.point;
        let step = point.step.map(|step| &self.trace.steps[step]);
        let frame = &self.call_tree.frames[point.frame];
        let named = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
        let callee = event
            .opens
            .map(|callee| self.call_tree.frames[callee].name)
            .or_else(|| step?.enters.as_deref());
        let (file, line) = self.files.original(point.position);
        TraceStep {
            thread: event.thread,
            depth: frame.depth,
            function: self.function_at(point),
            file: line.and(file),
            line,
            text: self
                .source_text(point)
                .map(|text| shorten(&text, MAX_TEXT_CHARS))
                .filter(|text| !text.is_empty()),
            calls: callee.and_then(named),
            returns: step.is_some_and(|step| step.leaves.is_some()),
            branch: event.branch.or(event.outcome),
            loop_head: step.is_some_and(|step| step.loop_head)
                || self.files.statement(point.position).is_some_and(|statement| statement.repeats),
            starts_thread: step.and_then(|step| step.starts_thread),
            values: point.step.and_then(|step| self.values_at(step)),
            hints: step
                .into_iter()
                .flat_map(|step| &step.hints)
                .map(|hint| shorten(&hint.text, MAX_TEXT_CHARS))
                .collect(),
            violation: event.is_site,
            essential: event.is_essential,
            inferred: step.is_none(),
        }
    }

    /// With no call stack, a witness may still say which function a step is in.
    pub fn function_at(&self, point: Point) -> Option<String> {
        let step = if self.trace.calls == Calls::None { point.step } else { None };
        let stated = || self.trace.steps[step?].scope.as_deref();
        Some(self.call_tree.name_at(point))
            .filter(|text| !text.is_empty())
            .or_else(stated)
            .map(str::to_owned)
    }

    /// The operation in the verifier's words or, failing that, the lines of its statement.
    fn source_text(&self, point: Point) -> Option<String> {
        let text = match point.step.and_then(|step| self.trace.steps[step].text.as_deref()) {
            Some(stated) => {
                stated.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>()
            }
            None => {
                let (source, line) = self.files.source(point.position).zip(point.position.line)?;
                let statement = self
                    .files
                    .statement(on_statement(self.files, self.trace, point, None).position);
                // A function's head holds its whole contract, and a step there is about one clause.
                let around = statement
                    .filter(|statement| {
                        statement.first_line <= line && statement.kind != StatementKind::Entry
                    })
                    .map(|statement| statement.first_line..=statement.last_line);
                around
                    .unwrap_or(line..=line)
                    .take(MAX_TEXT_CHARS)
                    .filter_map(|line| source.line(line))
                    .collect()
            }
        };
        Some(
            text.iter()
                .flat_map(|line| line.split_whitespace())
                .take(MAX_TEXT_CHARS)
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}

fn is_same_place(a: Point, b: Point) -> bool {
    let same_statement =
        a.position.statement.is_some() && a.position.statement == b.position.statement;
    a.frame == b.frame
        && if a.step.is_some() && b.step.is_some() {
            a.step == b.step
        } else {
            same_statement || a.position.line == b.position.line
        }
}
