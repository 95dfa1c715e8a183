//! What a name in a C function stands for.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::CReader;
use crate::model::code::{Definition, DefinitionKind, Place, Role};
use crate::model::digest::Hasher;
use crate::source::FunctionId;
use crate::source::c::declarations::{Declaration, DeclarationKind};
use crate::source::c::known_functions::without_file_prefix;
use crate::source::c::tokens::is_identifier;
use crate::source::scope::{Meaning, Reader, written};

/// A type, a global or an enumerator.
pub struct Declared {
    /// Its own definition, and those of the macros in it.
    definitions: Vec<Arc<Definition>>,
    names: Vec<String>,
}

impl CReader<'_> {
    pub(super) fn meaning(&self, file: usize, name: &str) -> Arc<Meaning<FunctionId>> {
        let key = (file, name.to_owned());
        if let Some(known) = self.meanings.borrow().get(&key) {
            return known.clone();
        }
        let mut meaning = Meaning::default();
        let mut seen = FxHashSet::from_iter([name.to_owned()]);
        let mut pending = vec![(file, name.to_owned(), true)];
        while let Some((file, name, may_be_function)) = pending.pop() {
            if may_be_function && let Some(function) = self.function_named(file, &name) {
                meaning.functions.push(function);
                continue;
            }
            for (home, declaration) in self.declarations(file, &name) {
                let declared = self.declared(home, &name, declaration);
                meaning.definitions.extend(declared.definitions.iter().cloned());
                // A table of function pointers leads to its functions, and a field's name to none.
                let is_global = declaration.kind == DeclarationKind::Global;
                let unseen = declared.names.iter().filter(|name| seen.insert((*name).clone()));
                pending.extend(unseen.map(|name| (home, name.clone(), is_global)));
            }
        }
        self.meanings.borrow_mut().entry(key).or_insert(Arc::new(meaning)).clone()
    }

    /// A build may link a stub in place of a function, and then the verifier's output names that.
    pub(super) fn function_named(&self, file: usize, name: &str) -> Option<FunctionId> {
        let key = (file, name.to_owned());
        if let Some(known) = self.functions.borrow().get(&key) {
            return *known;
        }
        let all = self.program.functions_named(without_file_prefix(name));
        let compiled = all.filter(|id| {
            self.is_attested(*id)
                || self.preprocessor.is_compiled(id.file(), self.program.function(*id).head.start)
        });
        let rank = |id: &FunctionId| {
            let (is_attested, role) = (self.is_attested(*id), self.program.file_of(*id).role);
            let is_own = id.file() == file;
            let is_stub = is_attested && role > Role::Product;
            (!self.is_left_out(*id), is_attested && is_own, is_stub, is_own, is_attested, role)
        };
        let found = compiled.rev().max_by_key(rank);
        self.functions.borrow_mut().insert(key, found);
        found
    }

    /// The file and the offset of each declaration of the function `name`.
    pub(super) fn prototypes(&self, name: &str) -> impl Iterator<Item = (usize, usize)> {
        let files = self.program.files().iter().enumerate();
        let all = files.flat_map(move |(file, source)| {
            source.declarations().get(name).into_iter().flatten().map(move |found| (file, found))
        });
        let prototypes = all.filter(|(_, found)| found.kind == DeclarationKind::Prototype);
        let starts = prototypes.map(|(file, found)| (file, found.range.start));
        starts.filter(|(file, offset)| self.preprocessor.is_compiled(*file, *offset))
    }

    /// Those of the file itself, and else of the other files.
    fn declarations(&self, file: usize, name: &str) -> Vec<(usize, &Declaration)> {
        let in_file = |file: usize| {
            let all = self.program.files()[file].declarations().get(name).into_iter().flatten();
            let compiled = all.filter(move |found| {
                found.kind != DeclarationKind::Prototype
                    && self.preprocessor.is_compiled(file, found.range.start)
            });
            compiled.map(move |found| (file, found))
        };
        let own: Vec<_> = in_file(file).collect();
        let is_elsewhere = |(_, found): &(usize, &Declaration)| {
            self.program.files()[file].text[found.range.clone()].starts_with("extern")
        };
        if own.iter().all(is_elsewhere) {
            (0..self.program.files().len()).flat_map(in_file).collect()
        } else {
            own
        }
    }

    fn declared(&self, file: usize, name: &str, declaration: &Declaration) -> Arc<Declared> {
        let key = (file, declaration.range.start, name.to_owned());
        if let Some(known) = self.declared.borrow().get(&key) {
            return known.clone();
        }
        let source = &self.program.files()[file];
        let expansion = self
            .expand(file, self.preprocessor.compiled(file, declaration.range.clone()).collect());
        let words = || expansion.pieces.iter().map(|piece| &*piece.text);
        let (kind, offset, steps) = match declaration.kind {
            DeclarationKind::Enumerator { offset, steps } => (DefinitionKind::Value, offset, steps),
            DeclarationKind::Type => (DefinitionKind::Type, declaration.range.start, 0),
            _ => (DefinitionKind::Value, declaration.range.start, 0),
        };
        let mut names: Vec<String> =
            words().filter(|word| is_identifier(word)).map(str::to_owned).collect();
        names.sort_unstable();
        names.dedup();
        let text = written(&source.text[declaration.range.clone()]);
        let own = Definition {
            name: name.to_owned(),
            place: Some(Place::new(&source.path, source.line_at(offset))),
            role: source.role,
            kind,
            text: match (declaration.kind, steps) {
                (DeclarationKind::Enumerator { .. }, _) if text.is_empty() => steps.to_string(),
                (_, 0) => text,
                _ => format!("{text} + {steps}"),
            },
            // Its own name is left out, so that renaming it changes nothing.
            digest: Hasher::of(words().filter(|word| *word != name)).wrapping_add(steps),
            names: if kind == DefinitionKind::Type {
                names.iter().map(String::as_str).collect()
            } else {
                Default::default()
            },
        };
        let definitions = [Arc::new(own)].into_iter().chain(expansion.macros).collect();
        self.declared
            .borrow_mut()
            .entry(key)
            .or_insert(Arc::new(Declared { definitions, names }))
            .clone()
    }
}
