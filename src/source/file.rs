//! One source file, and what is worked out from it on first use.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use sha1::{Digest, Sha1};

use super::c::arrays::{self, Arrays};
use super::c::contracts;
use super::c::declarations::{self, Declarations};
use super::c::line_map::LineMap;
use super::c::preprocess::directives::Directives;
use super::c::scan::declared_names;
use super::c::tokens::{self, TokenKind};
use super::cache::Cache;
use super::code;
use super::line_hash::LineHashes;
use super::outline::{Language, Outline};
use super::rust;
use super::scope::Lowered;
use crate::model::code::{Clause, FileCode, FunctionCode, Role};
use crate::model::digest::{Hasher, sha256};
use crate::model::names::{NameSet, Names};
use crate::model::text::decode;

/// Comments may stand between a contract's macro and its first clause.
const MAX_LINES_BEFORE_CLAUSE: u32 = 12;

pub struct SourceFile {
    /// Relative to the source root.
    pub path: String,
    pub text: String,
    pub language: Option<Language>,
    pub role: Role,
    /// The file's bytes, where they are not those of `text`.
    undecoded: Option<Vec<u8>>,
    line_starts: Vec<usize>,
    outline: OnceLock<Outline>,
    code: OnceLock<Arc<FileCode>>,
    arrays: OnceLock<Arrays>,
    clauses: OnceLock<Vec<Clause>>,
    directives: OnceLock<Directives>,
    declarations: OnceLock<Declarations>,
    lowered: Cache<u64, Arc<Lowered>>,
    line_map: OnceLock<LineMap>,
    line_hashes: OnceLock<LineHashes>,
    model_functions: OnceLock<Vec<String>>,
    digest: OnceLock<u64>,
    sha256: OnceLock<String>,
    other_hashes: OnceLock<Vec<String>>,
}

impl SourceFile {
    pub fn new(path: &str, bytes: Vec<u8>) -> Self {
        let mut text = decode(&bytes).into_owned();
        // Compilers end a line at a carriage return that stands alone, too.
        for at in memchr::memchr_iter(b'\r', text.as_bytes()).collect::<Vec<_>>() {
            if text.as_bytes().get(at + 1) != Some(&b'\n') {
                text.replace_range(at..=at, "\n");
            }
        }
        let undecoded = Some(bytes).filter(|bytes| bytes != text.as_bytes());
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Self {
            path: path.to_owned(),
            line_starts: std::iter::once(0).chain(ends).collect(),
            text,
            undecoded,
            outline: OnceLock::new(),
            language: Language::of(path),
            role: Role::default(),
            code: OnceLock::new(),
            arrays: OnceLock::new(),
            clauses: OnceLock::new(),
            directives: OnceLock::new(),
            declarations: OnceLock::new(),
            lowered: Cache::default(),
            line_map: OnceLock::new(),
            line_hashes: OnceLock::new(),
            model_functions: OnceLock::new(),
            digest: OnceLock::new(),
            sha256: OnceLock::new(),
            other_hashes: OnceLock::new(),
        }
    }

    pub fn is_c(&self) -> bool {
        self.language == Some(Language::C)
    }

    /// Whether its functions and statements are known.
    pub fn has_outline(&self) -> bool {
        self.language.is_some()
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        let index = (number as usize).checked_sub(1)?;
        let end = self.line_starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(self.text[*self.line_starts.get(index)?..end].trim_end())
    }

