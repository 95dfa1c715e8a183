//! The conversions that users can choose in place of call paths.

use rustc_hash::FxHashSet;

use super::signature::without_numbers;
use crate::locate::LocatedTrace;
use crate::locate::steps::ShownStep;
use crate::model::criteria::Conversion;
use crate::model::digest;
use crate::model::trace::HintLevel;
use crate::source::c::tokens;

impl LocatedTrace<'_> {
    /// The elements that the conversion keeps, hashed, for each thread that has any; sorted.
    pub fn projection(&self) -> Vec<Vec<u32>> {
        let conversion = self.patterns.criteria.conversion;
        let keeps = |wanted| conversion == wanted || conversion == Conversion::Full;
        // A model function is one that holds a hint or was named. The frames around it count too.
        let around_landmarks: FxHashSet<usize> = self
            .landmarks
            .iter()
            .flat_map(|event| self.call_tree.outwards(event.point))
            .map(|point| point.frame)
            .collect();
        let mut threads: Vec<Vec<u32>> = Vec::new();
        let mut seen = FxHashSet::default();
        for event in self.events().iter().filter(|event| !self.is_ignored(event.point)) {
            let mut elements = Vec::new();
            if let Some(frame) = event.opens {
                let callee = &self.call_tree.frames[frame];
                let is_model = around_landmarks.contains(&frame) || self.is_model(callee.name);
                let is_kept = match conversion {
                    Conversion::CallPaths => {
                        is_model
                            && seen.insert((
                                event.thread,
                                callee.depth,
                                callee.name,
                                event.point.position,
                            ))
                    }
                    Conversion::ModelFunctions => is_model,
                    _ => keeps(Conversion::CallTree),
                };
                // Many witnesses have no returns, so each call is recorded with its caller's name
                // instead.
                let call =
                    || format!("call {} from {}", callee.name, self.call_tree.name_at(event.point));
                elements.extend((is_kept && !self.patterns.is_ignored(callee.name)).then(call));
            } else if keeps(Conversion::CallTree) {
                // A call with no step inside it.
                let caller = self.call_tree.name_at(event.point);
                let callee =
                    event.point.step.and_then(|step| self.trace.steps[step].enters.as_deref());
                let callee =
                    callee.filter(|callee| *callee != caller && !self.patterns.is_ignored(callee));
                elements.extend(callee.map(|callee| format!("call {callee} from {caller}")));
            }
            elements.extend(self.operation(
                event,
                keeps(Conversion::Conditions),
                keeps(Conversion::Assignments),
            ));
            if let Some(step) = event.point.step
                && (keeps(Conversion::Hints) || conversion == Conversion::CallPaths)
            {
                let hints = self.trace.steps[step]
                    .hints
                    .iter()
                    .filter(|hint| hint.level != HintLevel::Detail);
                elements.extend(hints.map(|hint| format!("hint {}", without_numbers(&hint.text))));
            }
            threads.resize(threads.len().max(event.thread as usize + 1), Vec::new());
            threads[event.thread as usize]
                .extend(elements.iter().map(|element| digest::short(element)));
        }
        threads.retain(|thread| !thread.is_empty());
        threads.sort_unstable();
        threads
    }

    fn operation(&self, event: &ShownStep, conditions: bool, assignments: bool) -> Option<String> {
        if event.point.step.is_none() || !(conditions || assignments) {
            return None;
        }
        let text = self.statement_text(crate::locate::site::on_statement(
            self.files,
            self.trace,
            event.point,
            None,
        ));
        match event.branch {
            Some(branch) => conditions.then(|| format!("{branch} {text}")),
            None => (assignments && tokens::split(&text).contains(&"=")).then_some(text),
        }
    }
}
