//! Which functions of the sources the compiled program has.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::compiled::Compiled;
use crate::model::scope::{Scope, Usage};
use crate::source::c::known_functions::without_file_prefix;
use crate::source::{FunctionId, Program};

/// The functions that the build linked. It is empty if no build was recorded.
#[derive(Default)]
pub struct Linked {
    /// Each with the digest of its instructions, if that is known.
    pub functions: BTreeMap<FunctionId, Option<u64>>,
    pub entry: Option<FunctionId>,
    others: Others,
}

/// What is known of the functions that are not among them.
#[derive(Default)]
enum Others {
    #[default]
    Unknown,
    LeftOut,
    /// The functions of these names were called in an earlier build, which left them out.
    LeftOutIfNamed(BTreeSet<String>),
}

impl Linked {
    pub fn of_compiled(compiled: &Compiled, program: &Program) -> Self {
        let mut linked = Self { others: Others::LeftOut, ..Self::default() };
        for function in &compiled.functions {
            let (line, name) = (function.place.line, without_file_prefix(&function.name));
            let Some(id) = program
                .file_index(&function.place.file)
                .and_then(|file| program.named_function_at(file, line, Some(name)))
            else {
                continue;
            };
            // What stands in for a body, as a contract does, has the line of the function's head.
            let source = program.function(id);
            let first_line = program.file_of(id).line_at(source.braces.start);
            if line > first_line || line == source.last_line {
                linked.functions.insert(id, function.digest);
                if function.is_entry {
                    linked.entry = Some(id);
                }
            }
        }
        linked
    }

    /// Today's sources, as the build that `earlier` was recorded from would link them.
    pub fn like(earlier: &Scope, program: &Program) -> Self {
        let called = earlier
            .used_functions()
            .flat_map(|function| &function.text.calls)
            .map(|call| call.name.clone());
        let mut bodiless: BTreeSet<String> = called.collect();
        let mut linked = Self::default();
        for function in earlier.used_functions() {
            let code = &function.code;
            bodiless.remove(&code.name);
            let namesakes = program.functions_named(without_file_prefix(&code.name));
            let in_file = namesakes.filter(|id| program.file_of(*id).path == code.file);
            let nearest = in_file.min_by_key(|id| program.code(*id).line().abs_diff(code.line()));
            linked.functions.extend(nearest.map(|id| (id, None)));
            if function.usage == Usage::Entry {
                linked.entry = nearest;
            }
        }
        Self { others: Others::LeftOutIfNamed(bodiless), ..linked }
    }

    pub fn leaves_out(&self, id: FunctionId, program: &Program) -> bool {
        // After a `#line`, the compiler's positions are not those of the file.
        if self.functions.contains_key(&id) || program.file_of(id).has_line_directives() {
            return false;
        }
        match &self.others {
            Others::Unknown => false,
            Others::LeftOut => true,
            Others::LeftOutIfNamed(names) => names.contains(program.name(id)),
        }
    }
}
