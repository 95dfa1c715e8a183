//! What is kept of the sources. Many tasks share it, so each part is stored once.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NameSet;
use super::{Statements, Syntax};
use crate::model::code as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

/// Scopes refer to these by index.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Code {
    pub files: Vec<FileCode>,
    pub functions: Vec<FunctionCode>,
    pub texts: Vec<FunctionText>,
    pub trees: Vec<Syntax>,
    pub definitions: Vec<Definition>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileCode {
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    /// A digest of all its tokens.
    pub digest: Option<u64>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FunctionCode {
    pub name: String,
    /// Its modules and its trait.
    #[serde(default, skip_serializing_if = "is_default")]
    pub qualifier: String,
    pub file: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    pub statements: Statements,
}

/// A function as the verifier sees it, with macros expanded.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FunctionText {
    /// An index into the trees: all of a proof's own function, and else only its clauses.
    pub tree: usize,
    /// A digest of what it does besides its clauses.
    pub behaviour: u64,
    /// A digest of the types, globals and macros that it uses.
    pub declarations: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<Call>,
    #[serde(skip_serializing_if = "is_default")]
    pub has_loop: bool,
    /// A digest of its compiled instructions.
    #[serde(skip_serializing_if = "is_default")]
    pub compiled: Option<u64>,
}

/// The name, the line, and whether it stands in a clause.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call(String, u32, bool);

/// A macro, a constant, a global or a type.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    pub name: String,
    /// It has no place if the verifier's command defines it.
    pub place: Option<Place>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    pub kind: DefinitionKind,
    /// The start of its value or of its declaration.
    pub text: String,
    pub digest: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub names: NameSet,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DefinitionKind {
    /// Its value stands in the trees in place of its name.
    Expanded,
    Value,
    Type,
}

/// A file and a line.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place(String, u32);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Product,
    BesideProofs,
    Proof,
}

/// Numbers the code of all scopes as they are stored.
#[derive(Default)]
pub struct CodeWriter<'a> {
    pub code: Code,
    files: FxHashMap<&'a model::FileCode, usize>,
    functions: FxHashMap<&'a model::FunctionCode, usize>,
    texts: FxHashMap<&'a model::FunctionText, usize>,
    trees: FxHashMap<&'a model::Syntax, usize>,
    definitions: FxHashMap<&'a model::Definition, usize>,
}

/// The code that scopes refer to as they are loaded.
pub struct SharedCode {
    pub files: Vec<Arc<model::FileCode>>,
    pub functions: Vec<Arc<model::FunctionCode>>,
    pub texts: Vec<Arc<model::FunctionText>>,
    pub trees: Vec<Arc<model::Syntax>>,
    pub definitions: Vec<Arc<model::Definition>>,
}

impl<'a> CodeWriter<'a> {
    pub fn file(&mut self, file: &'a model::FileCode) -> usize {
        number(file, &mut self.files, &mut self.code.files, Convert::convert)
    }

    pub fn function(&mut self, function: &'a model::FunctionCode) -> usize {
        number(function, &mut self.functions, &mut self.code.functions, Convert::convert)
    }

    pub fn definition(&mut self, definition: &'a model::Definition) -> usize {
        number(definition, &mut self.definitions, &mut self.code.definitions, Convert::convert)
    }

    pub fn tree(&mut self, syntax: &'a model::Syntax) -> usize {
        number(syntax, &mut self.trees, &mut self.code.trees, Syntax::new)
    }

    pub fn text(&mut self, text: &'a model::FunctionText) -> usize {
        let tree = self.tree(&text.syntax);
        let &model::FunctionText {
            syntax: _,
            behaviour,
            declarations,
            ref calls,
            has_loop,
            compiled,
        } = text;
        let stored = |_: &_| FunctionText {
            tree,
            behaviour,
            declarations,
            calls: calls.convert(),
            has_loop,
            compiled,
        };
        number(text, &mut self.texts, &mut self.code.texts, stored)
    }
}

fn number<'a, M: Eq + Hash, S>(
    item: &'a M,
    known: &mut FxHashMap<&'a M, usize>,
    stored: &mut Vec<S>,
    store: impl FnOnce(&M) -> S,
) -> usize {
    *known.entry(item).or_insert_with(|| {
        stored.push(store(item));
        stored.len() - 1
    })
}

impl Code {
    /// `None` if its parts do not fit together.
    pub fn to_model(&self) -> Option<SharedCode> {
        let trees: Vec<_> =
            self.trees.iter().map(|tree| tree.to_model().map(Arc::new)).collect::<Option<_>>()?;
        let text = |text: &FunctionText| {
            let &FunctionText { tree, behaviour, declarations, ref calls, has_loop, compiled } =
                text;
            let syntax = trees.get(tree)?.clone();
            Some(Arc::new(model::FunctionText {
                syntax,
                behaviour,
                declarations,
                calls: calls.convert(),
                has_loop,
                compiled,
            }))
        };
        Some(SharedCode {
            files: self.files.iter().map(|file| Arc::new(file.convert())).collect(),
            functions: self
                .functions
                .iter()
                .map(|function| {
                    function.statements.are_well_formed().then(|| Arc::new(function.convert()))
                })
                .collect::<Option<_>>()?,
            definitions: self
                .definitions
                .iter()
                .map(|definition| Arc::new(definition.convert()))
                .collect(),
            texts: self.texts.iter().map(text).collect::<Option<_>>()?,
            trees,
        })
    }
}

impl Convert<model::Call> for Call {
    fn convert(&self) -> model::Call {
        model::Call { name: self.0.clone(), line: self.1, is_in_clause: self.2 }
    }
}

impl Convert<Call> for model::Call {
    fn convert(&self) -> Call {
        Call(self.name.clone(), self.line, self.is_in_clause)
    }
}

impl Convert<model::Place> for Place {
    fn convert(&self) -> model::Place {
        model::Place::new(&self.0, self.1)
    }
}

impl Convert<Place> for model::Place {
    fn convert(&self) -> Place {
        Place(self.file.clone(), self.line)
    }
}

same_fields!(FileCode, model::FileCode { path, role, digest });
same_fields!(FunctionCode, model::FunctionCode { name, qualifier, file, role, statements });
same_fields!(Definition, model::Definition { name, place, role, kind, text, digest, names });
same_variants!(DefinitionKind, model::DefinitionKind { Expanded, Value, Type });
same_variants!(Role, model::Role { Product, BesideProofs, Proof });
