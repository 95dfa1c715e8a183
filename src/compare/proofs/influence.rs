//! Whether an edit of the code under proof can explain what happens at a statement.

use rustc_hash::FxHashSet;

use super::{FunctionPair, Versions};
use crate::model::code::Call;
use crate::model::scope::{FunctionScope, Usage};

const THREAD_STARTERS: [&str; 2] = ["pthread_create", "thrd_create"];

impl Versions<'_> {
    /// Whether any code under proof that runs in the task does something else now.
    pub(super) fn finds_changed_code(&self) -> bool {
        if !self.functions.pairs.is_empty() {
            return self.functions.pairs.iter().any(|pair| self.is_changed_code(pair));
        }
        let mut files = self.old.files.iter().filter(|file| file.role <= self.subject).peekable();
        let is_same = |path, digest: Option<u64>| {
            digest.is_some() && self.new.file(path).is_some_and(|new| new.digest == digest)
        };
        // Without the sources, any code may have changed.
        files.peek().is_none() || files.any(|file| !is_same(&file.path, file.digest))
    }

    /// Whether changed code can run before `line` of the baseline's function `index`.
    pub(super) fn has_code_changed_before(&self, index: usize, line: u32) -> bool {
        let is_changed = |index: usize| self.is_changed_code(&self.functions.pairs[index]);
        self.has_code_changed
            && self.running_before(index, line).is_none_or(|all| all.into_iter().any(is_changed))
    }

    fn is_changed_code(&self, pair: &FunctionPair<'_>) -> bool {
        let is_text = |function: &FunctionScope| function.is_proof_text(self.subject);
        let had_no_body = self.old.premises.has_coverage && !pair.old.is_attested();
        pair.has_changed
            && pair.old.is_used()
            && !had_no_body
            && !is_text(pair.old)
            && !pair.new.is_some_and(is_text)
    }

    /// The function, its callers, and all that these call on the way. `None` if that may be any
    /// code, as when a pointer or a thread leads there.
    fn running_before(&self, index: usize, line: u32) -> Option<FxHashSet<usize>> {
        let function = |index: usize| self.functions.pairs[index].old;
        let all_calls = || self.old.functions.iter().flat_map(|function| &function.text.calls);
        if all_calls().any(|call| THREAD_STARTERS.contains(&&*call.name)) {
            return None;
        }
        let (mut on_the_way, mut pending) = (FxHashSet::default(), vec![(index, line, None)]);
        let mut finished: Vec<usize> = Vec::new();
        while let Some((index, line, callee)) = pending.pop() {
            let (own, text) = (function(index), &function(index).text);
            let mut earlier: Vec<&Call> =
                text.calls.iter().filter(|call| text.has_loop || call.line <= line).collect();
            // The last call of the callee has not come to its end yet.
            if let Some(last) =
                earlier.iter().rposition(|call| Some(&call.name) == callee && !text.has_loop)
            {
                earlier.remove(last);
            }
            finished.extend(earlier.iter().flat_map(|call| self.functions.indices_of(&call.name)));
            if !on_the_way.insert(index) {
                continue;
            }
            let known = pending.len();
            for (caller, other) in self.old.functions.iter().enumerate() {
                let call = other.text.calls.iter().rfind(|call| call.name == own.code.name);
                if let (Some(call), true) = (call, other.is_used()) {
                    pending.push((caller, call.line, Some(&own.code.name)));
                }
            }
            if pending.len() == known && own.usage != Usage::Entry {
                return None;
            }
        }
        let mut found = FxHashSet::default();
        while let Some(index) = finished.pop() {
            if found.insert(index) {
                let calls = function(index).text.calls.iter();
                finished.extend(calls.flat_map(|call| self.functions.indices_of(&call.name)));
            }
        }
        found.extend(on_the_way);
        Some(found)
    }
}
