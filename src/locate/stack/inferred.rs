//! Call stacks for a witness that has none, from its lines and the program's control flow.
//!
//! Each thread keeps a few hypotheses. A step extends each by the cheapest ways to its line, so a
//! later step can settle which of two call sites an earlier one came from.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::locate::cases::Aim;
use crate::locate::cfg_search::{CfgSearch, ControlState, Cost, StateId};
use crate::locate::files::{Position, ResolvedFiles};
use crate::locate::stack::{CallTree, FrameId, Point};
use crate::model::trace::{Step, Trace};
use crate::source::{FunctionId, Target};

const HYPOTHESES: usize = 6;
/// A hypothesis this much dearer than the best is dropped.
const MARGIN: Cost = 12;
/// For a step that control flow does not lead to, as after `longjmp` or code that did not parse.
const LEAP: Cost = 60;

/// The machine's states, and the frames of a walk that stand for them.
pub struct Stacks<'s> {
    files: &'s ResolvedFiles<'s>,
    pub cfg: CfgSearch<'s>,
    frames: FxHashMap<(u32, Option<StateId>, FunctionId), FrameId>,
}

/// What a step says about the calls in its statement.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cue<'s> {
    None,
    Entering(&'s str),
    Returned(&'s str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sighting<'s> {
    function: FunctionId,
    line: u32,
    cue: Cue<'s>,
    branch: Option<bool>,
}

#[derive(Clone, Copy)]
struct Hypothesis {
    /// Where the step is.
    at: StateId,
    /// Where execution goes on from.
    after: StateId,
    cost: Cost,
    /// The hypothesis that it extends, in the list of all.
    previous: Option<usize>,
}

struct Inference<'s, 'm> {
    stacks: &'m mut Stacks<'s>,
    all: Vec<Hypothesis>,
    extensions: FxHashMap<(StateId, Sighting<'s>), Rc<[Hypothesis]>>,
    reaching: FxHashMap<FunctionId, Rc<FxHashSet<FunctionId>>>,
}

#[derive(Default)]
struct Thread<'s> {
    /// Its current hypotheses in the list of all, cheapest first.
    beam: std::ops::Range<usize>,
    latest: Option<Sighting<'s>>,
    /// Its steps, and whether each began a new round of hypotheses.
    steps: Vec<(usize, bool)>,
}

/// Where a trace may have ended: where its last step is, where execution goes on from, and the cost.
pub type Ending = (StateId, StateId, Cost);

impl<'s> Stacks<'s> {
    pub fn new(files: &'s ResolvedFiles<'s>) -> Self {
        Self { files, cfg: CfgSearch::new(&files.program), frames: FxHashMap::default() }
    }

    /// Places every step, and gives the endings of the thread that has the last located one.
    pub fn infer(&mut self, trace: &'s Trace<'_>) -> (CallTree<'s>, Vec<Ending>) {
        let files = self.files;
        let mut inference = Inference {
            stacks: self,
            all: Vec::new(),
            extensions: FxHashMap::default(),
            reaching: FxHashMap::default(),
        };
        let mut threads: Vec<Thread<'s>> = Vec::new();
        let mut last_thread = 0;
        for (index, step) in trace.steps.iter().enumerate() {
            threads.resize_with(threads.len().max(step.thread as usize + 1), Thread::default);
            let thread = &mut threads[step.thread as usize];
            let sighting = sight(files, step);
            let is_news = sighting.is_some_and(|seen| {
                !(thread.latest == sighting && matches!(seen.cue, Cue::Entering(_)))
            });
            if is_news && let Some(sighting) = sighting {
                inference.extend(thread, sighting, step.thread == 0);
                last_thread = step.thread as usize;
            }
            thread.steps.push((index, is_news));
        }
        let all = inference.all;
        let last = threads.get(last_thread).map_or(&[][..], |thread| &all[thread.beam.clone()]);
        let endings = last.iter().map(|ending| (ending.at, ending.after, ending.cost)).collect();
        (self.place(trace, &threads, &all), endings)
    }

    /// Follows each thread's best hypothesis back to its start.
    fn place(
        &mut self,
        trace: &Trace<'_>,
        threads: &[Thread<'_>],
        all: &[Hypothesis],
    ) -> CallTree<'s> {
        let mut chosen: Vec<Option<StateId>> = vec![None; trace.steps.len()];
        for thread in threads {
            let mut current = thread.beam.clone().next();
            for &(step, is_news) in thread.steps.iter().rev() {
                let Some(hypothesis) = current.map(|index| all[index]) else { break };
                chosen[step] = Some(hypothesis.at);
                if is_news {
                    current = hypothesis.previous;
                }
            }
        }
        let mut call_tree = CallTree::default();
        let outside = call_tree.push_frame("", None, None);
        for (index, (step, state)) in trace.steps.iter().zip(chosen).enumerate() {
            let own = self.files.position(step);
            let point = match state.map(|state| self.point(&mut call_tree, step.thread, state)) {
                Some(point) if own.function.is_some() => {
                    Point { position: Position { line: own.line, ..point.position }, ..point }
                }
                // Code without sources was called from the statement that we last saw.
                Some(call) if own.line.is_some() && self.files.source(own).is_none() => Point {
                    frame: call_tree.push_frame("", None, Some(call)),
                    position: own,
                    step: None,
                },
                Some(point) => Point { position: own, ..point },
                None => Point { frame: outside, position: own, step: None },
            };
            call_tree.points.push(Point { step: Some(index), ..point });
        }
        call_tree
    }

    /// The point of `walk` for a state, with new frames where it lacks them.
    pub fn point(&mut self, call_tree: &mut CallTree<'s>, thread: u32, id: StateId) -> Point {
        let key = |state: ControlState| (thread, state.caller, state.function);
        let mut states = vec![self.cfg.state(id)];
        while let Some(caller) = states
            .last()
            .filter(|state| !self.frames.contains_key(&key(**state)))
            .and_then(|state| state.caller)
        {
            states.push(self.cfg.state(caller));
        }
        let program = self.cfg.program;
        let mut point_in = |call: Option<Point>, state: ControlState| {
            let new_frame =
                || call_tree.push_frame(program.name(state.function), Some(state.function), call);
            let frame = *self.frames.entry(key(state)).or_insert_with(new_frame);
            Point {
                frame,
                position: self.files.position_of(state.function, state.statement),
                step: None,
            }
        };
        let outermost = point_in(None, states[states.len() - 1]);
        states.into_iter().rev().skip(1).fold(outermost, |call, state| point_in(Some(call), state))
    }

    /// The state for a point of a stated walk. `points` go from the outermost call to the point.
    pub fn state(
        &mut self,
        call_tree: &CallTree<'s>,
        thread: u32,
        points: &[Point],
    ) -> Option<ControlState> {
        let mut state: Option<ControlState> = None;
        for point in points {
            let caller = state.map(|caller| {
                let callee = call_tree.name_at(*point);
                let calls_done = self.cfg.calls(caller).iter().position(|call| call.name == callee);
                self.cfg.id(ControlState { calls_done: calls_done.unwrap_or(0), ..caller })
            });
            let function = point.position.function?;
            self.frames.insert((thread, caller, function), point.frame);
            state = Some(ControlState::at(function, point.position.statement?, caller));
        }
        state
    }
}

fn sight<'s>(files: &ResolvedFiles<'_>, step: &'s Step<'_>) -> Option<Sighting<'s>> {
    let function = files.position(step).function?;
    let own_name = files.program.name(function);
    let assigned =
        step.assumption.as_ref().and_then(|stated| stated.first_subject()?.split('$').next());
    // CBMC passes parameters on the line of the call, in the scope of the callee.
    let cue = if let Some(callee) = assigned.and_then(|name| name.strip_prefix("return_value_")) {
        Cue::Returned(callee)
    } else if let Some(callee) = step.leaves.as_deref().filter(|left| *left != own_name) {
        Cue::Returned(callee)
    } else {
        let entered = if step.starts_thread.is_some() { None } else { step.enters.as_deref() };
        let callee = entered.or(step.scope.as_deref());
        callee.filter(|callee| *callee != own_name).map_or(Cue::None, Cue::Entering)
    };
    Some(Sighting { function, line: step.line?, cue, branch: step.branch })
}

