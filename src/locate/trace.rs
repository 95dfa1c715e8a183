//! One trace, placed in the call tree, with its site and hints.

use rustc_hash::FxHashSet;

use super::criteria::{CompiledCriteria, FunctionPatterns};
use super::fault::Faults;
use super::files::ResolvedFiles;
use super::site::{self, Locator, Sites};
use super::stack::inferred::Stacks;
use super::stack::{CallTree, Point};
use crate::model::description::Goal;
use crate::model::property::Property;
use crate::model::trace::{Calls, HintLevel, Trace};
use crate::source::Program;

pub struct LocatedTrace<'s> {
    pub files: &'s ResolvedFiles<'s>,
    pub trace: &'s Trace<'s>,
    pub patterns: &'s FunctionPatterns,
    pub call_tree: CallTree<'s>,
    pub sites: Sites,
    /// The property as the verifier stated it.
    pub stated_property: Property,
    /// The sites, and then the hints in order.
    pub landmarks: Vec<Landmark<'s>>,
}

/// A point whose call path is part of the bug's identity.
pub struct Landmark<'s> {
    pub goal: Goal,
    pub point: Point,
    pub text: &'s str,
}

impl<'s> LocatedTrace<'s> {
    /// `specification` is what the task checks.
    pub(super) fn new(
        files: &'s ResolvedFiles<'s>,
        trace: &'s Trace<'s>,
        specification: &Property,
        criteria: &'s CompiledCriteria,
    ) -> Self {
        let stated_property = trace.property_within(specification).clone();
        let patterns = criteria.of(&stated_property);
        let mut stacks = Stacks::new(files);
        let has_gaps = (trace.remainder.is_some() || trace.calls == Calls::None)
            && trace.steps.iter().any(|step| files.position(step).function.is_some());
        let stated = if has_gaps { None } else { CallTree::stated(files, trace) };
        let (mut call_tree, endings) =
            stated.map_or_else(|| stacks.infer(trace), |call_tree| (call_tree, Vec::new()));
        let stated_frames = call_tree.frames.len();
        let faults = Faults { program: &files.program, patterns, property: &stated_property };
        let sites =
            Locator { files, trace, faults, stacks, call_tree: &mut call_tree, endings }.locate();
        let mut located = Self {
            files,
            trace,
            patterns,
            call_tree,
            sites,
            stated_property,
            landmarks: Vec::new(),
        };
        located.landmarks = located.find_landmarks(stated_frames);
        located
    }

    /// The narrowest property that the evidence allows.
    pub fn property(&self) -> &Property {
        &self.sites.property
    }

    /// Whether a failure inside this function of `program` is really its caller's.
    pub fn is_assert_helper(&self, program: &Program, name: &str) -> bool {
        let faults = Faults { program, patterns: self.patterns, property: &self.stated_property };
        faults.is_assert_helper(name, program.function_named(name, None))
    }

    fn find_landmarks(&self, stated_frames: usize) -> Vec<Landmark<'s>> {
        let site = |point: &Point| Landmark {
            goal: Goal::Site,
            point: *point,
            text: self.warning_at(*point),
        };
        let mut landmarks: Vec<_> = self.sites.points.iter().map(site).collect();
        // A finding shows the call path of its first route, so that must be the site that it shows.
        landmarks.sort_by_key(|landmark| {
            (
                landmark.point.position.line.is_none(),
                self.files.file_name(landmark.point.position),
                landmark.point.position.line,
            )
        });
        let mut hints = Vec::new();
        for (step, point) in self.trace.steps.iter().zip(&self.call_tree.points) {
            for hint in &step.hints {
                let goal = match hint.level {
                    HintLevel::Warning
                        if self.sites.points.iter().any(|site| site.step == point.step) =>
                    {
                        continue;
                    }
                    HintLevel::Warning => Goal::Warning,
                    HintLevel::Note => Goal::Note,
                    HintLevel::Detail => continue,
                };
                hints.push(Landmark { goal, point: *point, text: &hint.text });
            }
        }
        for frame in
            self.call_tree.frames[..stated_frames].iter().filter(|frame| self.is_model(frame.name))
        {
            hints.extend(frame.call.map(|point| Landmark {
                goal: Goal::Note,
                point,
                text: frame.name,
            }));
        }
        let mut seen = FxHashSet::default();
        hints.retain(|hint| {
            seen.insert((hint.point.frame, hint.point.position, hint.text))
                && !self.is_ignored(hint.point)
        });
        landmarks.extend(hints);
        landmarks
    }

    fn warning_at(&self, point: Point) -> &'s str {
        let hints = point.step.into_iter().flat_map(|step| &self.trace.steps[step].hints);
        hints
            .filter(|hint| hint.level == HintLevel::Warning)
            .map(|hint| &*hint.text)
            .next_back()
            .unwrap_or_default()
    }

    pub fn is_model(&self, function: &str) -> bool {
        let is_named = self.patterns.is_model(function)
            || self.files.model_functions.iter().any(|model| model == function);
        is_named && !self.patterns.is_known_assert(function) && !self.patterns.is_ignored(function)
    }

    pub fn is_ignored(&self, point: Point) -> bool {
        !self.patterns.criteria.ignored_functions.is_empty()
            && self
                .call_tree
                .outwards(point)
                .any(|point| self.patterns.is_ignored(self.call_tree.name_at(point)))
    }

    /// The calls that lead to `point`, and then itself, each on its statement.
    pub fn route_to(&self, point: Point) -> Vec<Point> {
        let mut route = self.call_tree.route_to(point);
        route.reverse();
        site::on_statements(self.files, self.trace, &self.call_tree, route)
    }
}
