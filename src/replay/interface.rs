//! What a program leaves to its verifier, and so to a harness.

use std::collections::{BTreeMap, BTreeSet};

use super::number::Number;
use super::scalar::{DataModel, ScalarType};
use crate::model::trace::Trace;
use crate::source::c::tokens::{self, TokenKind};
use crate::source::{Program, SourceFile};

/// SV-COMP's convention, and CBMC's.
const INPUT_PREFIXES: [&str; 2] = ["__VERIFIER_nondet_", "nondet_"];
const FILL_MEMORY: &str = "__VERIFIER_nondet_memory";
const BYTE_INPUT: &str = "__VERIFIER_nondet_uchar";
pub const ERROR_FUNCTIONS: [&str; 3] = ["reach_error", "__VERIFIER_error", "ldv_error"];
/// `templates/replay/harness.c.j2` has a definition for each.
const BUILT_INS: [&str; 10] = [
    FILL_MEMORY,
    "__VERIFIER_assume",
    "__CPROVER_assume",
    "__ESBMC_assume",
    "__VERIFIER_assert",
    "__CPROVER_assert",
    "__ESBMC_assert",
    "assert",
    "__VERIFIER_atomic_begin",
    "__VERIFIER_atomic_end",
];
const MAX_TYPEDEF_DEPTH: usize = 8;

pub struct Interface {
    pub model: DataModel,
    /// The input functions that the program uses and does not define.
    pub inputs: BTreeMap<String, ScalarType>,
    /// The functions without a body that return nothing.
    pub empty_functions: Vec<String>,
    /// The same for error functions and the verifier's other functions.
    pub built_ins: BTreeSet<&'static str>,
    /// The error functions that the program has, defined or not.
    pub error_functions: Vec<&'static str>,
    /// Set if the program starts in another function and has no `main`.
    pub entry: Option<String>,
    pub calls_exit: bool,
    pub starts_threads: bool,
}

pub fn is_allocator(function: &str) -> bool {
    matches!(function, "malloc" | "calloc" | "realloc" | "strdup")
}

impl Interface {
    /// `stubs` are the functions that had no body for the verifier.
    pub fn new(
        program: &Program,
        entry: &str,
        trace: &Trace<'_>,
        stubs: &BTreeSet<String>,
        model: DataModel,
    ) -> Self {
        let files: Vec<Vec<&str>> =
            program.files().iter().map(|file| tokens::split(&file.text)).collect();
        let mut names: BTreeSet<&str> =
            program.files().iter().flat_map(|file| names_in(file)).collect();
        if files.is_empty() {
            let steps = trace.steps.iter().flat_map(|step| {
                [step.result_of.as_deref(), step.assumption_text(), step.text.as_deref()]
            });
            let words = steps.flatten().flat_map(|text| tokens::split(text));
            names.extend(words.map(|word| word.strip_prefix("return_value_").unwrap_or(word)));
            names.extend(["__VERIFIER_assume", "__VERIFIER_error"]);
        }
        // A copy assumes the preconditions.
        names.extend(names.contains("__CPROVER_requires").then_some("__CPROVER_assume"));
        let is_defined = |name: &str| program.function_named(name, None).is_some();
        let is_wanted = |name: &&str| names.contains(name) && !is_defined(name);
        let built_ins: BTreeSet<_> =
            BUILT_INS.into_iter().chain(ERROR_FUNCTIONS).filter(is_wanted).collect();
        let bytes = built_ins.contains(FILL_MEMORY).then_some(BYTE_INPUT);
        let is_stub = |name: &&str| stubs.contains(*name) && !built_ins.contains(name);
        let typed = |name: &str| {
            let suffix = INPUT_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
            let suffix = suffix.or(is_stub(&name).then_some(""))?;
            let declared = files.iter().find_map(|words| specifiers(words, name, false));
            let is_called =
                || files.iter().any(|words| words.windows(2).any(|pair| pair == [name, "("]));
            let scalar = match declared {
                Some(specifiers) => {
                    resolve(specifiers, &files, 0).or(ScalarType::from_name(suffix))?
                }
                None if name.starts_with('_') || is_called() => {
                    ScalarType::from_name(suffix).unwrap_or(ScalarType::INT)
                }
                None => return None,
            };
            (is_plain(name) && name != FILL_MEMORY && !is_defined(name))
                .then(|| (name.to_owned(), scalar))
        };
        let needs_main = is_plain(entry) && is_defined(entry) && !is_defined("main");
        let inputs: BTreeMap<_, _> = names.iter().copied().chain(bytes).filter_map(typed).collect();
        let is_empty = |name: &&str| {
            let returned = files.iter().find_map(|words| specifiers(words, name, false));
            is_plain(name)
                && is_wanted(name)
                && returned.is_some_and(|type_| type_.last() == Some(&"void"))
        };
        let procedures = stubs.iter().map(String::as_str).filter(is_stub).filter(is_empty);
        Self {
            model,
            inputs,
            empty_functions: procedures.map(str::to_owned).collect(),
            built_ins,
            error_functions: ERROR_FUNCTIONS
                .into_iter()
                .filter(|name| names.contains(name))
                .collect(),
            entry: needs_main.then(|| entry.to_owned()),
            calls_exit: can_call(program, entry, &["exit"]),
            starts_threads: trace.thread_count() > 1
                || can_call(program, entry, &["pthread_create", "thrd_create"]),
        }
    }

