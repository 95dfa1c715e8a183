//! A file's functions and their statements, in any language. This is all that a language must give.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::file::SourceFile;
use super::{Body, c, code, rust};
use crate::model::code::FunctionCode;
use crate::model::text::last_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Rust,
}

#[derive(Default)]
pub struct Outline {
    /// In file order.
    pub functions: Vec<Function>,
    /// The index of the first function with each name.
    pub by_name: FxHashMap<String, u32>,
    /// The replacement text of each function-like macro; of all its definitions, if it has several.
    pub macros: FxHashMap<String, String>,
    pub includes: Vec<String>,
    /// Those like `<config.h>`, which are the system's unless the build says otherwise.
    pub system_includes: Vec<String>,
    pub(super) rust: rust::Items,
    /// The indices of all C functions with each name, also under the name that `goto-cc` exports.
    pub(super) namesakes: FxHashMap<String, Vec<u32>>,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    /// What tells it from the others of its name in its file.
    pub qualifier: String,
    pub first_line: u32,
    pub last_line: u32,
    /// From the name to the opening brace.
    pub head: Range<usize>,
    /// From the opening brace to just after the closing one.
    pub braces: Range<usize>,
    /// The sources themselves mark it as a harness, a stub or a helper of proofs.
    pub is_proof_code: bool,
    pub(super) body: OnceLock<Body>,
    pub(super) code: OnceLock<Arc<FunctionCode>>,
}

impl Function {
    pub fn body(&self, file: &SourceFile) -> &Body {
        self.body.get_or_init(|| match file.language {
            Some(Language::Rust) => rust::body(file, self),
            _ => Body::parse(file, self),
        })
    }

    pub fn last_name(&self) -> &str {
        last_name(&self.name)
    }

    pub fn code(&self, file: &SourceFile) -> Arc<FunctionCode> {
        self.code.get_or_init(|| Arc::new(code::of_function(file, self))).clone()
    }
}

impl Outline {
    pub fn new(file: &SourceFile) -> Self {
        match file.language {
            Some(Language::C) => c::scan::outline(file),
            Some(Language::Rust) => rust::outline(file),
            None => Self::default(),
        }
    }

    /// Adds the next function of the file.
    pub fn add(&mut self, function: Function) {
        let index = self.functions.len() as u32;
        // A method is called by its last name.
        for name in [&*function.name, function.last_name()] {
            self.by_name.entry(name.to_owned()).or_insert(index);
        }
        let name = c::known_functions::without_file_prefix(&function.name);
        self.namesakes.entry(name.to_owned()).or_default().push(index);
        self.functions.push(function);
    }

    /// One line may hold several functions, and then a verifier's name for it tells which is meant.
    pub fn function_at(&self, line: u32, name: Option<&str>) -> Option<usize> {
        let first = self.functions.partition_point(|function| function.last_line < line);
        let on_line = |index: &usize| {
            self.functions.get(*index).is_some_and(|function| function.first_line <= line)
        };
        let named = || Some(*self.by_name.get(name?)? as usize).filter(|index| *index >= first);
        let is_shared = on_line(&(first + 1));
        is_shared.then(named).flatten().filter(on_line).or(Some(first).filter(on_line))
    }
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "c" | "h" | "i" | "cil" | "inc" | "inl" | "def" | "tbl" | "x" => Some(Self::C),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}
