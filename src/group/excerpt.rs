//! The few steps of a trace that are kept in the snapshot.

use rustc_hash::FxHashSet;

use crate::locate::LocatedTrace;
use crate::locate::steps::ShownStep;
use crate::model::finding::TraceStep;
use crate::source::c::known_functions::is_generated;

const MAX_ESSENTIAL_STEPS: usize = 60;
/// Decisions and values in the functions on the way to the site, latest first.
const MAX_OTHER_STEPS: usize = 12;

impl LocatedTrace<'_> {
    /// The steps that matter most.
    pub fn excerpt(&self, events: &[ShownStep]) -> Vec<TraceStep> {
        let sites = self.sites.points.iter().flat_map(|site| self.call_tree.outwards(*site));
        let frames: FxHashSet<usize> = sites.map(|point| point.frame).collect();
        let mut kept = Vec::new();
        let mut seen = FxHashSet::default();
        let (mut essential, mut other) = (0, 0);
        let mut latest_kept = None;
        for (index, event) in events.iter().enumerate().rev() {
            let step = event.point.step.map(|step| &self.trace.steps[step]);
            let tells = event.branch.is_some()
                || step
                    .is_some_and(|step| step.assumption.is_some() || step.starts_thread.is_some());
            let is_on_the_way = frames.is_empty() || frames.contains(&event.point.frame);
            let subject = event.opens.unwrap_or(event.point.frame);
            let is_in_environment = is_generated(self.call_tree.frames[subject].name);
            let has_message = event.is_site || step.is_some_and(|step| !step.hints.is_empty());
            let (count, limit) = match event.is_essential {
                _ if is_in_environment && !has_message => continue,
                true => (&mut essential, MAX_ESSENTIAL_STEPS),
                false if tells && is_on_the_way || self.sites.points.is_empty() => {
                    (&mut other, MAX_OTHER_STEPS)
                }
                false => continue,
            };
            // Only the last round of a loop is shown.
            let place = (
                event.thread,
                event.point.position,
                self.call_tree.frames[event.point.frame].call.map(|call| call.position),
                event.is_essential,
            );
            let is_same_visit =
                latest_kept == Some((index + 1, event.point.frame, event.point.position));
            let is_repeat = event.point.position.line.is_some()
                && !seen.insert(place)
                && !event.is_site
                && !is_same_visit;
            if !is_repeat && (*count < limit || event.is_site) {
                latest_kept = Some((index, event.point.frame, event.point.position));
                *count += 1;
                kept.push(self.trace_step(event));
            }
        }
        kept.reverse();
        kept.dedup_by(join_values);
        kept
    }
}

/// A line that sets several variables is shown once.
fn join_values(later: &mut TraceStep, earlier: &mut TraceStep) -> bool {
    let without_values = |step: &TraceStep| TraceStep { values: None, ..step.clone() };
    let is_same_line = later.line.is_some() && without_values(later) == without_values(earlier);
    let variable = |step: &TraceStep| Some(step.values.as_ref()?.split(' ').next()?.to_owned());
    if is_same_line && variable(earlier) == variable(later) {
        earlier.values = later.values.take();
    } else if is_same_line {
        let values = [earlier.values.take(), later.values.take()].into_iter().flatten();
        earlier.values = values.reduce(|first, second| format!("{first}, {second}"));
    }
    is_same_line
}
