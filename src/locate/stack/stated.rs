//! Each step's place in the call tree, as far as the witness itself tells it.

use crate::locate::files::{Position, ResolvedFiles};
use crate::model::trace::{Calls, Step, Trace};
use crate::source::FunctionId;

pub type FrameId = usize;

/// One call of a function. A thread's outermost frame may have no name.
pub struct Frame<'s> {
    pub name: &'s str,
    pub function: Option<FunctionId>,
    /// Where it was called from.
    pub call: Option<Point>,
    pub depth: u32,
    /// The line of the first step in it.
    pub first_line: Option<u32>,
}

/// A position in one call of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub frame: FrameId,
    pub position: Position,
    /// The witness's step there, if it has one.
    pub step: Option<usize>,
}

#[derive(Default)]
pub struct CallTree<'s> {
    pub frames: Vec<Frame<'s>>,
    /// One for each step.
    pub points: Vec<Point>,
}

impl<'s> CallTree<'s> {
    /// Follows the witness's calls and returns. Gives `None` if the sources show that it left some
    /// out.
    pub fn stated(files: &'s ResolvedFiles<'_>, trace: &'s Trace<'_>) -> Option<Self> {
        let names_calls = trace.steps.iter().any(|step| {
            step.enters.as_deref().is_some_and(|callee| callee != files.entry_function)
        });
        let call_tree = Self { frames: Vec::new(), points: Vec::with_capacity(trace.steps.len()) };
        let mut walker = Walker {
            files,
            call_tree,
            tops: Vec::new(),
            follows_scopes: !names_calls && trace.calls == Calls::Some,
            is_trusted: trace.calls == Calls::All,
        };
        for (index, step) in trace.steps.iter().enumerate() {
            walker.take(index, step)?;
        }
        Some(walker.call_tree)
    }

    pub fn push_frame(
        &mut self,
        name: &'s str,
        function: Option<FunctionId>,
        call: Option<Point>,
    ) -> FrameId {
        let depth = call.map_or(0, |call| self.frames[call.frame].depth + 1);
        self.frames.push(Frame { name, function, call, depth, first_line: None });
        self.frames.len() - 1
    }

    /// `point`, and then the calls around it, outwards.
    pub fn outwards(&self, point: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(point), |point| self.frames[point.frame].call)
    }

    pub fn name_at(&self, point: Point) -> &'s str {
        self.frames[point.frame].name
    }

    /// The calls that lead to `point`, and then itself. Rounds of recursion are cut out, as rounds
    /// of loops are.
    pub fn route_to(&self, point: Point) -> Vec<Point> {
        let mut route: Vec<Point> = Vec::new();
        let mut depth_of = rustc_hash::FxHashMap::default();
        for point in self.outwards(point) {
            let name = self.name_at(point);
            match depth_of.get(name).copied() {
                Some(inner) if !name.is_empty() => route.drain(inner + 1..).for_each(|cut| {
                    depth_of.remove(self.name_at(cut));
                }),
                _ => {
                    depth_of.insert(name, route.len());
                    route.push(point);
                }
            }
        }
        route.reverse();
        route
    }
}

struct Walker<'s, 't> {
    files: &'s ResolvedFiles<'t>,
    call_tree: CallTree<'s>,
    /// Each thread's innermost frame.
    tops: Vec<Option<FrameId>>,
    /// With neither calls nor sources, the scopes of assumptions are all that names functions.
    follows_scopes: bool,
    /// The calls are the verifier's own, so a step on another function's line changes nothing.
    is_trusted: bool,
}

impl<'s> Walker<'s, '_> {
    fn take(&mut self, index: usize, step: &'s Step<'_>) -> Option<()> {
        let position = self.files.position(step);
        let mut frame = self.top(step.thread);
        let mut enters = step.enters.as_deref();
        let mut leaves = step.leaves.as_deref();
        let is_unnamed_root = self.call_tree.frames[frame].name.is_empty();

        if let Some(name) = enters
            && step.starts_thread.is_some()
        {
            let child = self.top(step.starts_thread?);
            self.name(child, name);
            enters = None;
        } else if let Some(name) = enters.filter(|name| {
            is_unnamed_root && (step.thread != 0 || *name == self.files.entry_function)
        }) {
            self.name(frame, name);
            self.call_tree.points.push(Point { frame, position, step: Some(index) });
            return Some(());
        }
        if let Some(scope) = step.scope.as_deref()
            && self.is_trusted
            && is_unnamed_root
        {
            self.name(frame, scope);
        }
        if let Some(function) = position
            .function
            .filter(|function| Some(*function) != self.call_tree.frames[frame].function)
        {
            let name = self.files.program.name(function);
            let top = &mut self.call_tree.frames[frame];
            if top.name == name
                || is_unnamed_root && (step.thread != 0 || name == self.files.entry_function)
            {
                (top.name, top.function) = (name, Some(function));
            } else if !self.is_trusted {
                // Some verifiers put a return on the caller's line.
                leaves.take()?;
                frame = top.call?.frame;
                (self.call_tree.frames[frame].function == Some(function)).then_some(())?;
            }
        } else if let Some(scope) = step.scope.as_deref()
            && self.follows_scopes
            && position.function.is_none()
        {
            match self.frame_named(frame, scope) {
                Some(outer) => frame = outer,
                None if is_unnamed_root => self.name(frame, scope),
                None => {
                    let is_c = self.files.source(position).is_some_and(|file| file.is_c());
                    enters = (!is_c).then_some(scope);
                }
            }
        }

        let point = Point { frame, position, step: Some(index) };
        self.call_tree.points.push(point);
        let first_line = &mut self.call_tree.frames[frame].first_line;
        *first_line = first_line.or(position.line);
        if let Some(left) = leaves.and_then(|name| self.frame_named(frame, name)) {
            frame = self.call_tree.frames[left].call.map_or(left, |call| call.frame);
        }
        if let Some(name) = enters {
            // A call with no position leaves a gap that the sources can fill.
            if self.call_tree.frames[frame].function.is_some()
                && position.line.is_none()
                && !self.is_trusted
            {
                return None;
            }
            frame = self.call_tree.push_frame(name, None, Some(Point { frame, ..point }));
        }
        self.tops[step.thread as usize] = Some(frame);
        Some(())
    }

    fn top(&mut self, thread: u32) -> FrameId {
        let thread = thread as usize;
        if self.tops.len() <= thread {
            self.tops.resize(thread + 1, None);
        }
        *self.tops[thread].get_or_insert_with(|| self.call_tree.push_frame("", None, None))
    }

    fn name(&mut self, frame: FrameId, name: &'s str) {
        self.call_tree.frames[frame].name = name;
    }

    fn frame_named(&self, from: FrameId, name: &str) -> Option<FrameId> {
        let frames = &self.call_tree.frames;
        std::iter::successors(Some(from), |frame| Some(frames[*frame].call?.frame))
            .find(|frame| frames[*frame].name == name)
    }
}