    /// Whether the harness decides what `function` returns.
    pub fn answers(&self, function: &str) -> bool {
        self.inputs.contains_key(function) || is_allocator(function)
    }

    /// `number` in the type that `function` returns, if it fits.
    pub fn value_of(&self, function: &str, number: Number) -> Option<Number> {
        self.inputs.get(function).map_or(Some(number), |scalar| scalar.holding(number, self.model))
    }
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The identifiers among a file's tokens, with those inside its macros.
fn names_in(file: &SourceFile) -> impl Iterator<Item = &str> {
    tokens::tokens(&file.text).flat_map(|token| match token.kind {
        TokenKind::Directive if token.text.contains("define") => tokens::split(&token.text[1..]),
        TokenKind::Word => vec![token.text],
        _ => Vec::new(),
    })
}

/// What stands before `name` where it is declared as a function, or as a type.
fn specifiers<'a, 't>(words: &'a [&'t str], name: &str, as_type: bool) -> Option<&'a [&'t str]> {
    (0..words.len()).filter(|at| words[*at] == name).find_map(|at| {
        let is_in_type = |word: &&&str| **word == "*" || is_plain(word);
        let before = &words[at - words[..at].iter().rev().take_while(is_in_type).count()..at];
        let is_declaration = match words.get(at + 1) {
            _ if as_type => before.contains(&"typedef"),
            Some(&"(") => {
                let starts_statement = words[..at - before.len()]
                    .last()
                    .is_none_or(|word| matches!(*word, ";" | "}" | "{"));
                starts_statement
                    && before
                        .first()
                        .is_some_and(|word| !matches!(*word, "return" | "else" | "do" | "*"))
            }
            _ => false,
        };
        is_declaration.then_some(before)
    })
}

fn resolve(words: &[&str], files: &[Vec<&str>], depth: usize) -> Option<ScalarType> {
    ScalarType::from_keywords(words).or_else(|| {
        let name = words.iter().rfind(|word| tokens::is_identifier(word) || **word == "bool")?;
        if depth >= MAX_TYPEDEF_DEPTH {
            return ScalarType::from_name(name);
        }
        let defined = files.iter().find_map(|words| specifiers(words, name, true));
        defined
            .and_then(|type_| resolve(type_, files, depth + 1))
            .or_else(|| ScalarType::from_name(name))
    })
}

/// Whether calls lead from `entry` to one of the library's `functions`.
fn can_call(program: &Program, entry: &str, functions: &[&str]) -> bool {
    let entry = program.function_named(entry, None);
    let mut callers = BTreeSet::new();
    for (index, file) in program.files().iter().enumerate() {
        let uses = tokens::tokens(&file.text).filter(|token| functions.contains(&token.text));
        callers.extend(
            uses.filter_map(|token| program.function_at(index, file.line_at(token.offset))),
        );
    }
    callers
        .into_iter()
        .any(|caller| entry.is_none_or(|entry| program.functions_reaching(caller).contains(&entry)))
}