    /// Whether `// proofwatch: unchecked, REASON` stands on the line, or alone just above it.
    pub fn is_marked_unchecked(&self, line: u32) -> bool {
        let has_mark = |text: &str| text.contains("proofwatch: unchecked");
        let above = self.line(line.saturating_sub(1)).map(str::trim_start);
        self.line(line).is_some_and(has_mark)
            || above.is_some_and(|text| text.starts_with('/') && has_mark(text))
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(self))
    }

    /// The names in its `#include` lines.
    pub fn included(&self) -> impl Iterator<Item = &str> {
        let outline = self.outline();
        outline.includes.iter().chain(&outline.system_includes).map(String::as_str)
    }

    /// The clauses of the contracts in it.
    pub fn clauses(&self) -> &[Clause] {
        self.clauses.get_or_init(|| if self.is_c() { contracts::clauses(self) } else { Vec::new() })
    }

    /// The clauses of the contract that a verifier means by `line`. A macro around a contract puts
    /// all its clauses on the line where the macro starts, which may be before the first.
    pub fn contract_at(&self, line: u32) -> &[Clause] {
        let mut contracts = self.clauses().chunk_by(|a, b| a.function == b.function);
        let spans = |contract: &&[Clause]| {
            let (first, last) = (&contract[0], &contract[contract.len() - 1]);
            (first.line.saturating_sub(MAX_LINES_BEFORE_CLAUSE)..=last.line).contains(&line)
        };
        contracts.find(spans).unwrap_or_default()
    }

    pub fn code(&self) -> Arc<FileCode> {
        self.code.get_or_init(|| Arc::new(code::of_file(self))).clone()
    }

    /// A digest of its whole text, with comments and layout, whatever its line ends.
    pub(super) fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| Hasher::of(self.text.lines()))
    }

    pub fn function_code(&self, name: &str) -> Option<Arc<FunctionCode>> {
        let outline = self.outline();
        Some(outline.functions[*outline.by_name.get(name)? as usize].code(self))
    }

    /// From each function's opening brace to just after its closing one.
    pub fn function_bodies(&self) -> impl Iterator<Item = &Range<usize>> {
        self.outline().functions.iter().map(|function| &function.braces)
    }

    pub fn body_of(&self, function: &str) -> Option<&Range<usize>> {
        let outline = self.outline();
        Some(&outline.functions[*outline.by_name.get(function)? as usize].braces)
    }

    pub fn function_name_at(&self, line: u32) -> Option<&str> {
        let outline = self.outline();
        Some(&outline.functions[outline.function_at(line, None)?].name)
    }

    pub(super) fn directives(&self) -> &Directives {
        self.directives.get_or_init(|| {
            if self.is_c() { Directives::of(&self.text) } else { Directives::default() }
        })
    }

    pub(super) fn declarations(&self) -> &Declarations {
        self.declarations.get_or_init(|| {
            if self.is_c() { declarations::of(self) } else { Declarations::default() }
        })
    }

    /// The tree of some expanded code in it, which `key` is a digest of.
    pub(super) fn lowered(&self, key: u64, lower: impl FnOnce() -> Lowered) -> Arc<Lowered> {
        self.lowered.get(key, || Arc::new(lower()))
    }

    pub(super) fn arrays(&self) -> &Arrays {
        self.arrays.get_or_init(|| arrays::declared_in(self))
    }

    /// Where a `#line` directive says that a line is from. The file is `None` if none was named.
    pub fn original_position(&self, line: u32) -> Option<(Option<&str>, u32)> {
        self.line_map().original(line)
    }

    pub fn has_line_directives(&self) -> bool {
        !self.line_map().is_empty()
    }

    fn line_map(&self) -> &LineMap {
        self.line_map.get_or_init(|| LineMap::new(&self.text))
    }

    /// GitHub's `primaryLocationLineHash`.
    pub fn line_hash(&self, line: u32) -> Option<String> {
        self.line_hashes.get_or_init(|| LineHashes::new(&self.text)).of(line)
    }

    /// Whether this is the file that a witness's `programhash` is of, whatever its line ends.
    pub fn has_hash(&self, hash: &str) -> bool {
        let bytes = self.undecoded.as_deref().unwrap_or(self.text.as_bytes());
        let others = || {
            let unix = self.text.replace("\r\n", "\n");
            let windows = unix.replace('\n', "\r\n");
            let both = |bytes: &[u8]| [sha256(bytes), hex::encode(Sha1::digest(bytes))];
            [bytes, unix.as_bytes(), windows.as_bytes()].into_iter().flat_map(both).collect()
        };
        self.sha256.get_or_init(|| sha256(bytes)).eq_ignore_ascii_case(hash)
            || self
                .other_hashes
                .get_or_init(others)
                .iter()
                .any(|other| other.eq_ignore_ascii_case(hash))
    }

    /// The functions that `/* MODEL_FUNC name text */` comments declare.
    pub fn model_functions(&self) -> &[String] {
        self.model_functions.get_or_init(|| {
            let declarations = self.text.split("/* MODEL_FUNC ").skip(1);
            declarations
                .filter_map(|rest| rest.split_whitespace().next())
                .map(str::to_owned)
                .collect()
        })
    }

    pub fn names(&self) -> Names {
        let words = tokens::tokens(&self.text).flat_map(|token| {
            std::iter::once(token).chain(tokens::tokens(token.directive().unwrap_or_default()))
        });
        let words = words.filter(|token| token.kind == TokenKind::Word);
        Names {
            identifiers: words.map(|token| token.text).collect(),
            declared: match self.language {
                Some(Language::C) => declared_names(self).collect(),
                Some(Language::Rust) => rust::declared_names(self),
                None => NameSet::default(),
            },
        }
    }
}
