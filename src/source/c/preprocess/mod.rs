//! C as one task's compiler saw it, as far as the sources and the recorded command tell.
//!
//! A real preprocessor reads every header for every file. This one starts from a name and looks for
//! its definition, so a task costs no more than the code that it uses.

mod conditions;
pub mod directives;
mod expand;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::conditions::Decision;
use self::directives::Macro;
use super::tokens::{self, TokenKind};
use crate::model::code::{Definition, DefinitionKind, Place, Role};
use crate::model::digest::Hasher;
use crate::model::lines::Lines;
use crate::model::names::NameSet;
use crate::source::SourceFile;
use crate::source::scope::written;

pub struct Preprocessor<'a> {
    files: &'a [Arc<SourceFile>],
    build: KnownBuild<'a>,
    /// The conditions that only the compiler could decide.
    learned_conditions: RefCell<BTreeMap<String, bool>>,
    /// Whether each arm of an `#if` is compiled, by file and arm. An arm that is being decided has
    /// no answer yet.
    decisions: RefCell<FxHashMap<(usize, usize), Option<Decision>>>,
    definers: RefCell<FxHashMap<String, Rc<[usize]>>>,
    /// How many conditions are being decided.
    pending: Cell<usize>,
}

/// What is known of how the files were compiled.
pub struct KnownBuild<'a> {
    /// What the command defines.
    pub command: &'a BTreeMap<String, String>,
    /// If the compiler's command is not known, it may define any name.
    pub is_command_known: bool,
    /// Whether the verifier's output names any of these lines of a file.
    pub is_attested: &'a dyn Fn(&SourceFile, RangeInclusive<u32>) -> bool,
    /// What the real preprocessor left out of each file.
    pub dropped_lines: Option<&'a BTreeMap<String, Lines>>,
    /// What was learned from an earlier build.
    pub conditions: &'a BTreeMap<String, bool>,
}

/// A token of expanded code.
#[derive(Clone)]
pub struct Piece<'a> {
    pub text: Cow<'a, str>,
    /// The bytes of the file that it comes from: its own, or those of a macro's invocation.
    pub origin: Range<usize>,
}

#[derive(Default)]
pub struct Expansion<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub macros: Vec<Arc<Definition>>,
}

/// An arm of an `#if` that the expanded code does not do justice to.
pub struct Doubt {
    pub range: Range<usize>,
    pub is_compiled: bool,
    /// Its condition asks whether a verifier runs. Otherwise nothing tells whether it holds.
    pub is_for_verifier: bool,
}

/// Where a macro is used, which decides between its definitions.
#[derive(Clone, Copy)]
struct Position {
    file: usize,
    offset: usize,
}

