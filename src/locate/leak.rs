//! Which allocation on a path is the one that leaks. Blocks are followed by the names that hold
//! them.

use super::files::ResolvedFiles;
use super::site::on_statement;
use super::stack::{CallTree, Point};
use crate::model::only;
use crate::model::trace::Trace;
use crate::source::c::known_functions;
use crate::source::c::{spelling, tokens};
use crate::source::{LinkedCall, StatementKind, Target};

/// Only the most recent blocks are followed, so that a long trace stays linear.
const MAX_BLOCKS: usize = 64;

struct Block<'s> {
    allocation: Point,
    /// The variables and fields that have held it, each by its last word.
    holders: Vec<&'s str>,
}

struct Heap<'s, 'a> {
    files: &'s ResolvedFiles<'s>,
    trace: &'a Trace<'a>,
    call_tree: &'a CallTree<'s>,
    live: Vec<Block<'s>>,
    /// The first allocation that did not fail, in case the names mislead.
    first: Option<Point>,
}

pub fn allocation<'s>(
    files: &'s ResolvedFiles<'s>,
    trace: &Trace<'_>,
    call_tree: &CallTree<'s>,
) -> Option<Point> {
    let mut heap = Heap { files, trace, call_tree, live: Vec::new(), first: None };
    if let Some(step) = trace.leaked_by {
        let point =
            on_statement(files, trace, call_tree.points[step], trace.steps[step].enters.as_deref());
        heap.allocate(point, &[]);
        return heap.first;
    }
    let located = call_tree.points.iter().filter(|point| point.position.function.is_some());
    let mut points = located.map(|point| on_statement(files, trace, *point, None)).peekable();
    while let Some(point) = points.next() {
        while points
            .next_if(|next| (next.frame, next.position) == (point.frame, point.position))
            .is_some()
        {}
        heap.pass(point, points.peek().copied());
    }
    heap.live
        .first()
        .map(|block| block.allocation)
        .or(heap.first)
        .or_else(|| only_allocation(files, call_tree))
}

/// A sliced witness may have no step at the allocation. Then the program must have just one.
fn only_allocation(files: &ResolvedFiles<'_>, call_tree: &CallTree<'_>) -> Option<Point> {
    let last = *call_tree.points.iter().rfind(|point| point.position.function.is_some())?;
    let program = &files.program;
    let allocations = program
        .callable_from(Vec::from_iter(last.position.function))
        .into_iter()
        .flat_map(|function| {
            let allocates = move |index: &u32| {
                program
                    .linked(function, *index)
                    .calls
                    .iter()
                    .any(|call| known_functions::allocates(&call.name))
            };
            (0..program.body(function).statements.len() as u32)
                .filter(allocates)
                .map(move |index| (function, index))
        });
    let (function, index) = only(allocations)?;
    Some(Point { position: files.position_of(function, index), step: None, ..last })
}

