//! Who may call whom, from tokens alone. It only prunes searches, so it errs towards more edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::c::tokens::{self, TokenKind};
use super::program::{FunctionId, Program, called_names};

#[derive(Default)]
pub struct CallGraph {
    callers: FxHashMap<FunctionId, FxHashSet<FunctionId>>,
    /// Sorted.
    pub address_taken: Vec<FunctionId>,
    /// Names that are declared as `(*name)`, or are assigned a function.
    pub pointers: FxHashSet<String>,
    /// Functions that call through a pointer or into a library, which may call back.
    open_ended: FxHashSet<FunctionId>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let mut graph = Self::default();
        for file in 0..program.files().len() {
            graph.scan(program, file);
        }
        graph.address_taken.sort_unstable();
        graph.address_taken.dedup();
        graph
    }

    fn scan(&mut self, program: &Program, file: usize) {
        let mut functions = program.functions_of(file).peekable();
        let neighbour = functions.peek().map(|function| function.0);
        let mut tokens = tokens::tokens(&program.files()[file].text).peekable();
        let mut before = ["", ""];
        while let Some(token) = tokens.next() {
            while functions.next_if(|function| function.1.braces.end <= token.offset).is_some() {}
            let inside = functions
                .peek()
                .filter(|numbered| numbered.1.braces.start <= token.offset)
                .map(|numbered| numbered.0);
            let is_called = tokens.peek().is_some_and(|next| next.text == "(");
            let is_member = matches!(before[1], "." | "->");
            let is_name = token.kind == TokenKind::Word && !is_member;
            match inside {
                Some(caller) if is_called && is_name => self.call(program, caller, token.text),
                Some(caller) if is_called && (is_member || matches!(token.text, ")" | "]")) => {
                    self.open_ended.insert(caller);
                }
                _ if is_name && !is_called => {
                    let function = program.function_named(token.text, neighbour);
                    self.address_taken.extend(function);
                    if before == ["(", "*"] {
                        self.pointers.insert(token.text.to_owned());
                    } else if function.is_some() && before[1] == "=" {
                        self.pointers.insert(before[0].to_owned());
                    }
                }
                _ => {}
            }
            before = [before[1], token.text];
        }
    }

    fn call(&mut self, program: &Program, caller: FunctionId, name: &str) {
        if let Some(callee) = program.function_named(name, Some(caller)) {
            self.callers.entry(callee).or_default().insert(caller);
            return;
        }
        if tokens::is_identifier(name) {
            self.open_ended.insert(caller);
        }
        let mut seen = vec![name];
        let mut pending = vec![name];
        while let Some(replacement) =
            pending.pop().map(|name| program.macro_named(name).unwrap_or_default())
        {
            for inner in called_names(&tokens::split(replacement)) {
                if let Some(callee) = program.function_named(inner, Some(caller)) {
                    self.callers.entry(callee).or_default().insert(caller);
                } else if !seen.contains(&inner) {
                    seen.push(inner);
                    pending.push(inner);
                }
            }
        }
    }

    pub fn callers_of(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.callers.get(&function).into_iter().flatten().copied()
    }

    pub fn reaching(&self, target: FunctionId) -> FxHashSet<FunctionId> {
        let mut found = FxHashSet::from_iter([target]);
        let mut pending = vec![target];
        let mut open_ended = Some(&self.open_ended);
        while let Some(function) = pending.pop() {
            let by_pointer =
                open_ended.take_if(|_| self.address_taken.binary_search(&function).is_ok());
            let callers =
                self.callers_of(function).chain(by_pointer.into_iter().flatten().copied());
            pending.extend(callers.filter(|caller| found.insert(*caller)));
        }
        found
    }
}