#[derive(Clone, Copy)]
enum Found<'a> {
    InFile(usize, &'a Macro),
    InCommand(&'a str),
}

impl<'a> Preprocessor<'a> {
    pub fn new(files: &'a [Arc<SourceFile>], build: KnownBuild<'a>) -> Self {
        let (learned_conditions, decisions, definers, pending) = Default::default();
        Self { files, build, learned_conditions, decisions, definers, pending }
    }

    pub fn into_learned_conditions(self) -> BTreeMap<String, bool> {
        self.learned_conditions.into_inner()
    }

    pub fn is_compiled(&self, file: usize, offset: usize) -> bool {
        self.is_arm_compiled(file, self.files[file].directives().arm_at(offset))
    }

    /// The tokens in `range` that the compiler gets, before macros are expanded.
    pub fn compiled(&self, file: usize, range: Range<usize>) -> impl Iterator<Item = Piece<'a>> {
        let (source, start) = (&*self.files[file], range.start);
        // The verifier may have compiled a function that we would not.
        let outer = source.directives().arm_at(start);
        let mut is_compiled = true;
        tokens::tokens(&source.text[range]).filter_map(move |token| {
            let offset = start + token.offset;
            if token.kind == TokenKind::Directive {
                let arm = source.directives().arm_at(offset);
                is_compiled = self.is_compiled_within(file, arm, outer);
                return None;
            }
            let origin = offset..offset + token.text.len();
            is_compiled.then_some(Piece { text: token.text.into(), origin })
        })
    }

    /// The arms in `range` that are for the verifier alone, hidden from it, or undecided.
    pub fn doubts(&self, file: usize, range: &Range<usize>) -> Vec<Doubt> {
        let directives = self.files[file].directives();
        let outer = directives.arm_at(range.start);
        let doubt = |number: usize| {
            let arm = &directives.arms[number];
            let decision = self.decide(file, number)?;
            let matters = decision.is_guess || decision.is_for_verifier;
            (matters && self.is_compiled_within(file, arm.parent, outer)).then(|| Doubt {
                range: arm.range.start..arm.range.end.min(range.end),
                is_compiled: decision.is_taken,
                is_for_verifier: decision.is_for_verifier,
            })
        };
        directives.arms_in(range).filter_map(doubt).collect()
    }

    /// The definition that holds at a position: the file's own, the command's, or a header's.
    fn find(&self, name: &str, at: Position) -> Option<Found<'a>> {
        let in_file = |file: usize, before: usize| {
            let all = self.files[file].directives().macros.get(name)?;
            let mut earlier = all.iter().rev().filter(|line| line.offset < before);
            // A header's `#undef` only makes room for its own definition, or tidies up at its end.
            earlier.find(|line| {
                (file == at.file || line.replacement.is_some())
                    && self.is_arm_compiled(file, line.arm)
            })
        };
        let definers = self.definers(name);
        if let Some(own) =
            definers.contains(&at.file).then(|| in_file(at.file, at.offset)).flatten()
        {
            return own.replacement.is_some().then_some(Found::InFile(at.file, own));
        }
        if let Some(value) = self.build.command.get(name) {
            return Some(Found::InCommand(value));
        }
        let is_header = |file: usize| !self.files[file].path.ends_with(".c");
        // A header sees what the file that includes it has defined.
        let is_visible =
            |file: &usize| *file != at.file && (is_header(*file) || is_header(at.file));
        let mut visible = definers.iter().copied().filter(is_visible);
        visible.find_map(|file| Some(Found::InFile(file, in_file(file, usize::MAX)?)))
    }

    /// The files that define `name`. A proof's headers come first, since they override the code's.
    fn definers(&self, name: &str) -> Rc<[usize]> {
        if let Some(known) = self.definers.borrow().get(name) {
            return known.clone();
        }
        let defines = |file: &usize| self.files[*file].directives().macros.contains_key(name);
        let mut files: Vec<usize> = (0..self.files.len()).filter(defines).collect();
        files.sort_by_key(|file| {
            (self.files[*file].path.ends_with(".c"), std::cmp::Reverse(self.files[*file].role))
        });
        self.definers.borrow_mut().entry(name.to_owned()).or_insert(files.into()).clone()
    }

    fn definition(&self, name: &str, found: Found<'_>, kind: DefinitionKind) -> Arc<Definition> {
        let (place, role, text) = match found {
            Found::InFile(file, line) => {
                let source = &self.files[file];
                let place = Place::new(&source.path, source.line_at(line.offset));
                (Some(place), source.role, &source.text[line.text.clone()])
            }
            Found::InCommand(value) => (None, Role::Proof, value),
        };
        let digest = match found {
            Found::InFile(_, line) => {
                Hasher::of(line.replacement.iter().flatten().map(String::as_str))
            }
            Found::InCommand(value) => Hasher::of([value]),
        };
        let (name, text, names) = (name.to_owned(), written(text), NameSet::default());
        Arc::new(Definition { name, place, role, kind, text, digest, names })
    }

    /// The definitions of `name` that are left out only by a guess. An edit of one may well count.
    fn passed_over(&self, name: &str) -> Vec<Arc<Definition>> {
        let mut found = Vec::new();
        for file in self.definers(name).iter().copied() {
            for line in &self.files[file].directives().macros[name] {
                if line.replacement.is_some() && self.is_left_out_by_guess(file, line.arm) {
                    let label = format!("{name} ({})", found.len() + 2);
                    found.push(self.definition(
                        &label,
                        Found::InFile(file, line),
                        DefinitionKind::Value,
                    ));
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expansion of all that follows `USE` in the first of the files, whose lines end at `|`.
    fn expanded(texts: &[&str], command: Option<&[(&str, &str)]>) -> (String, usize) {
        let file = |(number, text): (usize, &&str)| {
            let name = if number == 0 { "a.c".to_owned() } else { format!("{number}.h") };
            Arc::new(SourceFile::new(&name, text.replace('|', "\n").into_bytes()))
        };
        let files: Vec<_> = texts.iter().enumerate().map(file).collect();
        let pairs = command.into_iter().flatten();
        let defined = pairs.map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let build = KnownBuild {
            command: &defined,
            is_command_known: command.is_some(),
            is_attested: &|_, _| false,
            dropped_lines: None,
            conditions: &BTreeMap::new(),
        };
        let preprocessor = Preprocessor::new(&files, build);
        let range = files[0].text.find("USE").unwrap() + 3..files[0].text.len();
        let pieces = preprocessor.compiled(0, range.clone()).collect();
        let expansion = preprocessor.expand(0, pieces, &|name| name == "function");
        let words: Vec<&str> = expansion.pieces.iter().map(|piece| &*piece.text).collect();
        (words.join(" "), preprocessor.doubts(0, &range).len())
    }

    #[test]
    fn macros_expand_as_in_c() {
        for (text, expected) in [
            ("#define N 4|USE N + N", "4 + 4"),
            ("#define F(a, b) (a < b)|USE F(g(1, 2), F(x, y))", "( g ( 1 , 2 ) < ( x < y ) )"),
            ("#define F(x) x|#define G F|USE G(1) G", "1 F"),
            ("#define SELF SELF + 1|USE SELF", "SELF + 1"),
            ("#define JOIN(a, b) a ## b|#define xy 3|USE JOIN(x, y)", "3"),
            ("#define ALL(f, ...) f(__VA_ARGS__)|USE ALL(g, 1, 2)", "g ( 1 , 2 )"),
            ("#define LOG(f, ...) p(f, ##__VA_ARGS__)|USE LOG(1) LOG(1, 2)", "p ( 1 ) p ( 1 , 2 )"),
            ("#define TEXT(x) \\|#x|USE TEXT(a b)", "\"\""),
            ("#define N 1|#undef N|USE N|#define N 2", "N"),
            ("#define function prefixed|USE function()", "function ( )"),
            ("#define F(x) x|USE F(1", "F ( 1"),
        ] {
            assert_eq!(expanded(&[text], Some(&[])).0, expected, "{text}");
        }
    }

    #[test]
    fn conditions_follow_the_headers_and_the_command() {
        let header = "#ifndef H|#define H|#ifndef N|#define N 8|#endif|#endif";
        let quick = "USE|#ifdef QUICK|a|#elif N > 4|b|#else|c|#endif";
        let verifier = "USE|#if defined(CBMC)|a|#endif|#if 0|b|#endif";
        for (text, command, expected) in [
            (quick, Some(&[][..]), ("b", 0)),
            (quick, Some(&[("N", "2")]), ("c", 0)),
            (quick, Some(&[("QUICK", "1")]), ("a", 0)),
            (quick, None, ("b", 3)),
            (verifier, None, ("a", 1)),
            (verifier, Some(&[]), ("", 1)),
            ("USE|#ifdef __linux__|a|#endif", Some(&[]), ("", 1)),
        ] {
            let (words, doubts) = expanded(&[text, header], command);
            assert_eq!((&*words, doubts), expected, "{text} with {command:?}");
        }
    }

    #[test]
    fn macros_that_double_at_each_level_come_to_an_end() {
        let levels: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}|", n - 1)).collect();
        assert!(expanded(&[&format!("{levels}USE M59")], None).0.len() < 5_000_000);
    }
}