impl<'s> Inference<'s, '_> {
    fn extend(&mut self, thread: &mut Thread<'s>, sighting: Sighting<'s>, is_main: bool) {
        let mut next = Vec::new();
        if thread.beam.is_empty() {
            let starts = self.starts(sighting.function, is_main);
            next = self.ways(&starts, sighting);
        }
        for index in thread.beam.clone() {
            let Hypothesis { after, cost, .. } = self.all[index];
            let key = (after, sighting);
            if !self.extensions.contains_key(&key) {
                let ways = self.ways(&[(after, 0)], sighting);
                self.extensions.insert(key, ways.into());
            }
            next.extend(self.extensions[&key].iter().map(|way| Hypothesis {
                cost: cost + way.cost,
                previous: Some(index),
                ..*way
            }));
        }
        next.sort_by_key(|hypothesis| hypothesis.cost);
        let best = next.first().map_or(0, |cheapest| cheapest.cost);
        let mut seen = FxHashSet::default();
        let kept = next
            .into_iter()
            .filter(|hypothesis| hypothesis.cost <= best + MARGIN && seen.insert(hypothesis.after))
            .take(HYPOTHESES);
        let start = self.all.len();
        self.all.extend(
            kept.map(|hypothesis| Hypothesis { cost: hypothesis.cost - best, ..hypothesis }),
        );
        thread.beam = start..self.all.len();
        thread.latest = Some(sighting);
    }

    /// The functions in which a thread may have begun, if its first step is in `function`.
    fn starts(&mut self, function: FunctionId, is_main: bool) -> Vec<(StateId, Cost)> {
        let program = self.stacks.cfg.program;
        let reaching = self.reaching(function);
        let entry = program.function_named(&self.stacks.files.entry_function, None);
        let by_pointer = program
            .address_taken()
            .iter()
            .copied()
            .filter(|function| !is_main && reaching.contains(function));
        let mut roots: Vec<FunctionId> = by_pointer.collect();
        if roots.is_empty() {
            roots.extend(entry.filter(|entry| reaching.contains(entry)));
        }
        if roots.is_empty() && program.has_callers(function) {
            roots.extend(reaching.iter().filter(|function| !program.has_callers(**function)));
            roots.sort_unstable();
        }
        if roots.is_empty() {
            roots.push(function);
        }
        roots
            .into_iter()
            .map(|root| (self.stacks.cfg.id(ControlState::entry(root, None)), 0))
            .collect()
    }

    fn reaching(&mut self, function: FunctionId) -> Rc<FxHashSet<FunctionId>> {
        let program = self.stacks.cfg.program;
        self.reaching
            .entry(function)
            .or_insert_with(|| program.functions_reaching(function).into())
            .clone()
    }

    /// The cheapest ways from `starts` to a sighting. There is always one.
    fn ways(&mut self, starts: &[(StateId, Cost)], sighting: Sighting<'s>) -> Vec<Hypothesis> {
        let reaching = self.reaching(sighting.function);
        let cfg = &mut self.stacks.cfg;
        let statements: Vec<u32> =
            cfg.program.body(sighting.function).statements_at(sighting.line).collect();
        let cued: Vec<(u32, usize)> =
            statements.iter().flat_map(|statement| cued_calls(cfg, sighting, *statement)).collect();
        let is_there = |cfg: &CfgSearch<'_>, state: ControlState| {
            let fits = if cued.is_empty() {
                statements.contains(&state.statement)
            } else {
                cued.contains(&(state.statement, state.calls_done))
            };
            let is_wrong_kind = sighting.branch.is_some() && cfg.statement(state).next.len() < 2;
            (state.function == sighting.function && fits).then_some(if is_wrong_kind {
                MARGIN
            } else {
                0
            })
        };
        let aim = Aim { function: sighting.function, statements: &statements, reaching: &reaching };
        let mut found = cfg.search_towards(starts, MARGIN, &aim, is_there);
        if cued.is_empty() {
            // The search stops at this statement. The search for the next step goes through its
            // calls.
            let mut seen = FxHashSet::default();
            found.retain(|candidate| {
                seen.insert((cfg.state(candidate.0).caller, cfg.state(candidate.0).statement))
            });
        }
        if found.is_empty() {
            let (statement, calls_done) = cued.first().copied().unwrap_or((statements[0], 0));
            let caller = caller_after_leap(cfg, starts[0].0, sighting.function);
            found.push((
                cfg.id(ControlState {
                    calls_done,
                    ..ControlState::at(sighting.function, statement, caller)
                }),
                LEAP,
            ));
        }
        let hypothesis = |(at, cost): (StateId, Cost)| {
            let state = ControlState { outcome: sighting.branch, ..cfg.state(at) };
            let callee = match sighting.cue {
                Cue::Entering(name) if !cued.is_empty() => {
                    cfg.program.function_named(name, Some(state.function))
                }
                _ => None,
            };
            let after = match callee {
                Some(callee) => cfg.enter(state, callee),
                None => ControlState { passed: !matches!(sighting.cue, Cue::Returned(_)), ..state },
            };
            Hypothesis { at, after: cfg.id(after), cost, previous: None }
        };
        found.into_iter().map(hypothesis).collect()
    }
}

/// The places in a statement that a cue points to, as the statement and the calls done by then.
fn cued_calls(cfg: &CfgSearch<'_>, sighting: Sighting<'_>, statement: u32) -> Vec<(u32, usize)> {
    let (name, done) = match sighting.cue {
        Cue::None => return Vec::new(),
        Cue::Entering(name) => (name, 0),
        Cue::Returned(name) => (name, 1),
    };
    let calls = cfg.calls(ControlState::at(sighting.function, statement, None)).iter().enumerate();
    let matching =
        calls.filter(|(_, call)| call.name == name || call.target == Target::Pointer && done == 0);
    matching.map(|(index, _)| (statement, index + done)).collect()
}

/// Back in `function` if it is on the stack; otherwise it counts as called from where we were.
fn caller_after_leap(cfg: &CfgSearch<'_>, from: StateId, function: FunctionId) -> Option<StateId> {
    let mut stack =
        std::iter::successors(Some(from), |id| cfg.state(*id).caller).map(|id| cfg.state(id));
    stack.find(|state| state.function == function).map_or(Some(from), |state| state.caller)
}