impl<'s> Heap<'s, '_> {
    fn pass(&mut self, point: Point, next: Option<Point>) -> Option<()> {
        let (function, index) = point.position.function.zip(point.position.statement)?;
        let statement = self.files.statement(point.position)?;
        let calls = &self.files.program.linked(function, index).calls;
        // In Klever's programs the allocators have bodies, and the environment's blocks are its own.
        let caller = self.call_tree.name_at(point);
        let is_allocation = |call: &LinkedCall| {
            let is_library =
                known_functions::allocates(&call.name) && call.target == Target::External;
            !known_functions::is_generated(caller)
                && (is_library || known_functions::models_allocator(&call.name))
        };
        if known_functions::models_allocator(caller) {
            return None;
        }
        if self.live.is_empty() && !calls.iter().any(is_allocation) {
            return None;
        }
        let words = tokens::split(&statement.text);
        for call in calls {
            let arguments = tokens::arguments(&words, &call.name);
            match call.target {
                Target::Function(callee) if !known_functions::models_deallocator(&call.name) => {
                    let body = self.files.program.body(callee);
                    let passed =
                        arguments.into_iter().flatten().zip(&body.locals[..body.parameters]);
                    passed.for_each(|(argument, parameter)| {
                        self.share(holder(argument), Some(parameter));
                    });
                }
                // If the call is hidden in a macro, the macro's own argument is taken as the one
                // that is freed.
                _ if known_functions::frees(&call.name)
                    || known_functions::models_deallocator(&call.name) =>
                {
                    self.free(holder(arguments.as_ref().map_or(&words, |arguments| arguments[0])));
                }
                _ => {}
            }
        }
        let is_release = |call: &LinkedCall| {
            known_functions::frees(&call.name) && !known_functions::allocates(&call.name)
        };
        // In `free(malloc(n))` the block is gone at once.
        let is_kept = !calls.last().is_some_and(is_release);
        if is_kept && calls.iter().any(is_allocation) {
            self.allocate(point, &words);
            self.follow_temporary(point);
        } else if statement.kind == StatementKind::Return {
            let call = self.call_tree.frames[point.frame].call.and_then(|call| self.words_at(call));
            let returned = holder(&words[1..]).filter(|name| self.is_own(Some(name), point));
            self.share(returned, call.as_deref().and_then(assigned));
        } else if let Some(equals) = words.iter().position(|word| *word == "=")
            && !calls.iter().any(|call| matches!(call.target, Target::Function(_)))
        {
            self.share(holder(&words[equals + 1..]), assigned(&words));
        }
        if statement.kind == StatementKind::Condition {
            self.test(point, &spelling::bare(&statement.text), next);
        }
        Some(())
    }

    fn words_at(&self, point: Point) -> Option<Vec<&'s str>> {
        Some(tokens::split(
            &self.files.statement(on_statement(self.files, self.trace, point, None).position)?.text,
        ))
    }

    /// A wrapper that returns what it allocates is as good as `malloc`: its caller is the site.
    fn allocate(&mut self, point: Point, words: &[&'s str]) {
        let returns = |point: &Point| {
            self.words_at(*point).is_some_and(|words| words.first() == Some(&"return"))
        };
        let allocation =
            self.call_tree.outwards(point).find(|outer| !returns(outer)).unwrap_or(point);
        let holder = assigned(&self.words_at(allocation).unwrap_or_else(|| words.to_vec()));
        if self.live.len() == MAX_BLOCKS {
            self.live.remove(MAX_BLOCKS / 2);
        }
        self.live.push(Block { allocation, holders: holder.into_iter().collect() });
        self.first = self.first.or(Some(allocation));
    }

    /// CIL allocates into a temporary and copies that in the next statement, which witnesses skip.
    fn follow_temporary(&mut self, point: Point) -> Option<()> {
        let body = self.files.program.body(point.position.function?);
        let [(next, _)] = self.files.statement(point.position)?.next[..] else { return None };
        let words = spelling::bare(&body.statement(next).text);
        if let [.., "=", from] = words[..] {
            self.share(Some(from), assigned(&words));
        }
        Some(())
    }

    fn latest(&self, holder: Option<&str>) -> Option<usize> {
        self.live.iter().rposition(|block| holder.is_some_and(|name| block.holders.contains(&name)))
    }

    /// Whether the holder's block was allocated during the call that `point` is in. Otherwise the
    /// name may be that of another function's variable.
    fn is_own(&self, holder: Option<&str>, point: Point) -> bool {
        let block = self.latest(holder).map(|index| &self.live[index]);
        block.is_some_and(|block| {
            self.call_tree.outwards(block.allocation).any(|outer| outer.frame == point.frame)
        })
    }

    fn share(&mut self, from: Option<&str>, to: Option<&'s str>) {
        if let Some((index, to)) = self.latest(from).zip(to)
            && !self.live[index].holders.contains(&to)
        {
            self.live[index].holders.push(to);
        }
    }

    fn free(&mut self, holder: Option<&str>) {
        if let Some(index) = self.latest(holder) {
            self.live.remove(index);
        }
    }

    /// If a test finds the pointer to be null, the latest allocation failed and cannot leak.
    fn test(&mut self, point: Point, words: &[&'s str], next: Option<Point>) -> Option<()> {
        let (subject, null_if) = match words {
            ["!", subject @ ..]
            | [subject @ .., "==", "0" | "0U" | "0UL" | "NULL"]
            | ["0" | "NULL", "==", subject @ ..] => (subject, true),
            [subject @ .., "!=", "0" | "0U" | "0UL" | "NULL"] | subject => (subject, false),
        };
        let tested = assigned(subject).or_else(|| holder(subject));
        let index = self
            .latest(tested)
            .filter(|index| index + 1 == self.live.len() && self.is_own(tested, point))?;
        let outcome = self.trace.steps[point.step?].branch.or_else(|| {
            let next = self.call_tree.outwards(next?).find(|outer| outer.frame == point.frame);
            let Some(next) = next.map(|next| on_statement(self.files, self.trace, next, None))
            else {
                // The function was left at once, as an error branch does.
                return null_if.then_some(true);
            };
            let mut guards = self
                .files
                .program
                .body(next.position.function?)
                .guards_of(next.position.statement?);
            Some(guards.any(|guard| Some(guard.0) == point.position.statement && guard.1))
        })?;
        if outcome == null_if {
            let failed = self.live.remove(index);
            self.first.take_if(|first| *first == failed.allocation);
        }
        Some(())
    }
}

/// The last word of a plain variable or field: `data` in `buf->data[i]`.
fn holder<'s>(words: &[&'s str]) -> Option<&'s str> {
    let mut words = words;
    while words.last() == Some(&"]")
        && let Some(open) = words.iter().rposition(|word| *word == "[")
    {
        words = &words[..open];
    }
    words.iter().copied().rfind(|word| tokens::is_identifier(word))
}

fn assigned<'s>(words: &[&'s str]) -> Option<&'s str> {
    holder(&words[..words.iter().position(|word| *word == "=")?])
}
