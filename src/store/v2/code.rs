//! The sources as hashes. Many tasks share them, so each file and function is stored once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::code as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::v1::NameSet;
use crate::store::{Convert, is_default};

/// Scopes refer to these by index.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Code {
    pub files: Vec<FileCode>,
    pub functions: Vec<FunctionCode>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileCode {
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    /// A hash of the macros, types and variables outside functions.
    pub declarations: u32,
    /// A hash of all functions.
    pub functions: u32,
    /// The hashes of each macro's or constant's name and of its definitions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constants: Vec<(u32, u32)>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FunctionCode {
    pub name: String,
    pub file: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    pub digest: u32,
    pub names: NameSet,
    pub locals: NameSet,
    pub statements: Vec<StatementCode>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub clauses: Vec<Clause>,
}

/// The line, the hash of the text, the hash without names, and the number of the condition around
/// it. The entry is no condition, so 0 means none.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StatementCode(u32, u32, u32, u32);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Product,
    BesideProofs,
    Proof,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clause {
    pub function: String,
    pub kind: ClauseKind,
    pub text: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClauseKind {
    Assumes,
    Asserts,
    Requires,
    Ensures,
    Assigns,
    Stub,
    Bound,
}

/// Numbers the code of all scopes as they are stored.
#[derive(Default)]
pub struct CodeWriter<'a> {
    pub code: Code,
    files: HashMap<&'a model::FileCode, usize>,
    functions: HashMap<&'a model::FunctionCode, usize>,
}

/// The code that scopes refer to as they are loaded.
pub struct SharedCode {
    pub files: Vec<Arc<model::FileCode>>,
    pub functions: Vec<Arc<model::FunctionCode>>,
}

impl<'a> CodeWriter<'a> {
    pub fn file(&mut self, file: &'a model::FileCode) -> usize {
        number(file, &mut self.files, &mut self.code.files)
    }

    pub fn function(&mut self, function: &'a model::FunctionCode) -> usize {
        number(function, &mut self.functions, &mut self.code.functions)
    }
}

fn number<'a, M: Eq + Hash + Convert<S>, S>(
    item: &'a M,
    known: &mut HashMap<&'a M, usize>,
    stored: &mut Vec<S>,
) -> usize {
    *known.entry(item).or_insert_with(|| {
        stored.push(item.convert());
        stored.len() - 1
    })
}

impl Convert<SharedCode> for Code {
    fn convert(&self) -> SharedCode {
        SharedCode {
            files: self.files.iter().map(|file| Arc::new(file.convert())).collect(),
            functions: self.functions.iter().map(|function| Arc::new(function.convert())).collect(),
        }
    }
}

impl Convert<model::StatementCode> for StatementCode {
    fn convert(&self) -> model::StatementCode {
        let Self(line, text, skeleton, guard) = *self;
        model::StatementCode { line, text, skeleton, guard: Some(guard).filter(|it| *it > 0) }
    }
}

impl Convert<StatementCode> for model::StatementCode {
    fn convert(&self) -> StatementCode {
        StatementCode(self.line, self.text, self.skeleton, self.guard.unwrap_or(0))
    }
}

same_fields!(FileCode, model::FileCode { path, role, declarations, functions, constants });
same_fields!(
    FunctionCode,
    model::FunctionCode { name, file, role, digest, names, locals, statements, clauses }
);
same_variants!(Role, model::Role { Product, BesideProofs, Proof });
same_fields!(Clause, model::Clause { function, kind, text, file, line });
same_variants!(
    ClauseKind,
    model::ClauseKind { Assumes, Asserts, Requires, Ensures, Assigns, Stub, Bound }
);
